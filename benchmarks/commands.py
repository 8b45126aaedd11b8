"""Whole processes: training against a black box, and the other commands."""

import shutil
import sys
from pathlib import Path

from benchmarks import GCB
from benchmarks.timing import PEERS, of_process, report
from gcb.model import load


def time_training(
    folder: Path, model: Path, home: Path, *, encoder: str | None = None, with_peer: bool = True
) -> None:
    """Leaves the trained model at `model`. The peer is given the same text encoder."""
    train: list[str | Path] = [*GCB, "train", folder, "-o", model, "--overwrite"]
    black_box: list[str | Path] = [sys.executable, PEERS / "black_box.py", folder, home / "gcn.pt"]
    peer = of_process([*black_box, *filter(None, [encoder])], home) if with_peer else None
    for reading in ("full", "skim") if with_peer else ("skim",):
        shutil.rmtree(home / "cache", ignore_errors=True)
        command = [*train, "--text-encoder", f"{encoder or ''}:{reading}"]
        cold = of_process(command, home)
        report(f"CSV files to saved model, empty cache, `{reading}`", folder.name, cold, peer)
    warm = of_process(command, home)
    report("the same, warm cache (peer: the cold run)", folder.name, warm, cold)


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
