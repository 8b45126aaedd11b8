"""The curves and black-box scores that are already known for a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

from pydantic import TypeAdapter

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.recipes import RECIPES, recipe_named
from gcb.experiments.leakage_curves import Leakage
from gcb.experiments.results import CachedResult, Key
from gcb.graph.graph import Part


@dataclass(frozen=True)
class BlackBoxScore:
    """What one black box scores on one held-out part."""

    method: str
    part: Part
    score: Score


@dataclass(frozen=True)
class KnownResults:
    """Those that came in a model's file stay with that model, and never enter the shared cache."""

    from_file: Mapping[Key, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, model: ClassifiedGraph, saved: Mapping[str, bytes]) -> Self:
        """From the members of `model`'s file, by name."""
        keys = [cached.key for cached in cls()._all(model)] if saved else []
        return cls({key: saved[key[1]] for key in keys if key[1] in saved})

    def black_boxes(self, model: ClassifiedGraph) -> CachedResult[list[BlackBoxScore]]:
        """Edits of the model do not change them."""
        key = model.embedded.fingerprint, "black-boxes"
        return CachedResult(_shape(list[BlackBoxScore]), key, self.from_file)

    def leakage(self, fingerprint: str, recipe: str) -> CachedResult[Leakage]:
        """Of the model with that fingerprint."""
        key = fingerprint, f"leakage-{recipe_named(recipe).name}"
        return CachedResult(_shape(Leakage), key, self.from_file)

    def to_save(self, model: ClassifiedGraph) -> dict[str, bytes]:
        """As JSON, by name."""
        found = ((cached, cached.read()) for cached in self._all(model))
        return {c.key[1]: c.shape.dump_json(result) for c, result in found if result is not None}

    def _all(self, model: ClassifiedGraph) -> list[CachedResult[Any]]:
        return [self.black_boxes(model), *(self.leakage(model.fingerprint, r) for r in RECIPES)]


_shape: Any = cache(TypeAdapter)  # built at first use, which most commands never reach
