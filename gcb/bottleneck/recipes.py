"""The ways to train a bottleneck, and their settings."""

from dataclasses import dataclass, field
from typing import Literal

from gcb.concepts.weighing import Weighing
from gcb.errors import ModelError


@dataclass(frozen=True)
class QuotedRecipe:
    """Finds phrases in each text, then spreads the findings over the graph."""

    name: str = "default"
    concepts_per_class: int = 8  # K is at most this times the classes, or 60 if that is more
    weighing: Weighing = field(default_factory=Weighing)
    power: float = 0.7  # an activation is the presence to this power
    floor: float = 0.002  # less presence than this, from neighbours alone, counts as none
    kind: Literal["quoted"] = "quoted"

    def most_concepts(self, classes: int) -> int:
        """The largest K that training tries."""
        return min(400, max(60, self.concepts_per_class * classes))


@dataclass(frozen=True)
class PaperRecipe:
    """The paper's: a concept is the cosine between a graph encoder's vector and a phrase's."""

    name: str = "paper"
    graph_encoder: str = "gcn"  # a `GraphEncoder.kind`
    # Where the graph encoder's weights come from: "none" (its start), "shipped", "own" (pretrained
    # on this graph's training view), or the path of a file that `gcb pretrain` wrote.
    pretraining: str = "shipped"
    shortlist: int = 100  # candidates that enter selection
    kind: Literal["paper"] = "paper"

    def most_concepts(self, classes: int) -> int:
        """The paper's K."""
        return 30


@dataclass(frozen=True)
class ResemblanceRecipe:
    """The default of model formats 1 and 2. Its models open and take edits; none is trained."""

    name: str = "resemblance"
    kind: Literal["resemblance"] = "resemblance"


TrainableRecipe = QuotedRecipe | PaperRecipe
Recipe = TrainableRecipe | ResemblanceRecipe
RECIPES: dict[str, TrainableRecipe] = {"default": QuotedRecipe(), "paper": PaperRecipe()}


def recipe_named(name: str) -> TrainableRecipe:
    """One of `RECIPES`."""
    if name not in RECIPES:
        raise ModelError(f"There is no recipe {name!r}; choose from {', '.join(RECIPES)}.")
    return RECIPES[name]


def successor(recipe: Recipe) -> TrainableRecipe:
    """What a model of this recipe is trained with today."""
    return QuotedRecipe() if isinstance(recipe, ResemblanceRecipe) else recipe
