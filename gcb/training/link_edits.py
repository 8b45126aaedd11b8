"""Changing how much a type of link counts."""

from dataclasses import replace

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.link_weights import LinkKind
from gcb.concepts.concept import nearest, position_of
from gcb.errors import ModelError
from gcb.training.labelling.refit import refitted, require_default_recipe
from gcb.training.teacher import UNVALIDATED_OWN_WEIGHT


def set_link_weight(
    model: ClassifiedGraph, link_type: str, weight: float, direction: str | None
) -> ClassifiedGraph:
    """Of one direction, or of both. The same concepts are fitted again."""
    if not 0 <= weight <= 1:
        raise ModelError(f"The weight of a link lies between 0 and 1, not at {weight}.")
    kinds, shown = _kinds_named(model, link_type, direction), model.bottleneck.weights_of_links
    if all(shown[kind] == weight for kind in kinds):
        return model
    fitted = require_default_recipe(model).bottleneck
    weights = replace(fitted.link_weights, values=tuple(shown.values()))
    if fitted.alpha == 1:  # no link counted so far
        fitted, weights = replace(fitted, alpha=UNVALIDATED_OWN_WEIGHT), replace(weights, usual=0.0)
    for kind in kinds:
        weights = weights.with_value(kind, float(weight))
    return refitted(model.with_bottleneck(replace(fitted, link_weights=weights)), model.graph)


def _kinds_named(model: ClassifiedGraph, link_type: str, direction: str | None) -> list[LinkKind]:
    kinds = model.bottleneck.link_weights.kinds
    names = list(dict.fromkeys(kind.type for kind in kinds))
    if not names:
        raise ModelError(
            "This model counts all links alike. To weigh them, train the default recipe on links "
            "that have a type or a direction."
        )
    if (at := position_of(link_type, names)) is None:
        raise ModelError(
            f"The model has no links of the type {link_type!r}; the nearest are "
            f"{nearest(link_type, names)}."
        )
    own = [kind for kind in kinds if kind.type == names[at]]
    if not (chosen := [kind for kind in own if direction in (None, kind.direction)]):
        known = " or ".join(repr(kind.direction) for kind in own)
        raise ModelError(f"The direction of {names[at]!r} is {known}, not {direction!r}.")
    return chosen
