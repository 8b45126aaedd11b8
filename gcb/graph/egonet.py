"""The two hops around a node: all that a two-layer graph encoder reads for it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gcb.graph.graph import Graph, Rows, adjacency_of, undirected

NEW_NODE = -1


@dataclass(frozen=True, eq=False)
class EgoNet:
    """Encoding this alone gives its centre the vector that the whole graph would."""

    rows: Rows  # the centre first; NEW_NODE if it is not in the graph
    adjacency: csr_array  # among `rows`, less the edges between two second-hop nodes
    degrees: Rows  # in the whole graph, as changed by the links added and nodes left out


def neighbours(adjacency: csr_array, row: int) -> Rows:
    """The rows that `row` links to."""
    found: Rows = adjacency.indices[adjacency.indptr[row] : adjacency.indptr[row + 1]]
    return found.astype(np.int64)


def ego_net(
    graph: Graph, centre: int, *, without: Collection[int] = (), links: Collection[int] = ()
) -> EgoNet:
    """The ego-net of a row, or of a NEW_NODE with `links`, in the graph less `without`."""
    gone = np.array(sorted(set(without)), np.int64)
    linked = np.array(list(links), np.int64)
    first = np.setdiff1d(
        linked if centre == NEW_NODE else neighbours(graph.adjacency, centre), gone
    )
    onward = graph.adjacency[first].tocoo()
    kept = ~np.isin(onward.col, gone)
    sources, targets = first[onward.row[kept]], onward.col[kept]
    second = np.setdiff1d(targets, np.append(first, centre))
    rows = np.concatenate([[centre], first, second])

    local = np.empty(len(graph) + 1, np.int64)  # the spare last slot is NEW_NODE's
    local[rows] = np.arange(len(rows))
    spokes = np.column_stack([np.full(len(first), centre), first])
    edges = undirected(local[np.concatenate([spokes, np.column_stack([sources, targets])])])

    degrees = np.append(graph.degrees, 0)
    np.subtract.at(degrees, graph.adjacency[gone].indices, 1)
    if centre == NEW_NODE:
        degrees[first] += 1
        degrees[centre] = len(first)
    return EgoNet(rows, adjacency_of(edges, len(rows)), degrees[rows])
