"""Progress of long stages: a bar on standard error, unless a caller listens instead."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    """Whatever shows progress: a terminal, a page or a test."""

    def advance(self, stage: str, done: int, total: int) -> None:
        """`done` of the `total` steps of a stage are over."""

    def note(self, message: str) -> None:
        """Something that the user should be told."""


class Silence:
    """A listener for stages that run inside a larger one."""

    def advance(self, stage: str, done: int, total: int) -> None:
        """Shows nothing."""

    def note(self, message: str) -> None:
        """Says nothing."""


class Notes(Silence):
    """A listener that keeps what a job had to say."""

    def __init__(self) -> None:
        self.said: list[str] = []

    def note(self, message: str) -> None:
        self.said.append(message)


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Send progress and notes to `listener` within this context."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note(message: str) -> None:
    """Tell the user something about the running job."""
    listener = _listener.get()
    if listener is None:
        print(message, file=sys.stderr)
    else:
        listener.note(message)


@contextmanager
def stage(name: str, total: int = 1) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with the number of steps just finished."""
    listener = _listener.get()
    if listener is None:
        from tqdm import tqdm

        pause = 0.1 if sys.stderr.isatty() else 5.0  # a log file needs few lines
        with tqdm(desc=name, total=total, delay=0.5, mininterval=pause, unit="") as bar:
            yield bar.update
            bar.update(total - bar.n)
        return

    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        listener.advance(name, done, total)

    advance(0)
    yield advance
    advance(total - done)
