"""Soft labels for the nodes without a training label. The teacher takes no part in predictions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from gcb.arrays import Floats, as_sets, sigmoid, softmax, unit
from gcb.bottleneck.predictor import Predictor
from gcb.training.examples import Examples
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets, surprises
from gcb.training.thresholds import rescaled

# If neighbours help at all, the first whose loss is near the lowest wins. The order favours them,
# because a node has more when it is predicted than validation shows with the test nodes hidden.
_OWN_WEIGHTS, _NEAR_ENOUGH = (0.125, 0.25, 0.5, 0.75, 1.0), 0.1
UNVALIDATED_OWN_WEIGHT = 0.5
_PENALTIES = (0.5, 0.15, 0.05)  # each divided by the number of training nodes
_USUAL_PENALTY, _USUAL_SCALE = 0.15, 1.5
_SCALES = (2 ** (np.arange(-2, 8) / 3)).tolist()
_STEPS = 30
_MARGIN = 2.0
_SHARPNESS = 2.0
_PRIOR_NODES = 20
_FACT_LENGTH = 0.3  # of a fact beside the unit vector of a text
_LEAST_TARGET = np.float32(1e-5)  # so that a class without a node can still be fitted


def blend(own: Floats, around: Floats, own_weight: float) -> Floats:
    """(examples, width) unit vectors from those of the texts and of their two-hop means."""
    return unit(own_weight * own + (1 - own_weight) * around)


@dataclass(frozen=True, eq=False)
class Teacher(ABC):
    """A linear probe on whole text vectors. Those run over the examples, or over the first ones."""

    examples: Examples
    facts: Floats  # (examples, concepts) that read a column

    @staticmethod
    def of(examples: Examples, facts: Floats | None = None) -> "Teacher":
        """The one that suits the labels."""
        facts = np.empty((0, 0), np.float32) if facts is None else facts
        return (_OfOneLabel if examples.sets is None else _OfSeveralLabels)(examples, facts)

    @abstractmethod
    def targets(self, vectors: Floats) -> Targets:
        """The labels of the training nodes, and the probe's guesses for the others."""

    def own_weight(self, own: Floats, around: Floats) -> float:
        """α: how much a node's own text counts beside the mean of those within two hops."""
        if np.allclose(own, around, atol=1e-3):  # no links
            return 1.0
        if not len(self.examples.validation_labels):
            return UNVALIDATED_OWN_WEIGHT
        labelled, losses, probe = slice(self.examples.validation.stop), {}, None
        for own_weight in _OWN_WEIGHTS:
            inputs = self.inputs(blend(own[labelled], around[labelled], own_weight))
            probe = self._probe(inputs, _USUAL_PENALTY, probe)
            losses[own_weight] = self._validated(probe, inputs)[0]
        lowest = min(losses.values())
        near = (w for w, loss in losses.items() if loss <= (1 + self._near_enough) * lowest)
        return 1.0 if losses[1.0] == lowest else next(near)

    def inputs(self, vectors: Floats, start: int = 0) -> Floats:
        """The vectors of the examples from `start` on, with their facts beside them."""
        if not self.facts.shape[1]:
            return vectors
        return np.hstack([vectors, _FACT_LENGTH * self.facts[start : start + len(vectors)]])

    def best_probe(self, inputs: Floats, penalties: tuple[float, ...] = _PENALTIES) -> Predictor:
        """Calibrated on the validation nodes, if there are any."""
        if not len(self.examples.validation_labels):
            return self._probe(inputs, _USUAL_PENALTY).scaled(_USUAL_SCALE)
        probe, tried = None, []
        for penalty in penalties:
            probe = self._probe(inputs, penalty, probe)
            tried.append(self._validated(probe, inputs))
        return min(tried, key=lambda pair: pair[0])[1]

    def usual_probe(self, inputs: Floats) -> Predictor:
        """As `best_probe`, without a search."""
        return self.best_probe(inputs, (_USUAL_PENALTY,))

    @property
    def _near_enough(self) -> float:
        return _NEAR_ENOUGH

    @abstractmethod
    def _probe(self, inputs: Floats, penalty: float, start: Predictor | None = None) -> Predictor:
        """Fitted to the training nodes."""

    @abstractmethod
    def _validated(self, probe: Predictor, inputs: Floats) -> tuple[float, Predictor]:
        """The lowest validation loss that calibration reaches, and the probe that has it."""

    def _loss(self, logits: Floats) -> float:
        return float(surprises(logits, self.examples.validation_answers).mean())

    @property
    def _labels(self) -> Floats:
        """(training nodes, classes)."""
        return as_sets(self.examples.train_answers, self.examples.classes).astype(np.float32)


