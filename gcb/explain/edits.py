"""Edits of the whole model. Each gives a new classifier that shares the large arrays."""

from dataclasses import dataclass, replace

import torch
from pydantic import JsonValue

from gcb.bottleneck.classifier import Classifier, same_words
from gcb.bottleneck.metrics import macro_f1
from gcb.concepts.filters import MAX_TOKENS
from gcb.concepts.phrases import Phrases
from gcb.errors import ConceptError
from gcb.graph.graph import Part, Rows

_LONGEST_PHRASE = 200


@dataclass(frozen=True)
class Edit:
    """A line of a model's history. Scores are validation macro-F1, or None without such nodes."""

    action: str
    before: float | None
    after: float | None
    fixed: int
    broken: int
    parent: str  # the fingerprint of the model that was edited
    note: str = ""
    # The Model method that made it, then its arguments. Empty in files of formats 1 and 2.
    call: tuple[JsonValue, ...] = ()


def set_gate(classifier: Classifier, concept: str, gate: float) -> Classifier:
    """A gate multiplies the fitted model's concept; no refit makes up for it."""
    if not 0 <= gate <= 1:
        raise ConceptError(f"A gate lies between 0 and 1, not at {gate}.")
    gates = classifier.bottleneck.gates.clone()
    gates[classifier.concept_index(concept)] = gate
    return replace(classifier, bottleneck=replace(classifier.bottleneck, gates=gates))


def phrase_of(classifier: Classifier, typed: str) -> Phrases:
    """A typed phrase with its own vector."""
    name = " ".join(typed.split())
    if not name or len(name.split()) > MAX_TOKENS or len(name) > _LONGEST_PHRASE:
        raise ConceptError(f"A concept is a phrase of 1 to {MAX_TOKENS} words.")
    for known in (classifier.bottleneck.concepts, classifier.bottleneck.candidates):
        if name in known.names:
            return known.take([known.names.index(name)])
    return Phrases((name,), classifier.placed.text_encoder.embed_typed([name]).float())


def add_concept(classifier: Classifier, typed: str) -> Classifier:
    phrase = _new_phrase(classifier, typed, classifier.concepts)
    return refit(classifier, classifier.bottleneck.concepts + phrase)


def remove_concept(classifier: Classifier, concept: str) -> Classifier:
    gone = classifier.concept_index(concept)
    if len(classifier.concepts) == 1:
        raise ConceptError("A model needs at least one concept; add another before removing this.")
    kept = (at for at in range(len(classifier.concepts)) if at != gone)
    return refit(_dismiss(classifier, gone), classifier.bottleneck.concepts.take(kept))


def reword_concept(classifier: Classifier, concept: str, typed: str) -> Classifier:
    """The new phrase is embedded afresh, and takes the old one's place and gate."""
    at, names = classifier.concept_index(concept), classifier.concepts
    phrase = _new_phrase(classifier, typed, names[:at] + names[at + 1 :])
    order = [*range(at), len(names), *range(at + 1, len(names))]
    concepts = (classifier.bottleneck.concepts + phrase).take(order)
    reworded = refit(_dismiss(classifier, at), concepts)
    return set_gate(reworded, phrase.names[0], float(classifier.bottleneck.gates[at]))


def resize(classifier: Classifier, count: int) -> Classifier:
    """Prune the present concepts, or add the best rejected candidates. Earlier edits stand."""
    fitted = classifier.bottleneck
    rejected = rejected_candidates(classifier)
    most = len(fitted.concepts) + len(rejected)
    if not 1 <= count <= most:
        raise ConceptError(f"This model can have from 1 to {most} concepts, not {count}.")
    trainer = classifier.placed.trainer(fitted)
    if count <= len(fitted.concepts):
        return refit(classifier, next(trainer.select(fitted.concepts, [count])))
    # Candidates that a fresh selection of this size would keep, the least like ours first.
    fresh = next(trainer.select(fitted.concepts + rejected, [count]))
    fresh = fresh.take(at for at, name in enumerate(fresh.names) if name in rejected.names)
    likeness = (fresh.vectors @ fitted.concepts.vectors.T).amax(dim=1)
    extra = fresh.take(likeness.argsort(stable=True)[: count - len(fitted.concepts)])
    return refit(classifier, fitted.concepts + extra)


def rejected_candidates(classifier: Classifier) -> Phrases:
    candidates, chosen = classifier.bottleneck.candidates, set(map(same_words, classifier.concepts))
    return candidates.take(
        at for at, name in enumerate(candidates.names) if same_words(name) not in chosen
    )


def refit(classifier: Classifier, concepts: Phrases) -> Classifier:
    """Fit the predictor to `concepts` with open gates, then put the gates back."""
    fitted = classifier.bottleneck
    gate_of = dict(zip(classifier.concepts, fitted.gates.tolist(), strict=True))
    gates = torch.tensor([gate_of.get(name, 1.0) for name in concepts.names])
    predictor = classifier.placed.trainer(fitted).fit(concepts)
    changed = replace(fitted, concepts=concepts, gates=gates, predictor=predictor)
    return replace(classifier, bottleneck=changed)


def validation_f1(classifier: Classifier) -> float | None:
    rows = classifier.graph.labelled_rows(Part.VALIDATION)
    if not len(rows):
        return None
    return macro_f1(classifier.graph.labels[rows], classifier.predictions.classes[rows])


def fixed_and_broken(before: Classifier, after: Classifier) -> tuple[Rows, Rows]:
    """The validation rows that became right, and those that became wrong."""
    rows = after.graph.labelled_rows(Part.VALIDATION)
    was, now = (
        each.predictions.classes[rows] == each.graph.labels[rows] for each in (before, after)
    )
    return rows[now & ~was], rows[was & ~now]


def record(
    action: str, before: Classifier, after: Classifier, note: str, call: tuple[JsonValue, ...]
) -> Edit:
    fixed, broken = fixed_and_broken(before, after)
    scores = validation_f1(before), validation_f1(after)
    return Edit(action, *scores, len(fixed), len(broken), before.fingerprint, note, call)


def _new_phrase(classifier: Classifier, typed: str, others: tuple[str, ...]) -> Phrases:
    if same_words(typed) in map(same_words, others):
        raise ConceptError(f"The model already has the concept {typed.strip()!r}.")
    return phrase_of(classifier, typed)


def _dismiss(classifier: Classifier, concept: int) -> Classifier:
    """Strike a concept from the candidates, so that raising K cannot bring it back."""
    candidates, gone = classifier.bottleneck.candidates, classifier.concepts[concept]
    kept = candidates.take(at for at, name in enumerate(candidates.names) if name != gone)
    return replace(classifier, bottleneck=replace(classifier.bottleneck, candidates=kept))
