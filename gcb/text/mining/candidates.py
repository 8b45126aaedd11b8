"""From occurrences of noun phrases to a ranked list of the topical ones."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from gcb.text.mining.corpus import Corpus
from gcb.text.mining.grammar import Grammar, Span, Standing, Words
from gcb.text.mining.topicality import topicality


class _Bar(NamedTuple):
    support: int  # documents that must use a phrase
    lenient: bool  # whether copied passages and doubtful occurrences count
    enough: int  # with fewer phrases than this, the next bar is tried


_BARS = (_Bar(3, False, 300), _Bar(2, False, 150), _Bar(2, True, 40), _Bar(1, True, 0))
_WHOLE_SHARE = 0.2  # a phrase that is nearly always part of a longer one is a fragment of it
_LEADERS = 4
_TOPICAL, _TOPICAL_WORD = 1.6, 3.5
_MANY, _SLIGHT = 5, 1.05
_MOST_TOPICAL = 2  # beyond this, a phrase marks one series or one author more than a subject
_LONE_WORD = 0.5  # a single word needs stronger evidence than a phrase
_ALWAYS_KEPT = 200
_SHORT_TEXT = 25  # tokens


_Occurrence = tuple[int, int, Standing]


class _Candidate(NamedTuple):
    name: str
    words: Words
    documents: list[int]
    support: int


def ranked_phrases(grammar: Grammar) -> list[str]:
    """The best first: phrases that many documents use, and those documents alike."""
    found = _collect(grammar)
    candidates: dict[str, _Candidate] = {}
    for bar in _BARS:
        for key, uses in found.items():
            if len(uses) < bar.support or key in candidates:
                continue
            if candidate := _candidate(grammar, uses, bar):
                candidates[key] = candidate
        if len(candidates) >= bar.enough:
            break
    kept = [
        candidate
        for candidate in candidates.values()
        if (core := grammar.without_filler(candidate.words)) == candidate.words
        or grammar.key(core) not in candidates
    ]
    return _topical_first(grammar, kept) if kept else []


def _collect(grammar: Grammar) -> dict[str, list[_Occurrence]]:
    """The occurrences of each phrase, its variants included."""
    words = grammar.corpus.word_at.tolist()
    key_of = cache(grammar.key)
    found = defaultdict(list)
    for occurrence in grammar.occurrences():
        if key := key_of(tuple(words[occurrence[0] : occurrence[1]])):
            found[key].append(occurrence)
    return found


def _candidate(grammar: Grammar, uses: list[_Occurrence], bar: _Bar) -> _Candidate | None:
    corpus = grammar.corpus
    spans = _complete(corpus, uses, bar)
    if not spans:
        return None
    starts, ends, _ = zip(*uses, strict=True)
    documents = sorted(set(corpus.document_at.take(starts).tolist()))
    # A blurb or a signature pasted into many documents is one use of its phrases.
    support = min(len(documents), corpus.distinct_contexts(starts, ends))
    if (len(documents) if bar.lenient else support) < bar.support:
        return None
    name = grammar.name(spans, lenient=bar.lenient)
    if not name:
        return None
    return _Candidate(name, corpus.words_in(spans[0]), documents, support)


def _complete(corpus: Corpus, uses: list[_Occurrence], bar: _Bar) -> list[Span]:
    """The occurrences which show that the phrase is no fragment; none if it is one."""
    least = Standing.DOUBTFUL if bar.lenient else Standing.WHOLE
    whole = [(start, end) for start, end, standing in uses if standing >= least]
    if len(whole) >= max(bar.support - 1, _WHOLE_SHARE * len(uses)):
        return whole
    # What many different words precede stands by itself: "<any brand> espresso machine".
    parts = [(start, end) for start, end, standing in uses if not standing and end - start > 1]
    leaders = Counter(corpus.word_at[start - 1] for start, _ in parts)
    varied = len(parts) >= (2 if bar.lenient else _LEADERS) * max(leaders.values(), default=1)
    return whole + parts if varied else []


def _topical_first(grammar: Grammar, candidates: list[_Candidate]) -> list[str]:
    corpus = grammar.corpus
    names, words, documents, support = zip(*candidates, strict=True)
    lone = np.array([len(phrase) == 1 for phrase in words])
    if np.median(np.bincount(corpus.document_at)) < _SHORT_TEXT:
        # Titles share too few words to be compared, and have no room for boilerplate.
        lift = np.full(len(names), 2.0)
    else:
        lift = topicality(corpus, documents, words)
    uses = np.array(support)
    # A few documents can be alike by chance; for many, a slight likeness is evidence enough.
    topical = lift >= np.select([uses >= _MANY, lone], [_SLIGHT, _TOPICAL_WORD], _TOPICAL)
    worth = (np.minimum(lift.astype(float), _MOST_TOPICAL) - 1) * (uses - 0.9) ** 0.75
    order = np.argsort(-worth * np.where(lone, _LONE_WORD, 1), kind="stable")
    return [names[at] for rank, at in enumerate(order) if topical[at] or rank < _ALWAYS_KEPT]
