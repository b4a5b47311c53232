"""Changes many games at once, with their reads in one pipeline and their commits in another."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from quatro.bots.levels import Level
from quatro.errors import Refusal
from quatro.games.repository import MAX_ATTEMPTS, GameChange, GameDraft, GameRepository
from quatro.model import Game
from quatro.store.failures import StorageUnavailable


class ChangeOutcome(NamedTuple):
    """The game after one of many changes, and the reason if that change was not made."""

    game: Game | None  # It is None if the game is missing or unreadable.
    refusal: Refusal | None = None

    @property
    def game_or_refusal(self) -> Game | Refusal:
        """Return the game, or else the reason why there is none."""
        found = self.game or self.refusal
        assert found
        return found


def change_many(
    games: GameRepository,
    changes: Sequence[tuple[str, GameChange]],
    pace: Callable[[], None],
    own_bots: Collection[Level] = (),
) -> list[ChangeOutcome]:
    """Apply each function to the game with its id, as `GameRepository.change` does for one.

    A Refusal affects only its own change. Changes to one game are made in order. `pace` is called
    between them, so that other requests can run. `own_bots` is as for `commit_many`.
    """
    outcomes: dict[int, ChangeOutcome] = {}
    conflicts = Counter[int]()
    pending, doubted_ids = list(range(len(changes))), set[str]()
    while pending:
        game_ids = {changes[index][0] for index in pending}
        cached = games.cached_snapshots(game_ids - doubted_ids)
        fresh = games.read_snapshots(game_ids - cached.keys())
        drafts: dict[int, GameDraft] = {}
        doubted_ids, busy_ids = set(), set[str]()
        for index in pending:
            game_id, apply = changes[index]
            if game_id in busy_ids:
                continue
            if isinstance(snapshot := cached.get(game_id) or fresh[game_id], Refusal):
                outcomes[index] = ChangeOutcome(None, snapshot)
                continue
            pace()
            draft = GameDraft.from_snapshot(snapshot)
            try:
                apply(draft.game, games.clock.now())
            except Refusal as refusal:
                if game_id in fresh:
                    outcomes[index] = ChangeOutcome(snapshot.game, refusal)
                    continue
                doubted_ids.add(game_id)  # The cache may be stale, so only a read may refuse.
            else:
                drafts[index] = draft
            busy_ids.add(game_id)

        results = games.commit_many(list(drafts.values()), own_bots)
        for (index, draft), is_committed in zip(drafts.items(), results, strict=True):
            if is_committed:
                outcomes[index] = ChangeOutcome(draft.game)
                continue
            doubted_ids.add(draft.game.id)
            conflicts[index] += 1
            if conflicts[index] == MAX_ATTEMPTS:
                contention = StorageUnavailable("Contention", "is busy with this game")
                outcomes[index] = ChangeOutcome(draft.before.game, contention)
        pending = [index for index in pending if index not in outcomes]
    return [outcomes[index] for index in range(len(changes))]
