"""Which challenges a bot takes, and how many at once."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress

from quatro_sdk.bot.games import ActiveGames
from quatro_sdk.client import Quatro, paginate
from quatro_sdk.errors import Conflict, NotFound
from quatro_sdk.models import Game

SHORTEST_CLOCK, LONGEST_CLOCK = 10, 300
LEAST_ROOM = 4  # challenges at once, however low `parallel` is
HOST_SEAT = 0

log = logging.getLogger("quatro_sdk")


class AcceptPolicy:
    """Whose challenges are taken, and on what terms."""

    def __init__(self, accept: str | Collection[str]) -> None:
        names = accept.split(",") if isinstance(accept, str) else accept
        self._is_for_all = accept == "all"
        self._names = {name.strip().lower() for name in names}
        if not self._names or "" in self._names:
            raise ValueError("--accept (`accept=`) takes all, or names such as ada,bo")

    def objection_to(self, game: Game) -> str | None:
        if not self._is_for_all and host_of(game).lower() not in self._names:
            return "that name is not among those to accept"
        if game.custom:
            return "its host chose the tiles"
        if game.options.rounds != 1:
            return "it has more than one round"
        if _is_slow(game) or (game.options.turn_seconds or 0) < SHORTEST_CLOCK:
            return f"it has no clock of {SHORTEST_CLOCK} to {LONGEST_CLOCK} seconds"
        return None


def _is_slow(game: Game) -> bool:
    """It may wait or last for days. The bot accepts none, and keeps no room for one."""
    return game.options.turn_seconds is None or game.options.turn_seconds > LONGEST_CLOCK


def _takes_room(game: Game) -> bool:
    return not game.rated and game.you != HOST_SEAT and not _is_slow(game)


def host_of(game: Game) -> str:
    return next((seat.player or "" for seat in game.seats if seat.seat == HOST_SEAT), "")


class Invitations:
    def __init__(
        self, me: Quatro, active: ActiveGames, policy: AcceptPolicy, parallel: int
    ) -> None:
        self._me, self._active, self._policy = me, active, policy
        self._most = max(LEAST_ROOM, parallel)
        self._open: list[Game] = []
        self._is_stale = True
        self._unstarted: dict[str, str] = {}  # the host of each game that was accepted

    def start_afresh(self, unfinished: Iterable[Game]) -> None:
        """An earlier run may have accepted some of these."""
        self._is_stale = True
        self._unstarted = {
            game.id: host_of(game) for game in unfinished if game.invited and _takes_room(game)
        }

    def note_new(self) -> None:
        self._is_stale = True

    def note_start(self, game_id: str) -> None:
        self._unstarted.pop(game_id, None)

    def note_end(self, game_id: str) -> None:
        self._open = [game for game in self._open if game.id != game_id]
        if self._unstarted.pop(game_id, None) is not None:
            log.info("Game %s will not be played.", game_id)

    def answer(self) -> None:
        """Those that there is no room for are left waiting."""
        if self._is_stale:
            self._is_stale = False
            self._open = list(paginate(self._me.me.invitations))[::-1]  # oldest first
        left_waiting = []
        for game in self._open:
            if objection := self._policy.objection_to(game):
                self._decline(game, objection)
            elif self._has_room_for(game):
                self._accept(game)
            else:
                left_waiting.append(game)
        self._open = left_waiting

    def withdraw(self) -> None:
        """By declining, because leaving would resign a game that has just started."""
        while self._unstarted:
            game_id, _ = self._unstarted.popitem()
            try:
                self._me.games.decline(game_id)
            except (Conflict, NotFound):
                self._active.fetch_and_begin(game_id)
            else:
                log.info("Called off game %s, which had not started.", game_id)

    def _has_room_for(self, game: Game) -> bool:
        # Or one host could take all the room with games that wait for someone who is away.
        if len(game.invited) > 1 and host_of(game) in self._unstarted.values():
            return False
        as_guest = {each.id for each in self._active.games.values() if _takes_room(each)}
        return len(as_guest | self._unstarted.keys()) < self._most

    def _accept(self, invitation: Game) -> None:
        host = host_of(invitation)
        try:
            game = self._me.games.join(invitation.id).game
        except (Conflict, NotFound):
            log.info("The challenge of %a, game %s, is no longer open.", host, invitation.id)
            return
        log.info("Accepted the challenge of %a, game %s.", host, game.id)
        if game.status == "waiting":
            self._unstarted[game.id] = host
        self._active.begin(game)

    def _decline(self, game: Game, why: str) -> None:
        with suppress(Conflict, NotFound):  # it has ended without us
            self._me.games.decline(game.id)
            log.info("Declined the challenge of %a, game %s: %s.", host_of(game), game.id, why)
