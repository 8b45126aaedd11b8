"""Where nodes lie among each other, by their texts and links. No label is read."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gcb.arrays import Floats, Halves, Indices, unit
from gcb.bottleneck.spreading import Links
from gcb.graph.graph import Rows

_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Positions:
    """(nodes, width) centred vectors of the texts, and of the means of those within two hops.

    The means keep their length, so a neighbourhood that is about everything counts for little.
    """

    own: Floats
    around: Floats

    @classmethod
    def of(cls, features: Halves, links: Links, rows: Rows) -> Self:
        """Of `rows`, in a graph with these (nodes, width) features."""
        own = features[rows].astype(np.float32)
        own -= own.mean(axis=0)
        if not links.adjacency.nnz:
            return cls(own, own)
        around = links.mean(features, rows)
        return cls(own, around - around.mean(axis=0))

    @property
    def has_links(self) -> bool:
        """Whether the graph has any."""
        return self.around is not self.own

    def mixed(self, own_weight: float, at: slice | Indices = slice(None)) -> Floats:
        """(nodes, width) unit vectors."""
        return unit(own_weight * self.own[at] + (1 - own_weight) * self.around[at])


def clusters(points: Floats, count: int, random: np.random.Generator) -> tuple[Floats, Indices]:
    """Spherical k-means of unit vectors: (count, width) centres, and each point's cluster."""
    centres, places = points[random.choice(len(points), count, False)], np.arange(len(points))
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        ones = np.ones(len(points), np.float32)
        sums = csr_array((ones, (nearest, places)), shape=(count, len(points))) @ points
        centres = np.where(sums.any(axis=1, keepdims=True), unit(sums), centres)
    return centres, (points @ centres.T).argmax(axis=1)


def one_hot(labels: Indices, classes: int) -> Floats:
    """(nodes, classes)."""
    return np.eye(classes, dtype=np.float32)[labels]


def left_out_scores(points: Floats, targets: Floats) -> Floats:
    """(points, classes): a ridge regression's answer for each point when fitted to the others."""
    gram = points.T @ points + np.eye(points.shape[1], dtype=np.float32)
    solved = points @ np.linalg.inv(gram)
    leverage = np.einsum("ij,ij->i", solved, points)[:, None]
    scores: Floats = (solved @ (points.T @ targets) - leverage * targets) / (1 - leverage)
    return scores
