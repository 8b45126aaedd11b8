"""What every recipe's fitted model is, and what it finds in a graph and around one node."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from gcb.arrays import Floats, Mask, blocks
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.link_weights import LinkKind, LinkWeights
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.spreading import Links
from gcb.concepts.concept import Concept, nearest, position_of
from gcb.concepts.phrases import Phrases
from gcb.errors import ConceptError, ModelError
from gcb.graph.graph import Rows
from gcb.text.encoder import TextEncoder


class Use(NamedTuple):
    """One text's use of a concept's phrase."""

    row: int
    phrase: str
    start: int  # offsets in the node's `Focus.passage`
    end: int
    share: float  # of the concept's presence in the explained node
    column: str = ""  # if the offsets are in the node's cell of this column instead


class Trace(ABC):
    """Where one node's concepts come from."""

    focus: Focus

    @property
    @abstractmethod
    def activations(self) -> Floats:
        """(concepts,) from the node and its neighbours, before gates."""

    @property
    @abstractmethod
    def text_only(self) -> Floats:
        """(concepts,) from the node's own text."""

    @property
    @abstractmethod
    def is_exact(self) -> bool:
        """Whether `shares` sum to 1, rather than being leave-one-out effects."""

    @abstractmethod
    def lacks_evidence(self) -> bool:
        """See `Presence.lacks_evidence`."""

    @abstractmethod
    def shares(self, concepts: Sequence[int]) -> tuple[Rows, Floats]:
        """Rows, the node first, and (rows, concepts): the part of each that each node supplies."""

    @abstractmethod
    def influence(self, worth: Floats) -> tuple[Rows, Floats]:
        """Rows, the node first, and what each supplies of all concepts, by (concepts,) `worth`."""

    @abstractmethod
    def own_share(self, pushes: Floats) -> float:
        """The part of (concepts,) `pushes` on a logit that comes from the node's own text."""

    def uses(self, concept: int, limit: int | None = None, row: int | None = None) -> list[Use]:
        """The words behind a concept, the largest share first; of all nodes or only of `row`."""
        return []

    def uses_in(self, row: int) -> list[tuple[int, Use]]:
        """One node's `uses` of all present concepts, each with its concept's position."""
        return []


class Presence(ABC):
    """A bottleneck's concepts in every node of one graph."""

    embedded: EmbeddedGraph

    @property
    def links(self) -> Links:
        """As the model weighs them."""
        return self.embedded.links

    @abstractmethod
    def activations(self, rows: Rows) -> Floats:
        """(rows, concepts) from each node and its neighbours, before gates."""

    @abstractmethod
    def alone(self, rows: Rows) -> Floats:
        """(rows, concepts) as if no node had a neighbour."""

    def all_activations(self) -> Iterator[tuple[Rows, Floats]]:
        """`activations` of every node, a block of rows at a time."""
        for block in blocks(len(self.embedded)):
            rows = np.arange(block.start, block.stop)
            yield rows, self.activations(rows)

    @abstractmethod
    def shown(self, rows: Rows) -> Floats:
        """(rows, concepts), above 0 for the nodes that count as a concept's examples."""

    @abstractmethod
    def candidates(self, rows: Rows) -> Floats:
        """(rows, candidates): about what `shown` would be for each."""

    @abstractmethod
    def lacks_evidence(self, rows: Rows, activations: Floats, *, alone: bool = False) -> Mask:
        """Which of `rows`, with these activations, give the model nothing to go by."""

    @abstractmethod
    def trace(self, focus: Focus) -> Trace:
        """Of a node of this graph, or of a new one."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Bottleneck(ABC):
    """All that training produces: a small value with no texts and no graph."""

    quotes: ClassVar[bool]  # whether a concept is present only where a text uses its phrases

    recipe: Recipe
    seed: int
    text_encoder: TextEncoder
    classes: tuple[str, ...]  # those that can be predicted: the graph's first ones
    concepts: tuple[Concept, ...]
    candidates: tuple[Concept, ...]  # what a larger model may add, the best first
    phrases: Phrases  # the vectors that finding the concepts needs
    predictor: Predictor
    notes: tuple[str, ...] = ()  # substitutions that every result must name
    guess_scale: float = 0.05  # of the logits without evidence: the same class, near chance
    link_weights: LinkWeights = field(default_factory=LinkWeights)

    @abstractmethod
    def presence(self, embedded: EmbeddedGraph, earlier: Presence | None = None) -> Presence:
        """Find the concepts in a graph.

        `earlier` is what this model, or one that it was edited from, found in its own graph.
        """

    @property
    @abstractmethod
    def own_weight(self) -> float | None:
        """α, from 0 to 1: how much a node's own text counts, if one number says so."""

    @property
    @abstractmethod
    def encoder_titles(self) -> tuple[str, str]:
        """What reads a node with its neighbours, and what reads its text alone."""

    @abstractmethod
    def _deciding_parts(self) -> Iterator[object]:
        """What decides a prediction, beyond the fields here: arrays, or values with a `repr`."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the concepts."""
        return tuple(concept.name for concept in self.concepts)

    @cached_property
    def gates(self) -> Floats:
        """(concepts,) from 0 to 1."""
        return np.array([concept.gate for concept in self.concepts], np.float32)

    @cached_property
    def facts(self) -> tuple[str, ...]:
        """The columns that its concepts read."""
        return tuple(dict.fromkeys(concept.column for concept in self.concepts if concept.column))

    @property
    def weights_of_links(self) -> dict[LinkKind, float]:
        """From 0 to 1; all are 0 in a model that reads no neighbour."""
        pairs = zip(self.link_weights.kinds, self.link_weights.values, strict=True)
        return {kind: 0.0 if self.own_weight == 1 else value for kind, value in pairs}

    @property
    def scale_of_guesses(self) -> np.float32:
        """A model with thresholds does not guess: without evidence it gives no class."""
        return np.float32(1 if self.predictor.thresholds else self.guess_scale)

    def logits(self, activations: Floats, lacks_evidence: Mask) -> Floats:
        """(nodes, classes) from (nodes, concepts). Calibration cannot vouch for a guess."""
        scales = np.where(lacks_evidence, self.scale_of_guesses, np.float32(1))
        return self.predictor.logits(activations * self.gates) * scales[:, None]

    def concept_index(self, name: str) -> int:
        """By exact name, or else ignoring letter case and spacing."""
        if (position := position_of(name, self.names)) is None:
            raise ConceptError(
                f"The model has no concept {name!r}; the nearest are {nearest(name, self.names)}."
            )
        return position

    def class_index(self, name: str) -> int:
        """Like `concept_index`."""
        if (position := position_of(name, self.classes)) is None:
            raise ModelError(f"The model has no class {name!r}; it has {', '.join(self.classes)}.")
        return position

    @cached_property
    def fingerprint(self) -> str:
        """Identifies everything that decides a prediction."""
        layers = (part for layer in self.predictor.layers for part in layer)
        cuts = () if (given := self.predictor.thresholds) is None else (given.logits,)
        digest = hashlib.sha256()
        own = self.concepts, self.phrases.vectors, self.link_weights, *layers, *cuts
        for part in (*own, *self._deciding_parts()):
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode())
        return digest.hexdigest()[:20]
