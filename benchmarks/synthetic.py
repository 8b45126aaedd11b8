"""Graphs of any size with title-like texts, skewed degrees and one large hub."""

import random
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import DATA
from gcb.graph.graph import undirected
from gcb.readers.reading import read_graph

_CLASSES, _EDGES_PER_NODE, _HOMOPHILY, _HUB_SHARE, _MOST_WORDS = 12, 10, 0.65, 0.05, 16


def write_synthetic(nodes: int, folder: Path) -> Path:
    """Each class's titles are walks along the word pairs of one arXiv subject's titles."""
    source, numbers, words = (
        read_graph(DATA / "arxiv_cs"),
        np.random.default_rng(0),
        random.Random(0),
    )
    sizes = np.bincount(source.labels)
    subjects = np.argsort(-sizes)[:_CLASSES]
    shares = np.sqrt(sizes[subjects])
    labels = numbers.choice(subjects, nodes, p=shares / shares.sum())

    follows: dict[tuple[int, str], list[str]] = defaultdict(list)
    for label, title in zip(source.labels.tolist(), source.titles, strict=True):
        for word, following in pairwise(["", *title.split(), ""]):
            follows[label, word].append(following)

    def title_of(label: int) -> str:
        title = [words.choice(follows[label, ""])]
        while len(title) < _MOST_WORDS and (title[-1] or len(title) < 6):
            title.append(words.choice(follows[label, title[-1]]))
        return " ".join(filter(None, title))

    wanted, hub = nodes * _EDGES_PER_NODE, int(nodes * _HUB_SHARE)
    fame = np.minimum(numbers.pareto(1.8, nodes) + 0.3, nodes / 2000)
    sources = numbers.integers(nodes, size=int(wanted * 1.05))
    targets = numbers.choice(nodes, len(sources), p=fame / fame.sum())
    within = numbers.random(len(sources)) < _HOMOPHILY
    for label in subjects:
        members, drawn = np.flatnonzero(labels == label), within & (labels[sources] == label)
        targets[drawn] = numbers.choice(members, drawn.sum(), p=fame[members] / fame[members].sum())
    edges = undirected(np.column_stack([sources, targets]))
    edges = numbers.permutation(edges[edges[:, 0] > 0])[: wanted - hub]
    spokes = np.column_stack(
        [np.zeros(hub, int), 1 + numbers.choice(nodes - 1, hub, replace=False)]
    )

    folder.mkdir(parents=True, exist_ok=True)
    table = {
        "id": range(nodes),
        "title": list(map(title_of, labels.tolist())),
        "text": "",
        "label": np.array(source.classes)[labels],
    }
    pd.DataFrame(table).to_csv(folder / "nodes.csv", index=False)
    links = pd.DataFrame(np.concatenate([spokes, edges]), columns=["source", "target"])
    links.to_csv(folder / "edges.csv", index=False)
    return folder
