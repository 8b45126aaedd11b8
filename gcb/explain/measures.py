"""How faithful, short, distinct and stable a bottleneck's explanations are.

Below, `a` is a node's gated activations, f(a) its predicted class, and top(a) its strongest
concepts: those without which the predicted class's logit would fall furthest.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from gcb.bottleneck.pipeline import Bottleneck
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.space import Positions

STRONGEST = 5
COUNTERPART = 0.7  # the cosine from which two phrases count as the same concept


@dataclass(frozen=True)
class Measures:
    sufficiency: float  # shares of the nodes, from 0 to 1
    necessity: float
    supported: float
    sparsity: float  # active concepts per node
    overlap: float  # the highest cosine between two concepts


def measure(bottleneck: Bottleneck, positions: Positions) -> Measures:
    """The measures over one or more nodes. A concept whose gate is shut takes no part."""
    predictor, vectors = bottleneck.predictor, bottleneck.concepts.vectors

    def mean(of_block: Callable[[Tensor], float]) -> float:
        return sum(
            of_block(block.activations(bottleneck.directions) * bottleneck.gates) * len(block)
            for block in positions.blocks()
        ) / len(positions)

    return Measures(
        sufficiency=mean(lambda activations: sufficiency(predictor, activations)),
        necessity=mean(lambda activations: necessity(predictor, activations)),
        supported=mean(lambda activations: support(predictor, activations)),
        sparsity=mean(sparsity),
        overlap=overlap(vectors[bottleneck.gates > 0]),
    )


def sufficiency(predictor: Predictor, activations: Tensor, strongest: int = STRONGEST) -> float:
    """The share of nodes with f(a on top(a) alone) = f(a). activations: (nodes, concepts)."""
    predicted, top = _strongest(predictor, activations, strongest)
    return _share(predictor.logits(activations * top).argmax(dim=1) == predicted)


def necessity(predictor: Predictor, activations: Tensor, strongest: int = STRONGEST) -> float:
    """The share of nodes with f(a without top(a)) ≠ f(a). activations: (nodes, concepts)."""
    predicted, top = _strongest(predictor, activations, strongest)
    return _share(predictor.logits(activations * ~top).argmax(dim=1) != predicted)


def support(predictor: Predictor, activations: Tensor) -> float:
    """The share of nodes where some active concept speaks for f(a) against the runner-up.

    Such a concept has a_j > 0, and the margin between the two classes falls without it.
    """
    first, second = predictor.logits(activations).topk(2).indices.T
    pushes = _falls(predictor, activations, first) - _falls(predictor, activations, second)
    return _share(((pushes > 1e-6) & (activations > 0)).any(dim=1))


def sparsity(activations: Tensor) -> float:
    """The mean over the nodes of |{j : a_j > 0}|."""
    return float((activations > 0).sum()) / len(activations)


def overlap(concepts: Tensor) -> float:
    """max over j ≠ k of c_j · c_k, or 0 if that is less. concepts: (concepts, width)."""
    return float((concepts @ concepts.T).fill_diagonal_(0).max()) if len(concepts) else 0.0


def keyword_alignment(scores: Tensor, tagged: Tensor) -> float:
    """The mean over the keywords of average precision: Σ (rise in recall) · precision.

    scores, tagged: (nodes, keywords), each keyword tagged at least once. Nodes with equal scores
    are retrieved together, so the nodes under the floor earn nothing from their order.
    """
    precisions = []
    for column, truth in zip(scores.T, tagged.T, strict=True):
        _, level, sizes = (-column).unique(return_inverse=True, return_counts=True)
        found = torch.bincount(level, truth.double())
        precisions.append(float((found * found.cumsum(0) / sizes.cumsum(0)).sum() / found.sum()))
    return sum(precisions) / len(precisions)


def stability(concepts: Tensor, retrained: Tensor) -> float:
    """The share of concepts c with max over the retrained concepts r of c · r ≥ 0.7."""
    return _share((concepts @ retrained.T).amax(dim=1) >= COUNTERPART)


def _strongest(predictor: Predictor, activations: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """f(a), and top(a) as a mask."""
    predicted = predictor.logits(activations).argmax(dim=1)
    falls = _falls(predictor, activations, predicted).masked_fill(activations == 0, -torch.inf)
    top = falls.topk(min(count, falls.shape[1])).indices
    return predicted, torch.zeros_like(falls, dtype=torch.bool).scatter_(1, top, True)


def _falls(predictor: Predictor, activations: Tensor, classes: Tensor) -> Tensor:
    """(nodes, concepts): `Predictor.contributions` to one class of each node."""
    if predictor.is_linear:
        return activations * predictor.layers[0][0].T[classes]
    each_off = (predictor.logits(activations * on) for on in 1 - torch.eye(activations.shape[1]))
    without = torch.cat([logits.gather(1, classes[:, None]) for logits in each_off], dim=1)
    return predictor.logits(activations).gather(1, classes[:, None]) - without


def _share(holds: Tensor) -> float:
    return int(holds.sum()) / len(holds)
