"""Implements format 2, which compresses a finished game's bytes and restores them exactly.

This module knows nothing of the rules, so no change to them can alter a packed game. Nothing here
may change how stored bytes are read. docs/internals/storage.md describes them.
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
VERSIONS_PER_BLOCK = 128  # A log is packed in blocks, so that a long one can be read in parts.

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
    """A game's compressed state and log, and its packed receipts.

    Each method that unpacks raises ValueError if the bytes are damaged.
    """

    game: bytes
    receipts: bytes

    @staticmethod
    def pack(
        state: Sequence[bytes], log: Sequence[bytes], receipts: Mapping[str, bytes]
    ) -> PackedGame:
        """Compress a game's state fields, log entries and shortened receipts."""
        blocks = [
            _pack_block(log[at : at + VERSIONS_PER_BLOCK])
            for at in range(0, len(log), VERSIONS_PER_BLOCK)
        ]
        game = _frame([_deflate(b"\n".join(state), STATE_DICTIONARY), *blocks])
        return PackedGame(
            game=struct.pack(">I", zlib.crc32(game)) + game, receipts=_pack_receipts(receipts)
        )

    def state(self) -> list[bytes]:
        """Unpack and return the game's state fields: roster, more, play and rounds."""
        return _inflate(self._frames()[0], STATE_DICTIONARY).split(b"\n")

    def log(self, after: int = 0, until: int | None = None) -> list[bytes]:
        """Unpack and return the log entries `[after:until]`, reading only the blocks needed."""
        first, blocks = after // VERSIONS_PER_BLOCK, self._frames()[1:]
        last = len(blocks) if until is None else -(-until // VERSIONS_PER_BLOCK)
        entries = [entry for block in blocks[first:last] for entry in _unpack_block(block)]
        skipped = first * VERSIONS_PER_BLOCK
        return entries[after - skipped : None if until is None else until - skipped]

    def all_receipts(self) -> dict[str, bytes]:
        """Unpack and return every receipt, keyed by its shortened name."""
        found, at, offset = {}, 0, 0
        while offset < len(self.receipts):
            name = self.receipts[offset : (offset := offset + NAME_BYTES)]
            body = urlsafe_b64encode(self.receipts[offset : (offset := offset + BODY_BYTES)])
            number, offset = _decode_varint(self.receipts, offset)
            at += number >> 2
            found[urlsafe_b64encode(name).decode()] = b'["%s",%d,%d]' % (body, at, number & 3)
        return found

    def find_receipt(self, name: str) -> bytes | None:
        """Return the receipt with this name, or None if the game has none."""
        if urlsafe_b64decode(shorten_receipt_name(name)) not in self.receipts:
            return None
        return self.all_receipts().get(shorten_receipt_name(name))

    def _frames(self) -> list[bytes]:
        """Verify the checksum, and return the compressed state followed by the log's blocks."""
        if self.game[:4] != struct.pack(">I", zlib.crc32(self.game[4:])) or len(self.game) < 5:
            raise ValueError("The checksum is wrong")
        return list(_unframe(self.game[4:]))


def shorten_receipt_name(name: str) -> str:
    """Return the part of a receipt's base64 name that a packed game keeps."""
    return name[: NAME_BYTES * 4 // 3]


def shorten_receipt(name: str, value: bytes) -> bytes | None:
    """Return a receipt's value with its body hash shortened, or None if it cannot be packed."""
    found = _RECEIPT_NAME.fullmatch(name) and _RECEIPT.fullmatch(value)
    return found[1] + found[2] if found else None


def receipt_time(value: bytes) -> int:
    """Return the time in a stored receipt, in milliseconds since 1970."""
    return int(orjson.loads(value)[1])


def _pack_receipts(receipts: Mapping[str, bytes]) -> bytes:
    """Encode receipts in order of time, each as its name, body hash, time step and seat."""
    packed, last = [], 0
    for name, value in sorted(receipts.items(), key=lambda pair: receipt_time(pair[1])):
        body, at, seat = orjson.loads(value)
        packed += [urlsafe_b64decode(shorten_receipt_name(name)), urlsafe_b64decode(body)]
        packed.append(_encode_varint((at - last) << 2 | seat))
        last = at
    return b"".join(packed)


def _pack_block(entries: Sequence[bytes]) -> bytes:
    """Compress log entries as three frames: a template, its small numbers and its times.

    Two rounds of %-formatting put the numbers, and then the times, back into the template.
    """
    pieces = _TIME.split(b"\n".join(entries).replace(b"%", b"%%%%"))
    times = [0, *map(int, pieces[1::2])]
    pieces = _SMALL.split(b"%%d".join(pieces[::2]))
    steps = (later - earlier for earlier, later in pairwise(times))
    return _frame(
        [
            _deflate(b"%d".join(pieces[::2]), LOG_DICTIONARY),
            _deflate(bytes(map(int, pieces[1::2]))),
            _deflate(b"".join(_encode_varint(2 * abs(step) + (step < 0)) for step in steps)),
        ]
    )


@lru_cache(maxsize=16)  # A long log is read in stretches that are shorter than a block.
def _unpack_block(block: bytes) -> list[bytes]:
    """Return the log entries that `_pack_block` compressed into this block."""
    template, numbers, steps = _unframe(block)
    signed, offset, steps = [], 0, _inflate(steps)
    while offset < len(steps):
        number, offset = _decode_varint(steps, offset)
        signed.append(-(number >> 1) if number & 1 else number >> 1)
    with_numbers = _inflate(template, LOG_DICTIONARY) % tuple(_inflate(numbers))
    return (with_numbers % tuple(accumulate(signed))).split(b"\n")


def _deflate(data: bytes, dictionary: bytes = b"") -> bytes:
    """Compress bytes as raw DEFLATE, with an optional preset dictionary."""
    packer = zlib.compressobj(level=9, wbits=-15, zdict=dictionary)
    return packer.compress(data) + packer.flush()


def _inflate(data: bytes, dictionary: bytes = b"") -> bytes:
    """Decompress raw DEFLATE, given the dictionary that it was compressed with."""
    return zlib.decompressobj(wbits=-15, zdict=dictionary).decompress(data)


def _frame(parts: Sequence[bytes]) -> bytes:
    """Join byte strings, putting each one's length before it."""
    return b"".join(_encode_varint(len(part)) + part for part in parts)


def _unframe(data: bytes) -> Iterator[bytes]:
    """Yield the byte strings that `_frame` joined."""
    offset = 0
    while offset < len(data):
        size, offset = _decode_varint(data, offset)
        yield data[offset : (offset := offset + size)]


def _encode_varint(number: int) -> bytes:
    """Encode a number seven bits to a byte, lowest first. A set top bit means more follow."""
    written = bytearray()
    while number > 127:
        written.append(number & 127 | 128)
        number >>= 7
    return bytes([*written, number])


def _decode_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Decode the varint at this offset, and return it with the offset just after it."""
    number = shift = 0
    for index in range(offset, len(data)):
        number |= (data[index] & 127) << shift
        if data[index] < 128:
            return number, index + 1
        shift += 7
    raise ValueError("A number is cut short")
