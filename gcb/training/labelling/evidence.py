"""What the other labels say of each labelled node: by like texts, and by links."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from gcb.arrays import Floats, Indices, blocks, sigmoid, softmax
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.graph.graph import Rows
from gcb.training.labelling.positions import Positions
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets

FOLDS = 5
_PENALTY, _STEPS = 0.5, 20
_UNASKED_WEIGHT = 0.05
_MOST_WITNESSES, _MOST_WEIGHED = 20_000, 4000
_MOST_PAIRS = 200_000_000  # of a node and a witness, when the nearest are looked for
_OWN_WEIGHT = 0.3
_NEAREST, _NEARNESS, _COMPARED_AT_ONCE = 10, 10, 1024
_NOISE = 0.1  # the share of wrong labels that weighing the evidence allows for
_START, _PULL = 0.3, 2  # each kind's weight, until the labels say otherwise


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each kind is (rows, classes) logits, in which a node's own label has no say."""

    embedded: EmbeddedGraph
    rows: Rows
    voters: Indices  # the positions in `rows` whose labels may judge others, shuffled

    def probabilities(self) -> Floats:
        """(rows, classes), with each kind weighed by how well it foresees the labels."""
        positions = Positions.of(self.embedded.features, self.embedded.links, self.rows)
        kinds = [np.broadcast_to(each, self._labels.shape) for each in self._priors()]
        for own_weight in (1, _OWN_WEIGHT) if positions.has_links else (1,):
            points = positions.mixed(own_weight)
            kinds += [self._probed(points), self._nearest(points)]
        if positions.has_links:
            kinds += self._neighbours_votes()
        sample = self._witnesses[:_MOST_WEIGHED]
        weights = self._weights(np.stack([kind[sample] for kind in kinds], axis=-1), sample)
        logits = sum(weight * kind for weight, kind in zip(weights, kinds, strict=True))
        return self._chances(np.asarray(logits, np.float32))

    @cached_property
    def _labels(self) -> Floats:
        """(rows, classes)."""
        return self.embedded.graph.members(self.rows).astype(np.float32)

    @property
    def _witnesses(self) -> Indices:
        return self.voters[:_MOST_WITNESSES]

    @cached_property
    def _shares(self) -> Floats:
        labels = self._labels[self._witnesses]
        shares: Floats = (labels.sum(axis=0) + 0.5) / np.float32(len(labels) + labels.shape[1] / 2)
        return shares

    def _priors(self) -> list[Floats]:
        return [np.log(self._shares)]

    def _chances(self, logits: Floats) -> Floats:
        return softmax(logits)

    def _logits(self, shares: Floats, least: float) -> Floats:
        logits: Floats = np.log(shares + np.float32(least))
        return logits

    def _lesson(self, taught: Indices) -> tuple[Targets, float]:
        """What a probe is fitted to, and its penalty."""
        return Targets((self._labels[taught] + 1e-3) / len(taught)), _PENALTY / len(taught)

    def _fit(self, chances: Floats, sample: Indices) -> tuple[float, Floats]:
        """The log-likelihood of labels of which some are wrong, and its slope in each logit."""
        labels = self._labels[sample]
        if_right = (1 - _NOISE) * (chances * labels).sum(axis=1, keepdims=True)
        seen = if_right + _NOISE / labels.shape[1]
        return float(np.log(seen).sum(dtype=float)), if_right / seen * (labels - chances)

    def _probed(self, points: Floats) -> Floats:
        """Out of fold for a witness, and the folds' mean for any other."""
        witnesses = self._witnesses
        folds = np.arange(len(witnesses)) % FOLDS
        probes = [
            fit_linear(points[taught], *self._lesson(taught), steps=_STEPS)
            for taught in (witnesses[folds != fold] for fold in range(FOLDS))
        ]
        logits: Floats = np.mean([probe.logits(points) for probe in probes], axis=0)
        for fold, probe in enumerate(probes):
            logits[witnesses[folds == fold]] = probe.logits(points[witnesses[folds == fold]])
        return logits

    def _nearest(self, points: Floats) -> Floats:
        """From the share of each class among the nearest other witnesses."""
        witnesses = self._witnesses[: max(_MOST_WEIGHED, _MOST_PAIRS // len(points))]
        place = np.full(len(points), -1)
        place[witnesses] = np.arange(len(witnesses))
        known, count = points[witnesses], min(_NEAREST, len(witnesses) - 1)
        answers, shares = self._labels[witnesses], np.empty_like(self._labels)
        for block in blocks(len(points), _COMPARED_AT_ONCE):
            likeness, own = points[block] @ known.T, np.flatnonzero(place[block] >= 0)
            likeness[own, place[block][own]] = -2
            nearest = np.argpartition(likeness, -count, axis=1)[:, -count:]
            weights = softmax(_NEARNESS * np.take_along_axis(likeness, nearest, axis=1))
            shares[block] = np.einsum("ij,ijk->ik", weights, answers[nearest])
        return self._logits(shares, 0.3 / answers.shape[1])

    def _neighbours_votes(self) -> list[Floats]:
        """For one hop and for two: how much commoner each label is there, as a log."""
        graph, voters = self.embedded.graph, self.rows[self.voters]
        votes = np.zeros((len(graph), len(graph.classes) + 1), np.float32)
        votes[voters, :-1], votes[voters, -1] = self._labels[self.voters], 1  # the last counts them
        links: csr_array = graph.adjacency
        each = 1 / graph.degrees.clip(min=1).astype(np.float32)[:, None]
        first = links @ votes
        second = links @ (first * each) - (links @ each) * votes  # less its own vote, sent back
        counts = (hop[self.rows].clip(min=0) for hop in (first, second))
        return [np.log((c[:, :-1] / self._shares + 0.5) / (c[:, -1:] + 0.5)) for c in counts]

    def _weights(self, kinds: Floats, sample: Indices) -> Floats:
        """How much each of (sample, classes, kinds) counts, so that useless links do not."""

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            fit, slopes = self._fit(self._chances(kinds @ weights.astype(np.float32)), sample)
            moved, pull = weights - _START, slopes.ravel() @ kinds.reshape(-1, len(weights))
            return float(_PULL * moved @ moved - fit), 2 * _PULL * moved - pull

        start, options = np.full(kinds.shape[2], _START), {"maxiter": 30}
        best = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
        return np.asarray(best.x, np.float32)


class SetEvidence(Evidence):
    """Where a node may have several labels, each class is judged for itself."""

    @cached_property
    def _asked(self) -> Floats:
        """(rows, classes) weights. Most nodes lack a later class, but their labels cannot say."""
        unasked = self.embedded.graph.unasked
        is_open = np.zeros_like(self._labels, bool) if unasked is None else unasked[self.rows]
        return np.where(is_open, np.float32(_UNASKED_WEIGHT), np.float32(1))

    def _priors(self) -> list[Floats]:
        return [*super()._priors(), np.ones(1, np.float32)]

    def _chances(self, logits: Floats) -> Floats:
        return sigmoid(logits)

    def _logits(self, shares: Floats, least: float) -> Floats:
        return super()._logits(shares, least) - super()._logits((1 - shares).clip(min=0), _NOISE)

    def _lesson(self, taught: Indices) -> tuple[Targets, float]:
        labels = self._labels[taught].clip(1e-4, 1 - 1e-4)
        weights = self._asked[taught] / len(taught)
        return Targets(labels * weights, (1 - labels) * weights), _PENALTY / len(taught)

    def _fit(self, chances: Floats, sample: Indices) -> tuple[float, Floats]:
        labels, asked = self._labels[sample], self._asked[sample]
        lost, gained = _NOISE / 2, _NOISE / 2 / labels.shape[1]  # each label's chance of an error
        given = gained + (1 - lost - gained) * chances
        seen = np.where(labels, given, 1 - given)
        slopes = (2 * labels - 1) * (1 - lost - gained) * chances * (1 - chances) / seen
        return float((asked * np.log(seen)).sum(dtype=float)), asked * slopes
