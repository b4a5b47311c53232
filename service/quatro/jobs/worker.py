"""Runs the jobs that fall due. Any number of workers may run, and any may be killed."""

import threading

from quatro.jobs.handlers import Handlers, surviving
from quatro.jobs.lanes import CLOCKS, LANES, Lane
from quatro.jobs.schedule import Schedule
from quatro.store.heartbeat import Heartbeat

MOST_PER_BUCKET = 16


class Worker:
    def __init__(
        self, schedule: Schedule, handlers: Handlers, heartbeat: Heartbeat, stop: threading.Event
    ) -> None:
        self._schedule = schedule
        self._handlers = handlers
        self._heartbeat = heartbeat
        self._stop = stop
        # They stand still only if a lane is stuck.
        self.looks = {lane: 0 for lane in LANES if not lane.for_thinkers}

    def start(self) -> list[threading.Thread]:
        threads = [threading.Thread(target=self._work, args=(lane,)) for lane in self.looks]
        for thread in threads:
            thread.start()
        return threads

    def _work(self, lane: Lane) -> None:
        while not self._stop.is_set():
            self.looks[lane] += 1
            worked = False
            with surviving(lane, self._stop):
                if lane is CLOCKS:
                    self._heartbeat.up_since()
                for job in self._schedule.due(lane, MOST_PER_BUCKET):
                    if not self._stop.is_set() and (lease := self._schedule.lease(job)):
                        self._handlers.run(lease)
                        worked = True
            if not worked:
                self._stop.wait(lane.look_seconds)
