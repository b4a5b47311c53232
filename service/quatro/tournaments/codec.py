"""This module converts a tournament to and from the fields of its Redis hashes.

docs/internals/storage.md describes those fields.
"""

from collections.abc import Iterable
from typing import Any

import orjson

from quatro.errors import Damaged, TooNew
from quatro.model.codec import Loaded, load_dataclass
from quatro.store.tournaments import FORMAT, Fields
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.standings import TournamentTally
from quatro.tournaments.tournament import Tournament, TournamentEntrant, TournamentOptions

ENTRANT_PREFIX = "e:"
_DECODING_ERRORS = (ValueError, TypeError, LookupError, AttributeError)


def load(tournament_id: str, main: Fields) -> Tournament:
    """Decode a tournament from the fields of its main hash.

    Raises Damaged if the fields are malformed, or TooNew if a newer release wrote them.
    """
    try:
        if int(main["format"]) > FORMAT:
            raise TooNew("tournament")
        head = orjson.loads(main["head"])
        entrants = [
            _load_entrant(text) for name, text in main.items() if name.startswith(ENTRANT_PREFIX)
        ]
        head["terms"] = _load(TournamentOptions, head["terms"])
        head["entrants"] = {entrant.name: entrant for entrant in entrants}
        return _load(Tournament, {**head, "id": tournament_id})
    except _DECODING_ERRORS:
        raise Damaged("tournament") from None


def load_pairings(stored: Fields) -> list[Pairing]:
    """Decode a tournament's pairings, in order of round and board, or raise Unreadable."""
    try:
        pairings = [_load(Pairing, orjson.loads(text)) for text in stored.values()]
    except _DECODING_ERRORS:
        raise Damaged("tournament") from None
    return sorted(pairings, key=lambda pairing: (pairing.round, pairing.board))


def dump(tournament: Tournament, old: Fields) -> Fields:
    """Encode a tournament as the fields of its main hash, and update its `headcount`.

    Fields of `old` that hold neither the head nor an entrant are kept as they are.
    """
    tournament.headcount = len(tournament.entrants)
    head = vars(tournament).copy()
    del head["id"], head["entrants"]
    entrants = {ENTRANT_PREFIX + name: _to_json(each) for name, each in tournament.entrants.items()}
    others = {name: value for name, value in old.items() if not name.startswith(ENTRANT_PREFIX)}
    return {**others, "head": _to_json(head), **entrants}


def dump_pairings(pairings: Iterable[Pairing]) -> Fields:
    """Encode pairings as the fields of their hash, each keyed by its round and board."""
    return {f"{pairing.round} {pairing.board}": _to_json(pairing) for pairing in pairings}


def _load_entrant(text: str) -> TournamentEntrant:
    """Decode an entrant and their tally from JSON."""
    stored = orjson.loads(text)
    return _load(TournamentEntrant, {**stored, "tally": _load(TournamentTally, stored["tally"])})


def _load(kind: type[Loaded], stored: dict[str, Any]) -> Loaded:
    """Build one of a tournament's dataclasses from its stored fields, or raise Unreadable."""
    return load_dataclass(kind, stored, "tournament")


def _to_json(value: object) -> str:
    """Encode a dataclass or a dict as JSON text."""
    return orjson.dumps(value).decode()
