"""A node and the interventions on it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from gcb.bottleneck.classifier import PlacedGraph
from gcb.errors import GraphError, ModelError
from gcb.explain.reading import Reading
from gcb.graph.egonet import NEW_NODE
from gcb.memo import kept_on_first_argument
from gcb.text.choice import require_readable

_LONGEST_TYPED = 200_000


@dataclass(frozen=True)
class Scenario:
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

    def reading(self, placed: PlacedGraph) -> Reading:
        return _reading(placed, self.as_measured())


@kept_on_first_argument
def _reading(placed: PlacedGraph, scenario: Scenario) -> Reading:
    row = placed.graph.row
    if scenario.text is not None:
        require_readable(placed.text_encoder, [scenario.text])
    return Reading(
        placed,
        NEW_NODE if scenario.node is None else row(scenario.node),
        scenario.text,
        tuple(map(row, scenario.links)),
        tuple(map(row, scenario.without)),
    )
