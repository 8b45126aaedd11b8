"""Soft labels for the nodes without a training label. The teacher takes no part in predictions."""

import numpy as np

from gcb.arrays import Floats, log_softmax, softmax, unit
from gcb.bottleneck.predictor import Predictor
from gcb.training.examples import Examples
from gcb.training.linear import fit_linear

# If neighbours help at all, the first whose loss is near the lowest wins. The order favours them,
# because a node has more when it is predicted than validation shows with the test nodes hidden.
_OWN_WEIGHTS, _NEAR_ENOUGH = (0.125, 0.25, 0.5, 0.75, 1.0), 0.1
_UNVALIDATED_OWN_WEIGHT = 0.5
_PENALTIES = (0.5, 0.15, 0.05)  # each divided by the number of training nodes
_USUAL_PENALTY, _USUAL_SCALE = 0.15, 1.5
_SCALES = (2 ** (np.arange(-2, 8) / 3)).tolist()
_STEPS = 30
_MARGIN = 2.0
_SHARPNESS = 2.0
_PRIOR_NODES = 20


def blend(own: Floats, around: Floats, own_weight: float) -> Floats:
    """(examples, width) unit vectors from those of the texts and of their two-hop means."""
    return unit(own_weight * own + (1 - own_weight) * around)


def best_own_weight(own: Floats, around: Floats, examples: Examples) -> float:
    """α: how much a node's own text counts beside the mean of those within two hops."""
    if np.allclose(own, around, atol=1e-3):  # no links
        return 1.0
    if not len(examples.validation_labels):
        return _UNVALIDATED_OWN_WEIGHT
    labelled, losses, probe = slice(examples.validation.stop), {}, None
    for own_weight in _OWN_WEIGHTS:
        vectors = blend(own[labelled], around[labelled], own_weight)
        probe = _probe(vectors, examples, _USUAL_PENALTY, probe)
        losses[own_weight] = _validated(probe, vectors, examples)[0]
    lowest = min(losses.values())
    near = (weight for weight, loss in losses.items() if loss <= (1 + _NEAR_ENOUGH) * lowest)
    return 1.0 if losses[1.0] == lowest else next(near)


def teacher_targets(vectors: Floats, examples: Examples) -> Floats:
    """(examples, classes), summing to 1: the label of a training node, else a linear probe's guess.

    A class weighs the square root of its expected share. Macro-F1 suffers from plain shares, which
    starve small classes of recall, and from equal ones, which cost them their precision.
    """
    labels = _one_hot(examples)
    # A probe fits a class's few examples too tightly, and so claims too few of its other nodes.
    margins = _MARGIN / np.sqrt(labels.sum(axis=0))
    logits = _best_probe(vectors, examples).logits(vectors) + margins
    shares = _expected_shares(softmax(logits), examples.validation.stop)
    targets = softmax(_SHARPNESS * (logits + np.log(shares)))
    targets[examples.train] = labels
    targets *= np.sqrt(shares) / targets.sum(axis=0)
    targets /= targets.sum()
    return np.where(targets > 1e-12, targets, 0)


def _one_hot(examples: Examples) -> Floats:
    return np.eye(examples.classes, dtype=np.float32)[examples.train_labels]


def _expected_shares(guesses: Floats, labelled: int) -> Floats:
    """The mean guess on the unlabelled nodes, whose classes may be mixed unlike the labelled."""
    totals = guesses[labelled:].sum(axis=0) + _PRIOR_NODES * guesses[:labelled].mean(axis=0)
    shares: Floats = totals / totals.sum()
    return shares


def _probe(
    vectors: Floats, examples: Examples, penalty: float, start: Predictor | None = None
) -> Predictor:
    labels = _one_hot(examples)
    balanced = labels / labels.sum(axis=0) / examples.classes
    return fit_linear(
        vectors[examples.train], balanced, penalty / len(labels), start=start, steps=_STEPS
    )


def _best_probe(vectors: Floats, examples: Examples) -> Predictor:
    if not len(examples.validation_labels):
        return _probe(vectors, examples, _USUAL_PENALTY).scaled(_USUAL_SCALE)
    probe, tried = None, []
    for penalty in _PENALTIES:
        probe = _probe(vectors, examples, penalty, probe)
        loss, scale = _validated(probe, vectors, examples)
        tried.append((loss, probe.scaled(scale)))
    return min(tried, key=lambda pair: pair[0])[1]


def _validated(probe: Predictor, vectors: Floats, examples: Examples) -> tuple[float, float]:
    """The lowest validation loss that scaling the logits reaches, and that scale."""
    labels = examples.validation_labels
    logits = probe.logits(vectors[examples.validation])
    weights = np.bincount(labels)[labels] ** -0.5

    def loss(scale: float) -> float:
        hits = log_softmax(logits * scale)[np.arange(len(labels)), labels]
        return -float(np.average(hits, weights=weights))

    return min((loss(scale), scale) for scale in _SCALES)
