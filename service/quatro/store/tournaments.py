"""A tournament's three hashes, which share its bucket with its job and its places in the lists."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.games import LOOKED, IndexChange, StoredReceipt, new_commit_id
from quatro.store.write_batch import DAY_SECONDS, WriteBatch

FORMAT = 1
HASH_NAMES = ("tournament", "pairings", "reports")

Fields = Mapping[str, str]


class StoredTournament(NamedTuple):
    main: Fields  # `format`, `commit`, `head`, and a field for each entrant
    pairings: Fields

    @property
    def entrants_who_looked(self) -> list[str]:
        """The entrants who have looked at a game of theirs. No commit writes these fields."""
        return [name.removeprefix(LOOKED) for name in self.main if name.startswith(LOOKED)]


class TournamentStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read(self, part: str, tournament_id: str) -> Fields:
        (found,) = self._connection.read_whole_hashes([keys.tournament(tournament_id, part)])
        return {
            name.decode(errors="replace"): value.decode(errors="replace")
            for name, value in found.items()
        }

    def read_heads(self, tournament_ids: Sequence[str]) -> list[Fields]:
        """Without their entrants."""
        names = ("format", "commit", "head")
        hashes = self._connection.read_hashes([*map(keys.tournament, tournament_ids)], names)
        return [
            {
                name: value.decode(errors="replace")
                for name, value in zip(names, found, strict=True)
                if value
            }
            for found in hashes
        ]

    def receipt(self, bucket: str, name: str) -> bytes:
        return (name and self._connection.call("GET", keys.created(bucket, name))) or b""

    def commit(
        self,
        tournament_id: str,
        *,
        old: StoredTournament,
        new: StoredTournament,
        changes: Sequence[IndexChange] = (),
        reports_used: Sequence[str] = (),
        receipt: StoredReceipt | None = None,
    ) -> StoredTournament | None:
        """Writes the fields that differ. None if it has moved on, or the receipt is there."""
        plan, commit = WriteBatch(), new_commit_id().decode()
        main, pairings, reports = (keys.tournament(tournament_id, part) for part in HASH_NAMES)
        new = new._replace(main={**new.main, "format": str(FORMAT), "commit": commit})
        plan.check("HGET", main, "commit", gives=old.main.get("commit", ""))
        for key, before, after in zip((main, pairings), old, new, strict=True):
            for name in before.keys() - after.keys():
                plan.write("HDEL", key, name)
            for name, value in after.items():
                if before.get(name) != value:
                    plan.write("HSET", key, name, value, replaces=before.get(name, ""))
        for game_id in reports_used:
            plan.write("HDEL", reports, game_id)
        if receipt:
            key = keys.created(tournament_id[:2], receipt.name)
            plan.check("GET", key, gives="")
            plan.write("SET", key, receipt.value.decode(), "EX", DAY_SECONDS)
        plan.reindex(changes)
        plan.write("PUBLISH", main, keys.tournament_channel(tournament_id))
        # Redis's reply may have been lost, and the second try refused by the first.
        landed = (
            plan.execute(self._connection)
            or self._connection.call("HGET", main, "commit") == commit.encode()
        )
        return new if landed else None

    def add_report(self, tournament_id: str, game_id: str, report: str, job: IndexChange) -> None:
        """Leaves a game's end for the tournament's next step. The first one for a game stands."""
        plan, reports = WriteBatch(), keys.tournament(tournament_id, "reports")
        plan.check("HGET", keys.tournament(tournament_id), "format", gives=str(FORMAT))
        plan.check("HGET", reports, game_id, gives="")
        plan.write("HSET", reports, game_id, report)
        plan.reindex([job])
        plan.execute(self._connection)

    def delete(
        self, tournament_id: str, seen: StoredTournament, changes: Sequence[IndexChange]
    ) -> bool:
        plan = WriteBatch()
        plan.check("HGET", keys.tournament(tournament_id), "commit", gives=seen.main["commit"])
        for part in HASH_NAMES:
            plan.write("UNLINK", keys.tournament(tournament_id, part))
        plan.reindex(changes)
        return plan.execute(self._connection)
