"""Format 2: a finished game's bytes, made small. Unpacking gives the very same bytes back.

It knows nothing of the rules, so no change to them can alter a packed game. Nothing here may change
in a way that alters how stored bytes are read: docs/internals/storage.md describes them.
"""

from __future__ import annotations

import re
import struct
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import orjson

from quatro.store.dictionaries import LOG_DICTIONARY, STATE_DICTIONARY

FORMAT = 2
VERSIONS_PER_BLOCK = (
    128  # versions that are packed together, so that a long log can be read in parts
)

# A receipt's name and its body's fingerprint are hashes, of which this much is kept. The name is a
# secret. The fingerprint only catches a client's slip, and misses one in 16 million.
NAME_BYTES = 9
BODY_BYTES = 3

# A log is mostly the same few shapes, filled with small numbers and with times.
_TIME = re.compile(rb"(?<![0-9])([1-9][0-9]{12})(?![0-9])")
_SMALL = re.compile(rb"(?<![0-9])([1-9]?[0-9])(?![0-9])")
_RECEIPT = re.compile(rb'(\["[\w-]{4})[\w-]{4}(",[1-9][0-9]{0,14},[0-3]\])')
_RECEIPT_NAME = re.compile(r"[\w-]{16}", re.ASCII)


@dataclass(frozen=True, repr=False)
class PackedGame:
    """Each method raises ValueError if the bytes are damaged."""

    game: bytes
    receipts: bytes

    @staticmethod
    def pack(
        state: Sequence[bytes], log: Sequence[bytes], receipts: Mapping[str, bytes]
    ) -> PackedGame:
        blocks = [
            _pack_block(log[at : at + VERSIONS_PER_BLOCK])
            for at in range(0, len(log), VERSIONS_PER_BLOCK)
        ]
        game = _frame([_deflate(b"\n".join(state), STATE_DICTIONARY), *blocks])
        return PackedGame(game=struct.pack(">I", zlib.crc32(game)) + game, receipts=_pack(receipts))

    def state(self) -> list[bytes]:
        return _inflate(self._frames()[0], STATE_DICTIONARY).split(b"\n")

    def log(self, after: int = 0, until: int | None = None) -> list[bytes]:
        first, blocks = after // VERSIONS_PER_BLOCK, self._frames()[1:]
        last = len(blocks) if until is None else -(-until // VERSIONS_PER_BLOCK)
        entries = [entry for block in blocks[first:last] for entry in _unpack_block(block)]
        return entries[
            after - first * VERSIONS_PER_BLOCK : None
            if until is None
            else until - first * VERSIONS_PER_BLOCK
        ]

    def all_receipts(self) -> dict[str, bytes]:
        """By the short forms of their names."""
        found, at, place = {}, 0, 0
        while place < len(self.receipts):
            name = self.receipts[place : (place := place + NAME_BYTES)]
            body = urlsafe_b64encode(self.receipts[place : (place := place + BODY_BYTES)])
            number, place = _read_number(self.receipts, place)
            at += number >> 2
            found[urlsafe_b64encode(name).decode()] = b'["%s",%d,%d]' % (body, at, number & 3)
        return found

    def receipt(self, name: str) -> bytes | None:
        if urlsafe_b64decode(short(name)) not in self.receipts:
            return None
        return self.all_receipts().get(short(name))

    def _frames(self) -> list[bytes]:
        if self.game[:4] != struct.pack(">I", zlib.crc32(self.game[4:])) or len(self.game) < 5:
            raise ValueError("The checksum is wrong")
        return list(_unframe(self.game[4:]))


def short(name: str) -> str:
    return name[: NAME_BYTES * 4 // 3]


def short_receipt(name: str, value: bytes) -> bytes | None:
    """As much of it as is packed, or None if it has a shape that cannot be."""
    found = _RECEIPT_NAME.fullmatch(name) and _RECEIPT.fullmatch(value)
    return found[1] + found[2] if found else None


def receipt_time(value: bytes) -> int:
    return int(orjson.loads(value)[1])


def _pack(receipts: Mapping[str, bytes]) -> bytes:
    packed, last = [], 0
    for name, value in sorted(receipts.items(), key=lambda pair: receipt_time(pair[1])):
        body, at, seat = orjson.loads(value)
        packed += [urlsafe_b64decode(short(name)), urlsafe_b64decode(body)]
        packed.append(_write_number((at - last) << 2 | seat))
        last = at
    return b"".join(packed)


def _pack_block(entries: Sequence[bytes]) -> bytes:
    """A template for two rounds of %-formatting, its small numbers, and its times."""
    pieces = _TIME.split(b"\n".join(entries).replace(b"%", b"%%%%"))
    times = [0, *map(int, pieces[1::2])]
    pieces = _SMALL.split(b"%%d".join(pieces[::2]))
    steps = (later - earlier for earlier, later in pairwise(times))
    return _frame(
        [
            _deflate(b"%d".join(pieces[::2]), LOG_DICTIONARY),
            _deflate(bytes(map(int, pieces[1::2]))),
            _deflate(b"".join(_write_number(2 * abs(step) + (step < 0)) for step in steps)),
        ]
    )


@lru_cache(maxsize=16)  # a long log is read in stretches that are shorter than a block
def _unpack_block(block: bytes) -> list[bytes]:
    template, numbers, steps = _unframe(block)
    signed, place, steps = [], 0, _inflate(steps)
    while place < len(steps):
        number, place = _read_number(steps, place)
        signed.append(-(number >> 1) if number & 1 else number >> 1)
    with_numbers = _inflate(template, LOG_DICTIONARY) % tuple(_inflate(numbers))
    return (with_numbers % tuple(accumulate(signed))).split(b"\n")


def _deflate(data: bytes, dictionary: bytes = b"") -> bytes:
    packer = zlib.compressobj(level=9, wbits=-15, zdict=dictionary)
    return packer.compress(data) + packer.flush()


def _inflate(data: bytes, dictionary: bytes = b"") -> bytes:
    return zlib.decompressobj(wbits=-15, zdict=dictionary).decompress(data)


def _frame(parts: Sequence[bytes]) -> bytes:
    return b"".join(_write_number(len(part)) + part for part in parts)


def _unframe(data: bytes) -> Iterator[bytes]:
    place = 0
    while place < len(data):
        size, place = _read_number(data, place)
        yield data[place : (place := place + size)]


def _write_number(number: int) -> bytes:
    """Seven bits to a byte, the lowest first. The top bit says that more follow."""
    written = bytearray()
    while number > 127:
        written.append(number & 127 | 128)
        number >>= 7
    return bytes([*written, number])


def _read_number(data: bytes, place: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number = shift = 0
    for index in range(place, len(data)):
        number |= (data[index] & 127) << shift
        if data[index] < 128:
            return number, index + 1
        shift += 7
    raise ValueError("A number is cut short")
