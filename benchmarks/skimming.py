"""What skimming long texts costs the default recipe: python -m benchmarks.skimming"""

from argparse import ArgumentParser
from statistics import fmean

import numpy as np

from benchmarks.graphs import graph_named
from gcb import Graph, progress
from gcb.experiments.evaluation import measure
from gcb.experiments.methods import BottleneckMethod
from gcb.experiments.protocols import make_trial
from gcb.text.encoder import ENGLISH, TextEncoder

LONG_TEXTS = ("cora", "citeseer", "debian", "wikispeedia", "goodreads")


def macro_f1(graph: Graph, encoder: TextEncoder, seeds: list[int]) -> float:
    features, method = encoder.embed(graph.documents), BottleneckMethod("gcb")
    return fmean(
        measure(method, make_trial(graph, "regular", seed), features, encoder, seed, [None])[0].f1
        for seed in seeds
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=LONG_TEXTS, help="names or paths")
    parser.add_argument("--text-encoder", default=ENGLISH)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--nodes", type=int, help="a random sample of each graph; by default all")
    options = parser.parse_args()
    encoder, changes = TextEncoder.named(options.text_encoder), []
    print("| graph | every word | skimmed |\n|---|---|---|")
    with progress.reporting_to(progress.Silence()):
        for name in options.graphs:
            graph = graph_named(name)
            if options.nodes:
                rows = np.random.default_rng(0).permutation(len(graph))[: options.nodes]
                graph = graph.subgraph(np.sort(rows))
            full, skimmed = (
                macro_f1(graph, reading, options.seeds) for reading in (encoder, encoder.skimming())
            )
            changes.append(skimmed - full)
            print(f"| {name} | {full:.1f} | {skimmed:.1f} |", flush=True)
    print(f"\nMean change: {fmean(changes):+.2f}")


if __name__ == "__main__":
    main()
