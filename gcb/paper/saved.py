"""A concept space from the arrays of a model file."""

from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from gcb.paper.encoders.registry import restore_encoder
from gcb.paper.resemblance import Associations, Grounding, ResemblanceSpace
from gcb.paper.space import ConceptSpace


def restore_space(
    arrays: Mapping[str, NDArray[Any]], encoder: str, text_only: str | None, width: int
) -> ConceptSpace:
    """From `ConceptSpace.arrays`, and the kinds of its two encoders."""

    def group(role: str) -> dict[str, Tensor]:
        names = (name for name in arrays if name.startswith(f"{role}/"))
        return {name.removeprefix(f"{role}/"): torch.from_numpy(arrays[name]) for name in names}

    encoders = (
        restore_encoder(encoder, width, group("encoder")),
        None if text_only is None else restore_encoder(text_only, width, group("text_only")),
    )
    if "reference" not in arrays:
        return ConceptSpace(*encoders)
    associations, grounding = group("associations"), group("grounding")
    return ResemblanceSpace(
        *encoders,
        reference=torch.from_numpy(arrays["reference"]),
        floor_quantile=float(arrays["floor_quantile"]) if "floor_quantile" in arrays else None,
        associations=Associations(**associations) if associations else None,
        grounding=Grounding(**grounding) if grounding else None,
    )
