"""What a concept, or any phrase, does across the graph. Test nodes are left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcb.arrays import Floats, blocks, largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.quoted import QuotedPresence
from gcb.explain.sentences import in_context
from gcb.explain.slices import in_slice
from gcb.graph.graph import Graph, Part, Rows
from gcb.memo import kept_on_first_argument

_WEIGHT_WORTH_LISTING = 0.15  # of the concept's heaviest


@dataclass(frozen=True)
class Profile:
    """How common a concept is."""

    phrase: str  # its name
    active: float  # the share of nodes that show it; in the default recipe, in their own words
    typical: tuple[float, float, float]  # quartiles of its activation on those nodes
    highest: float
    strongest_in: str  # the class whose training nodes show it most


@dataclass(frozen=True)
class Firing:
    """A node that shows a concept."""

    node: str
    activation: float
    quote: str = ""  # empty where the model quotes nothing


@dataclass(frozen=True)
class PhraseProfile:
    """One phrase of a concept, and the text that it accounts for best."""

    phrase: str
    strength: float  # from 0 to 1
    texts: int  # in which it counts
    node: str | None = None
    example: tuple[str, str, str] = ("", "", "")  # the words before the quote, it, and those after


@dataclass(frozen=True)
class Preview:
    """A concept as it is, or would be, in the model."""

    profile: Profile
    strongest: list[Firing]
    phrases: list[
        PhraseProfile
    ]  # those that count most first; empty where the model quotes nothing


@kept_on_first_argument
def concept_profiles(classified: ClassifiedGraph) -> list[Profile]:
    """In the concepts' order."""
    shown = classified.presence.shown(classified.embedded.open_rows)
    return _profiles(classified, classified.concepts, shown, classified.sample_activations)


def candidate_profiles(classified: ClassifiedGraph) -> list[Profile]:
    """In the candidates' order."""
    if not (names := [concept.name for concept in classified.bottleneck.candidates]):
        return []
    shown = classified.presence.candidates(classified.embedded.open_rows)
    return _profiles(classified, names, shown, shown)


def _profiles(
    classified: ClassifiedGraph, names: Sequence[str], shown: Floats, activations: Floats
) -> list[Profile]:
    best, profiles = classified.class_means(shown).argmax(axis=0).tolist(), []
    for name, is_shown, column, label in zip(names, shown.T > 0, activations.T, best, strict=True):
        positive = column[is_shown]
        quantiles = np.quantile(positive, [0.25, 0.5, 0.75, 1]) if len(positive) else np.zeros(4)
        low, middle, high, highest = quantiles.tolist()
        active = len(positive) / len(column)
        profiles.append(
            Profile(name, active, (low, middle, high), highest, classified.classes[label])
        )
    return profiles


@kept_on_first_argument
def preview(classified: ClassifiedGraph, concept: int, limit: int = 8) -> Preview:
    """Of the concept at that position."""
    graph, presence = classified.graph, classified.presence
    rows = np.flatnonzero(graph.split != Part.TEST)
    if isinstance(presence, QuotedPresence):
        shown = (presence.own[:, [concept]] + presence.stated[:, [concept]]).toarray()[rows, 0]
    else:
        shown = np.concatenate([presence.shown(rows[b])[:, concept] for b in blocks(len(rows))])
    best = largest_first(shown)[:limit]
    best = rows[best[shown[best] > 0]]
    values = presence.shown(best)[:, concept].tolist()
    strongest = [
        Firing(graph.ids[row], value, _best_quote(classified, concept, row))
        for row, value in zip(best.tolist(), values, strict=True)
    ]
    return Preview(concept_profiles(classified)[concept], strongest, _phrases(classified, concept))


def weights_per_class(classified: ClassifiedGraph, concept: str) -> list[tuple[float, int]]:
    """(weight, class) wherever the concept speaks clearly for or against, the heaviest first."""
    weights = classified.class_weights[classified.concept_index(concept)].tolist()
    least = max(0.05, _WEIGHT_WORTH_LISTING * max(map(abs, weights)))
    return sorted(((w, label) for label, w in enumerate(weights) if abs(w) >= least), reverse=True)


def _best_quote(classified: ClassifiedGraph, concept: int, row: int) -> str:
    presence = classified.presence
    if not isinstance(presence, QuotedPresence):
        return ""
    if column := presence.bottleneck.concepts[concept].column:
        return classified.graph.columns[column][row]
    uses = presence.uses.take(np.array([row]))
    strengths = presence.bottleneck.strengths[uses.phrases][:, [concept]].toarray()[:, 0]
    start, end = uses.spans[(uses.weights * strengths).argmax()]
    return classified.embedded.passages([row])[0][start:end]


def _phrases(classified: ClassifiedGraph, concept: int) -> list[PhraseProfile]:
    presence, graph = classified.presence, classified.graph
    if not isinstance(presence, QuotedPresence):
        return []
    if (read := presence.bottleneck.concepts[concept]).column:
        return [_value(graph, read.column, *member) for member in read.family]
    family, uses = presence.bottleneck.concepts[concept].family, presence.uses
    position = {name: at for at, name in enumerate(presence.bottleneck.phrases.names)}
    members = np.array([position[phrase] for phrase, _ in family], np.int64)
    at = np.flatnonzero(np.isin(uses.phrases, members, kind="table"))
    rows: Rows = np.searchsorted(uses.first, at, side="right") - 1
    is_open = np.asarray(graph.split)[rows] != Part.TEST
    order = largest_first(uses.weights[at[is_open]])
    at, rows = at[is_open][order], rows[is_open][order]
    used, firsts, counts = np.unique(uses.phrases[at], return_index=True, return_counts=True)
    found = dict(
        zip(used.tolist(), zip(firsts.tolist(), counts.tolist(), strict=True), strict=True)
    )
    profiles = []
    for phrase, strength in family:
        if position[phrase] not in found:
            profiles.append(PhraseProfile(phrase, strength, 0))
            continue
        first, count = found[position[phrase]]
        passage = classified.embedded.passages([rows[first]])[0]
        example = in_context(passage, *uses.spans[at[first]].tolist())
        profiles.append(PhraseProfile(phrase, strength, count, graph.ids[rows[first]], example))
    return sorted(profiles, key=lambda profile: -profile.texts * profile.strength)


def _value(graph: Graph, column: str, value: str, strength: float) -> PhraseProfile:
    rows = np.flatnonzero(in_slice(graph, column, value) & (graph.split != Part.TEST))
    if not len(rows):
        return PhraseProfile(value, strength, 0)
    example = f"{column}: ", graph.columns[column][rows[0]], ""
    return PhraseProfile(value, strength, len(rows), graph.ids[rows[0]], example)
