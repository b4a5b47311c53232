"""A batch follows many seats or games for one request, and makes a move in any of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Self

from quatro.bots.levels import INSTANT_LEVELS
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.bot_moves import play_for_bot
from quatro.games.many_changes import change_many
from quatro.games.mirror import FoundGames, GameMirror
from quatro.games.repository import GameRepository
from quatro.games.waiting import SeenGame, check_version_reached
from quatro.model import Game
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.rules import Move
from quatro.store import keys
from quatro.store.durability import without_replicas
from quatro.store.quota import OverQuota

PRESENCE_INTERVAL_SECONDS = 1  # A waiting batch marks its seats as present at most this often.


@dataclass(slots=True, repr=False)
class Entry:
    """One seat or game of a batch: what the client asks, and what is found for it."""

    game_id: str = ""
    caller: Caller | None = None  # It is None if the entry may see nothing.
    version: int = 0
    move: Move | None = None
    refusal: Refusal | None = None
    seen: SeenGame | None = None

    def shut_out(self, refusal: Refusal) -> None:
        """Refuse the entry, and let it see nothing."""
        self.caller, self.seen, self.refusal = None, None, refusal

    def has_news(self, until_turn: bool) -> bool:
        """Return True if the entry was refused, or if its game is past its version.

        With `until_turn`, the game must also be over, or the seat must owe a move or be out.
        """
        if self.refusal or self.seen is None:
            return True
        is_newer = self.seen.game.version > self.version
        return is_newer and (not until_turn or self.seen.ends_a_wait_for_turn())


class OpenBatch:
    """The entries of a request being served, in a form that a waiting request can subscribe to."""

    version = 0  # The games have no version in common, so any message wakes the request.

    def __init__(
        self,
        games: GameRepository,
        players: PlayerRegistry,
        mirror: GameMirror,
        entries: Sequence[Entry],
    ) -> None:
        self._games = games
        self._players = players
        self._mirror = mirror
        self.entries = entries
        self._channels = sorted(
            {keys.player_channel(each.player) for each in self._callers() if each.player}
        )
        self._marked_present_at = 0.0

    @property
    def game_ids(self) -> set[str]:
        """Return the ids of the games that the entries may see."""
        return {entry.game_id for entry in self.entries if entry.caller}

    def load(self) -> None:
        """Find each entry's game and seat, and refuse those for which there is none."""
        self._show(self._mirror.look(self.game_ids))
        self._mirror.follow(self.game_ids)
        self._mark_present()

    def make_moves(self, pace: Callable[[], None], *, awaits_turns: bool) -> None:
        """Make the moves of the entries that are not refused. `pace` lets other requests run.

        If the request `awaits_turns`, this also makes the replies of the bots that do no thinking.
        """
        own_bots = INSTANT_LEVELS if awaits_turns else ()
        movers, changes = [], []
        for entry in self.entries:
            if entry.move and entry.caller and not entry.refusal:
                change = playing.move_change(self._games, entry.caller, entry.move, entry.version)
                movers.append(entry)
                changes.append((entry.game_id, change))
        found = FoundGames()
        outcomes = change_many(self._games, changes, pace, own_bots)
        for entry, outcome in zip(movers, outcomes, strict=True):
            entry.refusal = outcome.refusal
            found[entry.game_id] = outcome.game_or_refusal
            if entry.caller and isinstance(outcome.refusal, OverQuota):
                playing.stop_clock_for_room(self._games, entry.game_id, entry.caller)
        if own_bots:
            self._reply_for_instant_bots(found, pace)
        self._show(found)
        self._check_versions()

    def _reply_for_instant_bots(self, found: FoundGames, pace: Callable[[], None]) -> None:
        """Move for the bots that do no thinking until none is to move, and update `found`."""

        def reply(game: Game, now: int) -> int:
            if game.bot_to_move not in INSTANT_LEVELS:
                raise Refusal(Code.NOT_YOUR_TURN, "A worker has already moved for this bot")
            play_for_bot(self._games, game)
            return 0

        while game_ids := [
            game_id
            for game_id, game in found.items()
            if isinstance(game, Game) and game.bot_to_move in INSTANT_LEVELS
        ]:
            # If a failover takes a reply back, the bot's job is still there, and repeats it.
            with without_replicas():
                changes = [(game_id, reply) for game_id in game_ids]
                outcomes = change_many(self._games, changes, pace, INSTANT_LEVELS)
            for game_id, outcome in zip(game_ids, outcomes, strict=True):
                found[game_id] = outcome.game_or_refusal

    def has_news(self, until_turn: bool) -> bool:
        """Return True if any of the entries has news."""
        return any(entry.has_news(until_turn) for entry in self.entries)

    def count_awaited_bots(self) -> int:
        """Return how many of the games that the batch has moved in await a built-in bot."""
        return sum(
            1 for each in self.entries if each.move and each.seen and each.seen.game.bot_to_move
        )

    def channels(self) -> list[str]:
        """Return the channels of the players' tokens. The mirror tells of changes to the games."""
        return self._channels

    def state_from_news(self, news: bytes) -> None:
        """Return None, because no one message describes a whole batch."""

    def fetch_state(self) -> Self:
        """Bring the entries up to date, and refuse those whose tokens have been replaced."""
        if self._channels:
            self._recheck_tokens()
        found = self._mirror.glance(self.game_ids)
        if any(self._is_behind(entry, found) for entry in self.entries):
            # The message about a move of this very batch may still be on its way.
            found = self._mirror.look(self.game_ids)
        self._show(found)
        self._check_versions()
        self._mark_present()
        return self

    @staticmethod
    def _is_behind(entry: Entry, found: FoundGames) -> bool:
        """Return True if the game that was found is older than the one that the entry has."""
        game = found.get(entry.game_id)
        return isinstance(game, Game) and bool(entry.seen and game.version < entry.seen.version)

    def _callers(self) -> list[Caller]:
        """Return the caller of each entry that may see something."""
        return [entry.caller for entry in self.entries if entry.caller]

    def _show(self, found: FoundGames) -> None:
        """Give the entries these games, each as its caller may see it."""
        for entry in self.entries:
            game = found.get(entry.game_id)
            if game is None or not entry.caller or (entry.seen and entry.seen.game is game):
                continue
            try:
                if isinstance(game, Refusal):
                    entry.shut_out(game)
                else:
                    entry.seen = SeenGame(game, playing.find_seat(entry.caller, game.header))
            except Refusal as refusal:
                entry.shut_out(refusal)

    def _check_versions(self) -> None:
        """Refuse each entry whose version its game has not reached, as after a failover."""
        for entry in self.entries:
            if entry.seen and not entry.refusal:
                try:
                    check_version_reached(entry.seen.game, entry.version, "version")
                except Refusal as refusal:
                    entry.refusal = refusal

    def _recheck_tokens(self) -> None:
        """Shut out the entries whose players' tokens are no longer valid."""
        tokens = {each.token for each in self._callers() if each.player and each.token}
        verified = self._players.identify_many(tokens)
        for entry in self.entries:
            found = verified.get(entry.caller.token or "") if entry.caller else None
            if isinstance(found, Refusal):
                entry.shut_out(found)

    def _mark_present(self) -> None:
        """Record that the entries' seats have looked at their games, unless that was just done."""
        if (now := monotonic()) - self._marked_present_at < PRESENCE_INTERVAL_SECONDS:
            return
        self._marked_present_at = now
        for entry in self.entries:
            if entry.caller and entry.seen:
                playing.mark_present(self._games, entry.caller, entry.seen.game)
