"""A packed game in its hash, and swapping a game's whole hash for its packed form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile

from quatro.store import packing
from quatro.store.packing import PackedGame

# It stands in place of the roster, where every release looks for a game's format.
MARK = b'{"format":%d}' % packing.FORMAT
STATE_FIELDS = (b"roster", b"more", b"play", b"rounds")

# Redis keeps a hash in one small allocation only while it has few values, all of them short.
_PIECE_BYTES, _MOST_PIECES = 63, 60
_GAME, _RECEIPTS = b"%d", b"r%d"


class PackingFailed(Exception):
    """The packed form did not read back as the original."""


@dataclass(kw_only=True, repr=False)
class GameContents:
    """All that is stored of a game, in neither format."""

    state: list[bytes]  # the STATE_FIELDS
    log: list[bytes]
    receipts: dict[str, bytes]
    others: dict[bytes, bytes]  # hash fields that have no packed form

    @staticmethod
    def of(fields: Mapping[bytes, bytes], log: list[bytes]) -> GameContents:
        """From a hash and a log of either format. Raises ValueError if it is damaged."""
        others = dict(fields)
        del others[b"commit"]
        state = [others.pop(name, b"") for name in STATE_FIELDS]
        receipts = {}
        if state[0] == MARK:
            packed = packed_in(fields)
            state, log, receipts = packed.state(), packed.log(), packed.all_receipts()
            for name in (*_names(fields, _GAME), *_names(fields, _RECEIPTS)):
                del others[name]
        whole = GameContents(state=state, log=log, receipts=receipts, others={})
        for name, value in others.items():
            whole.add_field(name, value)
        return whole

    def add_field(self, name: bytes, value: bytes) -> None:
        receipt = name.removeprefix(b"k:").decode(errors="replace")
        if name.startswith(b"k:") and (kept := packing.short_receipt(receipt, value)):
            self.receipts[packing.short(receipt)] = kept
        elif not name.startswith(b"seen:"):  # those only matter before the start
            self.others[name] = value

    def packed_fields(self, commit: bytes) -> dict[bytes, bytes]:
        """Checked against the original, by reading them as anyone later would."""
        packed = PackedGame.pack(self.state, self.log, self.receipts)
        fields = {
            **self.others,
            b"commit": commit,
            b"roster": MARK,
            **_pieces(packed.game, _GAME),
            **_pieces(packed.receipts, _RECEIPTS),
        }
        try:
            same = GameContents.of(fields, []) == self
        except (ValueError, TypeError):
            same = False
        if not same:
            raise PackingFailed
        return fields


def packed_in(fields: Mapping[bytes, bytes]) -> PackedGame:
    def joined(pattern: bytes) -> bytes:
        return b"".join(map(fields.__getitem__, _names(fields, pattern)))

    return PackedGame(game=joined(_GAME), receipts=joined(_RECEIPTS))


def _names(fields: Mapping[bytes, bytes], pattern: bytes) -> list[bytes]:
    return list(takewhile(fields.__contains__, map(pattern.__mod__, count())))


def _pieces(data: bytes, pattern: bytes) -> dict[bytes, bytes]:
    size = _PIECE_BYTES if len(data) <= _PIECE_BYTES * _MOST_PIECES else len(data)
    return {
        pattern % index: data[at : at + size] for index, at in enumerate(range(0, len(data), size))
    }
