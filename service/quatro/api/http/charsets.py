"""Which charset a client's bytes are in, and their text."""

import codecs
import re
from encodings.aliases import aliases

from quatro.api.http.fields import quoted
from quatro.errors import Code, Refusal

_WIDE = ("utf_16", "utf_16_be", "utf_16_le", "utf_32", "utf_32_be", "utf_32_le")
_CODECS = (
    "utf_8",
    "ascii",
    "latin_1",
    *_WIDE,
    *(f"iso8859_{part}" for part in range(2, 17) if part != 12),
    *(f"cp{page}" for page in (437, 850, 852, 866, 874, 932, 949, 950, *range(1250, 1259))),
    "koi8_r",
    "koi8_u",
    "mac_roman",
    "mac_cyrillic",
    "tis_620",
    "shift_jis",
    "euc_jp",
    "euc_kr",
    "gb2312",
    "gbk",
    "gb18030",
    "big5",
    "big5hkscs",
)
_MORE_LABELS = {
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "windows-949": "cp949",
    "x-sjis": "shift_jis",
    "x-gbk": "gbk",
}
_MARKS = (
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)
_PARAMETER = re.compile(r""";\s*charset\s*=\s*["']?([^\s;,"']+)""", re.IGNORECASE)


def _plain(label: str) -> str:
    return re.sub(r"[-_.:]", "", label.lower())


# A client's label never reaches Python's registry, which has codecs that are not charsets and
# remembers every name that it is asked for.
_BY_LABEL = {
    _plain(label): codec
    for label, codec in (aliases | _MORE_LABELS | {name: name for name in _CODECS}).items()
    if codec in _CODECS
}


def declared_in(content_type: str) -> str | None:
    found = _PARAMETER.search(content_type)
    return found[1] if found else None


def marked_in(raw: bytes) -> str | None:
    return next((label for mark, label in _MARKS if raw.startswith(mark)), None)


def for_escapes(label: str | None) -> str | None:
    """The codec for %-escapes that are not UTF-8. As in browsers, UTF-16 is never one."""
    codec = _BY_LABEL.get(_plain(label or ""))
    return None if codec in _WIDE else codec


def decode(raw: bytes, declared: str | None, what: str) -> str:
    """By the byte-order mark, else as UTF-8, else as declared. `what` starts a refusal."""
    if marked := marked_in(raw):
        return _strictly(raw, _BY_LABEL[_plain(marked)], f"{what} is not {marked}")
    codec = _BY_LABEL.get(_plain(declared)) if declared else None
    # UTF-16 often passes for UTF-8, but its zero bytes give it away.
    if codec not in _WIDE or b"\0" not in raw:
        try:
            return raw.decode()
        except UnicodeDecodeError as error:
            if codec in (None, "utf_8"):
                fault = f"{what} is not UTF-8 at byte {error.start}; {advice(declared)}"
                raise Refusal(Code.MALFORMED_BODY, fault) from None
    assert codec
    if codec in ("utf_16", "utf_32"):  # Python would assume this machine's byte order
        codec += "_le" if b"\0" in raw and raw[0] else "_be"
    return _strictly(raw, codec, f"{what} is not UTF-8, and is not the declared {declared}")


def advice(declared: str | None) -> str:
    """For text that is not UTF-8, when the declared charset is of no help."""
    if not declared:
        return "send UTF-8, or name its charset in the Content-Type"
    if _plain(declared) not in _BY_LABEL:
        label = quoted(declared).removeprefix("the text ")
        return f"the charset {label} is not supported, so send UTF-8"
    return f"it does not fit the declared {declared}, so send UTF-8 or declare the right charset"


def _strictly(raw: bytes, codec: str, fault: str) -> str:
    try:
        return raw.decode(codec)
    except UnicodeDecodeError as error:
        raise Refusal(Code.MALFORMED_BODY, f"{fault} at byte {error.start}") from None
