"""Two models side by side: their concepts, their scores, and the nodes that they disagree on."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gcb.arrays import Answers, Mask, largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import is_right
from gcb.bottleneck.new_nodes import with_new_nodes
from gcb.concepts.concept import Concept, same_words
from gcb.errors import ModelError
from gcb.explain.bulk import verdicts
from gcb.explain.scorecard import Scorecard
from gcb.explain.textless import origin_of
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows
from gcb.graph.joining import with_classes_first
from gcb.graph.splits import parts_in

_SAME_FAMILY = 0.5  # of two concepts' phrases; with that many in common, one is the other renamed


@dataclass(frozen=True)
class ConceptChange:
    """A concept that both models have, under one name or two."""

    name: str  # in the second model
    name_before: str
    phrases_added: list[str]
    phrases_dropped: list[str]
    gates: tuple[float, float]

    @classmethod
    def between(cls, old: Concept, new: Concept) -> Self:
        """From one model's concept to its counterpart in another."""

        def only(mine: Concept, theirs: Concept) -> list[str]:
            known = _spellings(theirs)
            return [phrase for phrase in mine.phrases if same_words(phrase) not in known]

        return cls(new.name, old.name, only(new, old), only(old, new), (old.gate, new.gate))

    @property
    def is_empty(self) -> bool:
        """Whether nothing differs."""
        is_same = self.name == self.name_before and self.gates[0] == self.gates[1]
        return is_same and not self.phrases_added and not self.phrases_dropped


