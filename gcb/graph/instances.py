"""The paper's instances: sampled ego-nets, and perturbed views of them (section 3.1)."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gcb.graph.egonet import neighbours
from gcb.graph.graph import Graph, Rows

MOST_NEIGHBOURS = 20
CONCEPTS_PER_INSTANCE = 10
PERTURBED_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Instance:
    """A node with up to 20 of the nodes within two hops of it, nearest first."""

    rows: Rows  # the centre first
    edges: Rows  # (edges, 2) positions in `rows`, the lower first


def sample_instance(graph: Graph, centre: int, random: np.random.Generator) -> Instance:
    """A random sample of the nodes within two hops of `centre`, nearest first."""

    def some(rows: Rows, room: int) -> Rows:
        return rows if len(rows) <= room else random.choice(rows, room, replace=False)

    rows = np.append(centre, some(neighbours(graph.adjacency, centre), MOST_NEIGHBOURS))
    onward = graph.adjacency[rows]
    if room := 1 + MOST_NEIGHBOURS - len(rows):
        rows = np.append(rows, some(np.setdiff1d(onward.indices, rows), room))
        onward = graph.adjacency[rows]
    position = {row: position for position, row in enumerate(rows.tolist())}
    links = onward.tocoo()
    inside = np.isin(links.col, rows)
    pairs = np.column_stack([links.row[inside], [position[row] for row in links.col[inside]]])
    return Instance(rows, pairs[pairs[:, 0] < pairs[:, 1]].astype(np.int64))


def perturbed(instance: Instance, random: np.random.Generator) -> Rows:
    """The edges after a fifth as many changes as there are edges, each a drop or an addition."""
    edges, size = instance.edges, len(instance.rows)
    # Rounding at random keeps the share at a fifth for the many ego-nets of one or two edges.
    changes = int(PERTURBED_SHARE * len(edges) + random.random())
    unlinked = _pairs(size).copy()
    unlinked[edges[:, 0], edges[:, 1]] = False
    added = random.permutation(np.argwhere(unlinked))[: random.binomial(changes, 0.5)]
    return np.concatenate([random.permutation(edges)[changes - len(added) :], added])


@cache
def _pairs(size: int) -> np.typing.NDArray[np.bool_]:
    return np.triu(np.ones((size, size), bool), 1)
