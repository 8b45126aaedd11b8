"""The default selection: drop a few concepts at a time, by what each uniquely adds."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.predictor import Predictor

PENALTY = 2e-5


def unique_worth(activations: Tensor, targets: Tensor, predictor: Predictor) -> Tensor:
    """The loss's curvature along each concept, times the variance that the others cannot explain."""
    weights = predictor.layers[0][0]
    node_weights = targets.sum(dim=1)
    probabilities = predictor.logits(activations).softmax(dim=1)
    weighted = probabilities * node_weights[:, None]
    hessian = torch.diag(weighted.sum(dim=0)) - weighted.T @ probabilities
    curvature = ((weights @ hessian) * weights).sum(dim=1)
    covariance = torch.cov(activations.T, aweights=node_weights).double().reshape(len(weights), -1)
    inverse = torch.linalg.inv(covariance + 1e-6 * torch.eye(len(weights)))
    worth: Tensor = curvature / inverse.diagonal().float()
    return worth


def prune(activations: Tensor, targets: Tensor, counts: Sequence[int]) -> Iterator[list[int]]:
    """The columns kept for each of the descending `counts`, along one path."""
    kept = torch.arange(activations.shape[1])
    classes = targets.shape[1]
    predictor = None
    for count in counts:
        while len(kept) > count:
            columns = activations[:, kept]
            predictor = fit_linear(
                columns, targets, PENALTY, nonnegative=True, start=predictor, steps=30
            )
            worth = unique_worth(columns, targets, predictor)
            weights, bias = predictor.layers[0]
            owner = weights.argmax(dim=1)
            protected = torch.zeros(len(kept))
            for label in range(classes):
                own = torch.nonzero(owner == label)[:, 0]
                protected[own[worth[own].argsort(descending=True)[: count // (2 * classes)]]] = 1
            share = 0.2 if len(kept) > 2 * count else 0.07
            remaining = max(count, len(kept) - max(1, int(share * len(kept))))
            best = (worth + protected * worth.max()).argsort(descending=True)[:remaining]
            kept, predictor = kept[best], Predictor(((weights[best], bias),))
        yield kept.tolist()
