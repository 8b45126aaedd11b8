"""The frozen graph encoders that a recipe asks for, and what a result must say about them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from torch import Tensor

from gcb import progress
from gcb.bottleneck.recipes import PaperRecipe
from gcb.concepts.phrases import Phrases
from gcb.errors import EncoderError
from gcb.folders import ASSETS
from gcb.graph.graph import Graph, Part
from gcb.paper.encoders.contrastive import Annotated, train_encoder
from gcb.paper.encoders.decoupled import DecoupledGCN
from gcb.paper.encoders.encoder_file import Marks, PretrainedEncoder, space_of, text_marks
from gcb.paper.encoders.graph_encoder import GraphEncoder
from gcb.paper.encoders.narrow import MLP
from gcb.paper.encoders.registry import encoder_class, frozen, new_encoder
from gcb.paper.pretrain import annotate_view
from gcb.text.encoder import TextEncoder


@dataclass(frozen=True)
class ReadyEncoders:
    """The graph encoder, the one for a text alone, and where their weights came from."""

    encoder: GraphEncoder
    text_only: GraphEncoder | None
    notes: tuple[str, ...]


def shipped_path(kind: str) -> Path:
    """Where that kind's weights lie, if any are shipped."""
    return ASSETS / "encoders" / f"{kind}.safetensors"


def ready_encoders(
    recipe: PaperRecipe,
    view: Graph,
    features: Tensor,
    mined: Phrases,
    text_encoder: TextEncoder,
    seed: int,
    *,
    graph: Graph | None = None,
) -> ReadyEncoders:
    """`view` is the training view of `graph`, whose test nodes are looked up, never learned."""
    supply = _Supply(view if graph is None else graph, view, features, mined, text_encoder, seed)
    origin = recipe.pretraining
    if origin in ("none", "shipped", "own"):
        encoder, notes = supply.encoder(recipe.graph_encoder, origin)
    else:
        encoder, notes = supply.from_file(Path(origin).expanduser())
        origin = "shipped"
    if origin == "none":
        notes = (f"The {encoder.title} was not pretrained; the paper's is.",)
    if isinstance(encoder, DecoupledGCN):
        return ReadyEncoders(encoder, None, notes)
    text_only = encoder if isinstance(encoder, MLP) else supply.encoder(MLP.kind, origin)[0]
    return ReadyEncoders(encoder, text_only, notes)


_Noted = tuple[GraphEncoder, tuple[str, ...]]


@dataclass(eq=False)
class _Supply:
    graph: Graph
    view: Graph
    features: Tensor
    mined: Phrases
    text_encoder: TextEncoder
    seed: int

    @cached_property
    def marks(self) -> Marks:
        return text_marks(self.graph)

    @cached_property
    def annotated(self) -> list[Annotated]:
        return annotate_view(self.view, self.features, self.mined, self.seed)

    def encoder(self, kind: str, origin: str) -> _Noted:
        if origin == "none":
            return frozen(new_encoder(kind, self.features.shape[1], self.seed)), ()
        title, reason = encoder_class(kind).title, ""
        if origin == "shipped":
            path = shipped_path(kind)
            shipped = PretrainedEncoder.load(path) if path.is_file() else None
            if shipped is None:
                reason = ", because no weights are shipped for it"
            elif shipped.space != space_of(self.text_encoder):
                reason = ", because the shipped weights belong to another text encoder"
            elif seen := int(shipped.saw(self.marks).sum()):
                reason = f", because the shipped weights have seen {seen:,} of its nodes"
            else:
                return shipped.encoder, (f"The graph encoder is the shipped {shipped}.",)
        note = (
            f"The {title} was pretrained on this graph without its test nodes, annotated with "
            f"mined phrases{reason}."
        )
        return train_encoder(kind, self.annotated, self.seed), (note,)

    def from_file(self, path: Path) -> _Noted:
        if not path.is_file():
            raise EncoderError(
                f"There is no encoder file {path}; for pretraining give none, shipped, own, or a "
                "file that `gcb pretrain` wrote."
            )
        loaded, space = PretrainedEncoder.load(path), space_of(self.text_encoder)
        if loaded.space != space or loaded.encoder.width != self.features.shape[1]:
            raise EncoderError(
                f"{path.name} was pretrained against {loaded.space}, but this graph is read with "
                f"{space}; use the same text encoder for both."
            )
        notes: tuple[str, ...] = (f"The graph encoder is the {loaded}.",)
        if seen := self._test_nodes_seen_by(loaded):
            warning = (
                f"The test score is not a held-out one: the graph encoder's pretraining read the "
                f"texts of {seen:,} of the test nodes, though no labels. For a clean score, mark "
                "them as test in a `split` column before pretraining, or use pretraining 'own'."
            )
            progress.note(warning)
            notes += (warning,)
        return loaded.encoder, notes

    def _test_nodes_seen_by(self, pretrained: PretrainedEncoder) -> int:
        if self.graph.split is None:
            return 0
        hidden = self.graph.split == Part.TEST
        # A text that a visible node has too, such as a placeholder, was never held out.
        marks = np.where(np.isin(self.marks[hidden], self.marks[~hidden]), 0, self.marks[hidden])
        return int(pretrained.saw(marks).sum())
