"""A node and the interventions on it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Trace
from gcb.bottleneck.new_nodes import with_blank_node, with_new_nodes
from gcb.errors import GraphError, ModelError
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import Graph
from gcb.memo import kept_on_first_argument
from gcb.text.choice import require_readable

_LONGEST_TYPED = 200_000


@dataclass(frozen=True)
class Scenario:
    """A value that can be kept in a link."""

    node: str | None  # None: a new node, with `text` and `links`
    off: tuple[str, ...] = ()
    activations: tuple[tuple[str, float], ...] = ()  # concepts held at a value
    without: tuple[str, ...] = ()  # nodes left out, with all their edges
    text: str | None = None  # read in place of the node's title and text
    links: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.node is None and self.text is None:
            raise GraphError("Name a node, or give the text of a new one.")
        if self.node is not None and self.links:
            raise GraphError("Only a new node can be given links.")
        if self.node in self.without:
            raise GraphError(f"Node {self.node!r} cannot be left out of its own explanation.")
        if len(self.text or "") > _LONGEST_TYPED:
            raise GraphError(f"A typed text may have at most {_LONGEST_TYPED:,} characters.")
        for name, value in self.activations:
            if not math.isfinite(value) or abs(value) > 1:
                raise ModelError(f"An activation lies between -1 and 1, but {name!r} has {value}.")

    def plain(self) -> Self:
        """Without any intervention."""
        if self.node is None:
            return type(self)(None, text=self.text, links=self.links)
        return type(self)(self.node)

    def as_measured(self) -> Self:
        """Without the interventions on concepts."""
        return replace(self, off=(), activations=())

    def setting(self, stored: ClassifiedGraph, new: Graph | None) -> ClassifiedGraph:
        """The graph in which its node is: the model's own, or the `new` nodes."""
        if new is not None:
            if self.node is not None:
                new.row(self.node)  # a mistyped id fails before any text is embedded
            return with_new_nodes(stored, new)
        if stored.has_texts or self.node is not None or self.links:
            return stored
        return with_blank_node(stored)

    def trace(self, classified: ClassifiedGraph) -> Trace:
        """Where the node's concepts come from. Switching them reuses it."""
        return _trace(classified, self.as_measured())


@kept_on_first_argument
def _trace(classified: ClassifiedGraph, scenario: Scenario) -> Trace:
    return classified.presence.trace(_focus(classified.embedded, scenario))


@kept_on_first_argument
def _focus(embedded: EmbeddedGraph, scenario: Scenario) -> Focus:
    row = embedded.graph.row
    if scenario.text is not None:
        require_readable(embedded.text_encoder, [scenario.text])
    return Focus(
        embedded,
        NEW_NODE if scenario.node is None else row(scenario.node),
        scenario.text,
        tuple(map(row, scenario.links)),
        tuple(map(row, scenario.without)),
    )
