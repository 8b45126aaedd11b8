"""A fitted bottleneck on its graph: what explanations, edits and pages work with."""

import hashlib
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from gcb.bottleneck.metrics import Score, score
from gcb.bottleneck.pipeline import Bottleneck, trainer_of
from gcb.bottleneck.space import ConceptSpace, Positions
from gcb.bottleneck.trainer import Trainer
from gcb.concepts.scores import class_means
from gcb.encoders.graph_encoder import Encoding
from gcb.errors import ConceptError, ModelError
from gcb.graph.graph import Graph, Part, Rows
from gcb.graph.search import SearchIndex
from gcb.text.encoder import TextEncoder

_SAMPLE, _SMALL_SAMPLE = 20_000, 2000
_OFF_TOPIC = 0.45  # of the best concept cosine that the graph's median text reaches
_GUESS = 0.05  # scales a guess's logits: the same class, with a confidence near chance


def no_edges(nodes: int) -> tuple[csr_array, Rows]:
    """The adjacency and degrees of nodes that stand alone."""
    return csr_array((nodes, nodes), dtype=np.float32), np.zeros(nodes, np.int64)


@dataclass(frozen=True, eq=False)
class PlacedGraph:
    """A graph in a concept space: the large arrays, which all edits of a model share."""

    graph: Graph
    features: Tensor  # (nodes, width) text vectors, in half precision
    text_encoder: TextEncoder
    space: ConceptSpace
    _trainers: list[Trainer] = field(default_factory=list, init=False, repr=False)

    @cached_property
    def inputs(self) -> Tensor:
        return self.space.inputs(self.features)

    @cached_property
    def positions(self) -> Positions:
        graph = self.graph
        return self.space.place(self.space.encoder(self.inputs, graph.adjacency, graph.degrees))

    @cached_property
    def alone(self) -> Positions:
        """Every node as if it had no neighbours."""
        return self.space.place(self.space.encoder(self.inputs, *no_edges(len(self.graph))))

    @cached_property
    def open_rows(self) -> Rows:
        """An even sample of all but the test nodes, for statistics shown while editing."""
        rows = np.flatnonzero(self.graph.split != Part.TEST)
        return rows[:: -(-len(rows) // _SAMPLE)]

    @cached_property
    def open_positions(self) -> Positions:
        return self.positions.take(torch.from_numpy(self.open_rows))

    @cached_property
    def typical_texts(self) -> Tensor:
        """The vectors of a sample of the open rows, without their neighbours."""
        rows = self.open_rows[:: -(-len(self.open_rows) // _SMALL_SAMPLE)]
        encoding: Encoding = self.space.encoder(self.inputs[rows], *no_edges(len(rows)))
        return encoding.vectors

    @cached_property
    def search(self) -> SearchIndex:
        return SearchIndex(self.graph)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the graph, its split and its text vectors."""
        identity = f"{self.graph.fingerprint} {self.text_encoder}"
        return hashlib.sha256(identity.encode()).hexdigest()[:20]

    def trainer(self, bottleneck: Bottleneck) -> Trainer:
        if not self._trainers:
            self._trainers.append(trainer_of(bottleneck, self.graph, self.inputs))
        return self._trainers[0]


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: Rows
    confidence: NDArray[np.float32]

    @cached_property
    def most_confident_first(self) -> Rows:
        return np.argsort(-self.confidence, kind="stable")


@dataclass(frozen=True, eq=False)
class Classifier:
    placed: PlacedGraph
    bottleneck: Bottleneck

    @property
    def graph(self) -> Graph:
        return self.placed.graph

    @property
    def classes(self) -> tuple[str, ...]:
        return self.bottleneck.class_names.names

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.bottleneck.concepts.names

    @cached_property
    def predictions(self) -> Predictions:
        return self.predict(self.placed.positions)

    @cached_property
    def predictions_alone(self) -> Predictions:
        return self.predict(self.placed.alone)

    @cached_property
    def sample_activations(self) -> Tensor:
        """(open rows, concepts), before gates."""
        return self.placed.open_positions.activations(self.bottleneck.directions)

    @cached_property
    def class_weights(self) -> Tensor:
        """(concepts, classes): the weights, or an MLP's average slope, before gates."""
        predictor = self.bottleneck.predictor
        if predictor.is_linear:
            return predictor.layers[0][0]
        (first, bias), (second, _) = predictor.layers
        firing = (self.sample_activations @ first + bias > 0).float().mean(dim=0)
        return (first * firing) @ second

    @cached_property
    def speaks_for(self) -> list[int]:
        """For each concept, the class to whose own training nodes it contributes most."""
        weights = self.class_weights
        usual = self.class_means(self.sample_activations).T.clamp(min=1e-6)
        return (weights * usual).argmax(dim=1).tolist()

    @cached_property
    def own_class_weights(self) -> list[float]:
        """Each concept's weight for the class that it speaks for."""
        return self.class_weights[range(len(self.concepts)), self.speaks_for].tolist()

    def class_means(self, activations: Tensor) -> Tensor:
        """From (open rows, phrases) to (classes, phrases): the mean over training nodes."""
        graph, rows = self.graph, self.placed.open_rows
        train = np.isin(rows, graph.labelled_rows(Part.TRAIN))
        labels = torch.from_numpy(graph.labels[rows][train])
        return class_means(activations[torch.from_numpy(train)], labels, len(self.classes))

    @cached_property
    def concepts_by_class(self) -> list[int]:
        """Positions of the concepts, grouped by the class they speak for, the heaviest first."""
        weights = self.own_class_weights
        return sorted(range(len(weights)), key=lambda at: (self.speaks_for[at], -weights[at]))

    @cached_property
    def scores(self) -> dict[Part, Score]:
        """Of the held-out parts that have labelled nodes."""
        held_out = {part: self.graph.labelled_rows(part) for part in (Part.VALIDATION, Part.TEST)}
        return {
            part: score(self.graph.labels[rows], self.predictions.classes[rows])
            for part, rows in held_out.items()
            if len(rows)
        }

    @cached_property
    def fingerprint(self) -> str:
        """Identifies everything that decides a prediction."""
        fitted = self.bottleneck
        identity = f"{self.placed.fingerprint} {self.concepts} {fitted.space.floor_quantile}"
        digest = hashlib.sha256(identity.encode())
        layers = (part for layer in fitted.predictor.layers for part in layer)
        weights = fitted.space.encoder.state_dict().values()
        for tensor in (fitted.gates, fitted.concepts.vectors, *layers, *weights):
            digest.update(tensor.numpy().tobytes())
        digest.update(fitted.space.learned_digest)
        return digest.hexdigest()[:20]

    def concept_index(self, name: str) -> int:
        """By exact name, or else ignoring letter case and spacing."""
        position = _position(name, self.concepts)
        if position is None:
            nearest = get_close_matches(name, self.concepts, n=3, cutoff=0)
            raise ConceptError(
                f"The model has no concept {name!r}; the nearest are "
                f"{', '.join(map(repr, nearest))}."
            )
        return position

    def class_index(self, name: str) -> int:
        position = _position(name, self.classes)
        if position is None:
            raise ModelError(f"The model has no class {name!r}; it has {', '.join(self.classes)}.")
        return position

    def lacks_evidence(self, positions: Positions) -> Tensor:
        """Which nodes are empty or off topic. Floors are relative, so these activate too."""
        return self._best_match(positions.vectors) <= self._evidence_bar

    def probabilities(self, logits: Tensor, lacks_evidence: Tensor) -> Tensor:
        """Calibration saw few nodes without evidence, so it cannot vouch for their confidence."""
        return (logits * torch.where(lacks_evidence, _GUESS, 1.0)[..., None]).softmax(dim=-1)

    @cached_property
    def _evidence_bar(self) -> float:
        matches = self._best_match(self.placed.typical_texts)
        return _OFF_TOPIC * max(0.0, float(matches.median()))

    def _best_match(self, vectors: Tensor) -> Tensor:
        return (vectors @ self.bottleneck.concepts.vectors.T).amax(dim=1)

    def predict(self, positions: Positions) -> Predictions:
        best = [
            self.probabilities(self.bottleneck.logits(block), self.lacks_evidence(block)).max(dim=1)
            for block in positions.blocks()
        ]
        confidence, classes = (torch.cat(parts).numpy() for parts in zip(*best, strict=True))
        return Predictions(classes, confidence)


def same_words(phrase: str) -> str:
    return " ".join(phrase.casefold().split())


def _position(name: str, names: tuple[str, ...]) -> int | None:
    if name in names:
        return names.index(name)
    return next(
        (at for at, other in enumerate(names) if same_words(other) == same_words(name)), None
    )
