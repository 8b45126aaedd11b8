"""Ego-nets in which only a planted triangle says anything about the centre's class."""

import numpy as np
import torch

from gcb.graph.graph import UNLABELLED, Graph, Part, undirected

SIZE, WIDTH, CLASSES = 13, 16, 3


def planted_motifs(count=240, seed=0):
    """The graph, its features, and which rows belong to a motif.

    Each centre has four neighbours with two leaves each. One such branch is closed into a triangle
    and carries the class. The others carry the sign of a random class too, so that reading the
    whole ego-net misleads; only a mark on the triangle's nodes tells them apart.
    """
    random = np.random.default_rng(seed)
    features = random.normal(scale=0.3, size=(count * SIZE, WIDTH))
    labels, split = np.full(count * SIZE, UNLABELLED), np.zeros(count * SIZE, np.int8)
    in_motif, pairs = np.zeros(count * SIZE, bool), []
    for net, centre in enumerate(range(0, count * SIZE, SIZE)):
        labels[centre] = net % CLASSES
        part = (Part.TRAIN, Part.TRAIN, Part.VALIDATION, Part.TEST)[net % 4]
        split[centre : centre + SIZE] = part
        planted = random.integers(4)
        for branch in range(4):
            stem, left, right = nodes = centre + 1 + 3 * branch + np.arange(3)
            pairs += [(centre, stem), (stem, left), (stem, right)]
            features[nodes, labels[centre] if branch == planted else random.integers(CLASSES)] += 1
            if branch == planted:
                features[nodes, CLASSES] += 1
                in_motif[nodes] = True
                pairs.append((left, right))
    ids = [str(row) for row in range(len(labels))]
    graph = Graph(
        ids=ids, titles=ids, texts=ids, labels=labels, classes=("a", "b", "c"),
        edges=undirected(pairs), split=split,
    )  # fmt: skip
    return graph, torch.from_numpy(features).float(), in_motif
