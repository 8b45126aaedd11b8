"""Where a graph encoder puts nodes among the phrases. Nothing here is fitted to a concept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from gcb.arrays import Floats, Halves
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.spreading import Links
from gcb.graph.graph import Rows
from gcb.paper.encoders.graph_encoder import Encoding, GraphEncoder


@dataclass(frozen=True, eq=False)
class Positions:
    """Nodes placed in the phrases' space."""

    vectors: Floats  # (nodes, width)
    floors: Floats | None = None  # (nodes,)
    mix: Floats | None = None  # see `Encoding`

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Rows | list[int]) -> Self:
        """Of some of the nodes."""
        floors, mix = (None if part is None else part[rows] for part in (self.floors, self.mix))
        return type(self)(self.vectors[rows], floors, mix)

    def activations(self, directions: Floats) -> Floats:
        """(nodes, phrases): the match (equation 3), or how far it exceeds the node's floor."""
        matches = (torch.from_numpy(self.vectors) @ torch.from_numpy(directions).T).numpy()
        return matches if self.floors is None else (matches - self.floors[:, None]).clip(min=0)


@dataclass(frozen=True, eq=False)
class ConceptSpace:
    """The paper's: an activation is the cosine between a node's vector and a phrase's."""

    encoder: GraphEncoder
    # Gives the text-only cloud where `encoder` has no per-node network of its own.
    text_only_encoder: GraphEncoder | None = None

    def inputs(self, features: Halves) -> Tensor:
        """What the encoder reads of each text vector."""
        return torch.from_numpy(features)

    def directions(self, phrases: Floats) -> Floats:
        """What positions are matched with, for (phrases, width) vectors."""
        return phrases

    def floors(self, vectors: Floats) -> Floats | None:
        """(nodes,) what is taken from every match, if anything."""
        return None

    def arrays(self) -> dict[str, Tensor]:
        """All that it holds, by the names that the model file gives it."""
        encoders = {"encoder": self.encoder, "text_only": self.text_only_encoder}
        return {
            f"{role}/{name}": tensor
            for role, encoder in encoders.items()
            if encoder is not None
            for name, tensor in encoder.state_dict().items()
        }

    def locate(self, inputs: Tensor, links: Links) -> Positions:
        """Of all nodes, from their `inputs`."""
        return self.place(self.encoder(inputs, links.adjacency, links.degrees))

    def place(self, encoding: Encoding) -> Positions:
        """An encoder's output, with each node's floor."""
        vectors, mix = encoding.vectors.numpy(), encoding.mix
        return Positions(vectors, self.floors(vectors), None if mix is None else mix.numpy())


@dataclass(frozen=True, eq=False)
class PlacedGraph:
    """One graph in one space: the large arrays, which all edits of a model share."""

    embedded: EmbeddedGraph
    space: ConceptSpace

    @cached_property
    def inputs(self) -> Tensor:
        """(nodes, width): what the encoder reads."""
        return self.space.inputs(self.embedded.features)

    @cached_property
    def positions(self) -> Positions:
        """Of every node, among its neighbours."""
        return self.space.locate(self.inputs, self.embedded.links)

    @cached_property
    def alone(self) -> Positions:
        """Every node as if it had no neighbours."""
        return self.space.locate(self.inputs, Links.none(len(self.inputs)))

    @cached_property
    def typical_texts(self) -> Floats:
        """The vectors of a sample of the open rows, without their neighbours."""
        rows = self.embedded.open_rows
        rows = np.ascontiguousarray(rows[:: -(-len(rows) // 2000)])
        return self.space.locate(self.inputs[rows], Links.none(len(rows))).vectors
