"""Whether a graph can afford a higher floor: fewer active concepts, and less leakage."""

from torch import Tensor

from gcb.bottleneck.linear import soft_cross_entropy
from gcb.bottleneck.space import Positions
from gcb.bottleneck.trainer import Trainer, fit_taught
from gcb.concepts.phrases import Phrases
from gcb.errors import ConceptError

_AFFORDABLE = 0.03  # nats a node


def raised_quantile(quantile: float) -> float:
    """Half as many reference phrases lie above the raised floor."""
    return (1 + quantile) / 2


def affords_raised_floor(raised: Trainer, usual: Positions, mined: Phrases) -> bool:
    """Whether the mined concepts imitate the teacher nearly as well above the raised floor.

    `usual` holds the trainer's examples with the recipe's own floor. The teacher's targets cover
    every example, so they resolve a difference that a validation score is too noisy to show.
    """
    count = raised.recipe.concept_count(len(raised.class_names))
    try:
        concepts = next(raised.select(raised.shortlist(mined, count), [count]))
    except ConceptError:  # every mined phrase names a class; the user's own list may still work
        return False
    high, low = (
        _loss(positions.activations(concepts.vectors), raised.targets)
        for positions in (raised.examples.positions, usual)
    )
    return high - low <= _AFFORDABLE


def _loss(activations: Tensor, targets: Tensor) -> float:
    return soft_cross_entropy(fit_taught(activations, targets).logits(activations), targets)
