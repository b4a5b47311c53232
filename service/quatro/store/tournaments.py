"""Stores a tournament as three hashes, in the same bucket as its job and its lobby entries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.games import LOOKED_PREFIX, IndexChange, StoredReceipt, new_commit_id
from quatro.store.write_batch import DAY_SECONDS, WriteBatch

FORMAT = 1
HASH_NAMES = ("tournament", "pairings", "reports")

Fields = Mapping[str, str]


class StoredTournament(NamedTuple):
    """The fields of a tournament's main hash and of its pairings hash."""

    main: Fields  # This has `format`, `commit`, `head`, and a field for each entrant.
    pairings: Fields

    @property
    def entrants_who_looked(self) -> list[str]:
        """The names of the entrants who have looked at a game of theirs.

        A read sets these fields, outside any commit.
        """
        return [
            name.removeprefix(LOOKED_PREFIX) for name in self.main if name.startswith(LOOKED_PREFIX)
        ]


class TournamentStore:
    """Reads and writes tournaments in Redis as text fields."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def read(self, hash_name: str, tournament_id: str) -> Fields:
        """Return all the fields of one of a tournament's hashes, named as in HASH_NAMES."""
        (found,) = self._connection.read_whole_hashes([keys.tournament(tournament_id, hash_name)])
        return {
            name.decode(errors="replace"): value.decode(errors="replace")
            for name, value in found.items()
        }

    def read_heads(self, tournament_ids: Sequence[str]) -> list[Fields]:
        """Return each tournament's `format`, `commit` and `head` fields, without its entrants."""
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
        """Return the stored receipt of a request that created a tournament, or b"" if none."""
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
        """Atomically write the fields that differ from `old`, and return what is then stored.

        The index changes and the receipt are written too, and the used reports are deleted. Return
        None if the tournament has changed since `old`, or if the receipt already exists.
        """
        batch, commit = WriteBatch(), new_commit_id().decode()
        main, pairings, reports = (
            keys.tournament(tournament_id, hash_name) for hash_name in HASH_NAMES
        )
        new = new._replace(main={**new.main, "format": str(FORMAT), "commit": commit})
        batch.check("HGET", main, "commit", equals=old.main.get("commit", ""))
        for key, before, after in zip((main, pairings), old, new, strict=True):
            for name in before.keys() - after.keys():
                batch.write("HDEL", key, name)
            for name, value in after.items():
                if before.get(name) != value:
                    batch.write("HSET", key, name, value, replaces=before.get(name, ""))
        for game_id in reports_used:
            batch.write("HDEL", reports, game_id)
        if receipt:
            key = keys.created(tournament_id[:2], receipt.name)
            batch.check("GET", key, equals="")
            batch.write("SET", key, receipt.value.decode(), "EX", DAY_SECONDS)
        batch.add_index_changes(changes)
        batch.write("PUBLISH", main, keys.tournament_channel(tournament_id))
        # Redis's reply may have been lost, and the second try refused by the first.
        landed = (
            batch.execute(self._connection)
            or self._connection.call("HGET", main, "commit") == commit.encode()
        )
        return new if landed else None

    def add_report(self, tournament_id: str, game_id: str, report: str, job: IndexChange) -> None:
        """Store a game's result for the tournament's next step, and schedule that step's job.

        Only the first report for a game is kept.
        """
        batch, reports = WriteBatch(), keys.tournament(tournament_id, "reports")
        batch.check("HGET", keys.tournament(tournament_id), "format", equals=str(FORMAT))
        batch.check("HGET", reports, game_id, equals="")
        batch.write("HSET", reports, game_id, report)
        batch.add_index_changes([job])
        batch.execute(self._connection)

    def delete(
        self, tournament_id: str, seen: StoredTournament, changes: Sequence[IndexChange]
    ) -> bool:
        """Delete a tournament and apply index changes. Return False if it changed since `seen`."""
        batch = WriteBatch()
        batch.check("HGET", keys.tournament(tournament_id), "commit", equals=seen.main["commit"])
        for hash_name in HASH_NAMES:
            batch.write("UNLINK", keys.tournament(tournament_id, hash_name))
        batch.add_index_changes(changes)
        return batch.execute(self._connection)
