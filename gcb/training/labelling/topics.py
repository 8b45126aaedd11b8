"""A graph's main concepts, found with no labels and no classes, for a person to gather."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcb import progress
from gcb.arrays import largest_first
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.concepts.concept import NO_PHRASES, same_words
from gcb.concepts.finding import Finder
from gcb.errors import ConceptError
from gcb.text.mining import mine_phrases
from gcb.text.rules import rules_for
from gcb.text.runs import recurring_runs
from gcb.text.words import Words
from gcb.training.labelling.positions import Positions, clusters, one_hot

_MOST_PHRASES, _SHOWN, _SMALLEST_MEAN = 3000, 4, 8
_OWN_WEIGHT = 0.5
_RUN_WORTH = 0.5  # beside a noun phrase, which reads better


class Topic(NamedTuple):
    """A group of like nodes, and the phrases that set it apart, the most telling first."""

    phrases: tuple[str, ...]
    share: float  # of the nodes, from 0 to 1
    example: str  # the id of its most typical node


def topics(embedded: EmbeddedGraph, count: int, seed: int) -> list[Topic]:
    """Up to `count`, the largest first."""
    graph, rows = embedded.graph, np.flatnonzero(embedded.features.any(axis=1))
    documents, passages = [graph.documents[row] for row in rows], embedded.passages(rows.tolist())
    with progress.stage("Mining phrases"):
        rules = rules_for(documents)
        words, mined = Words.of(passages, rules), mine_phrases(documents, _MOST_PHRASES)
        runs = recurring_runs(passages, words, _MOST_PHRASES)
        phrases = rules.distinct([*mined, *runs])
    if not phrases:
        raise ConceptError(NO_PHRASES)
    count = min(count, max(2, len(rows) // _SMALLEST_MEAN), len(rows))
    points = Positions.of(embedded.features, embedded.links, rows).mixed(_OWN_WEIGHT)
    centres, nearest = clusters(points, count, np.random.default_rng(seed))
    users = Finder.of(Words.of(phrases, rules)).find(words).matrix(len(phrases))
    inside = (users.T @ one_hot(nearest, count)).T
    worth = inside**2 / (inside.sum(axis=0) + 2)  # common in the group, and rare outside it
    worth[:, len(rules.distinct(mined)) :] *= _RUN_WORTH
    sizes, found = np.bincount(nearest, minlength=count), []
    for group in largest_first(sizes).tolist():
        best = [phrases[at] for at in largest_first(worth[group])[:30] if worth[group, at]]
        if best:
            example = graph.ids[rows[(points @ centres[group]).argmax()]]
            found.append(Topic(_unlike(best), float(sizes[group] / len(rows)), example))
    return found


def gathered(found: Sequence[Topic], names: Sequence[str]) -> dict[str, str]:
    """Classes for training, from a class name for each topic; a blank leaves its topic out."""
    groups: dict[str, list[Topic]] = {}
    spelling: dict[str, str] = {}
    for topic, name in zip(found, names, strict=True):
        if key := same_words(name):
            groups.setdefault(spelling.setdefault(key, name.strip()), []).append(topic)
    return {
        name: ", ".join(dict.fromkeys(phrase for topic in group for phrase in topic.phrases))
        for name, group in groups.items()
    }


def _unlike(phrases: list[str]) -> tuple[str, ...]:
    """The first few of which none holds another."""
    kept: list[str] = []
    for phrase in phrases:
        if not any(a.lower() in b.lower() for k in kept for a, b in ((k, phrase), (phrase, k))):
            kept.append(phrase)
    return tuple(kept[:_SHOWN])
