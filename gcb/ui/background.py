"""Curves and baseline scores, computed on one thread beside the pages and shared by visitors."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from gcb import progress
from gcb.ui.surface import sentence_for

LARGE_GRAPH = 50_000  # nodes from which a page asks before it starts such work


@dataclass
class Job(progress.Silence):
    """Also the listener of its own progress."""

    stage: str = "Waiting for other work"
    done: int = 0
    total: int = 0
    latest: Any = None  # the last result that the work yielded
    error: str | None = None

    def advance(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total


Work = Callable[[], Iterable[object]]
_jobs: dict[Hashable, Job] = {}  # waiting, running or failed; finished work is read from disk
_queue: SimpleQueue[tuple[Hashable, Work]] = SimpleQueue()
_lock = threading.Lock()


def find(key: Hashable) -> Job | None:
    """The job under this key, unless it has finished or was never started."""
    return _jobs.get(key)


def start(key: Hashable, work: Work) -> Job:
    """Queue the work, unless a job with this key exists already."""
    with _lock:
        if key not in _jobs:
            _jobs[key] = Job()
            _queue.put((key, work))
        return _jobs[key]


def forget_failures() -> None:
    """Let failed jobs be started again."""
    with _lock:
        for key in [key for key, job in _jobs.items() if job.error]:
            del _jobs[key]


def _run(key: Hashable, work: Work) -> None:
    job = _jobs[key]
    job.stage = "Starting"
    try:
        with progress.reporting_to(job):
            for job.latest in work():
                pass
    except Exception as error:
        job.error = sentence_for(error)
    else:
        with _lock:
            del _jobs[key]


def _serve() -> None:
    while True:
        _run(*_queue.get())


threading.Thread(target=_serve, daemon=True, name="gcb-background").start()
