"""Each feature through library, command and browser: python -m benchmarks.features MODEL..."""

import os
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import gcb
from benchmarks import GCB
from benchmarks.browsing import time_pages
from benchmarks.graphs import write_csv
from benchmarks.serving import chromium
from benchmarks.timing import HEADER, of_call, of_each, of_process, report
from gcb import progress
from gcb.folders import home_folder

_NEW_ROWS = 1000


def time_calls(path: Path, new: gcb.Graph, scratch: Path) -> None:
    """Each on a model that has just been opened, so that none gains from another's work."""
    opened = gcb.load(path)
    concept, node = opened.concepts[0], opened.graph.ids[1]
    other = next(name for name in opened.classes if name != opened.graph.label(1))
    edited = opened.set_gate(concept, 0)
    calls: dict[str, Callable[[gcb.Model], object]] = {
        "predict": lambda model: model.predict(),
        "predict with reasons": lambda model: model.predict(reasons=True),
        "first search": lambda model: model.search("learning"),
        "first explanation": lambda model: model.explain(node).to_dict(),
        "first phrase edit": lambda model: model.add_phrase(concept, "sea ice"),
        "first added concept": lambda model: model.add_concept("sea ice"),
        "first label": lambda model: model.with_labels({node: other}),
        "audit": lambda model: model.suspects(20),
        f"drift of {len(new):,} new rows": lambda model: model.drift(new).to_dict(),
        "compare": lambda model: model.compare(edited).changed(0, 20),
        "save without texts": lambda model: model.save(scratch / "bare.gcb", texts=False),
    }
    report("open", path.stem, of_call(lambda: gcb.load(path)))
    for name, call in calls.items():
        report(name, path.stem, of_each(call, [gcb.load(path)]))
    words = ["comet tails", "rye bread", "tax law"]
    report("later phrase edits", path.stem, of_each(lambda p: opened.add_phrase(concept, p), words))


def time_commands(path: Path, new: Path, scratch: Path) -> None:
    opened = gcb.load(path)
    opened.set_gate(opened.concepts[0], 0).save(scratch / "edited.gcb")
    node = opened.graph.ids[1]
    del opened
    commands: dict[str, list[str | Path]] = {
        "explain": ["explain", path, node],
        "predict": ["predict", path, "-o", scratch / "all.csv"],
        "predict --reasons": ["predict", path, "-o", scratch / "reasons.csv", "--reasons"],
        "audit": ["audit", path],
        "drift": ["drift", path, new],
        "compare": ["compare", path, scratch / "edited.gcb"],
        "export --no-texts": ["export", path, "-o", scratch / "out.gcb", "--no-texts"],
    }
    for name, arguments in commands.items():
        report(f"`gcb {name}`", path.stem, of_process([*GCB, *arguments], home_folder()))


def later_rows(graph: gcb.Graph, folder: Path) -> gcb.Graph:
    """Some of the model's own texts under new ids, so that their vectors are cached."""
    folder.mkdir()
    write_csv(graph.subgraph(np.arange(min(_NEW_ROWS, len(graph)))), folder)
    (folder / "edges.csv").unlink()
    nodes = pd.read_csv(folder / "nodes.csv", dtype=str)
    nodes.assign(id="new " + nodes["id"]).to_csv(folder / "nodes.csv", index=False)
    return gcb.read_graph(folder)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="with a warm cache under GCB_HOME")
    parser.add_argument("--parts", nargs="+", default=["library", "commands", "browser"])
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores\n{HEADER}")
    for path in (model.absolute() for model in options.models):
        with TemporaryDirectory() as folder, progress.reporting_to(progress.Silence()):
            scratch = Path(folder)
            new = later_rows(gcb.load(path).graph, scratch / "new")
            if "library" in options.parts:
                time_calls(path, new, scratch)
            if "commands" in options.parts:
                time_commands(path, scratch / "new", scratch)
            if "browser" in options.parts:
                with chromium() as browser:
                    time_pages(browser, path)


if __name__ == "__main__":
    main()
