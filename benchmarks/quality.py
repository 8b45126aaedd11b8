"""The default recipe's quality on every graph, and its concepts: python -m benchmarks.quality"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import permutations
from statistics import fmean

import numpy as np
import torch
from gcb.bottleneck.pipeline import Bottleneck, fit_bottleneck, fit_prepared, prepare
from torch import Tensor

from benchmarks.timing import DATA
from gcb import progress
from gcb.bottleneck.classified import PlacedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.controls import number_tokens, unrelated_phrases
from gcb.concepts.sources import Listed
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.protocols import Trial, make_trial
from gcb.explain.keywords import alignment_with_keywords
from gcb.explain.measures import measure, stability
from gcb.graph.graph import Graph, Rows
from gcb.graph.splits import ready_to_train
from gcb.readers.reading import read_graph
from gcb.text.encoder import TextEncoder
from gcb.text.mining import mine_phrases

GRAPHS = ("cora", "citeseer", "demo", "wikispeedia", "goodreads", "arxiv_cs")
RECIPE = RECIPES["default"]
SHIFTS = {"γ = 5": "ood:5", "ρ = 0.3": "perturb:0.3"}
HARD_CONTROL = "goodreads"

Figures = Iterator[tuple[str, float | None]]


def graph_named(name: str) -> Graph:
    return read_graph(DATA / name if (DATA / name).is_dir() else name)


def on_test_nodes(trial: Trial, predictions: Rows) -> float:
    return macro_f1(trial.graph.labels[trial.test_rows], predictions[trial.test_rows])


def black_box(method: str, trial: Trial, features: Tensor, seed: int) -> float:
    fitted = fit_baseline(method, trial.graph, features, seed)
    return on_test_nodes(trial, fitted.predict(trial.scoring_graph, features))


class Run:
    """All seeds of one graph."""

    def __init__(self, name: str, hard_control: Listed) -> None:
        self.graph, self.encoder = graph_named(name), TextEncoder.named()
        self.features = self.encoder.embed(self.graph.documents)
        self.hard_control = None if name == HARD_CONTROL else hard_control
        self.models: list[Bottleneck] = []
        self.usual_models: list[Bottleneck] = []

    def table(self, seeds: range) -> dict[str, float]:
        found: dict[str, list[float]] = defaultdict(list)
        for seed in seeds:
            for row, figure in (*self._regular(seed), *self._shifted(seed), *self._usual(seed)):
                found[row] += [] if figure is None else [figure]
        found["stable %, 20/20/50"] = _stabilities(self.models)
        found["stable %, 60/20/20"] = _stabilities(self.usual_models)
        return {row: fmean(figures) if figures else np.nan for row, figures in found.items()}

    def _scored(self, trial: Trial, seed: int) -> tuple[Bottleneck, float]:
        model = fit_bottleneck(trial.graph, self.features, self.encoder, RECIPE, seed)
        scoring = trial.scoring_graph
        positions = model.space.locate(self.features, scoring.adjacency, scoring.degrees)
        return model, on_test_nodes(trial, model.logits(positions).argmax(dim=1).numpy())

    def _regular(self, seed: int) -> Figures:
        trial, encoder = make_trial(self.graph, "regular", seed), self.encoder
        prepared = prepare(trial.graph, self.features, encoder, RECIPE, seed)
        placed = PlacedGraph(trial.scoring_graph, self.features, encoder, prepared.space)
        self.models.append(model := fit_prepared(prepared, encoder))

        def f1(fitted: Bottleneck) -> float:
            return on_test_nodes(trial, fitted.logits(placed.positions).argmax(dim=1).numpy())

        def f1_with(source: Listed) -> float:
            return f1(fit_prepared(prepared, encoder, source=source))

        yield "concepts", len(model.concepts)
        yield "GCB", f1(model)
        yield "GCN", black_box("gcn", trial, self.features, seed)
        yield "MLP", black_box("mlp", trial, self.features, seed)
        yield "GCB, K = 10", f1(fit_prepared(prepared, encoder, count=10))
        yield "number tokens", f1_with(Listed(number_tokens(encoder, seed).names))
        unrelated = unrelated_phrases(encoder, prepared.mined.vectors)[1]
        yield "unrelated fields", f1_with(Listed(unrelated.names))
        yield "Goodreads' phrases", f1_with(self.hard_control) if self.hard_control else None
        tested = placed.positions.take(torch.from_numpy(trial.test_rows))
        measures = asdict(measure(model, tested))
        yield "active concepts", measures.pop("sparsity")
        active = (tested.activations(model.directions) > 0).float().mean(dim=0)
        yield "nodes with the commonest concept %", 100 * float(active.max())
        yield "overlap × 100", 100 * measures.pop("overlap")
        yield from ((f"{name} %", 100 * share) for name, share in measures.items())
        alignments = alignment_with_keywords(placed) or (None, None)
        for name, alignment in zip(("activations", "text cosine"), alignments, strict=True):
            yield f"keywords %, {name}", alignment and 100 * alignment

    def _shifted(self, seed: int) -> Figures:
        for title, setting in SHIFTS.items():
            trial = make_trial(self.graph, setting, seed)
            yield f"GCB, {title}", self._scored(trial, seed)[1]
            yield f"GCN, {title}", black_box("gcn", trial, self.features, seed)

    def _usual(self, seed: int) -> Figures:
        """On the split that `gcb train` draws."""
        graph = ready_to_train(self.graph, seed)
        trial = Trial(graph, graph, ())
        model, f1 = self._scored(trial, seed)
        self.usual_models.append(model)
        yield "GCB, 60/20/20", f1
        for method in ("gcn", "mlp"):
            yield f"{method.upper()}, 60/20/20", black_box(method, trial, self.features, seed)


def _stabilities(models: list[Bottleneck]) -> list[float]:
    pairs = permutations((model.concepts.vectors for model in models), 2)
    return [100 * stability(one, other) for one, other in pairs]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=GRAPHS, help="names or paths; by default all")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    columns = {}
    with progress.reporting_to(progress.Silence()):
        hard_control = Listed(mine_phrases(graph_named(HARD_CONTROL).documents))
        for name in options.graphs:
            run = Run(name, hard_control)
            columns[name] = run.table(range(options.first_seed, options.first_seed + options.seeds))
            for model in run.models:
                print(f"{name}, seed {model.seed}, α = {model.space.encoder.own_weight:.3f}:")
                print("; ".join(model.concepts.names), end="\n\n", flush=True)
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for row in columns[options.graphs[0]]:
        cells = ("" if np.isnan(found[row]) else f"{found[row]:.1f}" for found in columns.values())
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
