"""Decides which challenges a bot accepts and how many at once, and answers them."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress

from quatro_sdk.bot.games import ActiveGames
from quatro_sdk.client import Quatro, paginate
from quatro_sdk.errors import Conflict, NotFound
from quatro_sdk.models import Game

MIN_TURN_SECONDS = 10
MAX_TURN_SECONDS = 300
MIN_CHALLENGE_CAPACITY = 4  # A bot takes this many, however low `parallel` is.
HOST_SEAT = 0

log = logging.getLogger("quatro_sdk")


class AcceptPolicy:
    """The rule for whose challenges a bot accepts, and with which game options."""

    def __init__(self, accept: str | Collection[str]) -> None:
        """Take "all", or players' names as a collection or with commas between them."""
        names = accept.split(",") if isinstance(accept, str) else accept
        self._is_for_all = accept == "all"
        self._names = {name.strip().lower() for name in names}
        if not self._names or "" in self._names:
            raise ValueError("--accept (`accept=`) takes all, or names such as ada,bo")

    def reason_to_decline(self, game: Game) -> str | None:
        """Return the reason to decline a challenge, or None if it is acceptable."""
        if not self._is_for_all and host_name(game).lower() not in self._names:
            return "that name is not among those to accept"
        if game.custom:
            return "its host chose the tiles"
        if game.options.rounds != 1:
            return "it has more than one round"
        if _is_slow(game) or (game.options.turn_seconds or 0) < MIN_TURN_SECONDS:
            return f"it has no clock of {MIN_TURN_SECONDS} to {MAX_TURN_SECONDS} seconds"
        return None


def _is_slow(game: Game) -> bool:
    """Return True if a game has no clock, or a longer one than a bot accepts.

    Such a game may wait or last for days, so the bot keeps no room for one.
    """
    return game.options.turn_seconds is None or game.options.turn_seconds > MAX_TURN_SECONDS


def _counts_towards_limit(game: Game) -> bool:
    """Return True if a game counts towards the bot's limit of challenges at once.

    Those are the unrated games with a short clock that another player hosts.
    """
    return not game.rated and game.you != HOST_SEAT and not _is_slow(game)


def host_name(game: Game) -> str:
    """Return the name of the registered player in the host's seat, or "" if there is none."""
    return next((seat.player or "" for seat in game.seats if seat.seat == HOST_SEAT), "")


class ChallengeResponder:
    """Answers a bot's challenges, and tracks the accepted ones that have not started."""

    def __init__(
        self, me: Quatro, active: ActiveGames, policy: AcceptPolicy, parallel: int
    ) -> None:
        self._me, self._active, self._policy = me, active, policy
        self._capacity = max(MIN_CHALLENGE_CAPACITY, parallel)
        self._open: list[Game] = []
        self._is_stale = True
        self._unstarted: dict[str, str] = {}  # This maps an accepted game's id to its host.

    def reset(self, unfinished: Iterable[Game]) -> None:
        """Rebuild the list of accepted challenges from the player's unfinished games.

        An earlier run may have accepted some of those games. The open challenges are fetched again
        at the next `answer_all`.
        """
        self._is_stale = True
        self._unstarted = {
            game.id: host_name(game)
            for game in unfinished
            if game.invited and _counts_towards_limit(game)
        }

    def on_invited(self) -> None:
        """Note that a challenge has arrived, so that `answer_all` fetches the list again."""
        self._is_stale = True

    def on_game_started(self, game_id: str) -> None:
        """Note that a game has started, so that it no longer counts as waiting."""
        self._unstarted.pop(game_id, None)

    def on_invitation_ended(self, game_id: str) -> None:
        """Forget a challenge that has ended without starting."""
        self._open = [game for game in self._open if game.id != game_id]
        if self._unstarted.pop(game_id, None) is not None:
            log.info("Game %s will not be played.", game_id)

    def answer_all(self) -> None:
        """Accept or decline each open challenge, or leave it waiting if there is no room for it."""
        if self._is_stale:
            self._is_stale = False
            # The list is reversed to put the oldest first.
            self._open = list(paginate(self._me.me.invitations))[::-1]
        left_waiting = []
        for game in self._open:
            if reason := self._policy.reason_to_decline(game):
                self._decline(game, reason)
            elif self._has_room_for(game):
                self._accept(game)
            else:
                left_waiting.append(game)
        self._open = left_waiting

    def withdraw(self) -> None:
        """Call off the accepted games that have not started, and play any that just has.

        The bot declines them, because leaving would resign a game that has just started.
        """
        while self._unstarted:
            game_id, _ = self._unstarted.popitem()
            try:
                self._me.games.decline(game_id)
            except (Conflict, NotFound):
                self._active.fetch_and_start(game_id)
            else:
                log.info("Called off game %s, which had not started.", game_id)

    def _has_room_for(self, game: Game) -> bool:
        """Return True if the bot can accept this challenge without exceeding its limits."""
        # Without this, one host could fill the room with games that wait for an absent player.
        if len(game.invited) > 1 and host_name(game) in self._unstarted.values():
            return False
        as_guest = {each.id for each in self._active.games.values() if _counts_towards_limit(each)}
        return len(as_guest | self._unstarted.keys()) < self._capacity

    def _accept(self, invitation: Game) -> None:
        """Join a challenge's game if it is still open, and start playing if the game has begun."""
        host = host_name(invitation)
        try:
            game = self._me.games.join(invitation.id).game
        except (Conflict, NotFound):
            log.info("The challenge of %a, game %s, is no longer open.", host, invitation.id)
            return
        log.info("Accepted the challenge of %a, game %s.", host, game.id)
        if game.status == "waiting":
            self._unstarted[game.id] = host
        self._active.start(game)

    def _decline(self, game: Game, reason: str) -> None:
        """Decline a challenge if it is still open, and log the reason."""
        with suppress(Conflict, NotFound):  # The challenge may have ended already.
            self._me.games.decline(game.id)
            log.info("Declined the challenge of %a, game %s: %s.", host_name(game), game.id, reason)
