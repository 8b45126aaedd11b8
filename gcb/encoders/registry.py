"""Graph encoders by name. They are imported when used, because PyG takes seconds to load."""

from importlib import import_module

import torch
from torch import Tensor

from gcb.encoders.graph_encoder import GraphEncoder
from gcb.errors import EncoderError

_BUILT_IN = {
    "decoupled": ("gcb.encoders.decoupled", "DecoupledGCN"),
}
_added: dict[str, type[GraphEncoder]] = {}


def register_encoder(encoder: type[GraphEncoder]) -> type[GraphEncoder]:
    """Class decorator: lets recipes and saved models name your encoder by its `kind`."""
    _added[encoder.kind] = encoder
    return encoder


def new_encoder(kind: str, width: int, seed: int = 0) -> GraphEncoder:
    """An untrained encoder."""
    if kind in _added:
        build = _added[kind]
    elif kind in _BUILT_IN:
        module, name = _BUILT_IN[kind]
        build = getattr(import_module(module), name)
    else:
        known = ", ".join([*_BUILT_IN, *_added])
        raise EncoderError(f"There is no graph encoder {kind!r}; choose from {known}.")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return build(width)


def frozen(encoder: GraphEncoder) -> GraphEncoder:
    return encoder.cpu().eval().requires_grad_(False)


def restore_encoder(kind: str, width: int, weights: dict[str, Tensor]) -> GraphEncoder:
    encoder = new_encoder(kind, width)
    encoder.load_state_dict(weights)
    return frozen(encoder)
