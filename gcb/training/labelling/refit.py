"""Refitting a model whose graph has other labels or classes. Its texts are not read again."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.quoted import QuotedPresence
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.concepts.concept import position_of
from gcb.errors import ModelError
from gcb.graph.graph import Graph, Part
from gcb.memo import share_kept
from gcb.training.calibration import as_sure_as
from gcb.training.labelling.answers import has_few_labels
from gcb.training.labelling.classes import with_meanings
from gcb.training.labelling.trainer import GuidedSetTrainer, GuidedTrainer
from gcb.training.quoted import QuotedTrainer

_ONLY_THE_DEFAULT = (
    "Only a model of the default recipe takes labels and classes: train again with that recipe, "
    "and keep this model's concepts."
)


def quoted_trainer(recipe: QuotedRecipe, embedded: EmbeddedGraph, seed: int) -> QuotedTrainer:
    """The one that suits the graph."""
    guided = GuidedTrainer if embedded.graph.label_sets is None else GuidedSetTrainer
    kind = guided if embedded.graph.class_meanings else QuotedTrainer
    return kind(recipe=recipe, embedded=embedded, seed=seed)


def require_default_recipe(model: ClassifiedGraph) -> QuotedPresence:
    """Its findings, or an error if it is a model that cannot take labels."""
    _ = model.embedded  # one without texts refuses in its own words
    if not isinstance(model.presence, QuotedPresence):
        raise ModelError(_ONLY_THE_DEFAULT)
    return model.presence


def renamed(model: ClassifiedGraph, graph: Graph) -> ClassifiedGraph:
    """The same weights, on a graph that differs only in its classes' names."""
    fitted = replace(model.bottleneck, classes=graph.classes[: len(model.classes)])
    embedded = _relabelled(model.embedded, graph)
    return ClassifiedGraph(fitted, fitted.presence(embedded, model.presence))


def refitted(model: ClassifiedGraph, graph: Graph) -> ClassifiedGraph:
    """The same concepts, phrases and gates, with weights for `graph`'s labels and classes."""
    presence = require_default_recipe(model)
    before = presence.bottleneck
    taught = np.flatnonzero(graph.class_sizes(graph.labelled_rows(Part.TRAIN)))
    untaught = len(model.graph.classes) - len(before.classes)  # known from held-out nodes alone
    if has_few_labels(graph) or taught.tolist() != list(range(len(graph.classes) - untaught)):
        graph = with_meanings(graph)
    embedded = _relabelled(model.embedded, graph)
    trainer = quoted_trainer(before.recipe, embedded, before.seed)
    if not graph.class_meanings:
        trainer.begin_editing(before)  # many labels have settled α
    trainer.link_weights = before.link_weights
    fitted = replace(before, classes=trainer.view.classes, alpha=trainer.own_weight)
    activations = trainer.activations(presence, fitted.spreading)
    fitted = replace(fitted, predictor=trainer.predictor_for(activations))
    if not graph.class_meanings and not len(trainer.examples.validation_labels):
        # A model of all labels has nothing to calibrate on, so it stays as sure as it was.
        fitted = replace(
            fitted, predictor=as_sure_as(before.predictor, fitted.predictor, activations)
        )
    now = QuotedPresence(fitted, embedded, presence.uses)
    share_kept(presence, now, "own", "stated")
    return ClassifiedGraph(fitted, now)


def grown(model: ClassifiedGraph, banned: Collection[str]) -> ClassifiedGraph:
    """With one class's share of further concepts, mined for the present classes."""
    before = require_default_recipe(model).bottleneck
    trainer = quoted_trainer(before.recipe, model.embedded, before.seed)
    trainer.begin_editing(before)
    kept, taken = before.concepts, [*banned, *before.names]
    count = len(kept) + before.recipe.concepts_per_class
    best, spare = trainer.choose(None, count)
    offered = [concept for concept in (*best, *spare) if position_of(concept.name, taken) is None]
    names = {concept.name for concept in trainer.rank([*kept, *offered[:count]], count, len(kept))}
    fitted = trainer.fit([*kept, *(each for each in offered if each.name in names)], model)
    return trainer.with_candidates(fitted, [each for each in offered if each.name not in names])


def _relabelled(embedded: EmbeddedGraph, graph: Graph) -> EmbeddedGraph:
    """It shares all that was worked out from the texts and the links."""
    share_kept(embedded.graph, graph, "adjacency", "degrees", "documents", "row_of")
    changed = replace(embedded, graph=graph)
    share_kept(embedded, changed, "links", "search", EmbeddedGraph.words, EmbeddedGraph.links_by)
    return changed
