"""A bottleneck's findings in one graph: what explanations, edits and pages work with."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import ClassVar, Self

import numpy as np

from gcb.arrays import Answers, Floats, Mask, blocks, class_means, largest_first
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Bottleneck, Presence
from gcb.bottleneck.metrics import Score, is_right, score
from gcb.bottleneck.predictor import Predictor
from gcb.graph.graph import JOINER, Graph, Part, Rows


@dataclass(frozen=True, eq=False)
class Predictions:
    """What each node is given, and the probability that this is wholly right."""

    classes: Rows  # the likeliest; with several labels, the one furthest past its threshold
    confidence: Floats
    sets: Mask | None = None  # (nodes, classes), where a node may have several labels

    def answers(self, rows: Rows | slice = slice(None)) -> Answers:
        """Of these nodes, in the form that scores take."""
        return self.classes[rows] if self.sets is None else self.sets[rows]

    def names(self, classes: Sequence[str], rows: Rows | slice = slice(None)) -> list[str]:
        """Of each node's class, or of its classes joined, which may be none."""
        if self.sets is None:
            return [classes[at] for at in self.classes[rows].tolist()]
        return [JOINER.join(compress(classes, own)) for own in self.sets[rows].tolist()]

    @cached_property
    def most_confident_first(self) -> Rows:
        """(nodes,) positions, by falling confidence."""
        return largest_first(self.confidence)


