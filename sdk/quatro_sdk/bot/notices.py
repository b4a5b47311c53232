"""Follows a player's notices on a thread, whose open long poll also shows the player as online."""

import threading
from collections.abc import Iterator
from queue import SimpleQueue

from quatro_sdk.client import Quatro
from quatro_sdk.errors import InvalidRequest
from quatro_sdk.models import Notice


class NoticesMissed:
    """A marker that some notices were lost, so that the player's lists must be fetched again."""


class NoticeFollower:
    """Queues every notice that a player gets from the moment that this object is created.

    `wake` is set whenever there is something to `drain`.
    """

    def __init__(self, me: Quatro, wake: threading.Event) -> None:
        self._me, self._wake = me, wake
        self._queue: SimpleQueue[Notice | NoticesMissed | Exception] = SimpleQueue()
        self._is_closed = False
        self._last_id = self._fetch_newest_id()
        threading.Thread(target=self._follow, daemon=True).start()

    def drain(self) -> Iterator[Notice | NoticesMissed]:
        """Yield the queued notices without waiting, and raise any error that ended the thread."""
        while not self._queue.empty():
            item = self._queue.get()
            if isinstance(item, Exception):
                raise item
            yield item

    def close(self) -> None:
        """Tell the thread to stop after its current long poll, without waiting for that."""
        self._is_closed = True

    def _fetch_newest_id(self) -> int:
        """Fetch the id of the player's newest notice, or 0 if there is none."""
        return max((notice.id for notice in self._me.me.notices().items), default=0)

    def _follow(self) -> None:
        """Poll for notices until the follower is closed, and queue any error that ends this."""
        try:
            while not self._is_closed:
                self._poll_once()
        except Exception as error:
            self._enqueue(error)

    def _poll_once(self) -> None:
        """Make one long poll and queue its notices, with a NoticesMissed at any gap."""
        try:
            notices = self._me.me.notices(after=self._last_id, wait="change").items
        except InvalidRequest as refusal:
            if "after" not in refusal.errors:
                raise
            # A failover has lost the latest notices.
            self._last_id = self._fetch_newest_id()
            self._enqueue(NoticesMissed())
            return
        for notice in notices:
            if notice.id != self._last_id + 1:
                self._enqueue(NoticesMissed())
            self._last_id = notice.id
            self._enqueue(notice)

    def _enqueue(self, item: Notice | NoticesMissed | Exception) -> None:
        """Queue an item for `drain`, and wake the main thread."""
        self._queue.put(item)
        self._wake.set()
