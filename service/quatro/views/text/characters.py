"""Facts that Unicode's categories lack: which characters show, and which tags make a flag."""

import re
import unicodedata

JOINERS = "\u200c\u200d"  # Persian and emoji are spelled with these.

# This is the property Default_Ignorable_Code_Point, which `unicodedata` lacks.
_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# These are empty Braille, the object placeholder, two blank hieroglyphs and the null notehead.
_BLANKS = "\u2800\ufffc\U00013441\U00013442\U0001d159"

_TAGS = range(0xE0000, 0xE0080)  # The tag characters are an invisible copy of ASCII.
_TAGGED_FLAG = re.compile("\U0001f3f4\ufe0f?([\U000e0020-\U000e007e]{3,5})\U000e007f")
# The country codes of ISO 3166-1.
_COUNTRIES = """
    ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn bo bq br bs
    bt bv bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee
    eg eh er es et fi fj fk fm fo fr ga gb gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm
    hn hr ht hu id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc
    li lk lr ls lt lu lv ly ma mc md me mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na
    nc ne nf ng ni nl no np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw
    sa sb sc sd se sg sh si sj sk sl sm sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn to
    tr tt tv tw tz ua ug um us uy uz va vc ve vg vi vn vu wf ws ye yt za zm zw
"""
_SUBDIVISION = re.compile(f"({'|'.join(_COUNTRIES.split())})[a-z0-9]{{1,3}}")


def is_visible(character: str) -> bool:
    """Return True if a character shows as something by itself.

    An unassigned character counts as visible, because it may be newer than this Python.
    """
    kind, code = unicodedata.category(character), ord(character)
    if 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE:  # These will never be assigned.
        return False
    drawn = kind[0] in "LNPS" or kind == "Cn"
    return drawn and character not in _BLANKS and not _IGNORABLE.match(character)


def is_tag(character: str) -> bool:
    """Return True if this is one of Unicode's invisible tag characters."""
    return ord(character) in _TAGS


def flag_indexes(text: str) -> set[int]:
    """Return the indexes of the characters in `text` that make up regional flag emoji.

    Such a flag, like Scotland's, has tag characters that spell a part of a country.
    """
    return {
        index
        for flag in _TAGGED_FLAG.finditer(text)
        if _SUBDIVISION.fullmatch("".join(chr(ord(tag) - _TAGS.start) for tag in flag[1]))
        for index in range(*flag.span())
    }
