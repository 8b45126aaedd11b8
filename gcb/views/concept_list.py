"""A model's concepts by class, arranged for the Concepts page."""

from dataclasses import dataclass
from itertools import groupby

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.concepts.concept import Concept, same_words
from gcb.explain.profiles import concept_profiles
from gcb.memo import kept_on_first_argument

MOST_UNFOLDED = 120  # concepts; a longer list starts with its classes folded
_PHRASES_NAMED = 4


@dataclass(frozen=True)
class ListedConcept:
    """A row of the list."""

    name: str
    phrases: tuple[str, ...]  # a few, other than its name
    more_phrases: int
    weight: float  # for its class and before the gate, as a share of the heaviest concept's
    gate: float
    active: float  # the share of nodes that show it
    column: str  # that it reads; empty for the text


def some_phrases(concept: Concept, query: str = "") -> tuple[str, ...]:
    """The strongest few other than its name; first those that hold `query`."""
    others = [p for p in concept.phrases if same_words(p) != same_words(concept.name)]
    if concept.column and len(others) == 1 and concept.name.endswith(f" {others[0]}"):
        return ()
    return tuple(sorted(others, key=lambda p: query not in same_words(p))[:_PHRASES_NAMED])


@kept_on_first_argument
def by_class(classified: ClassifiedGraph, query: str = "") -> dict[str, list[ListedConcept]]:
    """The concepts that speak for each class, the heaviest first.

    With a `query`, those that hold it in their name, a phrase or their class.
    """
    concepts, weights = classified.bottleneck.concepts, classified.own_class_weights
    heaviest, profiles = max(1e-6, *map(abs, weights)), concept_profiles(classified)
    query = same_words(query)

    def class_of(at: int) -> str:
        return classified.classes[classified.speaks_for[at]]

    def matches(at: int) -> bool:
        words = class_of(at), concepts[at].name, concepts[at].column, *concepts[at].phrases
        return not query or any(query in same_words(each) for each in words)

    def listed(at: int) -> ListedConcept:
        concept = concepts[at]
        named = some_phrases(concept, query)
        more = len(concept.phrases) - len(named) - (concept.name in concept.phrases)
        numbers = weights[at] / heaviest, concept.gate, profiles[at].active
        return ListedConcept(concept.name, named, more if named else 0, *numbers, concept.column)

    found = filter(matches, classified.concepts_by_class)
    return {name: list(map(listed, group)) for name, group in groupby(found, class_of)}
