"""From a split graph and its text vectors to a fitted bottleneck, for any recipe."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gcb import progress
from gcb.bottleneck.associations import Associations
from gcb.bottleneck.examples import example_rows, examples_of
from gcb.bottleneck.grounding import Grounding
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.pretrained import ready_encoders
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.space import ConceptSpace, Positions
from gcb.bottleneck.substitutions import source_notes
from gcb.bottleneck.teacher import teacher_loss
from gcb.bottleneck.trainer import Trainer
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import ConceptSource
from gcb.concepts.topics import topics_first
from gcb.encoders.decoupled import DecoupledGCN, two_hops
from gcb.encoders.graph_encoder import Encoding, GraphEncoder
from gcb.errors import ConceptError
from gcb.graph.graph import Graph, Part, Rows
from gcb.graph.splits import training_view, visible_rows
from gcb.text.encoder import TextEncoder
from gcb.text.language import even_sample
from gcb.text.mining import mine

# If neighbours help at all, the first whose loss is near the lowest wins. The order favours them,
# because a node has more when it is predicted than validation shows with the test nodes hidden.
_OWN_WEIGHTS, _NEAR_ENOUGH = (0.125, 0.25, 0.5, 0.75, 1.0), 0.1
_UNVALIDATED_OWN_WEIGHT = 0.5
_REFERENCE_PHRASES = 512
_ASSOCIATED_NODES, _GROUNDING_NODES = 8192, 4096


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

    @property
    def directions(self) -> Tensor:
        """(concepts, width)."""
        return self.space.directions(self.concepts)

    def logits(self, positions: Positions) -> Tensor:
        return self.predictor.logits(positions.activations(self.directions) * self.gates)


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
    mined = _mined(view, features, text_encoder, recipe)
    with progress.stage("Reading the neighbours"):
        ready = ready_encoders(recipe, view, features, mined, text_encoder, seed, graph=graph)
        encoder, rows = ready.encoder, example_rows(view, seed)
        reference = mined.vectors[:: -(-len(mined) // _REFERENCE_PHRASES)].clone()
        space = ConceptSpace(encoder, reference, recipe.floor_for(len(view)), ready.text_only)
        if recipe.grounded:
            space = replace(space, associations=_associations(view, features))
        inputs = space.inputs(features)
        if isinstance(encoder, DecoupledGCN):
            encoder, encoding = _with_best_own_weight(encoder, view, inputs, rows)
        else:
            encoding = _encoding(encoder, view, inputs, rows)
        space = replace(space, encoder=encoder)
        if recipe.grounded:
            sample = even_sample(range(len(rows)), _GROUNDING_NODES)
            grounding = Grounding.learn(features[rows[sample]], encoding.vectors[sample], reference)
            space = replace(space, grounding=grounding, reference=grounding(reference))
        examples = examples_of(view, rows, space.place(encoding))
        class_names = Phrases.embed(view.classes, text_encoder)
        trainer = Trainer(examples, class_names, recipe, seed, space.directions)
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
    return fit_prepared(prepared, text_encoder, count=count, source=source)


def fit_prepared(
    prepared: Preparation,
    text_encoder: TextEncoder,
    *,
    count: int | None = None,
    source: ConceptSource | None = None,
) -> Bottleneck:
    """The stages after `prepare`, which several counts or sources can share."""
    trainer = prepared.trainer
    recipe, seed = trainer.recipe, trainer.seed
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


def trainer_of(bottleneck: Bottleneck, graph: Graph, inputs: Tensor) -> Trainer:
    """The trainer that fitted `bottleneck`, made again for edits, from its space's `inputs`."""
    view, inputs = _visible(graph, inputs)
    space, rows = bottleneck.space, example_rows(view, bottleneck.seed)
    examples = examples_of(view, rows, space.place(_encoding(space.encoder, view, inputs, rows)))
    return Trainer(
        examples, bottleneck.class_names, bottleneck.recipe, bottleneck.seed, space.directions
    )


def _mined(view: Graph, features: Tensor, text_encoder: TextEncoder, recipe: Recipe) -> Phrases:
    with progress.stage("Mining phrases"):
        found = mine(view.documents)
    if not found:
        raise ConceptError("The texts hold no phrases to use as concepts; check the text column.")
    phrases = Phrases.embed([phrase.name for phrase in found], text_encoder)
    return topics_first(found, phrases, features) if recipe.grounded else phrases


def _associations(view: Graph, features: Tensor) -> Associations:
    worded = features.any(dim=1).nonzero()[:, 0]
    rows = worded[even_sample(range(len(worded)), _ASSOCIATED_NODES)]
    surroundings = two_hops(features, view.adjacency, view.degrees, rows.numpy())
    return Associations.learn(features[rows].float(), surroundings)


def _visible(graph: Graph, features: Tensor) -> tuple[Graph, Tensor]:
    return training_view(graph), features[torch.from_numpy(visible_rows(graph))]


def _own_and_spread(
    encoder: DecoupledGCN, view: Graph, features: Tensor, rows: Rows
) -> tuple[Tensor, Tensor]:
    own = encoder.per_node(features)
    return own[rows], two_hops(own, view.adjacency, view.degrees, rows)


def _encoding(encoder: GraphEncoder, view: Graph, features: Tensor, rows: Rows) -> Encoding:
    if isinstance(encoder, DecoupledGCN):
        return encoder.blend(*_own_and_spread(encoder, view, features, rows))
    return Encoding(encoder(features, view.adjacency, view.degrees).vectors[rows])


def _with_best_own_weight(
    encoder: DecoupledGCN, view: Graph, features: Tensor, rows: Rows
) -> tuple[DecoupledGCN, Encoding]:
    """The encoder, and its encoding of the `example_rows`."""
    parts = _own_and_spread(encoder, view, features, rows)

    def loss_with(own_weight: float) -> float:
        vectors = encoder.with_own_weight(own_weight).blend(*parts).vectors
        return teacher_loss(examples_of(view, rows, Positions(vectors, None)))

    if not len(view.edges):
        best = 1.0
    elif not len(view.labelled_rows(Part.VALIDATION)):
        best = _UNVALIDATED_OWN_WEIGHT
    else:
        losses = {own_weight: loss_with(own_weight) for own_weight in _OWN_WEIGHTS}
        lowest = min(losses.values())
        near = (weight for weight, loss in losses.items() if loss <= (1 + _NEAR_ENOUGH) * lowest)
        best = 1.0 if losses[1.0] == lowest else next(near)
    encoder = encoder.with_own_weight(best)
    return encoder, encoder.blend(*parts)
