"""Whole processes: training against a black box, and the other commands."""

import shutil
import sys
from pathlib import Path

from benchmarks import GCB
from benchmarks.timing import PEERS, Cost, of_process, report
from gcb.model import load
from gcb.text.choice import FULL


def time_training(
    folder: Path, model: Path, home: Path, *, encoder: str | None = None, with_peer: bool = True
) -> None:
    """Leaves the trained model at `model`. The peer is given the same text encoder."""
    train: list[str | Path] = [*GCB, "train", folder, "-o", model, "--overwrite"]
    black_box: list[str | Path] = [sys.executable, PEERS / "black_box.py", folder, home / "gcn.pt"]

    def cold(command: list[str | Path]) -> Cost:
        shutil.rmtree(home / "cache", ignore_errors=True)
        return of_process(command, home)

    peer = None
    if with_peer:
        peer = of_process([*black_box, encoder] if encoder else black_box, home)
        full = cold([*train, "--text-encoder", f"{encoder}:{FULL}" if encoder else FULL])
        report("CSV files to saved model, empty cache, every word read", folder.name, full, peer)
    train += ["--text-encoder", encoder] if encoder else []
    first = cold(train)
    report("CSV files to saved model, empty cache", folder.name, first, peer)
    report("the same, warm cache (peer: the cold run)", folder.name, of_process(train, home), first)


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
