"""Timing calls and whole processes, and printing the figures."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import TypeVar

import psutil

DATA = Path(__file__).parents[2] / "shared" / "data"
PEERS = Path(__file__).parent / "peers"
HEADER = (
    "| what | graph | GCB | peer | ratio | peak memory, GCB / peer |\n|---|---|---|---|---|---|"
)
Item = TypeVar("Item")


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int | None = None  # peak bytes of the process


def report(what: str, graph: str, ours: Cost, peer: Cost | None = None) -> None:
    def duration(cost: Cost) -> str:
        return f"{cost.seconds:.1f} s" if cost.seconds >= 1 else f"{cost.seconds * 1000:.3g} ms"

    compared = f"{duration(peer)} | {peer.seconds / ours.seconds:.1f}×" if peer else " | "
    memory = " / ".join(f"{c.memory / 2**30:.2f} GiB" for c in (ours, peer) if c and c.memory)
    print(f"| {what} | {graph} | {duration(ours)} | {compared} | {memory} |", flush=True)


def of_each(call: Callable[[Item], object], items: Iterable[Item]) -> Cost:
    """The median time of one call."""
    seconds = []
    for item in items:
        start = time.perf_counter()
        call(item)
        seconds.append(time.perf_counter() - start)
    return Cost(median(seconds))


def of_call(call: Callable[[], object]) -> Cost:
    return of_each(lambda _: call(), [None])


def of_process(command: Sequence[str | Path], home: Path) -> Cost:
    with TemporaryFile() as log:
        start = time.perf_counter()
        environment = os.environ | {"GCB_HOME": str(home)}
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        peak = 0
        while process.poll() is None:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return Cost(seconds, peak)


def peak_memory(pid: int) -> int:
    """Linux's high-water mark; elsewhere, what the process holds now."""
    try:
        if psutil.LINUX:
            status = Path(f"/proc/{pid}/status").read_text()
            return 1024 * int(status.split("VmHWM:")[1].split()[0])
        return int(psutil.Process(pid).memory_info().rss)
    except (OSError, IndexError, psutil.Error):  # it has just ended
        return 0
