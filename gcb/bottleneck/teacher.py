"""Soft labels for the nodes without a training label. The teacher takes no part in predictions."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from gcb.bottleneck.examples import Examples
from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.predictor import Predictor

_PENALTIES = (0.5, 0.15, 0.05)  # each divided by the number of training nodes
_USUAL_PENALTY, _USUAL_SCALE = 0.15, 1.5
_SCALES = (2 ** (torch.arange(-2, 8) / 3)).tolist()
_STEPS = 30
_MARGIN = 2.0
_SHARPNESS = 2.0
_PRIOR_NODES = 20


def teacher_loss(examples: Examples) -> float:
    """How badly a linear probe on the whole embedding predicts the validation nodes."""
    return _validated(_probe(examples, _USUAL_PENALTY), examples)[0]


def teacher_targets(examples: Examples) -> Tensor:
    """(examples, classes), summing to 1: the label of a training node, else the probe's guess.

    A class weighs the square root of its expected share. Macro-F1 suffers from plain shares, which
    starve small classes of recall, and from equal ones, which cost them their precision.
    """
    labels = one_hot(examples.train_labels, examples.classes).float()
    # A probe fits a class's few examples too tightly, and so claims too few of its other nodes.
    margins = _MARGIN / labels.sum(dim=0).sqrt()
    logits = _best_probe(examples).logits(examples.positions.vectors) + margins
    shares = _expected_shares(logits.softmax(dim=1), examples.validation.stop)
    targets = (_SHARPNESS * (logits + shares.log())).softmax(dim=1)
    targets[examples.train] = labels
    targets *= shares.sqrt() / targets.sum(dim=0)
    return targets / targets.sum()


def _expected_shares(guesses: Tensor, labelled: int) -> Tensor:
    """The mean guess on the unlabelled nodes, whose classes may be mixed unlike the labelled."""
    totals = guesses[labelled:].sum(dim=0) + _PRIOR_NODES * guesses[:labelled].mean(dim=0)
    return totals / totals.sum()


def _probe(examples: Examples, penalty: float, start: Predictor | None = None) -> Predictor:
    labels = one_hot(examples.train_labels, examples.classes).float()
    return fit_linear(
        examples.positions.vectors[examples.train],
        labels / labels.sum(dim=0) / examples.classes,
        penalty / len(labels),
        nonnegative=False,
        start=start,
        steps=_STEPS,
    )


def _best_probe(examples: Examples) -> Predictor:
    if not len(examples.validation_labels):
        return _probe(examples, _USUAL_PENALTY).scaled(_USUAL_SCALE)
    probe, tried = None, []
    for penalty in _PENALTIES:
        probe = _probe(examples, penalty, probe)
        loss, scale = _validated(probe, examples)
        tried.append((loss, probe.scaled(scale)))
    return min(tried, key=lambda pair: pair[0])[1]


def _validated(probe: Predictor, examples: Examples) -> tuple[float, float]:
    """The lowest validation loss that scaling the logits reaches, and that scale."""
    labels = examples.validation_labels
    logits = probe.logits(examples.positions.vectors[examples.validation])
    weights = torch.bincount(labels, minlength=examples.classes).clamp(min=1) ** -0.5
    return min((float(cross_entropy(logits * scale, labels, weights)), scale) for scale in _SCALES)
