"""What reasons add to a prediction, embedding included: python -m benchmarks.reasons

`--memory` instead gives the peak memory of `gcb predict --reasons` on ever longer tables.
"""

import os
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

import gcb
from benchmarks import GCB
from benchmarks.later_rows import model_and_later_rows
from benchmarks.timing import of_process
from gcb import progress
from gcb.graph.graph import Graph

_LATER_ROWS = {"banking77": 4000, "nlupp": 1000, "cora": 600, "debian": 1000}
_LENGTHS = (30_000, 150_000)


def seconds(path: Path, later: Graph, *, reasons: bool) -> float:
    """Of the processor, with a model just opened, and an empty cache of embeddings."""
    model = gcb.load(path)
    with TemporaryDirectory() as home, patch.dict(os.environ, GCB_HOME=home):
        start = time.process_time()
        model.predict(later, reasons=reasons)
        return time.process_time() - start


def times(name: str, folder: Path) -> None:
    model, later = model_and_later_rows(name, _LATER_ROWS.get(name, 1000))
    model.save(path := folder / f"{name}.gcb")
    seconds(path, later, reasons=True)  # or the first run would pay for loading the encoder
    plain, full = (seconds(path, later, reasons=reasons) for reasons in (False, True))
    print(f"| {name} | {len(later):,} | {plain:.1f} s | {full:.1f} s | {full / plain:.2f}× |")


def memory(name: str, folder: Path) -> None:
    """The texts repeat, so that few need embedding; nothing else is shared between rows."""
    model, later = model_and_later_rows(name, 2000)
    model.save(path := folder / "model.gcb")
    print("| rows | peak memory |\n|---|---|")
    for length in _LENGTHS:
        texts = [later.documents[row % len(later)] for row in range(length)]
        pd.DataFrame({"id": range(length), "text": texts}).to_csv(folder / "new.csv", index=False)
        command = [*GCB, "predict", str(path), str(folder / "new.csv"), "--reasons"]
        cost = of_process([*command, "-o", folder / "out.csv"], folder / "home")
        print(f"| {length:,} | {(cost.memory or 0) / 2**20:.0f} MiB |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=list(_LATER_ROWS))
    parser.add_argument("--memory", action="store_true", help="on the first graph")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, progress.reporting_to(progress.Silence()):
        if options.memory:
            memory(options.graphs[0], Path(folder))
            return
        print("| graph | new rows | plain | with reasons | ratio |\n|---|---|---|---|---|")
        for name in options.graphs:
            times(name, Path(folder))


if __name__ == "__main__":
    main()
