"""A recipe is a set of choices for the stages of the one pipeline."""

from dataclasses import dataclass
from typing import Literal

from gcb.errors import ModelError

_LOWEST_FLOOR, _NODES_ABOVE = 0.75, 150


@dataclass(frozen=True)
class Recipe:
    name: str
    graph_encoder: str  # a `GraphEncoder.kind`
    floor_quantile: float | None  # None: an activation is the plain cosine
    shortlist: int  # candidates that enter selection
    selection: Literal["greedy", "gates"]
    predictor: Literal["linear", "mlp"]
    concepts_per_class: int  # K is the larger of 30 and this times the classes
    # Where the graph encoder's weights come from: "none" (its start), "shipped", "own" (pretrained
    # on this graph's training view), or the path of a file that `gcb pretrain` wrote.
    pretraining: str = "none"
    # Whether texts gain their associations, and phrases are ranked and read in the graph's light.
    grounded: bool = False

    def floor_for(self, nodes: int) -> float | None:
        """Lower in a small graph, which has too few nodes above a high floor to fit weights to."""
        if self.floor_quantile is None or not self.grounded:
            return self.floor_quantile
        return min(self.floor_quantile, max(_LOWEST_FLOOR, 1 - _NODES_ABOVE / nodes))

    def concept_count(self, classes: int) -> int:
        return max(30, self.concepts_per_class * classes)


RECIPES = {
    "default": Recipe("default", "decoupled", 0.87, 300, "greedy", "linear", 4, grounded=True),
    "paper": Recipe("paper", "gcn", None, 100, "gates", "mlp", 0, "shipped"),
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise ModelError(f"There is no recipe {name!r}; choose from {', '.join(RECIPES)}.")
    return RECIPES[name]
