"""Soft labels for the nodes without a training label. The teacher takes no part in predictions."""

import torch
from torch import Tensor

from gcb.bottleneck.examples import Examples
from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.predictor import Predictor


def balanced(targets: Tensor) -> Tensor:
    """Scale (nodes, classes) targets so that every class weighs the same, and all sum to 1."""
    return targets / targets.sum(dim=0).clamp(min=1e-9) / targets.shape[1]


def _one_hot(examples: Examples) -> Tensor:
    return torch.nn.functional.one_hot(examples.train_labels, examples.classes).float()


def _probe(examples: Examples) -> Predictor:
    vectors = examples.positions.vectors[examples.train]
    return fit_linear(vectors, balanced(_one_hot(examples)), 0.2 / len(vectors), nonnegative=False)


def teacher_score(examples: Examples) -> float:
    """Validation macro-F1 of a linear probe on the whole embedding."""
    logits = _probe(examples).logits(examples.positions.vectors[examples.validation])
    return macro_f1(examples.validation_labels, logits.argmax(dim=1))


def teacher_targets(examples: Examples) -> Tensor:
    """(examples, classes), balanced: the label of a training node, else the probe's guess."""
    targets = (2 * _probe(examples).logits(examples.positions.vectors)).softmax(dim=1)
    targets[examples.train] = _one_hot(examples)
    return balanced(targets)
