"""Graph encoders by name. They are imported when used, because PyG takes seconds to load."""

from importlib import import_module

import torch
from torch import Tensor

from gcb.errors import EncoderError
from gcb.paper.encoders.graph_encoder import GraphEncoder

_BUILT_IN = {
    "decoupled": ("gcb.paper.encoders.decoupled", "DecoupledGCN"),
    "gcn": ("gcb.paper.encoders.message_passing", "GCN"),
    "gat": ("gcb.paper.encoders.message_passing", "GAT"),
    "gt": ("gcb.paper.encoders.message_passing", "GraphTransformer"),
    "mlp": ("gcb.paper.encoders.narrow", "MLP"),
}
_added: dict[str, type[GraphEncoder]] = {}


def register_encoder(encoder: type[GraphEncoder]) -> type[GraphEncoder]:
    """Class decorator: lets recipes and saved models name your encoder by its `kind`."""
    _added[encoder.kind] = encoder
    return encoder


def encoder_kinds() -> list[str]:
    """The built-in ones, then those registered."""
    return list(_BUILT_IN | _added)


def encoder_class(kind: str) -> type[GraphEncoder]:
    """Of one of `encoder_kinds`."""
    if kind in _added:
        return _added[kind]
    if kind not in _BUILT_IN:
        known = ", ".join(encoder_kinds())
        raise EncoderError(
            f"There is no graph encoder {kind!r}; choose from {known}, or register "
            "your own in Python first."
        )
    module, name = _BUILT_IN[kind]
    found: type[GraphEncoder] = getattr(import_module(module), name)
    return found


def new_encoder(kind: str, width: int, seed: int = 0) -> GraphEncoder:
    """An untrained encoder."""
    build = encoder_class(kind)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return build(width)


def frozen(encoder: GraphEncoder) -> GraphEncoder:
    """The same encoder on the CPU, taking no more training."""
    return encoder.cpu().eval().requires_grad_(False)


def restore_encoder(kind: str, width: int, weights: dict[str, Tensor]) -> GraphEncoder:
    """A frozen encoder with stored weights, for text vectors of that width."""
    encoder = new_encoder(kind, width)
    try:
        encoder.load_state_dict(weights)
    except RuntimeError as error:
        raise EncoderError(
            f"The stored weights do not fit a {encoder.title} encoder of width {width}; the file "
            "is damaged or from another version of GCB. Make it again."
        ) from error
    return frozen(encoder)
