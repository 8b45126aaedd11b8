"""`gcb.train`: from a graph to a Model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcb import progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.history import MINED, Provenance
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.recipes import QuotedRecipe, TrainableRecipe, recipe_named, successor
from gcb.concepts.sources import ConceptSource, Listed
from gcb.errors import ConceptError, ModelError
from gcb.graph.checks import require_graph, require_trainable
from gcb.graph.giveaways import giveaways
from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.graph.splits import split_for_training
from gcb.model import Model
from gcb.text.choice import text_encoder_for
from gcb.trainers import fitter_of, new_trainer, require_learnable
from gcb.training.calibration import as_sure_as
from gcb.training.labelling.classes import Classes, with_named_classes
from gcb.training.labelling.topics import Topic, topics
from gcb.training.trainer import Fitter, Trainer, note_dropped

MAX_CONCEPTS = 2000
_SAMPLED = 3000  # nodes, in which the main concepts are looked for


def train(
    graph: Graph,
    *,
    classes: Classes | None = None,
    concepts: int | None = None,
    concept_list: Sequence[str] | str | Path | None = None,
    llm: str | None = None,
    about: str = "",
    source: ConceptSource | None = None,
    keep: Model | None = None,
    recipe: str | TrainableRecipe | None = None,
    text_encoder: str | None = None,
    all_labels: bool = False,
    seed: int = 0,
) -> Model:
    """Train a model. No text leaves this machine unless `llm` is given.

    classes: their names, names to descriptions, or the Path of a list. Labels are then optional.
    concepts: K; by default as few as serve on validation nodes, up to 60 or 8 per class.
    concept_list: phrases, or a file with one a line, in place of the mined candidates.
    llm, about: the model that proposes candidates instead, and a sentence about the data for it.
    source: candidates from your own `ConceptSource`.
    keep: a model whose concepts, phrases and gates are kept exactly, and by default its recipe
        and text encoder too.
    text_encoder: a sentence-transformers model, or "full" to read every word of long texts.
    all_labels: learn from every label, which leaves no held-out scores.
    """
    if concepts is not None and not 1 <= concepts <= MAX_CONCEPTS:
        raise ConceptError(f"A model has from 1 to {MAX_CONCEPTS:,} concepts, not {concepts}.")
    if not 0 <= seed < 2**32:
        raise ModelError(f"A seed is a whole number from 0 to {2**32 - 1}, not {seed}.")
    if sum(choice is not None for choice in (concept_list, llm, source, keep)) > 1:
        raise ConceptError("Choose one source of concepts: a list, an LLM or a model to keep.")
    if keep is not None and concepts is not None:
        raise ConceptError("Kept concepts stay as they are; leave out the number of concepts.")
    source = source or _source(concept_list, llm, about)
    if recipe is None:
        recipe = "default" if keep is None else successor(keep.bottleneck.recipe)
    recipe = recipe_named(recipe) if isinstance(recipe, str) else recipe

    if classes is not None:
        graph = with_named_classes(graph, classes)
    require_trainable(graph)
    require_learnable(recipe, graph)
    if graph.class_meanings and not isinstance(recipe, QuotedRecipe):
        raise ModelError("Only the default recipe learns from the names of classes; use that one.")
    graph = split_for_training(
        graph,
        seed,
        all_labels=all_labels,
        earlier=keep.graph if keep else None,
        edited=bool(keep and keep.history),
    )
    for warning in (warnings := giveaways(graph)):
        progress.note(warning)
    wanted = text_encoder or (keep.bottleneck.text_encoder if keep else None)
    skim = isinstance(recipe, QuotedRecipe)  # the paper's weights were pretrained on whole texts
    embedded = EmbeddedGraph.of(graph, text_encoder_for(graph, wanted, skim=skim))
    trainer = new_trainer(recipe, embedded, seed)
    if keep is None:
        trained, origin = (
            trainer.train(concepts, source),
            MINED if source is None else source.description,
        )
    else:
        trained, origin = _kept(keep.bottleneck, trainer), f"kept from a model of {keep.graph.name}"
    _note_absent_concepts(trained)
    if keep is None and concepts is None:
        unread = [name for name in graph.facts if name not in trained.bottleneck.facts]
        note_dropped("No concept reads these columns, as too few nodes share a value", unread)
    fitter: Fitter = trainer
    if all_labels:
        trained, fitter = _on_all_labels(trained)
    notes = (*trained.bottleneck.notes, *warnings, *_score_notes(trained.graph, keep is not None))
    trained = trained.with_bottleneck(replace(trained.bottleneck, notes=notes))
    fitter.begin_editing(trained.bottleneck)
    return Model(trained, Provenance(origin), lambda: fitter)


def main_concepts(
    graph: Graph, count: int = 24, *, text_encoder: str | None = None, seed: int = 0
) -> list[Topic]:
    """What the texts are mostly about, to gather into classes. No label is read."""
    require_graph(graph)
    if count < 2:
        raise ConceptError(f"Ask for at least 2 main concepts, not {count}.")
    if len(graph) > _SAMPLED:
        graph = graph.subgraph(np.random.default_rng(seed).choice(len(graph), _SAMPLED, False))
    return topics(EmbeddedGraph.of(graph, text_encoder_for(graph, text_encoder)), count, seed)


def _source(
    concept_list: Sequence[str] | str | Path | None, llm: str | None, about: str
) -> ConceptSource | None:
    if llm is not None:
        from gcb.concepts.llm import LLMSource

        return LLMSource(llm, about)
    if isinstance(concept_list, str | Path):
        return Listed.from_file(Path(concept_list))
    return None if concept_list is None else Listed(concept_list)


def _kept(model: Bottleneck, trainer: Trainer) -> ClassifiedGraph:
    concepts = trainer.adopt(model, (*model.concepts, *model.candidates))
    with progress.stage("Fitting the weights"):
        fitted = trainer.fit(concepts[: len(model.concepts)])
    return trainer.with_candidates(fitted, concepts[len(model.concepts) :])


def _note_absent_concepts(trained: ClassifiedGraph) -> None:
    is_shown = trained.presence.shown(trained.embedded.open_rows).max(axis=0) > 0
    absent = [name for name, shown in zip(trained.concepts, is_shown, strict=True) if not shown]
    note_dropped(
        "No node shows these concepts; word them as the texts would, or remove them", absent
    )


def _score_notes(graph: Graph, is_kept: bool) -> list[str]:
    if graph.unscored is None:
        return []
    counts = {part: int(graph.unscored[graph.labelled_rows(part)].sum()) for part in Part}
    left_out = " and ".join(f"{n:,} {part.name.lower()}" for part, n in counts.items() if n)
    why = "helped to choose the kept concepts, or " if is_kept else ""
    return [f"Scores leave out {left_out} nodes that {why}have a text that training also has."]


def _on_all_labels(validated: ClassifiedGraph) -> tuple[ClassifiedGraph, Fitter]:
    """Refit with the validation nodes too, keeping the calibration that they gave."""
    graph = validated.graph
    split = np.where(graph.labels == UNLABELLED, Part.UNUSED, Part.TRAIN).astype(np.int8)
    embedded = replace(validated.embedded, graph=replace(graph, split=split))
    fitter = fitter_of(validated.bottleneck, embedded)
    whole = fitter.fit(validated.bottleneck.concepts, validated)
    predictor = as_sure_as(validated.predictor, whole.predictor, validated.sample_activations)
    return whole.with_bottleneck(replace(whole.bottleneck, predictor=predictor)), fitter
