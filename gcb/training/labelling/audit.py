"""Which given labels look wrong. Each is judged without its own say, and without the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from gcb.arrays import Floats, Indices, blocks, largest_first, softmax
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import confusion
from gcb.errors import ModelError
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows
from gcb.graph.splits import twin_groups
from gcb.memo import kept_on_first_argument
from gcb.training.labelling.positions import Positions, one_hot
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets

_FOLDS, _PENALTY, _STEPS = 5, 0.5, 20
_MOST_WITNESSES, _MOST_WEIGHED = 20_000, 4000
_OWN_WEIGHT = 0.3
_NEAREST, _NEARNESS, _COMPARED_AT_ONCE = 10, 10, 1024
_NOISE = 0.1  # the share of wrong labels that weighing the evidence allows for
_START, _PULL = 0.3, 2  # each kind's weight, until the labels say otherwise
_OVERLAP, _FEWEST_MIXED = 0.1, 3


class Overlap(NamedTuple):
    """Two classes whose nodes are taken for each other."""

    first: str
    second: str
    nodes: int
    share: float  # of the two classes' labelled nodes, from 0 to 1


@dataclass(frozen=True, eq=False)
class Audit:
    """Arrays run over the labelled nodes. A test node is judged, but is no witness for another."""

    graph: Graph
    rows: Rows
    probabilities: Floats  # (rows, classes), from all but the node's own label

    @classmethod
    def of(cls, embedded: EmbeddedGraph, seed: int) -> Self:
        """Of every labelled node. Test nodes are judged, and judge no other."""
        graph, random = embedded.graph, np.random.default_rng(seed)
        rows = np.flatnonzero(graph.labels != UNLABELLED)
        labels, classes = graph.labels[rows], len(graph.classes)
        is_witness = np.asarray(graph.split)[rows] != Part.TEST
        if is_witness.sum() < 2 * _FOLDS or len(np.unique(labels[is_witness])) < 2:
            raise ModelError(
                f"An audit compares labels with each other, so it needs at least {2 * _FOLDS}, of "
                "two classes or more. Label more nodes first."
            )
        witnesses = random.permutation(np.flatnonzero(is_witness))[:_MOST_WITNESSES]
        answers = one_hot(labels[witnesses], classes)
        shares = (answers.sum(axis=0) + 0.5) / np.float32(len(answers) + 0.5 * classes)
        positions = Positions.of(embedded.features, embedded.links, rows)
        evidence = [np.broadcast_to(np.log(shares), (len(rows), classes))]
        for own_weight in (1, _OWN_WEIGHT) if positions.has_links else (1,):
            points = positions.mixed(own_weight)
            evidence += [judge(points, witnesses, answers) for judge in (_probed, _nearest)]
        if positions.has_links:
            evidence += _neighbours_votes(graph, rows, rows[is_witness], shares)
        sample = witnesses[:_MOST_WEIGHED]
        weights = _weights(np.stack([kind[sample] for kind in evidence], axis=-1), labels[sample])
        logits = sum(weight * kind for weight, kind in zip(weights, evidence, strict=True))
        return cls(graph, rows, softmax(np.asarray(logits, np.float32)))

    @cached_property
    def labels(self) -> Indices:
        """(rows,) as the data gives them."""
        return self.graph.labels[self.rows]

    @cached_property
    def suggestions(self) -> Indices:
        """The likeliest class other than the label."""
        others = np.where(one_hot(self.labels, len(self.graph.classes)), -1, self.probabilities)
        suggestions: Indices = others.argmax(axis=1)
        return suggestions

    @cached_property
    def scores(self) -> Floats:
        """From 0 to 1: how unlikely each label is."""
        scores: Floats = 1 - self.probabilities[np.arange(len(self.rows)), self.labels]
        return scores

    def doubted(self, count: int | None = None) -> Indices:
        """The `count` likeliest errors, or else all labels that another class is preferred to."""
        order = largest_first(self.scores)
        if count is not None:
            return order[:count]
        doubted: Indices = order[(self.probabilities.argmax(axis=1) != self.labels)[order]]
        return doubted

    @cached_property
    def overlaps(self) -> list[Overlap]:
        """The most mixed pair first."""
        classes = self.graph.classes
        counts = confusion(self.labels, self.probabilities.argmax(axis=1), len(classes))
        mixed, sizes = np.triu(counts + counts.T, 1), counts.sum(axis=1)
        shares = mixed / (sizes + sizes[:, None]).clip(min=1)
        pairs = np.argwhere((mixed >= _FEWEST_MIXED) & (shares >= _OVERLAP)).tolist()
        found = [
            Overlap(classes[a], classes[b], int(mixed[a, b]), float(shares[a, b])) for a, b in pairs
        ]
        return sorted(found, key=lambda overlap: -overlap.share)


@kept_on_first_argument
def audit_of(embedded: EmbeddedGraph, seed: int) -> Audit:
    """Edits of concepts do not change it, so they share it."""
    return Audit.of(embedded, seed)


def conflicting_copies(graph: Graph) -> list[list[int]]:
    """Groups of rows that have one text and more than one label."""
    rows = np.flatnonzero(graph.labels != UNLABELLED)
    groups, labels = twin_groups(graph, rows), graph.labels[rows]
    found: dict[int, list[int]] = {}
    for at in np.flatnonzero(np.isin(groups, groups[labels != labels[groups]])).tolist():
        found.setdefault(int(groups[at]), []).append(int(rows[at]))
    return list(found.values())


def _probed(points: Floats, witnesses: Indices, answers: Floats) -> Floats:
    """(points, classes) logits: out of fold for a witness, and the folds' mean for any other."""
    folds, probes = np.arange(len(witnesses)) % _FOLDS, []
    for fold in range(_FOLDS):
        taught = folds != fold
        count = np.count_nonzero(taught)
        inputs, targets = points[witnesses[taught]], (answers[taught] + 1e-3) / count
        probes.append(fit_linear(inputs, Targets(targets), _PENALTY / count, steps=_STEPS))
    logits: Floats = np.mean([probe.logits(points) for probe in probes], axis=0)
    for fold, probe in enumerate(probes):
        logits[witnesses[folds == fold]] = probe.logits(points[witnesses[folds == fold]])
    return logits


