"""A tournament as the fields of its hashes. docs/internals/storage.md describes them."""

from collections.abc import Iterable
from typing import Any

import orjson

from quatro.errors import Damaged, TooNew
from quatro.model.codec import Loaded, load_dataclass
from quatro.store.tournaments import FORMAT, Fields
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.standings import TournamentTally
from quatro.tournaments.tournament import Tournament, TournamentEntrant, TournamentOptions

ENTRANT = "e:"
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)


def load(tournament_id: str, main: Fields) -> Tournament:
    """Raises Unreadable."""
    try:
        if int(main["format"]) > FORMAT:
            raise TooNew("tournament")
        head = orjson.loads(main["head"])
        entrants = [_entrant(text) for name, text in main.items() if name.startswith(ENTRANT)]
        head["terms"] = _load(TournamentOptions, head["terms"])
        head["entrants"] = {entrant.name: entrant for entrant in entrants}
        return _load(Tournament, {**head, "id": tournament_id})
    except _DAMAGE:
        raise Damaged("tournament") from None


def load_pairings(stored: Fields) -> list[Pairing]:
    """In the order of their rounds and boards. Raises Unreadable."""
    try:
        pairings = [_load(Pairing, orjson.loads(text)) for text in stored.values()]
    except _DAMAGE:
        raise Damaged("tournament") from None
    return sorted(pairings, key=lambda pairing: (pairing.round, pairing.board))


def dump(tournament: Tournament, old: Fields) -> Fields:
    tournament.headcount = len(tournament.entrants)
    head = vars(tournament).copy()
    del head["id"], head["entrants"]
    entrants = {ENTRANT + name: _json(each) for name, each in tournament.entrants.items()}
    others = {name: value for name, value in old.items() if not name.startswith(ENTRANT)}
    return {**others, "head": _json(head), **entrants}


def dump_pairings(pairings: Iterable[Pairing]) -> Fields:
    return {f"{pairing.round} {pairing.board}": _json(pairing) for pairing in pairings}


def _entrant(text: str) -> TournamentEntrant:
    stored = orjson.loads(text)
    return _load(TournamentEntrant, {**stored, "tally": _load(TournamentTally, stored["tally"])})


def _load(kind: type[Loaded], stored: dict[str, Any]) -> Loaded:
    return load_dataclass(kind, stored, "tournament")


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
