"""From the columns that a user names to concepts."""

import numpy as np

from gcb.arrays import largest_first
from gcb.concepts.column_values import common_values
from gcb.concepts.concept import MAX_NAME_WORDS, Concept, fits, same_words
from gcb.concepts.facts import fact, fact_matrix
from gcb.graph.cells import Cells
from gcb.graph.graph import Graph, Part

_ALWAYS_KEPT = 12  # values of one column
_CHANCE = 3  # times what chance alone gives the evidence of a value


def offered_facts(view: Graph) -> list[Concept]:
    """Each column's values that tell most about the training labels. The columns take turns."""
    each = [_telling(view, _candidates(name, view.columns[name])) for name in view.facts]
    turns = range(max(map(len, each), default=0))
    concepts = (found[turn] for turn in turns for found in each if turn < len(found))
    return list({same_words(concept.name): concept for concept in concepts}.values())


def other_values(concept: Concept, view: Graph) -> list[str]:
    """Of the concept's column, the commonest first."""
    known = set(map(same_words, concept.phrases))
    values = (each.phrases[0] for each in _candidates(concept.column, view.columns[concept.column]))
    return [value for value in values if same_words(value) not in known][:_ALWAYS_KEPT]


def _candidates(column: str, cells: Cells) -> list[Concept]:
    concepts = (fact(column, value, cells) for value in common_values(cells))
    return [concept for concept in concepts if fits(concept.name, MAX_NAME_WORDS)]


def _telling(view: Graph, concepts: list[Concept]) -> list[Concept]:
    """All of a few; of many, those whose classes differ from the rest's by more than chance."""
    rows = view.labelled_rows(Part.TRAIN)
    if not len(rows) or not concepts:
        return concepts[:_ALWAYS_KEPT]
    members, stated = view.members(rows).astype(np.float32), fact_matrix(concepts, view)[rows]
    expected = np.outer(stated.sum(axis=0), members.mean(axis=0))
    evidence = (np.square(stated.T @ members - expected) / (expected + 1)).mean(axis=1)
    count = max(_ALWAYS_KEPT, min(np.count_nonzero(evidence > _CHANCE), 2 * len(view.classes)))
    return [concepts[at] for at in largest_first(evidence)[:count]]
