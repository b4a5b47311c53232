"""Rated games."""

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Player
from quatro.api.http.fields import Seconds, Whole
from quatro.api.http.inputs import Input, optional
from quatro.api.http.resource import Resource
from quatro.api.resources.game_answers import answer_seating
from quatro.errors import Code
from quatro.games.seating import Applicant
from quatro.views import schemas

resource = Resource("matchmaking", about="Rated games.")


class SeekRequest(Input):
    """The game that you want."""

    players = optional(Whole(2, 4), "How many seats the game has, 2 by default.", default=2)
    bot_after = optional(
        Seconds(3600),
        "The seconds until the service's bots fill the empty seats. By default, never.",
    )


@resource.route(
    "POST", "/v1/matchmaking", status=201, limit="join", example={"players": 2, "bot_after": 10}
)
def seek(call: Call, who: Player, body: SeekRequest) -> Answer[schemas.Seating]:
    """Seek a rated game

    This seats a registered player in a game that is waiting or has just started, with 60 seconds
    for each turn. While it waits, seeking again gives the same seat. A seek lapses 60 seconds
    after your last request or open wait.
    """
    seeker = Applicant(
        caller=who.caller,
        attempt=call.attempt(who.caller),
        client=call.client,
        quota=call.service.quota,
    )
    seating = call.service.matchmaker.seek(seeker, size=body.players, bot_after=body.bot_after)
    return answer_seating(call, seating)


@resource.route("DELETE", "/v1/matchmaking", status=204, errors=[Code.ALREADY_STARTED])
def cancel(call: Call, who: Player) -> Answer[None]:
    """Cancel your seek

    With no seek, this does nothing. If your last seek's game is being played, it is refused.
    """
    call.service.matchmaker.cancel(who.caller)
    return answers.nothing()
