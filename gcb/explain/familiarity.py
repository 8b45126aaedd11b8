"""How unlike a model's known nodes a row is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gcb.arrays import Floats, as_sets, blocks, class_means, unit
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import ENOUGH_NODES
from gcb.graph.graph import UNLABELLED, Part, Rows

UNFAMILIAR = 2.0  # from here on, a row is flagged
FEWEST_NODES = 5  # nothing that fewer nodes share is kept in a model without texts
_NODES_PER_LANDMARK, _MOST_LANDMARKS, _ROUNDS = 7, 600, 4
_MOST_KNOWN, _MOST_JUDGES = 12_000, 5000
_ROWS_AT_ONCE = 8192  # in a large graph, the neighbours of each block are nearly all nodes
_LEAST_SPREAD = 0.02  # of a cosine or a probability; nodes that are all alike would give 0
_AROUND = 0.6  # of the weight that neighbours have in the model
_RIDGE = 0.5  # in mean variances
_LEAST_FIT, _LEAST_DOUBT = 0.05, 1e-3
# Of the three signs. With several labels a row of a new class often has known ones too, so fitting
# one of those says nothing.
_WORTH, _WORTH_WITH_SEVERAL = (1.0, 1.0, 1.5), (1.0, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Adds three signs: distance from the landmarks, a poor fit to every class, and doubt.

    Landmarks are the centres of small groups of known nodes, so none is one node's vector. The
    probe reads the whole text, and so notices what the concepts pass over.
    """

    centre: Floats  # (width,) the mean vector of the known texts
    landmarks: Floats  # (landmarks, width) unit rows
    probe: Floats  # (width + 1, classes or fewer) slopes, then biases
    weights: Floats  # (4,) of the signs, and a constant

    @classmethod
    def of(cls, home: ClassifiedGraph) -> Self:
        """From a model's own graph. Test nodes give no landmark and do not set the scale."""
        known, judges = _known_rows(home), judging_rows(home)
        centre = home.embedded.features[known].mean(axis=0, dtype=np.float32)
        positions, classes = _positions(home, known, centre), home.predict(known).classes
        size = max(_NODES_PER_LANDMARK, len(known) // _MOST_LANDMARKS)
        groups = [_centres(positions[classes == each], size) for each in np.unique(classes)]
        landmarks = np.vstack(groups)
        if not len(landmarks):
            landmarks = np.zeros((1, len(centre)), np.float32)
        labels = home.graph.labels[known]
        probe = np.zeros((len(centre) + 1, 1), np.float32)
        if not home.gives_several:
            probe = _probe(positions, np.where(labels == UNLABELLED, classes, labels))
        rounded = landmarks.astype(np.float16).astype(np.float32)  # as the model file rounds them
        unscaled = cls(centre, rounded, probe, np.zeros(4, np.float32))

        signs = unscaled._signs(home, judges, home.predict(judges).confidence)
        worth = np.array(_WORTH_WITH_SEVERAL if home.gives_several else _WORTH, np.float32)
        weights = worth / signs.std(axis=0).clip(min=_LEAST_SPREAD)
        weights /= max(float((signs @ weights).std()), 1.0)
        return replace(unscaled, weights=np.append(weights, -(signs @ weights).mean()))

    def unfamiliar(self, classified: ClassifiedGraph, rows: Rows, confidence: Floats) -> Floats:
        """(rows,) in standard deviations above the mean of the model's validation nodes."""
        signs = self._signs(classified, rows, confidence)
        values: Floats = signs @ self.weights[:-1] + self.weights[-1]
        return values

    def _signs(self, classified: ClassifiedGraph, rows: Rows, confidence: Floats) -> Floats:
        nearness, fit = np.empty((2, len(rows)), np.float32)
        sureness = confidence.astype(np.float32)
        for block in blocks(len(rows), _ROWS_AT_ONCE):
            positions = _positions(classified, rows[block], self.centre)
            nearness[block] = (positions @ self.landmarks.T).max(axis=1)
            fit[block] = (positions @ self.probe[:-1] + self.probe[-1]).max(axis=1)
            if classified.gives_several:
                sureness[block] = _likeliest(classified, rows[block])
        # The root spreads the many rows that are nearly sure.
        return np.column_stack([1 - nearness, -fit, np.sqrt((1 - sureness).clip(min=_LEAST_DOUBT))])


def _likeliest(classified: ClassifiedGraph, rows: Rows) -> Floats:
    """(rows,) the probability of each one's likeliest class.

    The confidence in a whole set would not do: it falls with every label that a row rightly has,
    and is high for a row that clearly has none of the known ones.
    """
    activations = classified.presence.activations(rows)
    logits = classified.predictor.logits(activations * classified.gates)
    likeliest: Floats = classified.predictor.probabilities(logits.max(axis=1))
    return likeliest


def _probe(positions: Floats, labels: Rows) -> Floats:
    """Least squares to each class. That of a very small one would be one of its nodes' vectors."""
    members = as_sets(labels, int(labels.max()) + 1).astype(np.float32)
    members = members[:, members.sum(axis=0) >= FEWEST_NODES]
    count, width = positions.shape
    if not members.size:
        return np.zeros((width + 1, 1), np.float32)
    shares, ridge = members.mean(axis=0), np.eye(width) * _RIDGE * count / width
    slopes = np.linalg.solve(positions.T @ positions + ridge, positions.T @ (members - shares))
    # A small class is fitted faintly, and its rows would look unfamiliar for that alone.
    usual = ((positions @ slopes + shares) * members).sum(axis=0) / members.sum(axis=0)
    return np.asarray(np.vstack([slopes, shares]) / np.sqrt(usual.clip(min=_LEAST_FIT)), np.float32)


def judging_rows(home: ClassifiedGraph) -> Rows:
    """Nodes that stand for familiar new ones: the validation nodes, if there are enough."""
    rows = home.graph.scored_rows(Part.VALIDATION)
    return _at_most(rows if len(rows) >= ENOUGH_NODES else home.embedded.open_rows, _MOST_JUDGES)


def _known_rows(home: ClassifiedGraph) -> Rows:
    """Unlabelled nodes may be of any class, so they count only where labels are very few."""
    rows = home.graph.labelled_rows(Part.TRAIN)
    is_enough = len(rows) >= FEWEST_NODES * len(home.classes)
    return _at_most(rows if is_enough else home.embedded.open_rows, _MOST_KNOWN)


def _at_most(rows: Rows, count: int) -> Rows:
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, count, replace=False))


def _positions(classified: ClassifiedGraph, rows: Rows, centre: Floats) -> Floats:
    """(rows, width) unit vectors, in which neighbours count less than in the model."""
    embedded = classified.embedded
    vectors = embedded.features[rows].astype(np.float32)
    around = _AROUND * (1 - (classified.bottleneck.own_weight or 0.0))
    if around and len(embedded.graph.edges):
        means = classified.presence.links.mean(embedded.features, rows)
        means -= vectors
        means *= np.float32(around)
        vectors += means
    vectors -= centre
    return unit(vectors)


def _centres(positions: Floats, size: int) -> Floats:
    """Spherical k-means into groups of about `size`, less those that are too small."""
    count = max(1, len(positions) // size)
    centres = positions[np.linspace(0, len(positions) - 1, count).astype(int)]
    for _ in range(_ROUNDS):
        groups = (positions @ centres.T).argmax(axis=1)
        centres = unit(class_means(positions, groups, count))
    kept: Floats = centres[np.bincount(groups, minlength=count) >= FEWEST_NODES]
    return kept
