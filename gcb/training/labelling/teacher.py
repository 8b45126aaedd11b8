"""Soft labels from what the classes mean and from however few labels there are."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from gcb.arrays import Floats, Indices, as_sets, log_softmax, softmax, unit
from gcb.bottleneck.spreading import Links
from gcb.text.encoder import TextEncoder
from gcb.training.examples import Examples
from gcb.training.labelling.positions import Positions, left_out_scores, one_hot
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets

# A class's name weighs as much as 2 labels, and all guesses for a class as much as 5.
NAME_WEIGHT, GUESS_WEIGHT = 2, 5
_SHARED_BY_NAMES = 0.7  # of their mean is taken out: all of it would make two names opposites
_ROUNDS, _SHARPNESS = 2, 5
_PENALTY, _STEPS = 0.1, 15
_TARGET_SHARPNESS, _LABEL_WEIGHT = 4, 3
_LEAST_TARGET = np.float32(1e-6)  # so that a class that claims no node can still be fitted
_OWN_WEIGHTS = (0.125, 0.25, 0.5, 0.75, 1.0)
_LEAST_KINSHIP = {0.25: 0.25, 0.5: 0.05}  # for each α, the κ of linked nodes' guesses that it needs
_FEWEST_TO_COMPARE, _MOST_COMPARED, _DOUBT = 20, 2000, 3
_SCALES = (0.5, 0.75, 1, 1.5, 2, 3)


@dataclass(frozen=True, eq=False)
class Names:
    """What the classes mean, as examples. A merged class has one for each of its parts."""

    vectors: Floats  # (names, width)
    labels: Indices
    classes: int

    @classmethod
    @lru_cache(maxsize=8)
    def of(cls, meanings: tuple[str, ...], encoder: TextEncoder) -> Self:
        """From `Graph.class_meanings`."""
        lines = [meaning.replace("_", " ").split("\n") for meaning in meanings]
        vectors = encoder.embed_typed([line for each in lines for line in each]).astype(np.float32)
        labels = np.repeat(np.arange(len(lines)), list(map(len, lines)))
        return cls(unit(vectors - _SHARED_BY_NAMES * vectors.mean(axis=0)), labels, len(lines))

    @property
    def targets(self) -> Floats:
        """(names, classes)."""
        return one_hot(self.labels, self.classes)


def guessed_own_weight(
    positions: Positions, links: Links, names: Names, examples: Examples
) -> float:
    """α. At first, by how often linked nodes are nearest to one name; then also by the labels.

    links: among the examples.
    """
    if not positions.has_links:
        return 1.0
    kinship = _kinship(names.labels[(positions.own @ names.vectors.T).argmax(axis=1)], links)
    likely = next((alpha for alpha, least in _LEAST_KINSHIP.items() if kinship >= least), 1.0)
    labels = as_sets(examples.train_answers, names.classes)
    if len(labels) < _FEWEST_TO_COMPARE:
        return likely
    at = np.arange(len(labels))[:: -(-len(labels) // _MOST_COMPARED)]
    targets = np.vstack([labels[at], names.targets]) - 1 / names.classes

    def loss(own_weight: float) -> float:
        points = np.vstack([positions.mixed(own_weight, at), names.vectors])
        scores = standard(left_out_scores(points, targets)[: len(at)])
        hits = (log_softmax(scores * scale)[labels[at]] for scale in _SCALES)
        return min(-float(each.sum()) for each in hits) + _DOUBT * abs(own_weight - likely)

    return min(_OWN_WEIGHTS, key=loss)


def guessed_targets(points: Floats, names: Names, examples: Examples) -> Floats:
    """Like `Teacher.targets`, from (examples, width) unit vectors. Classes need no labels."""
    labels = one_hot(examples.train_labels, names.classes)
    guesses = softmax(_TARGET_SHARPNESS * _scores(points, names, labels))
    guesses[examples.train] = _LABEL_WEIGHT * labels
    return _balanced(guesses + _LEAST_TARGET)


def _scores(points: Floats, names: Names, labels: Floats) -> Floats:
    """(examples, classes). The first guesses draw each class towards the nodes that it claims.

    Class centres are the safer guide with names alone, and a regression once there are labels.
    """
    classes, labelled = names.classes, slice(len(labels))
    known = np.vstack([points[labelled], names.vectors])
    answers = np.vstack([labels, NAME_WEIGHT * names.targets])
    gram = (known.T * answers.sum(axis=1)) @ known + np.eye(points.shape[1], dtype=np.float32)
    trust_in_centres = 1 / (1 + len(labels) / classes / 2)

    def scored(sums: Floats, gram: Floats) -> Floats:
        slopes = np.linalg.solve(gram, (sums - sums.mean(axis=0)).T)
        by_centres, by_ridge = standard(points @ unit(sums).T), standard(points @ slopes)
        return standard(trust_in_centres * by_centres + (1 - trust_in_centres) * by_ridge)

    def claimed(scores: Floats) -> Floats:
        guesses = softmax(_SHARPNESS * scores)
        guesses[labelled] = labels
        return _balanced(guesses) * np.float32(GUESS_WEIGHT * classes)

    sums = answers.T @ known
    scores = scored(sums, gram)
    gram += points.T @ points * np.float32(GUESS_WEIGHT * classes / len(points))
    for _ in range(_ROUNDS):
        scores = scored(sums + claimed(scores).T @ points, gram)
    if not len(labels):
        return scores
    targets = np.vstack([claimed(scores), answers])
    total = float(targets.sum())
    probe = fit_linear(
        np.vstack([points, known]), Targets(targets / total), _PENALTY / total, steps=_STEPS
    )
    by_probe = standard(probe.logits(points))
    return standard(trust_in_centres * scores + (1 - trust_in_centres) * by_probe)


def _balanced(guesses: Floats) -> Floats:
    """Summing to 1, with each class weighing the square root of its share."""
    weighed = guesses * (guesses.mean(axis=0) * guesses.shape[1] + 1e-3) ** -0.5
    balanced: Floats = weighed / weighed.sum()
    return balanced


def standard(scores: Floats) -> Floats:
    """With a standard deviation of 1."""
    scaled: Floats = scores / max(scores.std(), np.float32(1e-9))
    return scaled


def _kinship(guesses: Indices, links: Links) -> float:
    """Cohen's κ between the guesses at the two ends of a link."""
    first, second = (guesses[ends] for ends in links.adjacency.nonzero())
    if not len(first):
        return 0.0
    chance = float(np.square(np.bincount(first) / len(first)).sum())
    return (float(np.mean(first == second)) - chance) / max(1 - chance, 1e-9)
