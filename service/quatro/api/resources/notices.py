"""What has happened to a player's games, invitations and tournaments."""

from contextlib import nullcontext

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Player
from quatro.api.http.fields import one_of, version
from quatro.api.http.inputs import optional
from quatro.api.http.lasting import Held
from quatro.api.http.queries import TimedQuery
from quatro.api.http.resource import Resource
from quatro.errors import Refusal
from quatro.players.notices import Inbox, Unread
from quatro.views.projection import timestamp
from quatro.views.schemas import Notices
from quatro.views.text.players import notices_text

resource = Resource("me")

MOST_CHEAP = 100  # notices in one answer


class NoticesQuery(TimedQuery):
    after = optional(version(), "The id of the last notice that you have seen.", default=0)
    wait = optional(one_of(("change",)), "Hold the answer until there is a later notice.")


@resource.route("GET", "/v1/me/notices", limit="wait")
def notices(call: Call, who: Player, query: NoticesQuery) -> Answer[Notices]:
    """Get your notices

    They tell of your invitations, and of the start and end of your games and tournaments, oldest
    first. Their ids rise by 1 and the last 1,000 are kept, so a gap shows what you have missed.
    """
    service, after = call.service, query.after
    inbox = Inbox(service.connection, service.players, who.caller, after)
    unread = inbox.read()
    if after > unread.version:
        message = f"Your newest notice is {unread.version}."
        raise Refusal.of_range("after", message, least=0, most=unread.version)
    if unread.notices or not query.wait or not query.timeout:
        is_long = len(unread.notices) > MOST_CHEAP
        return Held(call, lambda: _answer(call, unread)) if is_long else _answer(call, unread)
    wait = call.begin_wait(inbox)
    return Held(
        call, lambda: _answer(call, wait.until(lambda now: now.version != after, query.timeout))
    )


def _answer(call: Call, unread: Unread) -> Answer[Notices]:
    with call.costly_turn() if len(unread.notices) > MOST_CHEAP else nullcontext():
        view: Notices = {
            "items": [
                {
                    "id": number,
                    "at": timestamp(notice.at),
                    "type": notice.type,
                    "game": notice.game,
                    "tournament": notice.tournament,
                }
                for number, notice in unread.notices.items()
            ]
        }
        origin, now = answers.base_url_of(call.environ), call.service.clock.now()
        return answers.show(
            call.environ, view, lambda _: notices_text(view, unread.version, origin, now)
        )
