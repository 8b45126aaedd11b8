"""The highest floor that a graph can afford: fewer active concepts, and less leakage."""

from dataclasses import replace

from torch import Tensor

from gcb.bottleneck.linear import soft_cross_entropy
from gcb.bottleneck.space import ConceptSpace, Positions
from gcb.bottleneck.trainer import Trainer, fit_taught
from gcb.concepts.phrases import Phrases
from gcb.encoders.graph_encoder import Encoding
from gcb.errors import ConceptError

# Of the reference phrases above the recipe's floor, the share that each higher floor leaves.
_SHARES_LEFT = (0.5, 0.3)
_AFFORDABLE = 0.03  # nats a node
# A small graph fits at any floor, but its new nodes would be left with no active concept.
_FEWEST_ABOVE = 50  # mined phrases


def with_highest_floor(
    space: ConceptSpace, trainer: Trainer, mined: Phrases
) -> tuple[ConceptSpace, Trainer]:
    """Only the mined phrases decide, so a user's list and a control meet the same floor."""
    lowest, usual = space.floor_quantile, trainer.examples.positions
    if lowest is None or not trainer.is_taught:
        return space, trainer
    for share in _SHARES_LEFT:
        above = share * (1 - lowest)
        if above * len(mined) < _FEWEST_ABOVE:
            break
        higher = replace(space, floor_quantile=1 - above)
        positions = higher.place(Encoding(usual.vectors, usual.mix))
        raised = replace(trainer, examples=replace(trainer.examples, positions=positions))
        if not _is_affordable(raised, usual, mined):
            break
        space, trainer = higher, raised
    return space, trainer


def _is_affordable(raised: Trainer, usual: Positions, mined: Phrases) -> bool:
    """Whether concepts imitate the teacher nearly as well above the raised floor as the usual one.

    The teacher's targets cover every example, so they resolve a difference that a validation
    score is too noisy to show.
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
