"""What every recipe's training does, in the stages that edits and leakage checks reuse."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gcb import progress
from gcb.arrays import Halves
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.spreading import Links
from gcb.concepts.concept import Concept
from gcb.concepts.sources import ConceptSource
from gcb.graph.graph import Graph, Rows
from gcb.graph.splits import training_view, visible_rows
from gcb.training.examples import Examples

Choice = tuple[list[Concept], list[Concept]]  # the concepts, and the candidates left over


@dataclass(eq=False, kw_only=True)
class Fitter(ABC):
    """Fits a model to given concepts. It reads only the `training_view` of its graph, and keeps
    what its stages have worked out."""

    embedded: EmbeddedGraph  # `ready_to_train`
    seed: int

    @cached_property
    def view(self) -> Graph:
        """All that training may see of the graph."""
        return training_view(self.embedded.graph)

    @cached_property
    def visible(self) -> Rows:
        """The row of each of the view's nodes in the whole graph."""
        return visible_rows(self.embedded.graph)

    @cached_property
    def links(self) -> Links:
        """Of the view."""
        return Links(self.view.adjacency, self.view.degrees)

    @cached_property
    def examples(self) -> Examples:
        """The view's nodes that are learned from."""
        return Examples.of(self.view, self.seed)

    @property
    def features(self) -> Halves:
        """Of the view. It is a copy, which is not worth its memory to keep."""
        return self.embedded.features[self.visible]

    @abstractmethod
    def fit(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None = None
    ) -> ClassifiedGraph:
        """A calibrated model of exactly these concepts, fitted with every gate open.

        `earlier` is the model being edited: it lends its vectors, candidates and notes.
        """

    @abstractmethod
    def unfitted(self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None) -> Bottleneck:
        """As `fit`, but without a predictor: it can only find the concepts."""

    @abstractmethod
    def rank(self, concepts: Sequence[Concept], count: int, kept: int = 0) -> list[Concept]:
        """The best `count` of `concepts`, among them the first `kept`."""

    @abstractmethod
    def concepts_named(self, names: Sequence[str]) -> list[Concept]:
        """The concept that each typed or listed name stands for."""

    @abstractmethod
    def begin_editing(self, model: Bottleneck) -> None:
        """From now on, fit only edits of `model`."""

    @abstractmethod
    def warm(self) -> None:
        """Work out ahead what the first edit would wait for."""

    def with_candidates(
        self, model: ClassifiedGraph, candidates: Sequence[Concept]
    ) -> ClassifiedGraph:
        """The same model, with these for it to grow by."""
        return model.with_bottleneck(replace(model.bottleneck, candidates=tuple(candidates)))

    def suggestions(self, concept: Concept) -> list[str]:
        """Phrases that might belong to a concept, the likeliest first."""
        return []


@dataclass(eq=False, kw_only=True)
class Trainer(Fitter):
    """A fitter that also chooses the concepts."""

    def train(
        self, count: int | None = None, source: ConceptSource | None = None
    ) -> ClassifiedGraph:
        """Without a `count`, the recipe sets K. Without a `source`, candidates are mined."""
        proposed = None if source is None else list(source.propose(self.view, self.seed))
        concepts, candidates = self.choose(proposed, count)
        with progress.stage("Fitting the weights"):
            trained = self.with_candidates(self.fit(concepts), candidates)
        notes = trained.bottleneck.notes + self.source_notes(source)
        return trained.with_bottleneck(replace(trained.bottleneck, notes=notes))

    @abstractmethod
    def choose(self, proposed: Sequence[str] | None, count: int | None) -> Choice:
        """Concepts from the proposed names, or from mined ones. Says which it drops, and why."""

    @abstractmethod
    def rankings(
        self, count: int, offered: Sequence[Concept] | None
    ) -> Iterator[tuple[str, list[Concept]]]:
        """The best `count` real concepts as "gcb", then those of each control of the leakage check.

        The real ones come from `offered`, or else are mined.
        """

    def control_fields(self) -> tuple[str, ...]:
        """The fields that control phrases come from, if they come from outside the graph."""
        return ()

    def source_notes(self, source: ConceptSource | None) -> tuple[str, ...]:
        """What every result must say about where the candidates came from."""
        return (
            () if source is None else (f"The candidate concepts came from {source.description}.",)
        )

    def adopt(self, model: Bottleneck, concepts: Sequence[Concept]) -> list[Concept]:
        """Another model's concepts as this recipe reads them, with their gates."""
        fresh = self.concepts_named([concept.name for concept in concepts])
        pairs = zip(fresh, concepts, strict=True)
        return [replace(new, gate=old.gate, edited=old.edited) for new, old in pairs]


def note_dropped(reason: str, names: Sequence[str]) -> None:
    """Tell the user what became of phrases that they asked for."""
    if names:
        progress.note(f"{reason}: {', '.join(f'“{name}”' for name in names)}.")
