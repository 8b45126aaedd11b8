"""What pretraining adds to the paper's recipe: python -m benchmarks.pretraining_ablation"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcb import progress
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.recipes import PaperRecipe
from gcb.experiments.protocols import make_trial
from gcb.explain.measures import keyword_alignment
from gcb.graph.graph import Graph, Part
from gcb.paper.pretrain import pretrain
from gcb.paper.trainer import PaperTrainer
from gcb.readers.reading import read_graph
from gcb.text.encoder import TextEncoder

TRIALS = (("cora", "regular"), ("citeseer", "regular"), ("cora", "perturb:0.3"))
KEYWORDS = 100


def trainer_for(graph: Graph, setting: str, recipe: PaperRecipe, seed: int) -> PaperTrainer:
    embedded = EmbeddedGraph.of(make_trial(graph, setting, seed).graph, TextEncoder.named())
    return PaperTrainer(recipe=recipe, embedded=embedded, seed=seed)


def f1(graph: Graph, setting: str, recipe: PaperRecipe, seed: int) -> float:
    """On the validation nodes."""
    return trainer_for(graph, setting, recipe, seed).train().scores[Part.VALIDATION].f1


def alignment(goodreads: Graph, recipe: PaperRecipe) -> float:
    """Of the commonest keywords, typed as concepts, on the validation nodes."""
    trainer = trainer_for(goodreads, "regular", recipe, 0)
    graph = trainer.embedded.graph
    rows = graph.labelled_rows(Part.VALIDATION)
    keywords = graph.subgraph(rows).keywords
    assert keywords is not None
    counts = Counter(keyword for own in keywords for keyword in own)
    common = [keyword for keyword, _ in counts.most_common(KEYWORDS)]
    tagged = np.array([[keyword in own for keyword in common] for own in keywords])
    typed = trainer.unfitted(trainer.concepts_named(common), None)
    return keyword_alignment(typed.presence(trainer.embedded).activations(rows), tagged)


def row(graphs: dict[str, Graph], recipe: PaperRecipe, seeds: range) -> str:
    cells = [recipe.pretraining]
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
    parser.add_argument("pretraining", nargs="*", default=["none", "shipped", "own"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    names = ("cora", "citeseer", "goodreads", "wikispeedia")
    graphs = {name: read_graph(arguments.data / name) for name in names}
    print("| pretraining | Cora | CiteSeer | Cora, ρ = 0.3 | Goodreads alignment |")
    print("|---|---|---|---|---|")
    with progress.reporting_to(progress.Silence()):
        for pretraining in arguments.pretraining:
            print(row(graphs, PaperRecipe(pretraining=pretraining), seeds), flush=True)


if __name__ == "__main__":
    main()
