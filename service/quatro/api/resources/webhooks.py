"""Serve the routes that set, show and remove a seat's webhook and a player's."""

from dataclasses import replace

from marshmallow import ValidationError, validate

from quatro.api import responses
from quatro.api.auth import AuthenticatedPlayer, Seated
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import request, service
from quatro.api.fields import Text, WholeNumber
from quatro.api.inputs import Input, optional, required
from quatro.api.responses import Response
from quatro.errors import Code, Refusal
from quatro.games import webhooks
from quatro.model.webhook import Webhook
from quatro.players.credentials import Caller
from quatro.views import schemas
from quatro.views.text.players import webhook_text
from quatro.webhooks.addresses import find_url_fault
from quatro.webhooks.protocol import MIN_SECRET_BYTES, SECRET, secret_bytes

seat_blueprint = ApiBlueprint("seat_webhooks", __name__, tag="games", path_parameters=GAME_IN_PATH)
player_blueprint = ApiBlueprint("player_webhooks", __name__, tag="me")

_EXAMPLE = {"url": "https://bot.example.org/quatro"}
_SECRET_VALIDATOR = validate.Regexp(
    SECRET,
    error="Give whsec_ and then base64, as from `openssl rand -base64 32`.",
)

MAX_ACCEPTED_GAMES = 1000


def _check_secret_length(secret: str) -> None:
    """Raise ValidationError if a well-formed secret is short enough to be guessed."""
    if SECRET.match(secret) and (size := secret_bytes(secret)) < MIN_SECRET_BYTES:
        raise ValidationError(
            f"Give base64 of at least {MIN_SECRET_BYTES} bytes, not {size}, "
            "as from `openssl rand -base64 32`."
        )


class WebhookRequest(Input):
    """Where to send turns."""

    url = required(
        Text(1, 2000),
        "It must be `https` and lead to a public address, unless the server allows other networks.",
        example=_EXAMPLE["url"],
    )
    secret = optional(
        Text(1, 200, _SECRET_VALIDATOR, _check_secret_length),
        "`whsec_` and base64 of 24 bytes or more, to sign each delivery as Standard Webhooks does.",
    )

    def webhook(self, caller: Caller) -> Webhook:
        """Return a new Webhook for the caller, or refuse a URL that we may not send to."""
        if fault := find_url_fault(self.url, service.settings.webhook_networks):
            raise Refusal.for_invalid_fields({"url": [f"{fault}."]})
        now = service.clock.now()
        return webhooks.new_webhook(caller, request.client, now, self.url, self.secret)


class PlayerWebhookRequest(WebhookRequest):
    """Where to send your turns, and how many games to accept for you."""

    accept_challenges = optional(
        WholeNumber(0, MAX_ACCEPTED_GAMES),
        "Challenges and rematches are accepted for you while you have fewer unfinished games than "
        "this.",
        default=0,
    )


@seat_blueprint.put(
    "/v1/games/<id>/webhook",
    endpoint="set_webhook",
    limit="webhook",
    errors=[Code.GAME_OVER],
    example=_EXAMPLE,
)
def set_for_seat(who: Seated, body: WebhookRequest) -> Response[schemas.Webhook]:
    """Set your seat's webhook

    It is told of each of your turns and of the end, and may answer with your move. If it is your
    turn now, it is told at once. A rematch keeps it.
    """
    webhook = body.webhook(who.caller)
    webhooks.set_for_seat(service.games, who.game_id, who.caller, webhook)
    return _webhook_response(webhook)


@seat_blueprint.get("/v1/games/<id>/webhook", endpoint="webhook")
def get_for_seat(who: Seated) -> Response[schemas.Webhook]:
    """Get your seat's webhook

    It is your seat's own, or else your player's, and shows how this game's deliveries have fared.
    After the game's last delivery there is none, unless it was given up on.
    """
    return _webhook_response(webhooks.get_seat_webhook(service.games.get(who.game_id), who.caller))


@seat_blueprint.delete(
    "/v1/games/<id>/webhook", endpoint="delete_webhook", status=204, purpose="exempt"
)
def delete_for_seat(who: Seated) -> Response[None]:
    """Remove your seat's webhook

    If you are a player with a webhook, that one applies to the seat from now on.
    """
    webhooks.remove_from_seat(service.games, who.game_id, who.caller)
    return responses.no_content()


@player_blueprint.put("/v1/me/webhook", endpoint="set_webhook", limit="webhook", example=_EXAMPLE)
def set_for_player(
    who: AuthenticatedPlayer, body: PlayerWebhookRequest
) -> Response[schemas.Webhook]:
    """Set your webhook

    It applies to each of your seats that has none of its own, in games under way and in tournaments
    too. Replacing your token ends every webhook that you set with it.
    """
    webhook = replace(body.webhook(who.caller), accept_challenges=body.accept_challenges)
    service.player_webhooks.set_webhook(who.caller, webhook)
    return _webhook_response(webhook)


@player_blueprint.get("/v1/me/webhook", endpoint="webhook", errors=[Code.NOT_FOUND])
def get_for_player(who: AuthenticatedPlayer) -> Response[schemas.Webhook]:
    """Get your webhook

    It shows how deliveries have fared, over all your games.
    """
    return _webhook_response(who.caller.webhook)


@player_blueprint.delete("/v1/me/webhook", endpoint="delete_webhook", status=204, purpose="exempt")
def delete_for_player(who: AuthenticatedPlayer) -> Response[None]:
    """Remove your webhook

    It is sent nothing more, even about games under way. A seat's own webhook stays.
    """
    service.players.set_webhook(who.caller, None)
    return responses.no_content()


def _webhook_response(webhook: Webhook | None) -> Response[schemas.Webhook]:
    """Return a webhook's URL and failures as JSON or as text, or refuse with a 404 for None."""
    if webhook is None:
        detail = "There is no webhook. One ends with its game, or with the token that set it"
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "webhook"})
    view: schemas.Webhook = {
        "url": webhook.url,
        "active": not webhook.given_up,
        "accept_challenges": webhook.accept_challenges,
        "failures": webhook.failures,
        "last_error": webhook.last_error,
    }
    return responses.show(view, webhook_text)
