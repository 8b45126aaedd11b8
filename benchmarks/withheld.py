"""How well `unfamiliar` finds a class that training never saw: python -m benchmarks.withheld

For each seed, one class is drawn and taken out of the graph, with the test nodes. The test nodes of
all classes then come as new rows: with their links to the model's nodes, and without.
"""

from argparse import ArgumentParser
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

import gcb
from benchmarks.graphs import graph_named
from gcb import progress
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import Graph, Part
from gcb.graph.splits import hold_out

GRAPHS = ("cora", "citeseer", "debian", "wikispeedia", "goodreads", "banking77")
_MOST_NODES, _SMALLEST_CLASS = 5000, 40


def figures(graph: Graph, seed: int) -> list[float]:
    """AUC of `unfamiliar` and of low confidence, attached and apart; then the shares flagged."""
    random = np.random.default_rng(seed)
    sample = random.choice(len(graph), min(len(graph), _MOST_NODES), replace=False)
    graph = hold_out(graph.subgraph(np.sort(sample)), seed)
    withheld = random.choice(np.flatnonzero(graph.class_sizes() >= _SMALLEST_CLASS))
    has_it = graph.members(np.arange(len(graph)))[:, withheld]
    is_new = np.asarray(graph.split) == Part.TEST
    is_known = ~is_new & ~has_it
    model = gcb.train(graph.subgraph(np.flatnonzero(is_known)), seed=seed)

    apart = graph.subgraph(np.flatnonzero(is_new))
    pairs = np.vstack([graph.edges, graph.edges[:, ::-1]])
    across = pairs[is_new[pairs[:, 0]] & is_known[pairs[:, 1]]].tolist()
    links = [OutsideLink(apart.row(graph.ids[new]), graph.ids[known]) for new, known in across]
    is_unseen = has_it[is_new]
    drifts = [model.drift(new) for new in (replace(apart, outside_links=links), apart)]
    signs = (sign for each in drifts for sign in (each.unfamiliar, -each.predictions.confidence))
    flagged = [float(drifts[0].is_flagged[rows].mean()) for rows in (is_unseen, ~is_unseen)]
    return [*(float(roc_auc_score(is_unseen, sign)) for sign in signs), *flagged]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=GRAPHS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="100 and up chose it")
    options = parser.parse_args()
    print(
        "| graph | `unfamiliar` | low confidence | apart: `unfamiliar` | apart: low confidence "
        f"| flagged: withheld class | flagged: others | runs below confidence |\n{'|---' * 8}|"
    )
    every = []
    with progress.reporting_to(progress.Silence()):
        for name in options.graphs:
            graph = graph_named(name)
            every += (runs := [figures(graph, seed) for seed in options.seeds])
            _print_row(name, runs)
    _print_row("mean", every)


def _print_row(name: str, runs: list[list[float]]) -> None:
    table = np.array(runs)
    means, below = table.mean(axis=0), table[:, [0, 2]] < table[:, [1, 3]]
    cells = [*(f"{auc:.3f}" for auc in means[:4]), *(f"{share:.0%}" for share in means[4:])]
    print(f"| {name} | {' | '.join(cells)} | {below.sum()} of {below.size} |", flush=True)


if __name__ == "__main__":
    main()
