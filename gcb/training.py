"""`gcb.train`: from a graph to a Model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcb import progress
from gcb.bottleneck.classifier import Classifier, PlacedGraph
from gcb.bottleneck.pipeline import fit_bottleneck
from gcb.bottleneck.recipes import Recipe, recipe_named
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import ConceptSource, Listed
from gcb.errors import ConceptError, ModelError
from gcb.explain.edits import refit, set_gate
from gcb.graph.checks import require_trainable
from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.graph.splits import split_for_training
from gcb.model import Model
from gcb.storage import MINED, Provenance
from gcb.text.choice import text_encoder_for

MAX_CONCEPTS = 2000
_MOST_NAMED = 5


def train(
    graph: Graph,
    *,
    concepts: int | None = None,
    concept_list: Sequence[str] | str | Path | None = None,
    llm: str | None = None,
    about: str = "",
    source: ConceptSource | None = None,
    keep: Model | None = None,
    recipe: str | Recipe | None = None,
    text_encoder: str | None = None,
    all_labels: bool = False,
    seed: int = 0,
) -> Model:
    """Train a model. No text leaves this machine unless `llm` is given.

    concepts: K; by default 30, or 4 per class if that is more.
    concept_list: phrases, or a file with one a line, in place of the mined candidates.
    llm, about: the model that proposes candidates instead, and a sentence about the data for it.
    source: candidates from your own `ConceptSource`.
    keep: a model whose concepts and gates are kept exactly, and by default its recipe too.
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
        recipe = "default" if keep is None else keep.classifier.bottleneck.recipe
    recipe = recipe_named(recipe) if isinstance(recipe, str) else recipe

    require_trainable(graph)
    earlier = None if keep is None else keep.graph
    graph = split_for_training(graph, seed, all_labels=all_labels, earlier=earlier)
    encoder = text_encoder_for(graph, text_encoder)
    features = encoder.embed(graph.documents)
    fitted = fit_bottleneck(graph, features, encoder, recipe, seed, count=concepts, source=source)
    classifier = Classifier(PlacedGraph(graph, features, encoder, fitted.space), fitted)

    origin = MINED if source is None else source.description
    if keep is not None:
        origin = f"kept from a model of {keep.graph.name}"
        classifier = _with_concepts_of(keep, classifier)
    _note_absent_concepts(classifier)
    return Model(_on_all_labels(classifier) if all_labels else classifier, Provenance(origin))


def _source(
    concept_list: Sequence[str] | str | Path | None, llm: str | None, about: str
) -> ConceptSource | None:
    if llm is not None:
        from gcb.concepts.llm import LLMSource

        return LLMSource(llm, about)
    if isinstance(concept_list, str | Path):
        return Listed.from_file(Path(concept_list))
    return None if concept_list is None else Listed(concept_list)


def _note_absent_concepts(classifier: Classifier) -> None:
    fitted = classifier.bottleneck
    if fitted.space.floor_quantile is None:
        return
    present = classifier.sample_activations.any(dim=0).tolist()
    if absent := [
        name for name, is_on in zip(classifier.concepts, present, strict=True) if not is_on
    ]:
        named = ", ".join(absent[:_MOST_NAMED]) + (", …" if len(absent) > _MOST_NAMED else "")
        progress.note(
            f"No node shows {len(absent)} of the {len(present)} concepts ({named}). Word them as "
            "the texts would, or remove them."
        )


def _with_concepts_of(keep: Model, classifier: Classifier) -> Classifier:
    encoder, fitted = classifier.placed.text_encoder, classifier.bottleneck
    candidates = Phrases.embed(keep.classifier.bottleneck.candidates.names, encoder)
    notes = fitted.notes
    learned_from = {keep.graph.documents[row] for row in keep.graph.labelled_rows(Part.TRAIN)}
    graph = classifier.graph
    if seen := sum(graph.documents[row] in learned_from for row in graph.labelled_rows(Part.TEST)):
        notes += (f"The test score is optimistic: {seen:,} test nodes helped choose the concepts.",)
    kept = replace(classifier, bottleneck=replace(fitted, candidates=candidates, notes=notes))
    kept = refit(kept, Phrases.embed(keep.concepts, encoder))
    for concept, gate in keep.gates.items():
        kept = set_gate(kept, concept, gate)
    return kept


def _on_all_labels(validated: Classifier) -> Classifier:
    """Refit with the validation nodes too, keeping the calibration that they gave."""
    graph = validated.graph
    split = np.where(graph.labels == UNLABELLED, Part.UNUSED, Part.TRAIN).astype(np.int8)
    placed = replace(validated.placed, graph=replace(graph, split=split))
    whole = refit(replace(validated, placed=placed), validated.bottleneck.concepts)

    def spread(classifier: Classifier) -> float:
        logits = classifier.bottleneck.predictor.logits(validated.sample_activations)
        return max(float(logits.std(dim=1).mean()), 1e-9)

    predictor = whole.bottleneck.predictor.scaled(spread(validated) / spread(whole))
    return replace(whole, bottleneck=replace(whole.bottleneck, predictor=predictor))
