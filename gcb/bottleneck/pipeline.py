"""From a split graph and its text vectors to a fitted bottleneck, for any recipe."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gcb import progress
from gcb.bottleneck.examples import example_rows, examples_of
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.pretrained import ready_encoders, source_notes
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.space import ConceptSpace, Positions
from gcb.bottleneck.teacher import teacher_score
from gcb.bottleneck.trainer import Trainer
from gcb.concepts.mining import mine_phrases
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import ConceptSource
from gcb.encoders.decoupled import DecoupledGCN
from gcb.encoders.graph_encoder import Encoding
from gcb.encoders.text import TextEncoder
from gcb.errors import ConceptError
from gcb.graph.graph import Graph, Part
from gcb.graph.splits import training_view, visible_rows

_OWN_WEIGHTS = (0.5, 0.25, 0.75, 0.0, 1.0)  # ties go to the first
_REFERENCE_PHRASES = 512


@dataclass(frozen=True, eq=False)
class Bottleneck:
    """Everything that training produces."""

    recipe: Recipe
    seed: int
    space: ConceptSpace
    class_names: Phrases  # the classes that can be predicted: the graph's first ones
    candidates: Phrases  # the shortlist that the concepts were chosen from
    concepts: Phrases
    gates: Tensor  # (concepts,) from 0 to 1; all 1 until someone edits them
    predictor: Predictor
    notes: tuple[str, ...] = ()  # substitutions that every result must name

    def logits(self, positions: Positions) -> Tensor:
        return self.predictor.logits(positions.activations(self.concepts.vectors) * self.gates)


@dataclass(frozen=True, eq=False)
class Preparation:
    """The stages that do not depend on which phrases are offered as concepts."""

    view: Graph
    mined: Phrases
    space: ConceptSpace
    trainer: Trainer
    notes: tuple[str, ...]


def prepare(
    graph: Graph, features: Tensor, text_encoder: TextEncoder, recipe: Recipe, seed: int
) -> Preparation:
    """`graph` is `ready_to_train` and `features` are its nodes' text vectors."""
    view, features = _visible(graph, features)
    with progress.stage("Mining phrases"):
        names = mine_phrases(view.documents)
    if not names:
        raise ConceptError("The texts hold no phrases to use as concepts; check the text column.")
    mined = Phrases.embed(names, text_encoder)
    with progress.stage("Reading the neighbours"):
        ready = ready_encoders(recipe, view, features, mined, text_encoder, seed)
        encoder = ready.encoder
        if isinstance(encoder, DecoupledGCN):
            encoder = _with_best_own_weight(encoder, view, features, seed)
        reference = mined.vectors[:: -(-len(mined) // _REFERENCE_PHRASES)].clone()
        space = ConceptSpace(encoder, reference, recipe.floor_quantile, ready.text_only)
        class_names = Phrases.embed(view.classes, text_encoder)
        trainer = _trainer(view, features, space, class_names, recipe, seed)
    return Preparation(view, mined, space, trainer, ready.notes)


def fit_bottleneck(
    graph: Graph,
    features: Tensor,
    text_encoder: TextEncoder,
    recipe: Recipe,
    seed: int,
    *,
    count: int | None = None,
    source: ConceptSource | None = None,
) -> Bottleneck:
    """The whole pipeline. Without a `source`, the candidates are the mined phrases."""
    prepared = prepare(graph, features, text_encoder, recipe, seed)
    trainer = prepared.trainer
    proposed = prepared.mined
    if source is not None:
        proposed = Phrases.embed(source.propose(prepared.view, seed), text_encoder)
    count = count or recipe.concept_count(len(trainer.class_names))
    with progress.stage("Choosing concepts"):
        candidates = trainer.shortlist(proposed, count)
        concepts = next(trainer.select(candidates, [count]))
        predictor = trainer.fit(concepts)
    return Bottleneck(
        recipe=recipe,
        seed=seed,
        space=prepared.space,
        class_names=trainer.class_names,
        candidates=candidates,
        concepts=concepts,
        gates=torch.ones(len(concepts)),
        predictor=predictor,
        notes=prepared.notes + source_notes(recipe, source),
    )


def trainer_of(bottleneck: Bottleneck, graph: Graph, features: Tensor) -> Trainer:
    """The trainer that fitted `bottleneck`, made again for edits. It needs no text encoder."""
    view, features = _visible(graph, features)
    return _trainer(
        view, features, bottleneck.space, bottleneck.class_names, bottleneck.recipe, bottleneck.seed
    )


def _visible(graph: Graph, features: Tensor) -> tuple[Graph, Tensor]:
    return training_view(graph), features[torch.from_numpy(visible_rows(graph))]


def _trainer(
    view: Graph,
    features: Tensor,
    space: ConceptSpace,
    class_names: Phrases,
    recipe: Recipe,
    seed: int,
) -> Trainer:
    rows = example_rows(view, seed)
    vectors = space.encoder(features, view.adjacency, view.degrees).vectors[torch.from_numpy(rows)]
    return Trainer(
        examples_of(view, rows, space.place(Encoding(vectors))), class_names, recipe, seed
    )


def _with_best_own_weight(
    encoder: DecoupledGCN, view: Graph, features: Tensor, seed: int
) -> DecoupledGCN:
    if not len(view.edges):
        return encoder.with_own_weight(1.0)
    if not len(view.labelled_rows(Part.VALIDATION)):
        return encoder.with_own_weight(_OWN_WEIGHTS[0])
    rows = example_rows(view, seed)
    own = encoder.per_node(features)
    own, spread = own[rows], encoder.spread(own, view.adjacency, view.degrees)[rows]

    def validation_score(option: DecoupledGCN) -> float:
        positions = Positions(option.blend(own, spread).vectors, None)
        return teacher_score(examples_of(view, rows, positions))

    return max(map(encoder.with_own_weight, _OWN_WEIGHTS), key=validation_score)
