"""Whole processes: training against a black box, and the other commands."""

import shutil
import sys
from pathlib import Path

from benchmarks import GCB
from benchmarks.timing import PEERS, of_process, report
from gcb.model import load


def time_training(folder: Path, model: Path, home: Path, *, with_peer: bool = True) -> None:
    """Leaves the trained model at `model`."""
    shutil.rmtree(home / "cache", ignore_errors=True)
    train: list[str | Path] = [*GCB, "train", folder, "-o", model, "--overwrite"]
    cold = of_process(train, home)
    black_box: list[str | Path] = [sys.executable, PEERS / "black_box.py", folder, home / "gcn.pt"]
    peer = of_process(black_box, home) if with_peer else None
    report("CSV files to saved model, empty cache", folder.name, cold, peer)
    report("the same, warm cache (peer: the cold run)", folder.name, of_process(train, home), cold)


def time_commands(model: Path, home: Path) -> None:
    node = load(model).graph.ids[0]
    commands: dict[str, list[str | Path]] = {
        "gcb --help": ["--help"],
        "gcb explain": ["explain", model, node],
        "gcb explain --json": ["explain", model, node, "--json"],
        "gcb explain --html": ["explain", model, node, "--html", home / "report.html"],
        "gcb predict": ["predict", model, "-o", home / "predictions.csv"],
    }
    for name, arguments in commands.items():
        report(f"`{name}`", model.stem, of_process([*GCB, *arguments], home))
