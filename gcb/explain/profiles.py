"""What a concept, or any phrase, does across the graph. Test nodes are left out."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from gcb.bottleneck.classifier import Classifier
from gcb.concepts.phrases import Phrases
from gcb.graph.graph import Part


@dataclass(frozen=True)
class Profile:
    phrase: str
    active: float  # the share of nodes on which it is active
    typical: tuple[float, float, float]  # quartiles of its activation on those nodes
    highest: float
    strongest_in: str  # the class whose training nodes show it most


@dataclass(frozen=True)
class Firing:
    node: str
    activation: float


@dataclass(frozen=True)
class Preview:
    profile: Profile
    strongest: list[Firing]


def profiles(classifier: Classifier, phrases: Phrases) -> list[Profile]:
    if not len(phrases):
        return []
    placed = classifier.placed
    activations = placed.open_positions.activations(placed.space.directions(phrases))
    best = classifier.class_means(activations).argmax(dim=0)
    return [
        _profile(name, column, classifier.classes[label])
        for name, column, label in zip(phrases.names, activations.T, best.tolist(), strict=True)
    ]


def _profile(phrase: str, activations: Tensor, strongest_in: str) -> Profile:
    positive = activations[activations > 0].numpy()
    quantiles = np.quantile(positive, [0.25, 0.5, 0.75, 1]) if len(positive) else np.zeros(4)
    low, middle, high, highest = quantiles.tolist()
    return Profile(
        phrase, len(positive) / len(activations), (low, middle, high), highest, strongest_in
    )


def preview(classifier: Classifier, phrase: Phrases, limit: int = 8) -> Preview:
    graph, placed = classifier.graph, classifier.placed
    activations = placed.positions.activations(placed.space.directions(phrase))[:, 0]
    activations[graph.split == Part.TEST] = 0
    values, rows = activations.topk(min(limit, len(graph)))
    strongest = [
        Firing(graph.ids[row], value)
        for row, value in zip(rows.tolist(), values.tolist(), strict=True)
        if value > 0
    ]
    return Preview(profiles(classifier, phrase)[0], strongest)


def weights_per_class(classifier: Classifier, concept: str) -> list[tuple[float, int]]:
    """(weight, class) wherever the weight is not zero, the heaviest first."""
    weights = classifier.class_weights[classifier.concept_index(concept)].tolist()
    return sorted(((w, label) for label, w in enumerate(weights) if abs(w) >= 0.05), reverse=True)
