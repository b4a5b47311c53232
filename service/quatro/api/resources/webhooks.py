"""Serve the routes that set, show and remove a seat's webhook and a player's."""

from marshmallow import validate

from quatro.api import responses
from quatro.api.auth import AuthenticatedPlayer, Seated
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import request, service
from quatro.api.fields import Text
from quatro.api.inputs import Input, optional, required
from quatro.api.responses import Response
from quatro.errors import Code, Refusal
from quatro.games import webhooks
from quatro.model.webhook import Webhook
from quatro.players.credentials import Caller
from quatro.views import schemas
from quatro.views.text.players import webhook_text
from quatro.webhooks.addresses import find_url_fault
from quatro.webhooks.protocol import SECRET

seat_blueprint = ApiBlueprint("seat_webhooks", __name__, tag="games", path_parameters=GAME_IN_PATH)
player_blueprint = ApiBlueprint("player_webhooks", __name__, tag="me")

_EXAMPLE = {"url": "https://bot.example.org/quatro"}
_SECRET_VALIDATOR = validate.Regexp(
    SECRET,
    error="Give whsec_ and then base64, as from `openssl rand -base64 32`.",
)


class WebhookRequest(Input):
    """Where to send turns."""

    url = required(
        Text(1, 2000),
        "It must be `https` and lead to a public address, unless the server allows other networks.",
        example=_EXAMPLE["url"],
    )
    secret = optional(
        Text(1, 200, _SECRET_VALIDATOR),
        "`whsec_` and base64, to sign each delivery as Standard Webhooks does.",
    )

    def webhook(self, caller: Caller) -> Webhook:
        """Return a new Webhook for the caller, or refuse a URL that we may not send to."""
        if fault := find_url_fault(self.url, service.settings.webhook_networks):
            raise Refusal.for_invalid_fields({"url": [f"{fault}."]})
        return webhooks.new_webhook(caller, request.client, self.url, self.secret)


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

    It shows how deliveries have fared. After the game's last delivery, there is none.
    """
    return _webhook_response(webhooks.get_seat_webhook(service.games.get(who.game_id), who.caller))


@seat_blueprint.delete(
    "/v1/games/<id>/webhook", endpoint="delete_webhook", status=204, purpose="exempt"
)
def delete_for_seat(who: Seated) -> Response[None]:
    """Remove your seat's webhook"""
    webhooks.set_for_seat(service.games, who.game_id, who.caller, None)
    return responses.no_content()


@player_blueprint.put("/v1/me/webhook", endpoint="set_webhook", limit="webhook", example=_EXAMPLE)
def set_for_player(who: AuthenticatedPlayer, body: WebhookRequest) -> Response[schemas.Webhook]:
    """Set your webhook

    Every seat that you take from now on gets it, in tournaments too. Replacing your token ends
    every webhook that you set with it.
    """
    webhook = body.webhook(who.caller)
    service.players.set_webhook(who.caller, webhook)
    return _webhook_response(webhook)


@player_blueprint.get("/v1/me/webhook", endpoint="webhook", errors=[Code.NOT_FOUND])
def get_for_player(who: AuthenticatedPlayer) -> Response[schemas.Webhook]:
    """Get your webhook

    It shows how deliveries have fared, over all your games.
    """
    return _webhook_response(service.players.get(who.name).webhook)


@player_blueprint.delete("/v1/me/webhook", endpoint="delete_webhook", status=204, purpose="exempt")
def delete_for_player(who: AuthenticatedPlayer) -> Response[None]:
    """Remove your webhook

    The seats that you have already taken keep theirs.
    """
    service.players.set_webhook(who.caller, None)
    return responses.no_content()


def _webhook_response(webhook: Webhook | None) -> Response[schemas.Webhook]:
    """Return a webhook's URL and failures as JSON or as text, or refuse with a 404 for None."""
    if webhook is None:
        detail = (
            "There is no webhook. One ends with its game or its token, after a 410, "
            "or if it never answers"
        )
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "webhook"})
    view: schemas.Webhook = {
        "url": webhook.url,
        "failures": webhook.failures,
        "last_error": webhook.last_error,
    }
    return responses.show(view, webhook_text)
