"""What pretraining adds, on validation nodes: python -m benchmarks.pretraining_ablation"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from gcb.bottleneck.pipeline import Bottleneck, fit_bottleneck
from gcb.bottleneck.space import Positions

from gcb import progress
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import RECIPES, Recipe
from gcb.concepts.phrases import Phrases
from gcb.experiments.protocols import make_trial
from gcb.explain.measures import keyword_alignment
from gcb.graph.graph import Graph, Part
from gcb.paper.pretrain import pretrain
from gcb.readers.reading import read_graph
from gcb.text.encoder import TextEncoder

TRIALS = (("cora", "regular"), ("citeseer", "regular"), ("cora", "perturb:0.3"))
KEYWORDS = 100


def validate(
    graph: Graph, setting: str, recipe: Recipe, seed: int
) -> tuple[Graph, Bottleneck, Positions]:
    """The labelled validation nodes, the fitted bottleneck and where it places them."""
    encoder, graph = TextEncoder.named(), make_trial(graph, setting, seed).graph
    features, rows = encoder.embed(graph.documents), graph.labelled_rows(Part.VALIDATION)
    fitted = fit_bottleneck(graph, features, encoder, recipe, seed)
    positions = fitted.space.locate(features, graph.adjacency, graph.degrees)
    return graph.subgraph(rows), fitted, positions.take(torch.from_numpy(rows))


def f1(graph: Graph, setting: str, recipe: Recipe, seed: int) -> float:
    nodes, fitted, positions = validate(graph, setting, recipe, seed)
    return macro_f1(nodes.labels, fitted.logits(positions).argmax(dim=1))


def alignment(goodreads: Graph, recipe: Recipe) -> float:
    nodes, fitted, positions = validate(goodreads, "regular", recipe, 0)
    assert nodes.keywords is not None
    counts = Counter(keyword for own in nodes.keywords for keyword in own)
    common = [keyword for keyword, _ in counts.most_common(KEYWORDS)]
    tagged = torch.tensor([[keyword in own for keyword in common] for own in nodes.keywords])
    directions = fitted.space.directions(Phrases.embed(common, TextEncoder.named()))
    return keyword_alignment(positions.activations(directions), tagged)


def row(graphs: dict[str, Graph], recipe: Recipe, seeds: range) -> str:
    cells = [recipe.name, recipe.pretraining]
    for name, setting in TRIALS:
        scores = [f1(graphs[name], setting, recipe, seed) for seed in seeds]
        cells.append(f"{np.mean(scores):.1f} ± {np.std(scores):.1f}")
    with tempfile.TemporaryDirectory() as folder:
        if recipe.pretraining == "shipped":  # they saw Goodreads, so remake them without it
            sources, path = [graphs["wikispeedia"]], Path(folder, "encoder")
            pretrain(sources, TextEncoder.named(), kind=recipe.graph_encoder).save(path)
            recipe = replace(recipe, pretraining=str(path))
        cells.append(f"{alignment(graphs['goodreads'], recipe):.3f}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", default=list(RECIPES))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    names = ("cora", "citeseer", "goodreads", "wikispeedia")
    graphs = {name: read_graph(arguments.data / name) for name in names}
    print("| recipe | pretraining | Cora | CiteSeer | Cora, ρ = 0.3 | Goodreads alignment |")
    print("|---|---|---|---|---|---|")
    with progress.reporting_to(progress.Silence()):
        for name in arguments.recipes:
            for pretraining in ("none", "shipped", "own"):
                recipe = replace(RECIPES[name], pretraining=pretraining)
                print(row(graphs, recipe, seeds), flush=True)


if __name__ == "__main__":
    main()
