"""From occurrences of noun phrases to a ranked list of the topical ones."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from gcb.concepts.mining.grammar import Grammar, Standing
from gcb.concepts.mining.topicality import topicality

_WHOLE_SHARE = 0.2  # a phrase that is nearly always part of a longer one is a fragment of it
_ENOUGH = 60  # below this many phrases, weaker evidence is accepted
_TOPICAL = 1.5


@dataclass(slots=True)
class _Uses:
    documents: set[int] = field(default_factory=set)
    count: int = 0
    whole: list[tuple[int, int]] = field(default_factory=list)
    doubtful: list[tuple[int, int]] = field(default_factory=list)


def ranked_phrases(grammar: Grammar, limit: int) -> list[str]:
    """The best first: phrases that many documents use, and those documents alike."""
    corpus = grammar.corpus
    found = _collect(grammar)
    named: dict[str, _Uses] = {}
    for least, lenient in ((3, False), (2, False), (2, True), (1, True)):
        for uses in found:
            spans = uses.whole + uses.doubtful if lenient else uses.whole
            if min(len(uses.documents), len(spans) + 1) < least:
                continue
            if len(spans) < _WHOLE_SHARE * uses.count:
                continue
            if name := grammar.name(*zip(*spans, strict=True)):
                named.setdefault(name, uses)
        if len(named) >= _ENOUGH:
            break
    if not named:
        return []
    names = list(named)
    documents = [sorted(uses.documents) for uses in named.values()]
    own = [corpus.word_at[slice(*(uses.whole or uses.doubtful)[0])] for uses in named.values()]
    lift = topicality(corpus, documents, own)
    spread = np.array([len(rows) for rows in documents])
    single = np.array([len(words) == 1 for words in own])
    # A few documents are alike by chance, so the evidence grows with their number.
    evidence = (np.minimum(lift, 4) - 1) * np.sqrt(spread - 1)
    scores = evidence * np.where(single, 0.4, 1)
    if np.median(np.bincount(corpus.document_at)) < 25:
        scores = np.sqrt(spread) * np.where(single, 0.6, 1.2) * np.clip(lift, 1, 2) ** 0.5
    order = np.argsort(-scores, kind="stable")
    good = (scores >= 1.6)[order] | (np.arange(len(order)) < 200)
    good |= (~single & (lift >= 1.6))[order]
    return [names[position] for position in order[good][:limit]]


def _collect(grammar: Grammar) -> list[_Uses]:
    words = grammar.corpus.word_at.tolist()
    document_at = grammar.corpus.document_at.tolist()
    by_key: defaultdict[str | None, _Uses] = defaultdict(_Uses)
    by_words: dict[tuple[int, ...], _Uses] = {}
    for start, end, standing in grammar.occurrences():
        phrase = tuple(words[start:end])
        uses = by_words.get(phrase)
        if uses is None:
            uses = by_words[phrase] = by_key[grammar.key(phrase)]
        uses.count += 1
        uses.documents.add(document_at[start])
        if standing is Standing.WHOLE:
            uses.whole.append((start, end))
        elif standing is Standing.DOUBTFUL:
            uses.doubtful.append((start, end))
    by_key.pop(None, None)
    return list(by_key.values())
