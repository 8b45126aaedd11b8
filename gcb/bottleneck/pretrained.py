"""The frozen graph encoders that a recipe asks for."""

from dataclasses import dataclass

from torch import Tensor

from gcb.bottleneck.recipes import Recipe
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import ConceptSource
from gcb.encoders.graph_encoder import GraphEncoder
from gcb.encoders.registry import frozen, new_encoder
from gcb.encoders.text import TextEncoder
from gcb.graph.graph import Graph


@dataclass(frozen=True)
class ReadyEncoders:
    encoder: GraphEncoder
    text_only: GraphEncoder | None
    notes: tuple[str, ...]


def ready_encoders(
    recipe: Recipe,
    view: Graph,
    features: Tensor,
    mined: Phrases,
    text_encoder: TextEncoder,
    seed: int,
) -> ReadyEncoders:
    encoder = frozen(new_encoder(recipe.graph_encoder, features.shape[1], seed))
    return ReadyEncoders(encoder, None, ())


def source_notes(recipe: Recipe, source: ConceptSource | None) -> tuple[str, ...]:
    return ()
