"""A node to label, an audit's findings and the classes, arranged for the Label page."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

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

    key: int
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
    def choices(self) -> list[Choice]:
        """Few classes keep their keys from node to node. Of many, the likeliest get them."""
        classes, chances = self.graph.classes, self.explanation.probabilities
        offered = range(len(classes)) if len(classes) <= _KEYS else self.explanation.ranking[:_KEYS]
        return [
            Choice(key, classes[at], chances.get(classes[at], 0))
            for key, at in enumerate(offered, 1)
        ]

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

    def predicted(self, row: int) -> str:
        classified = self.explanation.classified
        return classified.classes[int(classified.predictions.classes[row])]


@dataclass(frozen=True, eq=False)
class Findings:
    """Of an audit of `graph`."""

    SHOWN: ClassVar[int] = 30

    graph: Graph
    suspects: list[dict[str, Any]]  # the first rows of `Model.suspects`
    doubted: int
    overlaps: "list[Overlap]"
    copies: list[dict[str, str | None]]


def class_rows(classified: ClassifiedGraph) -> list[ClassRow]:
    """In the model's order."""
    graph, count = classified.graph, len(classified.graph.classes)
    labelled = np.bincount(graph.labels[graph.labels != UNLABELLED], minlength=count).tolist()
    predicted = np.bincount(classified.predictions.classes, minlength=count).tolist()
    descriptions = (
        "" if meaning == name else meaning.removeprefix(f"{name}: ").replace("\n", "; ")
        for name, meaning in zip(graph.classes, graph.class_meanings or graph.classes, strict=True)
    )
    return list(map(ClassRow, graph.classes, descriptions, labelled, predicted))
