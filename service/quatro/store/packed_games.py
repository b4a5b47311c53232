"""Converts between a game's full contents and the hash fields of its packed form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count, takewhile

from quatro.store import packing
from quatro.store.billing import footprint
from quatro.store.packing import PackedGame

# A packed game has this as its `roster`, which is where every release looks for the format.
PACKED_MARKER = b'{"format":%d}' % packing.FORMAT
STATE_FIELDS = (b"roster", b"more", b"play", b"rounds")

# Redis keeps a hash in one small allocation only while it has few values, all of them short.
_PIECE_BYTES, _MAX_PIECES = 63, 60
_GAME_PIECE, _RECEIPTS_PIECE = b"%d", b"r%d"


class PackingFailed(Exception):
    """The packed form did not read back as the original."""


@dataclass(kw_only=True, repr=False)
class GameContents:
    """Everything that is stored of a game, independent of the storage format."""

    state: list[bytes]  # These are the values of STATE_FIELDS.
    log: list[bytes]
    receipts: dict[str, bytes]
    other_fields: dict[bytes, bytes]  # These hash fields have no packed form.
    charged_bytes: int = field(default=0, compare=False)  # This is for the form that was read.

    @staticmethod
    def from_stored(fields: Mapping[bytes, bytes], log: list[bytes]) -> GameContents:
        """Build the contents from a game's hash and log in either format.

        This raises ValueError if the packed bytes are damaged.
        """
        other_fields, size = dict(fields), charged_bytes(fields, log)
        del other_fields[b"commit"]
        state = [other_fields.pop(name, b"") for name in STATE_FIELDS]
        receipts = {}
        if state[0] == PACKED_MARKER:
            packed = packed_game_from(fields)
            state, log, receipts = packed.state(), packed.log(), packed.all_receipts()
            for name in (
                *_piece_names(fields, _GAME_PIECE),
                *_piece_names(fields, _RECEIPTS_PIECE),
            ):
                del other_fields[name]
        contents = GameContents(
            state=state, log=log, receipts=receipts, other_fields={}, charged_bytes=size
        )
        for name, value in other_fields.items():
            contents.add_field(name, value)
        return contents

    def add_field(self, name: bytes, value: bytes) -> None:
        """Add a hash field: as a shortened receipt if it is one, and otherwise as it is.

        The `seen:` fields are dropped, since they matter only before the game starts.
        """
        receipt = name.removeprefix(b"k:").decode(errors="replace")
        if name.startswith(b"k:") and (kept := packing.shorten_receipt(receipt, value)):
            self.receipts[packing.shorten_receipt_name(receipt)] = kept
        elif not name.startswith(b"seen:"):
            self.other_fields[name] = value

    def to_packed_fields(self, commit: bytes) -> dict[bytes, bytes]:
        """Pack the contents, and return the hash fields to store under this commit id.

        The fields are first read back as any later reader would. If that gives different contents,
        this raises PackingFailed.
        """
        packed = PackedGame.pack(self.state, self.log, self.receipts)
        fields = {
            **self.other_fields,
            b"commit": commit,
            b"roster": PACKED_MARKER,
            **_split_into_pieces(packed.game, _GAME_PIECE),
            **_split_into_pieces(packed.receipts, _RECEIPTS_PIECE),
        }
        try:
            same = GameContents.from_stored(fields, []) == self
        except (ValueError, TypeError):
            same = False
        if not same:
            raise PackingFailed
        return fields


def charged_bytes(fields: Mapping[bytes, bytes], log: list[bytes]) -> int:
    """Return what the commits that wrote this hash and log have charged for them, in all."""
    if fields.get(b"roster") == PACKED_MARKER:
        return sum(len(name) + len(value) for name, value in fields.items())
    state = (fields.get(name, b"") for name in (b"commit", *STATE_FIELDS))
    receipts = (footprint(name[2:], value) for name, value in fields.items() if name[:2] == b"k:")
    return sum(map(len, (*state, *log))) + sum(receipts)


def packed_game_from(fields: Mapping[bytes, bytes]) -> PackedGame:
    """Return the packed game and receipts whose pieces a game's hash holds."""

    def join_pieces(pattern: bytes) -> bytes:
        """Join the pieces whose field names follow this pattern."""
        return b"".join(map(fields.__getitem__, _piece_names(fields, pattern)))

    return PackedGame(game=join_pieces(_GAME_PIECE), receipts=join_pieces(_RECEIPTS_PIECE))


def _piece_names(fields: Mapping[bytes, bytes], pattern: bytes) -> list[bytes]:
    """Return the field names `pattern % 0`, `pattern % 1` and so on, as far as they exist."""
    return list(takewhile(fields.__contains__, map(pattern.__mod__, count())))


def _split_into_pieces(data: bytes, pattern: bytes) -> dict[bytes, bytes]:
    """Split data into short hash fields named by `pattern`, or into one field if it is long."""
    size = _PIECE_BYTES if len(data) <= _PIECE_BYTES * _MAX_PIECES else len(data)
    return {
        pattern % index: data[at : at + size] for index, at in enumerate(range(0, len(data), size))
    }
