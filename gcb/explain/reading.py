"""How the model reads one node, with its text, links or neighbours changed or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from gcb.bottleneck.classifier import PlacedGraph, no_edges
from gcb.bottleneck.space import Positions
from gcb.graph.egonet import NEW_NODE, EgoNet, ego_net, neighbours
from gcb.graph.graph import Rows

_MOST_LEFT_OUT = 20  # each leave-one-out effect runs the encoder once


def two_hop_weights(
    adjacency: csr_array, degrees: Rows, row: int
) -> tuple[Rows, NDArray[np.float32]]:
    """Row `row` of P², as its columns (with `row` first) and their values."""
    first = np.append(row, neighbours(adjacency, row))
    through = 1 / (degrees[first] + 1)
    sums = adjacency[first].T @ through
    sums[first] += through  # the self-loops
    reached = np.flatnonzero(sums > 0)
    weights = sums[reached] / np.sqrt((degrees[reached] + 1.0) * (degrees[row] + 1.0))
    swap = [0, int(np.searchsorted(reached, row))]
    reached[swap], weights[swap] = reached[swap[::-1]], weights[swap[::-1]]
    return reached.astype(np.int64), weights.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Reading:
    """Depends on no concept, so switches and edits of the model reuse it."""

    placed: PlacedGraph
    row: int  # or NEW_NODE
    text: str | None = None  # read in place of the node's title and text
    links: tuple[int, ...] = ()  # of a new node
    without: tuple[int, ...] = ()

    @property
    def is_changed(self) -> bool:
        return self.text is not None or bool(self.without)

    @property
    def is_exact(self) -> bool:
        """Whether `parts` add up to the match."""
        return self.position.mix is not None

    @cached_property
    def own_features(self) -> Tensor:
        if self.text is None:
            return self.placed.features[self.row : self.row + 1]
        return self.placed.text_encoder.embed_typed([self.text])

    @cached_property
    def position(self) -> Positions:
        if not self.is_changed:
            return self.placed.positions.take(slice(self.row, self.row + 1))
        return self._locate(self._ego, self.own_features)

    @cached_property
    def alone(self) -> Positions:
        if self.text is None:
            return self.placed.alone.take(slice(self.row, self.row + 1))
        return self.placed.space.locate(self.own_features, *no_edges(1))

    @cached_property
    def text_only(self) -> Positions:
        """Through the encoder that reads no edges."""
        space = self.placed.space
        if space.text_only_encoder is None:
            return self.alone
        return space.place(space.text_only_encoder(space.inputs(self.own_features), *no_edges(1)))

    @cached_property
    def reach(self) -> tuple[Rows, NDArray[np.float32]]:
        """The ego-net's rows, the node first, and the weight that two GCN hops give each."""
        graph = self.placed.graph
        if self.row != NEW_NODE and not self.without:
            return two_hop_weights(graph.adjacency, graph.degrees, self.row)
        local, weights = two_hop_weights(self._ego.adjacency, self._ego.degrees, 0)
        return self._ego.rows[local], weights

    @cached_property
    def first_hop(self) -> Rows:
        if self.row == NEW_NODE:
            return np.setdiff1d(np.array(self.links, np.int64), self.without)
        linked = neighbours(self.placed.graph.adjacency, self.row)
        return linked[~np.isin(linked, self.without)] if self.without else linked

    def parts(self, phrases: Tensor, among: Rows | None = None) -> tuple[Rows, Tensor]:
        """Rows, the node first, and (rows, phrases): what each supplies of each match.

        Exact parts add up to the match, and `among` picks positions in `reach`. Otherwise these
        are leave-one-out effects of the node's own text and its closest neighbours.
        """
        if not self.is_exact:
            rows, vectors = self._left_out
            return rows, (self.position.vectors - vectors) @ phrases.T
        rows, weights = self.reach
        if among is not None:
            rows, weights = rows[among], weights[among]
        assert self.position.mix is not None
        own_scale, spread_scale = self.position.mix[0]
        scales = torch.from_numpy(weights) * spread_scale
        scales[0] += own_scale
        own = _per_node(self.alone, slice(None), phrases)
        others = _per_node(self.placed.alone, torch.from_numpy(rows[1:]), phrases)
        return rows, torch.cat([own, others]) * scales[:, None]

    def own_share(self, direction: Tensor) -> float:
        """How much of the node's lean along a (1, width) direction is from its own text."""
        whole = float(self.position.vectors @ direction.T)
        if self.is_exact:
            return float(self.parts(direction, np.zeros(1, np.int64))[1]) / whole if whole else 1.0
        own = max(0.0, whole - float(self._without_own_text @ direction.T))
        others = max(0.0, whole - float(self.alone.vectors @ direction.T))
        return own / (own + others) if others else 1.0

    @cached_property
    def _ego(self) -> EgoNet:
        return ego_net(self.placed.graph, self.row, without=self.without, links=self.links)

    @cached_property
    def _without_own_text(self) -> Tensor:
        return self._locate(self._ego, torch.zeros_like(self.own_features)).vectors

    @cached_property
    def _left_out(self) -> tuple[Rows, Tensor]:
        rows, weights = self.reach
        closest = rows[1:][np.argsort(-weights[1:], kind="stable")[:_MOST_LEFT_OUT]]
        vectors = [self._without_own_text]
        for row in closest.tolist():
            gone = (*self.without, row)
            ego = ego_net(self.placed.graph, self.row, without=gone, links=self.links)
            vectors.append(self._locate(ego, self.own_features).vectors)
        return np.append(self.row, closest), torch.cat(vectors)

    def _locate(self, ego: EgoNet, own_features: Tensor) -> Positions:
        space = self.placed.space
        others = self.placed.inputs[torch.from_numpy(ego.rows[1:])]
        inputs = torch.cat([space.inputs(own_features), others])
        vectors, mix = encoding = space.encoder(inputs, ego.adjacency, ego.degrees)
        centre_mix = None if mix is None else mix[:1].clone()
        return space.place(encoding._replace(vectors=vectors[:1].clone(), mix=centre_mix))


def _per_node(alone: Positions, rows: Tensor | slice, phrases: Tensor) -> Tensor:
    """h · c for some rows. Without edges P²h = h, so `alone` holds h times the sum of its mix."""
    assert alone.mix is not None
    most = isinstance(rows, Tensor) and len(rows) > len(alone) // 4  # then copying rows costs more
    cosines = (alone.vectors @ phrases.T)[rows] if most else alone.vectors[rows] @ phrases.T
    return cosines / alone.mix[rows].sum(dim=1, keepdim=True).clamp(min=1e-12)