@dataclass(frozen=True)
class ChangedNode:
    """Each pair holds the first model's, then the second's."""

    id: str
    label: str | None
    predictions: tuple[str, str]
    reasons: tuple[str, str]
    scored: bool  # neither model learned from it


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Both models classify the same nodes: those `given`, or else the second model's own."""

    first: ClassifiedGraph
    second: ClassifiedGraph
    given: Graph | None = None

    def __repr__(self) -> str:
        concepts = f"{len(self.added)} concepts added, {len(self.dropped)} dropped"
        return f"<Comparison: {concepts}, {len(self.edited)} changed>"

    @property
    def added(self) -> list[Concept]:
        """The concepts that only the second model has."""
        paired = {new.name for _, new in self._pairs}
        return [c for c in self.second.bottleneck.concepts if c.name not in paired]

    @property
    def dropped(self) -> list[Concept]:
        """The concepts that only the first model has."""
        paired = {old.name for old, _ in self._pairs}
        return [c for c in self.first.bottleneck.concepts if c.name not in paired]

    @cached_property
    def edited(self) -> list[ConceptChange]:
        """The concepts that both have, with another name, other phrases or another gate."""
        changes = (ConceptChange.between(*pair) for pair in self._pairs)
        return [change for change in changes if not change.is_empty]

    @cached_property
    def graph(self) -> Graph:
        """The nodes that both classify."""
        if self.given is not None:
            return self.given
        for model in (self.second, self.first):
            if model.has_texts:
                return model.graph
        raise ModelError(
            "Both models were saved without their texts, so there are no nodes to compare them "
            "on; give a graph, or compare one of them with a full model."
        )

    @cached_property
    def is_scored(self) -> Mask:
        """Which nodes have a label that neither model learned from, or was tuned on."""
        graph = self.graph
        is_scored: Mask = graph.labels != UNLABELLED
        for model in (self.first, self.second):
            is_scored &= ~self._has_learned(model)
        return is_scored

    @cached_property
    def scores(self) -> tuple[Scorecard | None, Scorecard | None]:
        """Of each model, on the same nodes; None if there are none."""
        classes, labels = (
            self._labelled.classes,
            self._labelled.answers(np.flatnonzero(self.is_scored)),
        )
        first, second = (
            Scorecard.of(classes, labels, predicted[self.is_scored])
            for predicted in self._predicted
        )
        return first, second

    @cached_property
    def fixed_and_broken(self) -> tuple[int, int]:
        """The scored nodes that only the second model gets right, and that only the first does."""
        labels = self._labelled.answers(np.flatnonzero(self.is_scored))
        was, now = (is_right(labels, each[self.is_scored]) for each in self._predicted)
        return int((now & ~was).sum()), int((was & ~now).sum())

    @cached_property
    def changed_rows(self) -> Rows:
        """Of `graph`, where the predictions differ: first where both models are most sure."""
        rows = np.flatnonzero(~is_right(*self._predicted))
        first, second = (each.predictions.confidence[rows] for each in self._applied)
        return rows[largest_first(np.minimum(first, second))]

    def changed(self, start: int = 0, stop: int | None = None) -> list[ChangedNode]:
        """A slice of the `changed_rows`, with both reasons."""
        graph, rows = self.graph, self.changed_rows[start:stop]
        said = (verdicts(each, rows) for each in self._applied)
        return [
            ChangedNode(
                graph.ids[row],
                graph.label(row),
                (old.prediction, new.prediction),
                (str(old), str(new)),
                bool(self.is_scored[row]),
            )
            for row, old, new in zip(rows.tolist(), *said, strict=True)
        ]

    @property
    def notes(self) -> list[str]:
        """What a reader of the scores must know."""
        notes = []
        if not all(map(self._can_tell, (self.first, self.second))):
            notes.append(
                "A model without texts cannot say which nodes it learned from, so "
                + ("none is scored." if self.given is None else "these are taken to be new to it.")
            )
        elif not self.is_scored.any():
            notes.append("No labelled node is new to both models, so there are no scores.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """What `gcb compare --json` prints."""
        first, second = (card and asdict(card) for card in self.scores)
        fixed, broken = self.fixed_and_broken
        return {
            "concepts_added": {concept.name: list(concept.phrases) for concept in self.added},
            "concepts_dropped": {concept.name: list(concept.phrases) for concept in self.dropped},
            "concepts_changed": list(map(asdict, self.edited)),
            "nodes": len(self.graph),
            "scored_nodes": int(self.is_scored.sum()),
            "scores": {"first": first, "second": second},
            "fixed": fixed,
            "broken": broken,
            "changed": list(map(asdict, self.changed())),
            "notes": self.notes,
        }

    @cached_property
    def _pairs(self) -> list[tuple[Concept, Concept]]:
        """By name, and then by the phrases that the remaining ones have in common."""
        left = {same_words(concept.name): concept for concept in self.first.bottleneck.concepts}
        concepts = self.second.bottleneck.concepts
        old = {new.name: left.pop(same_words(new.name), None) for new in concepts}
        spelled = {key: _spellings(concept) for key, concept in left.items()}
        for new in concepts:
            if old[new.name] is None and left:
                mine = _spellings(new)
                shared = {k: len(mine & spelled[k]) / len(mine | spelled[k] or {""}) for k in left}
                if shared[best := max(shared, key=shared.__getitem__)] >= _SAME_FAMILY:
                    old[new.name] = left.pop(best)
        return [(before, new) for new in concepts if (before := old[new.name]) is not None]

    @cached_property
    def _applied(self) -> tuple[ClassifiedGraph, ClassifiedGraph]:
        return self._apply(self.first), self._apply(self.second)

    def _apply(self, model: ClassifiedGraph) -> ClassifiedGraph:
        if model.has_texts and model.graph.fingerprint == self.graph.fingerprint:
            return model
        for other in (self.first, self.second):  # its vectors save embedding the texts again
            reads_alike = other.bottleneck.text_encoder == model.bottleneck.text_encoder
            if reads_alike and other.has_texts and other.graph is self.graph:
                return with_new_nodes(model, self.graph, other.embedded.features)
        return with_new_nodes(model, self.graph)

    @cached_property
    def _labelled(self) -> Graph:
        models = [m for m in (self.second, self.first) if m.gives_several == self._has_several]
        classes = dict.fromkeys(name for model in models for name in model.classes)
        return with_classes_first(self.graph, tuple(classes), several=self._has_several)

    @property
    def _has_several(self) -> bool:
        return self.first.gives_several or self.second.gives_several

    @cached_property
    def _predicted(self) -> list[Answers]:
        """Of each model, in the classes of `_labelled`."""
        rows, found = np.arange(len(self.graph)), []
        for each in self._applied:
            given = each.predictions
            sets = None if given.sets is None else given.sets[rows]
            said = replace(
                self.graph, classes=each.classes, labels=given.classes[rows], label_sets=sets
            )
            found.append(
                with_classes_first(said, self._labelled.classes, several=self._has_several).answers(
                    rows
                )
            )
        return found

    def _can_tell(self, model: ClassifiedGraph) -> bool:
        return model.has_texts or origin_of(model).data_fingerprint == self.graph.fingerprint

    def _has_learned(self, model: ClassifiedGraph) -> Mask:
        graph = self.graph
        if not self._can_tell(model):
            return np.full(len(graph), self.given is None)
        own = model.graph if model.has_texts else graph
        has_learned = np.isin(parts_in(own, graph), (Part.TRAIN, Part.VALIDATION))
        # A node whose text was edited since is still that node, unless ids only meet by chance.
        pairs = [(row, own.row_of[id_]) for row, id_ in enumerate(graph.ids) if id_ in own.row_of]
        same = sum(graph.documents[row] == own.documents[other] for row, other in pairs)
        if 2 * same > len(pairs):
            rows, others = np.array(pairs).T
            was_used = np.isin(np.asarray(own.split), (Part.TRAIN, Part.VALIDATION))
            has_learned[rows] |= (was_used & (own.labels != UNLABELLED))[others]
        return has_learned


def _spellings(concept: Concept) -> set[str]:
    return set(map(same_words, concept.phrases))
