"""A node to label, an audit's findings and the classes, arranged for the Label page."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from gcb.arrays import as_sets
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.explanation import Explanation
from gcb.graph.egonet import neighbours
from gcb.graph.graph import UNLABELLED, Graph
from gcb.views.explanation_view import ExplanationView

if TYPE_CHECKING:
    from gcb.training.labelling.audit import Overlap

_KEYS, _NEIGHBOURS = 9, 8


class Choice(NamedTuple):
    """A class that one key picks."""

    key: int | None
    name: str
    probability: float


class ClassRow(NamedTuple):
    """A class, and how many nodes have it."""

    name: str
    description: str
    labelled: int
    predicted: int


@dataclass(frozen=True, eq=False)
class Question:
    """One node, with what helps a person to label it."""

    explanation: Explanation

    @property
    def node(self) -> str:
        return self.explanation.node

    @property
    def graph(self) -> Graph:
        return self.explanation.classified.graph

    @cached_property
    def view(self) -> ExplanationView:
        return ExplanationView(self.explanation)

    @property
    def takes_several(self) -> bool:
        return self.graph.label_sets is not None

    @property
    def suggested(self) -> list[str]:
        """In the order of the classes."""
        return [self.graph.classes[at] for at in sorted(self.explanation.given)]

    def choices(self, ticked: Collection[str] = ()) -> list[Choice]:
        """Few classes keep their keys from node to node. Of many, the likeliest get them."""
        classes, chances = self.graph.classes, self.explanation.probabilities
        offered = range(len(classes)) if len(classes) <= _KEYS else self.explanation.ranking[:_KEYS]
        keys = {classes[at]: key for key, at in enumerate(offered, 1)}
        names = dict.fromkeys([*keys, *self.suggested, *ticked])
        return [Choice(keys.get(name), name, chances.get(name, 0)) for name in names]

    @property
    def degree(self) -> int:
        return int(self.graph.degrees[self.explanation.focus.row])

    @property
    def neighbours(self) -> list[int]:
        """The rows of a few direct ones, the labelled first."""
        rows = neighbours(self.graph.adjacency, self.explanation.focus.row)
        order = np.argsort(self.graph.labels[rows] == UNLABELLED, kind="stable")
        shown: list[int] = rows[order[:_NEIGHBOURS]].tolist()
        return shown

    def predicted(self, row: int) -> list[int]:
        classified = self.explanation.classified
        answers = classified.predictions.answers(slice(row, row + 1))
        given: list[int] = np.flatnonzero(as_sets(answers, len(classified.classes))).tolist()
        return given


class Suspect(NamedTuple):
    """A node whose labels are doubted."""

    graph: Graph
    row: int
    suggested: list[int]
    reason: str

    @property
    def added(self) -> list[int]:
        return [at for at in self.suggested if at not in self.graph.labels_of(self.row)]

    @property
    def removed(self) -> list[int]:
        return [at for at in self.graph.labels_of(self.row) if at not in self.suggested]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the suggested classes."""
        return tuple(self.graph.classes[at] for at in self.suggested)


@dataclass(frozen=True, eq=False)
class Findings:
    """Of an audit of `graph`."""

    SHOWN: ClassVar[int] = 30

    graph: Graph
    suspects: list[Suspect]  # the likeliest
    doubted: int
    overlaps: "list[Overlap]"
    copies: list[dict[str, str | None]]


def class_rows(classified: ClassifiedGraph) -> list[ClassRow]:
    """In the model's order."""
    graph, count = classified.graph, len(classified.graph.classes)
    labelled = graph.class_sizes().tolist()
    predicted = as_sets(classified.predictions.answers(), count).sum(axis=0).tolist()
    descriptions = (
        "" if meaning == name else meaning.removeprefix(f"{name}: ").replace("\n", "; ")
        for name, meaning in zip(graph.classes, graph.class_meanings or graph.classes, strict=True)
    )
    return list(map(ClassRow, graph.classes, descriptions, labelled, predicted))
