"""Spreading values over two hops of a graph, as two GCN layers do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_array, csr_array, eye_array

from gcb.arrays import BLOCK, Floats, blocks, ragged_take
from gcb.graph.egonet import NEW_NODE, EgoNet, neighbours
from gcb.graph.graph import Rows

_COLUMNS = 96
_SPARSE = 25  # nodes for each path, from which sorting the paths beats a count over all nodes


@dataclass(frozen=True, eq=False)
class Links:
    """A graph's edges as the model reads them. P is D^-½ (A + I) D^-½; D counts the self-loop."""

    adjacency: csr_array  # (nodes, nodes): how much each column's node counts for each row's
    degrees: Rows | Floats  # its row sums in the whole graph, of which it may be an ego-net

    @classmethod
    def none(cls, nodes: int) -> "Links":
        """Of nodes that stand alone."""
        return cls(csr_array((nodes, nodes), dtype=np.float32), np.zeros(nodes, np.int64))

    @property
    def is_empty(self) -> bool:
        """Whether every node stands alone, so that its `mean` is its own value."""
        return not self.adjacency.nnz

    @cached_property
    def step(self) -> csr_array:
        """P."""
        scale = ((self.degrees + 1.0) ** -0.5).astype(np.float32)
        looped = csr_array(self.adjacency + eye_array(len(scale), dtype=np.float32, format="csr"))
        looped.data *= np.repeat(scale, np.diff(looped.indptr)) * scale[looped.indices]
        return looped

    @cached_property
    def _back(self) -> csr_array:
        """P transposed. Links that are only counted are the same both ways."""
        return self.step if self.degrees.dtype.kind == "i" else self.step.T.tocsr()

    @cached_property
    def _totals(self) -> Floats:
        totals: Floats = self.step @ self.step.sum(axis=1)
        return totals

    def mean(self, values: csr_array | NDArray[np.floating], rows: Rows) -> Floats:
        """P²v / P²1 at `rows`: the mean of (nodes, columns) values within two hops of each."""
        second, reached = _without_empty_columns(self.step[rows])
        first = self.step[reached]
        if isinstance(values, np.ndarray) and first.nnz < len(values):
            first, read = _without_empty_columns(first)
            values = values[read]
        sums = np.empty((len(rows), values.shape[1]), np.float32)
        held = max(len(reached), len(values) if isinstance(values, np.ndarray) else 0)
        width = values.shape[1] if held <= BLOCK else _COLUMNS
        for start in range(0, values.shape[1], max(width, 1)):  # a large first hop is never whole
            part = values if width == values.shape[1] else values[:, start : start + width]
            sums[:, start : start + width] = second @ _dense(first @ part.astype(np.float32))
        sums /= self._totals[rows, None]
        return sums

    def means(self, values: csr_array) -> Iterator[tuple[slice, Floats]]:
        """`mean` of every node, a block at a time."""
        first = np.empty(values.shape, np.float32)
        for block in blocks(len(first)):
            first[block] = (self.step[block] @ values).toarray()
        for block in blocks(len(first)):
            yield block, self.step[block] @ first / self._totals[block, None]

    def own_part(self, rows: Rows) -> Floats:
        """(rows,) the weight that each node's own value has in its `mean`."""
        part: Floats = self.step[rows].multiply(self._back[rows]).sum(axis=1) / self._totals[rows]
        return part

    def mean_transposed(self, values: Floats) -> Floats:
        """Sends (nodes, columns) gradients back through `mean`."""
        sent: Floats = self._back @ (self._back @ (values / self._totals[:, None]))
        return sent

    def among(self, rows: Rows) -> "Links":
        """Of the graph that has only these nodes, in this order."""
        adjacency = self.adjacency[rows][:, rows]
        return Links(adjacency, adjacency.sum(axis=1).astype(self.degrees.dtype))

    def of_ego(self, ego: EgoNet, without: Sequence[int], usual: float) -> "Links":
        """The weights of a changed ego-net. Each link of a new node weighs `usual`."""
        stored = self.adjacency[ego.rows.clip(min=0)]
        adjacency = stored[:, ego.rows.clip(min=0)]
        degrees = stored.sum(axis=1) - stored[:, sorted(set(without))].sum(axis=1)
        if ego.rows[0] == NEW_NODE:
            spokes = ego.adjacency[:1, 1:] * np.float32(usual)
            adjacency = block_array([[None, spokes], [spokes.T, adjacency[1:, 1:]]], format="csr")
            degrees = np.append(spokes.sum(), degrees[1:] + spokes.toarray()[0])
        return Links(adjacency, degrees.clip(min=0))

    def reach(self, row: int) -> tuple[Rows, Floats]:
        """The nodes within two hops of `row`, itself first, and their entries in its row of P²."""
        first = np.append(row, neighbours(self.adjacency, row))
        own = self.adjacency.data[slice(*self.adjacency.indptr[row : row + 2])]
        through = np.append(1, own) / (self.degrees[first] + 1)
        starts, at = ragged_take(self.adjacency.indptr, first)
        onward = np.repeat(through, np.diff(starts)) * self.adjacency.data[at]
        ends, parts = np.append(first, self.adjacency.indices[at]), np.append(through, onward)
        if _SPARSE * len(ends) < len(self.degrees):
            reached, places = np.unique(ends, return_inverse=True)
            sums = np.bincount(places, parts)
        else:
            sums = np.bincount(ends, parts)
            reached = np.flatnonzero(sums > 0)
            sums = sums[reached]
        weights = sums / np.sqrt((self.degrees[reached] + 1.0) * (self.degrees[row] + 1.0))
        swap = [0, int(np.searchsorted(reached, row))]
        reached[swap], weights[swap] = reached[swap[::-1]], weights[swap[::-1]]
        return reached.astype(np.int64), weights.astype(np.float32)


def _without_empty_columns(matrix: csr_array) -> tuple[csr_array, Rows]:
    """And the columns that are left."""
    kept, places = np.unique(matrix.indices, return_inverse=True)
    shape = matrix.shape[0], len(kept)
    return csr_array((matrix.data, places, matrix.indptr), shape=shape), kept


def _dense(values: csr_array | Floats) -> Floats:
    dense: Floats = values if isinstance(values, np.ndarray) else values.toarray()
    return dense