def _nearest(points: Floats, witnesses: Indices, answers: Floats) -> Floats:
    """(points, classes): the log share of each class among the nearest other witnesses."""
    place = np.full(len(points), -1)
    place[witnesses] = np.arange(len(witnesses))
    known, count = points[witnesses], min(_NEAREST, len(witnesses) - 1)
    shares = np.empty((len(points), answers.shape[1]), np.float32)
    for block in blocks(len(points), _COMPARED_AT_ONCE):
        likeness, own = points[block] @ known.T, np.flatnonzero(place[block] >= 0)
        likeness[own, place[block][own]] = -2
        nearest = np.argpartition(likeness, -count, axis=1)[:, -count:]
        weights = softmax(_NEARNESS * np.take_along_axis(likeness, nearest, axis=1))
        shares[block] = np.einsum("ij,ijk->ik", weights, answers[nearest])
    logs: Floats = np.log(shares + np.float32(0.3 / answers.shape[1]))
    return logs


def _neighbours_votes(graph: Graph, rows: Rows, voters: Rows, shares: Floats) -> list[Floats]:
    """(rows, classes) for one hop and for two: how much commoner each label is there, as a log."""
    entries = np.ones(len(voters), np.float32), (voters, graph.labels[voters])
    votes = csr_array(entries, shape=(len(graph), len(graph.classes))).toarray()
    links, each = graph.adjacency, 1 / graph.degrees.clip(min=1).astype(np.float32)[:, None]
    first = links @ votes
    second = links @ (first * each) - (links @ each) * votes  # less its own vote, sent back

    def lift(counts: Floats) -> Floats:
        lifts: Floats = np.log((counts / shares + 0.5) / (counts.sum(axis=1, keepdims=True) + 0.5))
        return lifts

    return [lift(counts[rows].clip(min=0)) for counts in (first, second)]


def _weights(evidence: Floats, labels: Indices) -> Floats:
    """How much each of (nodes, classes, kinds) evidence counts, so that useless links do not."""
    at = np.arange(len(labels))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(evidence @ weights.astype(np.float32))
        if_right = (1 - _NOISE) * chances[at, labels]
        seen = if_right + _NOISE / evidence.shape[1]
        slopes = evidence[at, labels] - np.einsum("nc,nck->nk", chances, evidence)
        moved = weights - _START
        loss = _PULL * moved @ moved - np.log(seen).sum(dtype=float)
        return float(loss), 2 * _PULL * moved - (if_right / seen) @ slopes

    start, options = np.full(evidence.shape[2], _START), {"maxiter": 30}
    best = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
    return np.asarray(best.x, np.float32)
