from string import digits

from hypothesis import given, settings
from hypothesis import strategies as st

from quatro.store.packing import VERSIONS_PER_BLOCK, PackedGame

# Built from its parts, since drawing it from a regular expression is several times slower.
TIME_AND_NUMBER = st.builds(
    "[{},{}]".format,
    st.text(digits, min_size=13, max_size=13),
    st.text(digits, min_size=1, max_size=14),
)
TEXT = st.text('0123456789%d,[]"é\\', max_size=30) | TIME_AND_NUMBER
LINES = st.lists(TEXT.map(str.encode), min_size=1, max_size=6)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(state=LINES, log=LINES, times=st.sampled_from([1, VERSIONS_PER_BLOCK]), data=st.data())
def test_any_lines_come_back_byte_for_byte(state, log, times, data):
    packed, log = PackedGame.pack(state, log * times, {}), log * times
    after = data.draw(st.integers(0, len(log)))
    until = data.draw(st.integers(after, len(log)))
    assert (packed.state(), packed.log(), packed.log(after, until)) == (
        state,
        log,
        log[after:until],
    )
