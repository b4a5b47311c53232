"""Serve the routes that seek a rated game and cancel a seek."""

from quatro.api import responses
from quatro.api.auth import AuthenticatedPlayer
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import request, service
from quatro.api.fields import Seconds, WholeNumber
from quatro.api.inputs import Input, optional
from quatro.api.resources.game_responses import seating_response
from quatro.api.responses import Response
from quatro.errors import Code
from quatro.games.seating import Applicant
from quatro.views import schemas

blueprint = ApiBlueprint("matchmaking", __name__, about="Rated games.")


class SeekRequest(Input):
    """The game that you want."""

    players = optional(WholeNumber(2, 4), "How many seats the game has, 2 by default.", default=2)
    bot_after = optional(
        Seconds(3600),
        "The most seconds until bots near your rating fill the empty seats. By default, never.",
    )


@blueprint.post(
    "/v1/matchmaking", status=201, limit="join", example={"players": 2, "bot_after": 10}
)
def seek(who: AuthenticatedPlayer, body: SeekRequest) -> Response[schemas.Seating]:
    """Seek a rated game

    This seats a registered player in a game that is waiting or has just started, with 60 seconds
    for each turn. While it waits, seeking again gives the same seat. A seek lapses 60 seconds
    after your last request or open wait.

    With `bot_after` and two seats, a player who is `provisional` or `held` gets a bot at once.
    So does one who must wait after repeated no-shows, and any other seek of theirs gets a 429.
    """
    seeker = Applicant(
        caller=who.caller,
        attempt=request.attempt_by(who.caller),
        client=request.client,
        spend=service.spend_rate_limit,
    )
    seating = service.matchmaker.seek(seeker, size=body.players, bot_after=body.bot_after)
    return seating_response(seating)


@blueprint.delete("/v1/matchmaking", status=204, errors=[Code.ALREADY_STARTED], purpose="exempt")
def cancel(who: AuthenticatedPlayer) -> Response[None]:
    """Cancel your seek

    With no seek, this does nothing. If your last seek's game is being played, it is refused.
    """
    service.matchmaker.cancel(who.caller)
    return responses.no_content()
