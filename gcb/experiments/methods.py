"""What a comparison compares: a recipe or a baseline, built in or your own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from gcb.arrays import Answers, Halves
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.recipes import RECIPES, PaperRecipe, TrainableRecipe
from gcb.concepts.sources import ConceptSource
from gcb.experiments.baselines import BASELINES, fit_baseline, network_for
from gcb.experiments.baselines.network import Network
from gcb.experiments.protocols import ExperimentError, Trial
from gcb.graph.graph import Graph
from gcb.text.encoder import TextEncoder
from gcb.trainers import new_trainer, require_learnable

if TYPE_CHECKING:
    from gcb.paper.encoders.graph_encoder import GraphEncoder

_BOTTLENECKS = {"gcb": "default", "gcb-paper": "paper"}
METHODS = (*BASELINES, *_BOTTLENECKS)

Predicted = tuple[Answers, tuple[str, ...]]  # of each row, and what the result must say


@dataclass(frozen=True)
class BottleneckMethod:
    """GCB with a recipe and, in place of the mined phrases, any source of candidates."""

    name: str
    recipe: TrainableRecipe = RECIPES["default"]
    source: ConceptSource | None = None
    # Travels with the method, so that worker processes know an encoder that you registered.
    encoder: "type[GraphEncoder] | None" = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.recipe, PaperRecipe):
            from gcb.paper.encoders.registry import encoder_class

            object.__setattr__(self, "encoder", encoder_class(self.recipe.graph_encoder))

    def require_suited(self, graph: Graph) -> None:
        """Refuse a graph that the recipe cannot learn from."""
        require_learnable(self.recipe, graph)

    def predictions(
        self,
        trial: Trial,
        features: Halves,
        text_encoder: TextEncoder,
        seed: int,
        counts: Sequence[int | None],
    ) -> Iterator[Predicted]:
        """One for each number of concepts; None is the recipe's own."""
        if self.encoder is not None:
            from gcb.paper.encoders.registry import register_encoder

            register_encoder(self.encoder)
        trainer = new_trainer(self.recipe, EmbeddedGraph(trial.graph, features, text_encoder), seed)
        scoring = EmbeddedGraph(trial.scoring_graph, features, text_encoder)
        for count in counts:
            trained = trainer.train(count, self.source)
            notes, found = trained.bottleneck.notes, len(trained.concepts)
            if count is not None and found < count:
                notes += (f"The candidates gave fewer than the {count} concepts asked for.",)
            if isinstance(self.recipe, PaperRecipe):
                notes += _untyped(trial.graph)
            yield trained.with_graph(scoring).predictions.answers(), notes


@dataclass(frozen=True)
class BaselineMethod:
    """A Network, or the name of a built-in one, in the training loop that all baselines share."""

    name: str
    network: str | type[Network[Any]]
    balanced: bool = True

    def require_suited(self, graph: Graph) -> None:
        """Refuse a graph that the network cannot learn from."""
        network_for(self.network, graph)

    def predictions(
        self,
        trial: Trial,
        features: Halves,
        text_encoder: TextEncoder,
        seed: int,
        counts: Sequence[int | None],
    ) -> Iterator[Predicted]:
        """A single one, since a baseline has no concepts to count."""
        fitted = fit_baseline(self.network, trial.graph, features, seed, balanced=self.balanced)
        notes = () if self.balanced else ("Its loss is not class-balanced.",)
        untyped = () if self.network == "mlp" else _untyped(trial.graph)
        yield fitted.predict(trial.scoring_graph, features), notes + untyped


def _untyped(graph: Graph) -> tuple[str, ...]:
    return (
        () if graph.arcs is None else ("It is not given the links' types, directions or weights.",)
    )


Method = BottleneckMethod | BaselineMethod


def methods_of(given: str | Sequence[str | Method], *, balanced: bool = True) -> list[Method]:
    """Names may be joined by commas. Without `balanced`, no baseline's loss is balanced."""
    if isinstance(given, str):
        given = [name for name in given.split(",") if name.strip()]
    by_name: dict[str, Method] = {}
    for method in map(_method, given):
        if isinstance(method, BaselineMethod) and not balanced:
            method = replace(method, balanced=False)
        if by_name.setdefault(method.name, method) != method:
            raise ExperimentError(f"Two methods are named {method.name!r}; rename one of them.")
    if not by_name:
        raise ExperimentError(f"Name at least one method: {', '.join(METHODS)}.")
    return list(by_name.values())


def may_skim(methods: Sequence[Method]) -> bool:
    """Compared methods share their text vectors, and the paper's recipe reads whole texts."""
    recipes = (method.recipe for method in methods if isinstance(method, BottleneckMethod))
    return not any(isinstance(recipe, PaperRecipe) for recipe in recipes)


def _method(given: str | Method) -> Method:
    if isinstance(given, Method):
        return given
    if not isinstance(given, str):
        raise ExperimentError(
            f"{given!r} is no method; wrap a Recipe or a ConceptSource in a BottleneckMethod, and "
            "a Network in a BaselineMethod."
        )
    name = given.strip().lower()
    if name in _BOTTLENECKS:
        return BottleneckMethod(name, RECIPES[_BOTTLENECKS[name]])
    if (network := name.removesuffix(":unbalanced")) in BASELINES:
        return BaselineMethod(name, network, balanced=network == name)
    raise ExperimentError(f"There is no method {given!r}; choose from {', '.join(METHODS)}.")
