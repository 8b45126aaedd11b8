"""A model without its graph: no text, title, id or vector of any node."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NoReturn

import numpy as np

from gcb.arrays import Floats
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.interface import Presence
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.quoted import QuotedBottleneck
from gcb.concepts.concept import Concept, same_words
from gcb.concepts.finding import Finder
from gcb.errors import ModelError
from gcb.explain.baseline import Baseline
from gcb.explain.familiarity import FEWEST_NODES, Familiarity
from gcb.explain.slices import in_slice
from gcb.graph.graph import Part
from gcb.memo import kept_on_first_argument
from gcb.text.words import Words

Refit = Callable[[Sequence[Concept], ClassifiedGraph], ClassifiedGraph]


class NoPresence(Presence):
    """Whatever needs the stored nodes ends here."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """Says what the model cannot do."""
        raise ModelError(
            "This model was saved without its texts, so it can classify and explain new rows, but "
            "it has no nodes of its own to show and cannot be edited; open the full model for that."
        )

    embedded = property(_refuse)
    activations = alone = shown = candidates = lacks_evidence = trace = _refuse


@dataclass(frozen=True)
class Origin:
    """What is still said of the graph that is gone."""

    graph: str  # its name
    data_fingerprint: str
    scores: dict[str, Score]  # of "validation" and "test", after the rare phrases were dropped
    speaks_for: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Textless(ClassifiedGraph):
    """It serves as the `home` of new nodes."""

    has_texts: ClassVar[bool] = False

    origin: Origin
    familiarity: Familiarity
    baseline: Baseline
    pushes: Floats  # the `usual_pushes` that its graph gave

    @property
    def graph_name(self) -> str:
        return self.origin.graph

    @cached_property
    def scores(self) -> dict[Part, Score]:
        return {Part[name.upper()]: score for name, score in self.origin.scores.items()}

    @cached_property
    def speaks_for(self) -> list[int]:
        return list(self.origin.speaks_for)

    @cached_property
    def usual_pushes(self) -> Floats:
        return self.pushes

    @cached_property
    def fingerprint(self) -> str:
        return self.bottleneck.fingerprint


@kept_on_first_argument
def familiarity_of(home: ClassifiedGraph) -> Familiarity:
    """Of a model with or without texts."""
    return home.familiarity if isinstance(home, Textless) else Familiarity.of(home)


@kept_on_first_argument
def baseline_of(home: ClassifiedGraph) -> Baseline:
    """Of a model with or without texts."""
    return home.baseline if isinstance(home, Textless) else Baseline.of(home, familiarity_of(home))


def origin_of(home: ClassifiedGraph) -> Origin:
    """Of a model with or without texts."""
    if isinstance(home, Textless):
        return home.origin
    scores = {part.name.lower(): score for part, score in home.scores.items()}
    return Origin(home.graph.name, home.graph.fingerprint, scores, tuple(home.speaks_for))


def without_texts(home: ClassifiedGraph, refit: Refit) -> Textless:
    """Drops the phrases that few texts use, refits, and then drops the graph."""
    if isinstance(home, Textless):
        return home
    if not isinstance(home.bottleneck, QuotedBottleneck):
        raise ModelError(
            "Only a model of quoted concepts can be saved without its texts; train again with the "
            "default recipe."
        )
    concepts = _with_common_phrases(home, home.bottleneck)
    if not concepts:
        raise ModelError(
            f"No phrase of this model is used by {FEWEST_NODES} different texts, so nothing would "
            "be left of it without them; train on more nodes, or save it with its texts."
        )
    if tuple(concepts) != home.bottleneck.concepts:
        home = refit(concepts, home)
    note = (
        "This model was saved without its texts, and without the phrases that fewer than "
        f"{FEWEST_NODES} of them use."
    )
    fitted = replace(home.bottleneck, candidates=(), notes=(*home.bottleneck.notes, note))
    return Textless(
        fitted,
        NoPresence(),
        origin_of(home),
        familiarity_of(home),
        baseline_of(home),
        home.usual_pushes,
    )


def _with_common_phrases(home: ClassifiedGraph, model: QuotedBottleneck) -> list[Concept]:
    """A mined name comes from the texts too: one with rare words gives way to a phrase."""
    parts = {name: re.split(r"\s*[,:;()]\s*", name) for name in model.names}
    asked = [*model.phrases.names, *(part for each in parts.values() for part in each if part)]
    texts = dict(zip(asked, _texts_using(home, model, asked).tolist(), strict=True))
    kept: list[Concept] = []
    taken = set(map(same_words, model.names))
    for concept in model.concepts:
        column, is_open = concept.column, home.graph.split != Part.TEST
        family = [
            (phrase, strength)
            for phrase, strength in concept.family
            if (in_slice(home.graph, column, phrase)[is_open].sum() if column else texts[phrase])
            >= FEWEST_NODES
        ]
        if not family:
            continue
        name = concept.name
        if not column and any(0 < texts.get(part, 0) < FEWEST_NODES for part in parts[name]):
            numbered = (f"{family[0][0]} {number}" for number in range(2, len(taken) + 3))
            choices = (*(phrase for phrase, _ in family), *numbered)
            name = next(choice for choice in choices if same_words(choice) not in taken)
            taken.add(same_words(name))
        kept.append(replace(concept, name=name).with_family(family))
    return kept


def _texts_using(home: ClassifiedGraph, model: QuotedBottleneck, phrases: list[str]) -> Floats:
    """(phrases,) how many different texts use each, outside the test nodes."""
    graph, rules = home.graph, model.rules
    rows = np.flatnonzero(graph.split != Part.TEST).tolist()
    distinct = {same_words(graph.documents[row]): row for row in rows}
    words = home.embedded.words(rules).take(np.array(sorted(distinct.values()), np.int64))
    spellings = rules.distinct(phrases)
    found = Finder.of(Words.of(spellings, rules)).find(words)
    counts = np.bincount(found.phrases, minlength=len(spellings))
    by_key = dict(zip(rules.keys(spellings), counts.tolist(), strict=True))
    return np.array([by_key[key] for key in rules.keys(phrases)], np.float32)
