"""How much each type and direction of link counts."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from gcb.arrays import Floats, Indices
from gcb.bottleneck.spreading import Links
from gcb.graph.arcs import LinkType
from gcb.graph.graph import Graph
from gcb.memo import kept_on_first_argument

Direction = Literal["out", "in", "both"]
_HEAVIEST = 1e4  # times the usual link, so that no sum overflows


class LinkKind(NamedTuple):
    """A link as one of its nodes sees it: "out" at the source, "in" at the target."""

    type: str
    direction: Direction


def kinds_of(types: tuple[LinkType, ...]) -> list[LinkKind]:
    """Two for each type: as its source sees it, and as its target does."""
    ends: tuple[Direction, ...] = ("out", "in")
    return [LinkKind(name, end if directed else "both") for name, directed in types for end in ends]


def kinds_between(graph: Graph, row: int, other: int) -> list[LinkKind]:
    """The links between two nodes that have a type or a direction, as the first sees them."""
    if graph.arcs is None:
        return []
    arcs = graph.arcs.at(min(row, other, key=lambda end: graph.degrees[end]))
    arcs = arcs.take(np.equal(arcs.ends.sum(axis=1, dtype=np.int64), row + other))
    kinds = kinds_of(arcs.types)
    found = (kinds[at] for at in (2 * arcs.of_type + (arcs.ends[:, 0] != row)).tolist())
    return [kind for kind in dict.fromkeys(found) if kind != ("", "both")]


@dataclass(frozen=True)
class LinkWeights:
    """As made, it counts every link as 1. Of two links between one pair, the heavier counts."""

    kinds: tuple[LinkKind, ...] = ()
    values: tuple[float, ...] = ()  # of each kind, from 0 to 1
    usual: float = 1.0  # for a link of a type that training did not see
    unit: float = 1.0  # a link's own weight is divided by this,
    power: float = 0.0  # and raised to this

    def __post_init__(self) -> None:
        in_range = all(0 <= value <= 1 for value in (*self.values, self.usual, self.power))
        if len(self.kinds) != len(self.values) or not in_range or not 0 < self.unit < np.inf:
            raise ValueError("the weights of the links are out of range")

    def of(self, kind: LinkKind) -> float:
        """A type that is known with other directions counts as their mean."""
        pairs = list(zip(self.kinds, self.values, strict=True))
        alike = [value for known, value in pairs if known == kind] or [
            value for known, value in pairs if known.type.casefold() == kind.type.casefold()
            and (known.direction == kind.direction or "both" in (known.direction, kind.direction))
        ]  # fmt: skip
        return sum(alike) / len(alike) if alike else self.usual

    def with_value(self, kind: LinkKind, value: float) -> Self:
        """With another weight for one of `kinds`."""
        pairs = zip(self.kinds, self.values, strict=True)
        return replace(self, values=tuple(value if known == kind else old for known, old in pairs))

    def links(self, graph: Graph) -> Links:
        """The graph's links, each as heavy as this says."""
        adjacency, arcs = graph.adjacency, graph.arcs
        if self.usual == 1 and (arcs is None or (not self.power and set(self.values) <= {1})):
            return Links(adjacency, graph.degrees)
        weights = np.full(adjacency.nnz, self.usual if arcs is None else 0, np.float32)
        if arcs is not None:
            of_kind = np.array([*map(self.of, kinds_of(arcs.types))], np.float32).reshape(-1, 2)
            own = 1 if arcs.weights is None else (arcs.weights / self.unit).clip(max=_HEAVIEST)
            own **= self.power
            for end, entries in enumerate(_entries(graph)):
                np.maximum.at(weights, entries, of_kind[arcs.of_type, end] * own)
        parts = weights, adjacency.indices.copy(), adjacency.indptr.copy()
        weighted = csr_array(parts, shape=adjacency.shape)
        weighted.eliminate_zeros()
        degrees: Floats = weighted.sum(axis=1)
        return Links(weighted, degrees)


@kept_on_first_argument
def _entries(graph: Graph) -> tuple[Indices, Indices]:
    """Each arc's two entries in the adjacency: in its source's row, and its target's."""
    assert graph.arcs is not None
    keys = np.repeat(np.arange(len(graph)), graph.degrees) << 32 | graph.adjacency.indices
    sources, targets = graph.arcs.ends.astype(np.int64).T
    return keys.searchsorted(sources << 32 | targets), keys.searchsorted(targets << 32 | sources)
