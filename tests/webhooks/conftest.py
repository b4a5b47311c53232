from contextlib import ExitStack

import pytest

from tests.support.receivers import LOOPBACK, Receiver


@pytest.fixture
def receiver():
    with ExitStack() as cleanup:
        yield lambda *arguments, **options: cleanup.enter_context(Receiver(*arguments, **options))


@pytest.fixture
def home(own):
    """A service that may deliver to loopback."""
    return own(**LOOPBACK)
