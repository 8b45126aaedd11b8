"""One node and its ego-net, with its text, links or neighbours changed or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcb.arrays import Floats, Halves
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.link_weights import LinkKind, LinkWeights, kinds_between
from gcb.bottleneck.spreading import Links
from gcb.graph.egonet import NEW_NODE, EgoNet, ego_net, neighbours
from gcb.graph.graph import Rows
from gcb.memo import few_kept_on_first_argument
from gcb.text.words import passage

_ALL_ALIKE = LinkWeights()


@dataclass(frozen=True, eq=False)
class Focus:
    """Depends on no concept, so switches and edits of the model reuse it."""

    embedded: EmbeddedGraph
    row: int  # or NEW_NODE
    text: str | None = None  # read in place of the node's title and text
    links: tuple[int, ...] = ()  # of a new node
    without: tuple[int, ...] = ()

    @property
    def is_changed(self) -> bool:
        """Whether what is stored about the node no longer holds."""
        return self.text is not None or bool(self.without)

    def title_and_text(self, row: int) -> tuple[str, str]:
        """Of this node as changed, or of any other."""
        if row == self.row and self.text is not None:
            return "", self.text
        return self.embedded.graph.titles[row], self.embedded.graph.texts[row]

    def passage(self, row: int) -> str:
        """What the spans of a node's quotes refer to."""
        return passage(*self.title_and_text(row))

    @cached_property
    def own_features(self) -> Halves:
        """(1, width)."""
        if self.text is None:
            return self.embedded.features[self.row : self.row + 1]
        return self.embedded.text_encoder.embed_typed([self.text])

    @cached_property
    def ego(self) -> EgoNet:
        """The nodes within two hops, without those that are left out."""
        return ego_net(self.embedded.graph, self.row, without=self.without, links=self.links)

    @property
    def reach(self) -> tuple[Rows, Floats]:
        """The ego-net's rows, the node first, and the weight that two GCN hops give each."""
        return self.reach_by(_ALL_ALIKE)

    @few_kept_on_first_argument
    def reach_by(self, weights: LinkWeights) -> tuple[Rows, Floats]:
        """As `reach`, along weighted links. Nodes that then count for nothing are left out."""
        links = self.embedded.links_by(weights)
        if self.row != NEW_NODE and not self.without:
            return links.reach(self.row)
        if links is self.embedded.links:
            links = Links(self.ego.adjacency, self.ego.degrees)
        else:
            links = links.of_ego(self.ego, self.without, weights.usual)
        local, parts = links.reach(0)
        return self.ego.rows[local], parts

    def kinds_of_link(self, other: int) -> list[LinkKind]:
        """How it is linked to a neighbour; empty where links have no type or direction."""
        if self.row == NEW_NODE:
            return []
        return kinds_between(self.embedded.graph, self.row, other)

    @cached_property
    def first_hop(self) -> Rows:
        """The rows that it links to."""
        if self.row == NEW_NODE:
            return np.setdiff1d(np.array(self.links, np.int64), self.without)
        linked = neighbours(self.embedded.graph.adjacency, self.row)
        return linked[~np.isin(linked, self.without)] if self.without else linked
