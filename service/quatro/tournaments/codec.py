"""A tournament as the fields of its hashes. docs/storage.md describes them."""

from collections.abc import Iterable
from typing import Any

import orjson

from quatro.errors import Damaged, TooNew
from quatro.store.tournaments import FORMAT, Fields
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.standings import Tally
from quatro.tournaments.tournament import Entrant, Terms, Tournament

ENTRANT = "e:"
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)


def load(tournament_id: str, main: Fields) -> Tournament:
    """Raises Unreadable."""
    try:
        if int(main["format"]) > FORMAT:
            raise TooNew("tournament")
        head = orjson.loads(main["head"])
        entrants = [_entrant(text) for name, text in main.items() if name.startswith(ENTRANT)]
        return Tournament(
            **{**_known(Tournament, head), "terms": Terms(**_known(Terms, head["terms"]))},
            id=tournament_id,
            entrants={entrant.name: entrant for entrant in entrants},
        )
    except _DAMAGE:
        raise Damaged("tournament") from None


def load_pairings(stored: Fields) -> list[Pairing]:
    """In the order of their rounds and boards. Raises Unreadable."""
    try:
        pairings = [Pairing(**_known(Pairing, orjson.loads(text))) for text in stored.values()]
    except _DAMAGE:
        raise Damaged("tournament") from None
    return sorted(pairings, key=lambda pairing: (pairing.round, pairing.board))


def dump(tournament: Tournament, old: Fields) -> Fields:
    tournament.headcount = len(tournament.entrants)
    head = {
        name: value for name, value in vars(tournament).items() if name not in ("id", "entrants")
    }
    new = {"head": head, **{ENTRANT + name: each for name, each in tournament.entrants.items()}}
    others = {name: value for name, value in old.items() if not name.startswith(ENTRANT)}
    return {**others, **{name: _over(old.get(name), value) for name, value in new.items()}}


def dump_pairings(pairings: Iterable[Pairing], old: Fields) -> Fields:
    named = {f"{pairing.round} {pairing.board}": pairing for pairing in pairings}
    return {name: _over(old.get(name), pairing) for name, pairing in named.items()}


def _entrant(text: str) -> Entrant:
    stored = _known(Entrant, orjson.loads(text))
    return Entrant(**{**stored, "tally": Tally(**_known(Tally, stored["tally"]))})


def _known(kind: Any, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in stored.items() if name in kind.__dataclass_fields__}


def _over(old: str | None, value: object) -> str:
    """As JSON, with whatever a later release had added to the old value."""
    text = orjson.dumps(value).decode()
    if old is None or text == old:
        return text
    return orjson.dumps(_merged(orjson.loads(old), orjson.loads(text))).decode()


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {**old, **{name: _merged(old.get(name), value) for name, value in new.items()}}