class _OfOneLabel(Teacher):
    def targets(self, vectors: Floats) -> Targets:
        """They sum to 1, and a class weighs the square root of its expected share.

        Macro-F1 suffers from plain shares, which starve small classes of recall, and from equal
        ones, which cost them their precision.
        """
        labels, inputs = self._labels, self.inputs(vectors)
        # A probe fits a class's few examples too tightly, and so claims too few of its other nodes.
        margins = _MARGIN / np.sqrt(labels.sum(axis=0))
        logits = self.best_probe(inputs).logits(inputs) + margins
        shares = _expected_shares(softmax(logits), self.examples.validation.stop)
        targets = softmax(_SHARPNESS * (logits + np.log(shares)))
        targets[self.examples.train] = labels
        targets *= np.sqrt(shares) / targets.sum(axis=0)
        targets /= targets.sum()
        return Targets(np.where(targets > 1e-12, targets, 0))

    def _probe(self, inputs: Floats, penalty: float, start: Predictor | None = None) -> Predictor:
        labels = self._labels
        balanced = Targets(labels / labels.sum(axis=0) / self.examples.classes)
        train = inputs[self.examples.train]
        return fit_linear(train, balanced, penalty / len(labels), start=start, steps=_STEPS)

    def _validated(self, probe: Predictor, inputs: Floats) -> tuple[float, Predictor]:
        logits = probe.logits(inputs[self.examples.validation])
        loss, scale = min((self._loss(logits * scale), scale) for scale in _SCALES)
        return loss, probe.scaled(scale)


class _OfSeveralLabels(Teacher):
    def targets(self, vectors: Floats) -> Targets:
        inputs = self.inputs(vectors)
        chances = sigmoid(self.best_probe(inputs).logits(inputs))
        chances[self.examples.train] = self._labels
        return independent_targets(chances)

    @property
    def _near_enough(self) -> float:
        return 0.02

    def _probe(self, inputs: Floats, penalty: float, start: Predictor | None = None) -> Predictor:
        train, targets = inputs[self.examples.train], independent_targets(self._labels)
        return fit_linear(train, targets, penalty / len(train), start=start, steps=_STEPS)

    def _validated(self, probe: Predictor, inputs: Floats) -> tuple[float, Predictor]:
        held_out = inputs[self.examples.validation]
        probe = rescaled(probe, held_out, self.examples.validation_answers.astype(bool))
        return self._loss(probe.logits(held_out)), probe


def independent_targets(chances: Floats) -> Targets:
    """From (nodes, classes) probabilities. As with one label, a rare class's nodes weigh more."""
    chances = chances.clip(_LEAST_TARGET, 1 - _LEAST_TARGET)
    shares = chances.mean(axis=0)
    boost = np.sqrt(shares.mean() / shares).clip(max=10)
    return Targets(
        chances * boost / len(chances), (np.float32(1) - chances) / np.float32(len(chances))
    )


def _expected_shares(guesses: Floats, labelled: int) -> Floats:
    """The mean guess on the unlabelled nodes, whose classes may be mixed unlike the labelled."""
    totals = guesses[labelled:].sum(axis=0) + _PRIOR_NODES * guesses[:labelled].mean(axis=0)
    shares: Floats = totals / totals.sum()
    return shares
