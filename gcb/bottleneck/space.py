"""How strongly a node shows any phrase. Nothing here is fitted to one concept or class."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self
from weakref import WeakKeyDictionary

import torch
from scipy.sparse import csr_array
from torch import Tensor

from gcb.bottleneck.associations import Associations
from gcb.bottleneck.grounding import Grounding
from gcb.concepts.phrases import Phrases
from gcb.encoders.graph_encoder import Encoding, GraphEncoder
from gcb.graph.graph import Rows

BLOCK = 8192  # nodes at a time, wherever a step would otherwise be nodes × phrases
# Edits share their phrases, so each set is grounded once, and forgotten with either owner.
_DIRECTIONS: WeakKeyDictionary[Grounding, WeakKeyDictionary[Phrases, Tensor]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Positions:
    """Nodes placed in the phrases' space."""

    vectors: Tensor  # (nodes, width)
    floors: Tensor | None  # (nodes,)
    mix: Tensor | None = None  # see `Encoding`

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Tensor | slice) -> Self:
        floors, mix = (None if part is None else part[rows] for part in (self.floors, self.mix))
        return type(self)(self.vectors[rows], floors, mix)

    def blocks(self) -> Iterator[Self]:
        return (self.take(slice(at, at + BLOCK)) for at in range(0, len(self), BLOCK))

    def activations(self, directions: Tensor) -> Tensor:
        """(nodes, phrases): the match (equation 3), or how far it exceeds the node's floor."""
        matches = self.vectors @ directions.T
        return matches if self.floors is None else matches.sub_(self.floors[:, None]).relu_()


@dataclass(frozen=True, eq=False)
class ConceptSpace:
    encoder: GraphEncoder
    reference: (
        Tensor  # (phrases, width): directions of mined phrases; fixed under edits and controls
    )
    floor_quantile: float | None
    # Gives the text-only cloud where `encoder` has no per-node network of its own.
    text_only_encoder: GraphEncoder | None = None
    associations: Associations | None = None
    grounding: Grounding | None = None

    @property
    def learned(self) -> dict[str, Tensor]:
        """What it took from the training texts, by the names that the model file gives it."""
        parts = {"associations": self.associations, "grounding": self.grounding}
        return {
            f"{role}/{name}": tensor
            for role, part in parts.items()
            if part is not None
            for name, tensor in vars(part).items()
        }

    @cached_property
    def learned_digest(self) -> bytes:
        return b"".join(sha256(part.numpy().tobytes()).digest() for part in self.learned.values())

    def inputs(self, features: Tensor) -> Tensor:
        """What the encoder reads of each text vector."""
        return features if self.associations is None else self.associations(features)

    def directions(self, phrases: Phrases) -> Tensor:
        """What positions are matched with: a function of each phrase's embedding alone."""
        if self.grounding is None:
            return phrases.vectors
        known = _DIRECTIONS.setdefault(self.grounding, WeakKeyDictionary())
        if phrases not in known:
            known[phrases] = self.grounding(phrases.vectors)
        return known[phrases]

    def locate(self, features: Tensor, adjacency: csr_array, degrees: Rows) -> Positions:
        return self.place(self.encoder(self.inputs(features), adjacency, degrees))

    def place(self, encoding: Encoding) -> Positions:
        """floor = max(0, the quantile of the node's matches with the reference phrases)."""
        if self.floor_quantile is None:
            return Positions(encoding.vectors, None, encoding.mix)
        rank = round(self.floor_quantile * (len(self.reference) - 1))
        floors = torch.empty(len(encoding.vectors))
        for block, found in zip(encoding.vectors.split(BLOCK), floors.split(BLOCK), strict=True):
            matches = block @ self.reference.T
            matches.numpy().partition(rank, axis=1)  # in place, and far faster than `kthvalue`
            found.copy_(matches[:, rank])
        return Positions(encoding.vectors, floors.relu_(), encoding.mix)
