"""Serve the route by which an app's backend signs in its own users."""

from quatro.api import responses
from quatro.api.auth import AppBackend
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import service
from quatro.api.fields import Flag, Text, shown_name
from quatro.api.inputs import Input, optional, required
from quatro.api.resources.players import registration_view
from quatro.api.responses import Response
from quatro.errors import Code
from quatro.views.schemas import Registration
from quatro.views.text.players import sign_in_text

MAX_ID_LENGTH = 200

blueprint = ApiBlueprint("app", __name__, about="For an app that has users of its own.")


class SignInRequest(Input):
    """One of your app's users."""

    id = required(
        Text(1, MAX_ID_LENGTH),
        "Your own lasting id for them. It is never shown, and only its hash is stored.",
        example="42",
    )
    display_name = optional(
        shown_name(), "Their name in any script. Without it, they keep the one that they have."
    )
    new_token = optional(Flag(), "End their old token, on all their devices.", default=False)


@blueprint.post(
    "/v1/app/players", errors=[Code.FORBIDDEN], example={"id": "42", "display_name": "José"}
)
def sign_in(who: AppBackend, body: SignInRequest) -> Response[Registration]:
    """Sign in one of your app's users

    Send the server's `QUATRO_APP_KEY` as the token, and only from your backend. The first call
    registers a player, even if registration is closed. Later ones give the same player and token.
    With that token, they count as an address of their own for every limit.
    """
    registered = service.app_players.sign_in(
        body.id, who.attempt, display_name=body.display_name, new_token=body.new_token
    )
    return responses.show(registration_view(registered), sign_in_text)
