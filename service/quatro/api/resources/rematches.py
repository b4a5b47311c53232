"""Playing again."""

from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Seated
from quatro.api.http.fields import Flag
from quatro.api.http.inputs import Input, optional
from quatro.api.http.resource import GAME_IN_PATH, Resource
from quatro.api.resources.game_answers import answer_game, answer_seating, seen_by
from quatro.api.resources.seats import seated_applicant
from quatro.errors import Code
from quatro.games import rematches
from quatro.views import schemas

resource = Resource("games", path_parameters=GAME_IN_PATH)


class RematchRequest(Input):
    """The body is optional."""

    again = optional(Flag(), "If the last offer lapsed or was left, make a new one.", default=False)


@resource.route(
    "POST",
    "/v1/games/{id}/rematch",
    status=201,
    limit="join",
    errors=[Code.NOT_STARTED, Code.GAME_OVER, Code.NOT_FINISHED],
    example={"again": True},
)
def rematch(call: Call, who: Seated, body: RematchRequest, id: str) -> Answer[schemas.Seating]:
    """Ask for a rematch

    Everyone who asks gets their old seat in the same new game, with the same options and bots, a
    fresh seed and no `setup`. It is abandoned if one of them leaves or declines it, or after ten
    minutes. A game has at most three offers.
    """
    service, applicant = call.service, seated_applicant(call, who)
    seated = rematches.ask(service.games, service.players, applicant, id, again=body.again)
    return answer_seating(call, seated, last_token=who.caller.token)


@resource.route("DELETE", "/v1/games/{id}/rematch", limit="join")
def decline_rematch(call: Call, who: Seated, id: str) -> Answer[schemas.Game]:
    """Decline a rematch

    Any player of the old game may turn the offer down, or take their own back. The new game is
    abandoned, and you get the old one, whose `rematch` is null again. If nothing is on offer, or
    the rematch has begun, nothing changes.
    """
    table = rematches.decline(call.service.games, who.caller, id)
    return answer_game(call, who.caller, seen_by(who.caller, table))
