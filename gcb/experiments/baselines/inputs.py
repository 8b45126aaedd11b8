"""What a baseline reads: scaled text vectors, facts, and bounded samples of neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from gcb.graph.graph import Graph, Rows

_SPREAD = 2.0  # the length of a typical input vector


@dataclass(frozen=True, eq=False)
class Scaling:
    """Text vectors share a large mean and differ by little, which slows plain training."""

    centre: Tensor
    factor: float

    @classmethod
    def of(cls, features: Tensor) -> Self:
        """Fitted to (nodes, width) vectors."""
        centre = features.float().mean(dim=0)
        length = (features - centre).square().sum(dim=1).mean().sqrt()
        return cls(centre, _SPREAD / max(float(length), 1e-3))


@dataclass(frozen=True, eq=False)
class Inputs:
    """A graph whose nodes are moved to the device a batch at a time."""

    graph: Graph
    features: Tensor  # (nodes, width), on the CPU
    scaling: Scaling
    device: torch.device
    random: np.random.Generator
    facts: csr_array | None = None  # (nodes, facts): which each node's own cells state

    def tensor(self, values: NDArray[np.generic]) -> Tensor:
        """On the network's device."""
        return torch.from_numpy(values).to(self.device)

    def vectors(self, rows: Rows) -> Tensor:
        """(rows, width + facts), the texts' part centred and scaled, on the network's device."""
        chosen = self.features.index_select(0, torch.from_numpy(rows)).to(self.device).float()
        chosen.sub_(self.scaling.centre.to(self.device)).mul_(self.scaling.factor)
        if self.facts is None:
            return chosen
        return torch.hstack([chosen, self.tensor(self.facts[rows].toarray())])

    def neighbours(self, rows: Rows, most: int | None) -> tuple[Rows, Rows]:
        """(position in `rows`, neighbour's row) pairs: at most `most` distinct ones for each row.

        Past that limit every neighbour is equally likely: they are taken at even steps from a
        random start, which costs the same at any degree.
        """
        adjacency, degrees = self.graph.adjacency, self.graph.degrees[rows]
        counts = degrees if most is None else np.minimum(degrees, most)
        owners = np.repeat(np.arange(len(rows)), counts)
        turns = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        starts = self.random.integers(np.maximum(degrees, 1))
        offsets = (turns * degrees[owners] + starts[owners]) // counts[owners]
        return owners, adjacency.indices[adjacency.indptr[rows][owners] + offsets].astype(np.int64)
