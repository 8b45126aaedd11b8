"""The default recipe's accuracy, reasons and typed concepts: python -m benchmarks.quality"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import typed_concepts
from benchmarks.graphs import GRAPHS, graph_named, write_csv
from gcb import Explanation, Graph, evaluate, progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.experiments.protocols import Trial, make_trial
from gcb.explain.measures import measure
from gcb.explain.scenario import Scenario
from gcb.folders import home_folder
from gcb.text.choice import text_encoder_for
from gcb.training.quoted import QuotedTrainer

PARTS = ("gcb", "black-boxes", "released", "typed")
SETTINGS = {"": "regular", ", γ = 5": "ood:5", ", ρ = 0.3": "perturb:0.3"}
RELEASED = "6d47dc7"  # 0.2.0
_EXPLAINED, _PRINTED = 300, 50

Figures = Iterator[tuple[str, float]]


def gcb(graph: Graph, seeds: range) -> Figures:
    """Also prints the first seed's concepts and a sample of its sentences, to be read."""
    whole = EmbeddedGraph.of(graph, text_encoder_for(graph))
    for seed in seeds:
        for suffix, setting in SETTINGS.items():
            if setting.startswith("perturb") and not len(graph.edges):
                continue
            trial = make_trial(graph, setting, seed)
            embedded = EmbeddedGraph(trial.graph, whole.features, whole.text_encoder)
            trainer = QuotedTrainer(recipe=QuotedRecipe(), embedded=embedded, seed=seed)
            model = _scoring(trainer.train(), trial)
            yield f"GCB{suffix}", _f1(model, trial)
            if setting == "regular":
                yield "concepts", len(model.concepts)
            if setting == "regular" and seed == seeds[0]:
                yield "GCB, K = 10", _f1(_scoring(trainer.train(10), trial), trial)
                for name, ranked in trainer.rankings(len(model.concepts), None):
                    yield f"first seed, {name}", _f1(_scoring(trainer.fit(ranked), trial), trial)
                yield from _reasons(model, trial)


def black_boxes(graph: Graph, seeds: range) -> Figures:
    for result in evaluate(graph, "gcn,mlp", seeds=len(seeds), text_encoder="full"):
        yield result.method.upper(), result.f1


def released(graph: Graph, seeds: range) -> Figures:
    """The default recipe of the last release, from this repository's history."""
    with TemporaryDirectory() as code, TemporaryDirectory() as data:
        root = Path(__file__).parents[1]
        archive = subprocess.check_output(["git", "archive", RELEASED], cwd=root)
        subprocess.run(["tar", "-x", "-C", code], input=archive, check=True)
        write_csv(graph, Path(data))
        for suffix, setting in SETTINGS.items():
            if setting.startswith("perturb") and not len(graph.edges):
                continue
            command = [sys.executable, "-m", "gcb", "evaluate", data, "--methods", "gcb", "--json"]
            command += ["--setting", setting, "--seeds", str(len(seeds))]
            environment = os.environ | {
                "PYTHONPATH": code,
                "GCB_HOME": str(home_folder("cache", "released")),
            }
            printed = subprocess.check_output(command, cwd=code, env=environment)
            yield f"0.2.0{suffix}", json.loads(printed)[0]["f1"]


def _scoring(trained: ClassifiedGraph, trial: Trial) -> ClassifiedGraph:
    embedded = trained.embedded
    return trained.with_graph(
        EmbeddedGraph(trial.scoring_graph, embedded.features, embedded.text_encoder)
    )


def _f1(model: ClassifiedGraph, trial: Trial) -> float:
    return macro_f1(trial.graph.labels[trial.test_rows], model.predict(trial.test_rows).classes)


def _reasons(model: ClassifiedGraph, trial: Trial) -> Figures:
    graph, found = model.graph, defaultdict(list)
    print(f"\n{graph.name}, α = {model.bottleneck.own_weight}: {'; '.join(model.concepts)}\n")
    rows = np.random.default_rng(0).permutation(trial.test_rows)[:_EXPLAINED]
    for number, row in enumerate(rows.tolist()):
        explanation = Explanation(model, Scenario(graph.ids[row]))
        if number < _PRINTED:
            print(f"{' '.join(graph.documents[row].split())[:110]}\n    {explanation.verdict}")
        found["no reason, %"].append(not explanation.reasons)
        for name in explanation.reasons:
            quotes = explanation.quotes(name)
            stand = (
                quote in graph.titles[at] or quote in graph.texts[at]
                for at, quote in ((graph.row(q.node), q.quote) for q in quotes)
            )
            is_whole = all(stand) and abs(sum(quote.share for quote in quotes) - 1) < 1e-3
            found["cited concepts wholly quoted, %"].append(is_whole)
        if explanation.reasons:
            place = explanation.verdict.reasons[0].place or ""
            found["first quote is its own, %"].append(place.startswith("own"))
    yield from ((name, 100 * fmean(values)) for name, values in found.items())
    measures = measure(model)
    yield "present concepts per node", measures.sparsity
    yield "sufficiency, %", 100 * measures.sufficiency
    yield "highest correlation × 100", 100 * measures.overlap


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=GRAPHS, help="names or paths; by default all")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    parts = {"gcb": gcb, "black-boxes": black_boxes, "released": released}
    table: dict[str, dict[str, float]] = defaultdict(dict)
    with progress.reporting_to(progress.Silence()):
        for name in options.graphs if set(options.parts) & set(parts) else ():
            graph, found = graph_named(name), defaultdict(list)
            for part in filter(parts.__contains__, options.parts):
                for row, figure in parts[part](graph, range(options.seeds)):
                    found[row].append(figure)
            for row, figures in found.items():
                table[row][name] = fmean(figures)
            print(name, {row: round(table[row][name], 1) for row in found}, flush=True)
        if table:
            print(
                f"| | {' | '.join(options.graphs)} | mean |\n{'|---' * (len(options.graphs) + 2)}|"
            )
        for row, by_graph in table.items():
            cells = (f"{by_graph[name]:.1f}" if name in by_graph else "" for name in options.graphs)
            print(f"| {row} | {' | '.join(cells)} | {fmean(by_graph.values()):.1f} |")
        if "typed" in options.parts:
            typed_concepts.main()


if __name__ == "__main__":
    main()
