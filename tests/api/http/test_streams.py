"""The tests of streams, which call the app on threads, also pass under gunicorn and gevent."""

import pytest

from tests.api.resources import test_events


@pytest.mark.parametrize(
    "scenario",
    [
        test_events.test_a_stream_is_live_beats_and_closes_at_the_end,
        test_events.test_a_stream_resumes_on_any_server_with_no_gap_and_no_repeat,
    ],
)
def test_a_stream_under_gevent(served, scenario):
    scenario(served)
