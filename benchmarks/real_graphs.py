"""Several labels, typed links and fact columns: python -m benchmarks.real_graphs"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from benchmarks.timing import DATA
from gcb import Columns, Explanation, Graph, progress, read_graph
from gcb.arrays import Floats, Halves, Mask, unit
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.link_weights import LinkWeights
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.experiments.protocols import Trial, make_trial
from gcb.explain.scenario import Scenario
from gcb.graph.graph import Part
from gcb.graph.splits import training_view, visible_rows
from gcb.text.choice import text_encoder_for
from gcb.training.quoted import QuotedTrainer

FACTS = {
    "debian": ("works_with", "field", "section"),
    "titanium_jira": ("issue_kind", "priority", "resolution", "created"),
    "nlupp": ("domain",),
}
PARTS = ("probe", "gcb", "untyped", "facts")
_STRENGTHS = (1, 10, 100)
_PRINTED = 30


def probe(trial: Trial, features: Halves) -> float:
    """One against the rest, on each text's vector beside its two-hop mean.

    Validation nodes choose the penalty, the weighting of the classes, and whether each class gets
    a threshold of its own or all share one.
    """

    def inputs(graph: Graph, vectors: Halves) -> Floats:
        around = LinkWeights().links(graph).mean(vectors, np.arange(len(graph)))
        return np.hstack(
            [vectors.astype(np.float32), *[unit(around)] * bool(len(trial.graph.edges))]
        )

    view = training_view(trial.graph)
    seen = inputs(view, features[visible_rows(trial.graph)])
    train, held_out = view.labelled_rows(Part.TRAIN), view.labelled_rows(Part.VALIDATION)
    tested, truth = inputs(trial.scoring_graph, features)[trial.test_rows], view.members(held_out)
    tried = []
    for strength in _STRENGTHS:
        for weights in (None, "balanced"):
            fitted = [
                LogisticRegression(C=strength, class_weight=weights, max_iter=300).fit(
                    seen[train], own
                )
                for own in view.members(train).T
            ]
            known, new = (
                np.column_stack([each.decision_function(rows) for each in fitted])
                for rows in (seen[held_out], tested)
            )
            for rule in (_own_thresholds, _one_threshold):
                # Each half of the validation nodes judges the thresholds of the other.
                given = np.empty_like(truth)
                for half in (0, 1):
                    cuts = rule(known[1 - half :: 2], truth[1 - half :: 2])
                    given[half::2] = known[half::2] >= cuts
                tried.append((macro_f1(truth, given), new >= rule(known, truth)))
    return macro_f1(trial.graph.answers(trial.test_rows), max(tried, key=lambda pair: pair[0])[1])


def _own_thresholds(logits: Floats, truth: Mask) -> Floats:
    cuts = _one_threshold(logits, truth)
    for at in np.flatnonzero(truth.any(axis=0)):
        precision, recall, offered = precision_recall_curve(truth[:, at], logits[:, at])
        best = int((precision * recall / (precision + recall + 1e-9))[:-1].argmax())
        cuts[at] = offered[max(best - 1, 0) : best + 1].mean()
    return cuts


def _one_threshold(logits: Floats, truth: Mask) -> Floats:
    best = max(np.arange(-4, 3, 0.25), key=lambda cut: macro_f1(truth, logits >= cut))
    return np.full(truth.shape[1], best, np.float32)


def trained(trial: Trial, whole: EmbeddedGraph, seed: int, **changes: object) -> ClassifiedGraph:
    """On the trial's graphs with these fields replaced, ready to be scored."""
    known, scoring = (
        replace(whole, graph=replace(graph, **changes))  # type: ignore[arg-type]
        for graph in (trial.graph, trial.scoring_graph)
    )
    return (
        QuotedTrainer(recipe=QuotedRecipe(), embedded=known, seed=seed).train().with_graph(scoring)
    )


def figures(name: str, parts: list[str], seeds: range) -> Iterator[tuple[str, float]]:
    """Also prints the first seed's weights of links and some of its sentences, to be read."""
    graph = read_graph(DATA / name, columns=Columns(facts=FACTS[name]))
    whole = EmbeddedGraph.of(graph, text_encoder_for(graph))
    variants: dict[str, dict[str, object]] = {"gcb": {"facts": ()}, "facts": {}}
    if graph.arcs is not None:
        variants["untyped"] = {"facts": (), "arcs": None}
    for seed in seeds:
        trial = make_trial(graph, "regular", seed)
        rows = trial.test_rows
        if "probe" in parts:
            yield "probe", probe(trial, whole.features)
        for part in filter(parts.__contains__, variants):
            model = trained(trial, whole, seed, **variants[part])
            yield part, macro_f1(trial.graph.answers(rows), model.predict(rows).answers())
            if part == "gcb":
                yield "concepts", len(model.concepts)
            if seed == seeds[0] and part != "untyped":
                print(f"\n{name}, {part}, α = {model.bottleneck.own_weight}:")
                print(model.bottleneck.weights_of_links)
                for row in np.random.default_rng(0).permutation(rows)[:_PRINTED].tolist():
                    said = Explanation(model, Scenario(graph.ids[row])).verdict
                    print(f"[{graph.label(row)}] {graph.documents[row][:150]!r}\n    {said}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", choices=FACTS, default=list(FACTS))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with progress.reporting_to(progress.Silence()):
        for name in options.graphs:
            found = defaultdict(list)
            for row, figure in figures(name, options.parts, seeds):
                found[row].append(figure)
            for row, values in found.items():
                each = ", ".join(f"{value:.1f}" for value in values)
                print(f"{name}, {row}: {fmean(values):.1f} ({each})", flush=True)


if __name__ == "__main__":
    main()
