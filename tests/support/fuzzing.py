"""What the fuzzing tests share."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def fuzz(examples):
    """The same short run each time, unless FUZZ_EXAMPLES asks for that many random cases."""
    asked = int(os.environ.get("FUZZ_EXAMPLES", 0))
    return settings(
        max_examples=asked or examples,
        derandomize=not asked,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


ODD = [None, True, False, 0, 1, -1, 3, 0.5, 2**63, 10**30, 10**400, float("inf"), float("nan")]
ODD += ["", "R2", "left", "round_started", "\ud800", "\x1b[2J", [], {}, [[]], [None], [0]]

json_values = st.recursive(
    st.sampled_from(ODD) | st.integers(-1, 60) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@st.composite
def damaged(draw, whole):
    """Bytes from `whole`, at times with a stretch replaced."""
    raw = draw(whole)
    if draw(st.booleans()):
        start = draw(st.integers(0, len(raw)))
        raw = raw[:start] + draw(st.binary(max_size=3)) + raw[start + draw(st.integers(0, 12)) :]
    return raw
