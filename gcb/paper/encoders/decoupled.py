"""A graph encoder with exact shares: a per-node network, then two hops of GCN propagation.

Propagation comes last and is linear, so a cosine splits exactly into one part per node.
"""

import copy
from typing import Self

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from gcb.graph.graph import Rows
from gcb.paper.encoders.graph_encoder import Encoding, GraphEncoder, gcn_normalised, sparse_tensor

_HIDDEN = 64
_BLOCK = 32_768
_COLUMNS = 96


def _inverse_norm(vectors: Tensor) -> Tensor:
    norms: Tensor = vectors.norm(dim=1, keepdim=True)
    return (norms > 0) / norms.clamp(min=1e-12)


def two_hops(own: Tensor, adjacency: csr_array, degrees: Rows) -> Tensor:
    """P²h in single precision."""
    step = sparse_tensor(gcn_normalised(adjacency, degrees)).to(own.device)
    if len(own) <= _BLOCK:
        return step @ (step @ own.float())
    spread = torch.empty(len(own), own.shape[1], device=own.device)
    for start in range(0, own.shape[1], _COLUMNS):  # the first hop is never held whole
        columns = slice(start, start + _COLUMNS)
        spread[:, columns] = step @ (step @ own[:, columns].float().contiguous())
    return spread


class DecoupledGCN(GraphEncoder):
    """z = unit(α · unit(h) + (1 − α) · unit(P²h)), with h = `per_node` and α = `own_weight`."""

    kind = "decoupled"
    title = "decoupled GCN"
    own_weight: Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width)
        # No biases: an empty text stays the zero vector and supplies nothing.
        self.down = nn.Linear(width, _HIDDEN, bias=False)
        self.up = nn.Linear(_HIDDEN, width, bias=False)
        nn.init.zeros_(self.up.weight)  # starts as the identity
        self.register_buffer("own_weight", torch.tensor(0.5))

    def with_own_weight(self, own_weight: float) -> Self:
        """A copy with another α, from 0 to 1."""
        encoder = copy.deepcopy(self)
        encoder.own_weight.fill_(own_weight)
        return encoder

    def per_node(self, features: Tensor) -> Tensor:
        """h: each node's vector from its own text alone."""
        if not (self.up.weight.requires_grad or self.up.weight.any()):  # still the identity
            return features.float()
        own = torch.empty(features.shape, device=features.device)
        for start in range(0, len(features), _BLOCK):
            block = features[start : start + _BLOCK].float()
            own[start : start + _BLOCK] = block + self.up(nn.functional.gelu(self.down(block)))
        return own

    def blend(self, own: Tensor, spread: Tensor) -> Encoding:
        """z, from (nodes, width) h and P²h."""
        own_scale = self.own_weight * _inverse_norm(own)
        spread_scale = (1 - self.own_weight) * _inverse_norm(spread)
        vectors = (own * own_scale).addcmul_(spread, spread_scale)
        to_unit = _inverse_norm(vectors)
        vectors = vectors * to_unit if vectors.requires_grad else vectors.mul_(to_unit)
        return Encoding(vectors, torch.cat([own_scale, spread_scale], dim=1) * to_unit)

    def forward(self, features: Tensor, adjacency: csr_array, degrees: Rows) -> Encoding:
        own = self.per_node(features)
        spread = two_hops(own, adjacency, degrees)
        if len(own) <= _BLOCK or own.requires_grad:
            return self.blend(own, spread)
        mix = own.new_empty(len(own), 2)
        for start in range(0, len(own), _BLOCK):  # in place, to hold two large arrays and not three
            block = slice(start, start + _BLOCK)
            spread[block], mix[block] = self.blend(own[block], spread[block])  # type: ignore[assignment]
        return Encoding(spread, mix)
