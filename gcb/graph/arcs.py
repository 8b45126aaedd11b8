"""Links as a file gave them, where they have a type, a direction or a weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats, Indices, Mask


class LinkType(NamedTuple):
    """The name reads from source to target, as "depends on" does. It is empty if none was given."""

    name: str
    directed: bool


class OutsideLink(NamedTuple):
    """A link between a row and an id that its graph lacks, which may be a model's stored node."""

    row: int
    node: str
    type: LinkType = LinkType("", False)
    outgoing: bool = True  # whether `row` is the source
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Arcs:
    """Two nodes may have several. There are no self-loops, and `Graph.edges` has the same pairs."""

    ends: NDArray[np.int32]  # (arcs, 2) source and target rows
    of_type: NDArray[np.int16]  # (arcs,) index into `types`
    types: tuple[LinkType, ...]
    weights: Floats | None = None  # (arcs,) above 0

    @classmethod
    def plain(cls, edges: Indices) -> Self:
        """Of edges that say nothing more."""
        return cls(edges.astype(np.int32), np.zeros(len(edges), np.int16), (LinkType("", False),))

    @classmethod
    def of_outside(cls, links: Sequence[OutsideLink], pairs: Indices) -> Self:
        """pairs: (links, 2), each one's `row` and the row that its `node` has been given."""
        types = tuple(dict.fromkeys(link.type for link in links))
        ends = np.where([[link.outgoing] for link in links], pairs, pairs[:, ::-1]).astype(np.int32)
        of_type = np.array([types.index(link.type) for link in links], np.int16)
        return cls(ends, of_type, types, np.array([link.weight for link in links], np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Arcs"]) -> Self:
        """All arcs of several lists among the same rows."""
        types = tuple(dict.fromkeys(each for part in parts for each in part.types))
        of_type = [np.array([*map(types.index, p.types)], np.int16)[p.of_type] for p in parts]
        weights = [np.ones(len(p), np.float32) if p.weights is None else p.weights for p in parts]
        return cls(
            np.concatenate([part.ends for part in parts]),
            np.concatenate(of_type),
            types,
            np.concatenate(weights) if any(part.weights is not None for part in parts) else None,
        )

    def __len__(self) -> int:
        return len(self.ends)

    def take(self, kept: Mask | Indices) -> Self:
        """Some of the arcs, with all the types."""
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, ends=self.ends[kept], of_type=self.of_type[kept], weights=weights)

    def moved(self, new_row: Indices) -> Self:
        """With each node in its `new_row`, and without the arcs of those for which that is -1."""
        ends = new_row[self.ends].astype(np.int32)
        return replace(self, ends=ends).take(ends.min(axis=1) >= 0)

    def at(self, row: int) -> Self:
        """Those that start or end at a row."""
        ends, order = self._by_node
        return self.take(order[slice(*ends.searchsorted(np.array([row, row + 1], np.int32)))] // 2)

    @cached_property
    def _by_node(self) -> tuple[NDArray[np.int32], Indices]:
        order = np.argsort(self.ends.ravel(), kind="stable")
        return self.ends.ravel()[order], order