@dataclass(frozen=True, eq=False)
class ClassifiedGraph:
    """Everything else here is derived from the two fields, and kept once it is asked for."""

    has_texts: ClassVar[bool] = True  # without them, reading `graph` or `embedded` is refused

    bottleneck: Bottleneck
    presence: Presence

    @classmethod
    def of(cls, bottleneck: Bottleneck, embedded: EmbeddedGraph) -> Self:
        """Apply a model to texts and links."""
        return cls(bottleneck, bottleneck.presence(embedded))

    def with_bottleneck(self, edited: Bottleneck) -> Self:
        """The same graph under an edit of the model."""
        return type(self)(edited, edited.presence(self.embedded, self.presence))

    def with_graph(self, embedded: EmbeddedGraph) -> Self:
        """Another graph under the same model."""
        return type(self)(self.bottleneck, self.bottleneck.presence(embedded, self.presence))

    @property
    def embedded(self) -> EmbeddedGraph:
        """The graph with its text vectors."""
        return self.presence.embedded

    @property
    def graph(self) -> Graph:
        """The nodes, links, labels and split."""
        return self.embedded.graph

    @property
    def graph_name(self) -> str:
        """Known even where the graph itself is gone."""
        return self.graph.name

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that can be predicted."""
        return self.bottleneck.classes

    @property
    def gives_several(self) -> bool:
        """Whether a node may get any number of classes."""
        return self.predictor.thresholds is not None

    @property
    def concepts(self) -> tuple[str, ...]:
        """Their names."""
        return self.bottleneck.names

    @property
    def gates(self) -> Floats:
        """(concepts,) from 0 to 1."""
        return self.bottleneck.gates

    @property
    def predictor(self) -> Predictor:
        """From gated activations to logits."""
        return self.bottleneck.predictor

    def concept_index(self, name: str) -> int:
        """By exact name, or else ignoring letter case and spacing."""
        return self.bottleneck.concept_index(name)

    def column_of(self, concept: str) -> str:
        """The column that a concept reads; empty if it reads the texts."""
        return self.bottleneck.concepts[self.concept_index(concept)].column

    def class_index(self, name: str) -> int:
        """Like `concept_index`."""
        return self.bottleneck.class_index(name)

    @cached_property
    def predictions(self) -> Predictions:
        """Of every node."""
        return self._predict(self.presence.all_activations())

    @cached_property
    def predictions_alone(self) -> Predictions:
        """Of every node, as if it had no neighbours."""
        parts = (np.arange(block.start, block.stop) for block in blocks(len(self.graph)))
        return self._predict(((rows, self.presence.alone(rows)) for rows in parts), alone=True)

    def judged(self, rows: Rows) -> tuple[Answers, Answers]:
        """The labels of these nodes, and as much of their predictions as those can judge."""
        return self.graph.answers(rows), self.graph.asked_of(rows, self.predictions.answers(rows))

    def is_right(self, rows: Rows) -> Mask:
        """Which of these labelled nodes get exactly their labels."""
        return is_right(*self.judged(rows))

    def predict(self, rows: Rows) -> Predictions:
        """Of some nodes, without the work for all the others."""
        parts = (rows[block] for block in blocks(len(rows)))
        return self._predict((part, self.presence.activations(part)) for part in parts)

    @cached_property
    def sample_activations(self) -> Floats:
        """(open rows, concepts), before gates."""
        return self.presence.activations(self.embedded.open_rows)

    @cached_property
    def class_weights(self) -> Floats:
        """(concepts, classes): the weights, or an MLP's average slope, before gates."""
        if self.predictor.is_linear:
            return self.predictor.layers[0][0]
        return self.predictor.mean_slopes(self.sample_activations)

    @cached_property
    def speaks_for(self) -> list[int]:
        """For each concept, the class to whose own training nodes it contributes most."""
        favoured: list[int] = self.usual_pushes.argmax(axis=1).tolist()
        return favoured

    @cached_property
    def usual_pushes(self) -> Floats:
        """(concepts, classes): what each adds on average to a class's own training nodes."""
        usual: Floats = self.class_means(self.sample_activations).T.clip(min=1e-6)
        return self.class_weights * usual

    @cached_property
    def own_class_weights(self) -> list[float]:
        """Each concept's weight for the class that it speaks for."""
        return [float(self.class_weights[pair]) for pair in enumerate(self.speaks_for)]

    def class_means(self, activations: Floats) -> Floats:
        """From (open rows, columns) to (classes, columns): the mean over training nodes, or over
        each class's predicted nodes if classes need no labels."""
        graph, rows = self.graph, self.embedded.open_rows
        if graph.class_meanings:
            return class_means(activations, self.predictions.answers(rows), len(self.classes))
        train = np.isin(rows, graph.labelled_rows(Part.TRAIN))
        return class_means(activations[train], graph.answers(rows[train]), len(self.classes))

    @cached_property
    def concepts_by_class(self) -> list[int]:
        """Positions of the concepts, grouped by the class they speak for, the heaviest first."""
        weights = self.own_class_weights
        return sorted(range(len(weights)), key=lambda at: (self.speaks_for[at], -weights[at]))

    @cached_property
    def scores(self) -> dict[Part, Score]:
        """Of the held-out parts that have nodes to score."""
        held_out = {part: self.graph.scored_rows(part) for part in (Part.VALIDATION, Part.TEST)}
        return {part: score(*self.judged(rows)) for part, rows in held_out.items() if len(rows)}

    @cached_property
    def fingerprint(self) -> str:
        """Identifies everything that decides a prediction."""
        identity = f"{self.embedded.fingerprint} {self.bottleneck.fingerprint}"
        return hashlib.sha256(identity.encode()).hexdigest()[:20]

    def _predict(self, parts: Iterable[tuple[Rows, Floats]], *, alone: bool = False) -> Predictions:
        classes, confidence = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        sets = [np.empty((0, len(self.classes)), bool)]
        for rows, activations in parts:
            is_guess = self.presence.lacks_evidence(rows, activations, alone=alone)
            logits = self.bottleneck.logits(activations, is_guess)
            margins = self.predictor.margins(logits)
            classes.append(margins.argmax(axis=1))
            confidence.append(self.predictor.confidence(logits))
            sets += [margins > 0] if self.gives_several else []
        given = np.vstack(sets) if self.gives_several else None
        return Predictions(np.concatenate(classes), np.concatenate(confidence), given)
