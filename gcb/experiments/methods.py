"""What a comparison compares: a recipe or a baseline, built in or your own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

from gcb.bottleneck.pipeline import fit_prepared, prepare
from gcb.bottleneck.recipes import RECIPES, Recipe
from gcb.concepts.sources import ConceptSource
from gcb.encoders.graph_encoder import GraphEncoder
from gcb.encoders.registry import encoder_class, register_encoder
from gcb.experiments.baselines import BASELINES, fit_baseline
from gcb.experiments.baselines.network import Network
from gcb.experiments.protocols import ExperimentError, Trial
from gcb.graph.graph import Rows
from gcb.text.encoder import TextEncoder

_BOTTLENECKS = {"gcb": "default", "gcb-paper": "paper"}
METHODS = (*BASELINES, *_BOTTLENECKS)

Predicted = tuple[Rows, tuple[str, ...]]  # a class for each row, and what the result must say


@dataclass(frozen=True)
class BottleneckMethod:
    """GCB with a recipe and, in place of the mined phrases, any source of candidates."""

    name: str
    recipe: Recipe = RECIPES["default"]
    source: ConceptSource | None = None
    # Travels with the method, so that worker processes know an encoder that you registered.
    encoder: type[GraphEncoder] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoder", encoder_class(self.recipe.graph_encoder))

    def predictions(
        self,
        trial: Trial,
        features: Tensor,
        text_encoder: TextEncoder,
        seed: int,
        counts: Sequence[int | None],
    ) -> Iterator[Predicted]:
        """One for each number of concepts; None is the recipe's own."""
        register_encoder(self.encoder)
        prepared = prepare(trial.graph, features, text_encoder, self.recipe, seed)
        scoring = trial.scoring_graph
        positions = prepared.space.locate(features, scoring.adjacency, scoring.degrees)
        for count in counts:
            fitted = fit_prepared(prepared, text_encoder, count=count, source=self.source)
            notes, found = fitted.notes, len(fitted.concepts)
            if count is not None and found < count:
                notes += (f"The candidates gave fewer than the {count} concepts asked for.",)
            yield fitted.logits(positions).argmax(dim=1).numpy(), notes


@dataclass(frozen=True)
class BaselineMethod:
    """A Network, or the name of a built-in one, in the training loop that all baselines share."""

    name: str
    network: str | type[Network[Any]]
    balanced: bool = True

    def predictions(
        self,
        trial: Trial,
        features: Tensor,
        text_encoder: TextEncoder,
        seed: int,
        counts: Sequence[int | None],
    ) -> Iterator[Predicted]:
        fitted = fit_baseline(self.network, trial.graph, features, seed, balanced=self.balanced)
        notes = () if self.balanced else ("Its loss is not class-balanced.",)
        yield fitted.predict(trial.scoring_graph, features), notes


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
