"""Follows a player's notices on a thread. Its open wait also shows the player as online."""

import threading
from collections.abc import Iterator
from queue import SimpleQueue

from quatro_sdk.client import Quatro
from quatro_sdk.errors import InvalidRequest
from quatro_sdk.models import Notice


class NoticesMissed:
    """Some notices were lost, so the player's lists must be read afresh."""


class NoticeFollower:
    """Has the notices from its making onwards. `wake` is set when there is one to `drain`."""

    def __init__(self, me: Quatro, wake: threading.Event) -> None:
        self._me, self._wake = me, wake
        self._news: SimpleQueue[Notice | NoticesMissed | Exception] = SimpleQueue()
        self._is_closed = False
        self._last = self._newest()
        threading.Thread(target=self._follow, daemon=True).start()

    def drain(self) -> Iterator[Notice | NoticesMissed]:
        """It does not wait. Raises whatever has ended the following."""
        while not self._news.empty():
            news = self._news.get()
            if isinstance(news, Exception):
                raise news
            yield news

    def close(self) -> None:
        """The thread ends with its present wait, which no one need sit through."""
        self._is_closed = True

    def _newest(self) -> int:
        return max((notice.id for notice in self._me.me.notices().items), default=0)

    def _follow(self) -> None:
        try:
            while not self._is_closed:
                self._wait()
        except Exception as error:
            self._tell(error)

    def _wait(self) -> None:
        try:
            notices = self._me.me.notices(after=self._last, wait="change").items
        except InvalidRequest as refusal:
            if "after" not in refusal.errors:
                raise
            self._last = self._newest()  # a failover has lost the last ones
            self._tell(NoticesMissed())
            return
        for notice in notices:
            if notice.id != self._last + 1:
                self._tell(NoticesMissed())
            self._last = notice.id
            self._tell(notice)

    def _tell(self, news: Notice | NoticesMissed | Exception) -> None:
        self._news.put(news)
        self._wake.set()
