"""The words, and short runs of words, that texts use."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Indices, Mask, largest_first
from gcb.text.mining.wordlists import word_classes
from gcb.text.words import Words, extended

_LONGEST, _LONGEST_UNSPACED = 3, 8  # tokens
_ALWAYS_KEPT = 6000  # beyond these, a word needs two texts and a run three
_BOUND = 0.8  # a run with one word beside it this often is a piece of something longer
_LONGEST_WORD = 40
_SPELLINGS_COMPARED = 12


class _Runs(NamedTuple):
    """Of one length."""

    length: int
    texts: Indices  # (runs,) how many use each
    run_at: Indices  # (uses,)
    firsts: Indices  # (uses,) tokens


def recurring_runs(texts: list[str], words: Words, limit: int) -> list[str]:
    """At most `limit`, the commonest first, as the texts most often write them.

    A run opens with a word that carries meaning, a denial or a question word, and ends with one
    that carries meaning or a particle: "not received", "how long", "top up".
    """
    found = list(_runs(words))
    worth = np.concatenate([runs.texts - (runs.length > 1) for runs in found])
    count = max(np.count_nonzero(worth > 1), min(_ALWAYS_KEPT, np.count_nonzero(worth > 0)))
    order = largest_first(worth)[: min(count, limit)]
    starts = np.cumsum([0, *(len(runs.texts) for runs in found)])
    is_kept = np.zeros(len(worth), bool)
    is_kept[order] = True
    wordings: dict[int, str] = {}
    for runs, start in zip(found, starts, strict=False):
        numbers = runs.run_at + start
        kept = is_kept[numbers]
        wordings |= _wordings(texts, words, numbers[kept], runs.firsts[kept], runs.length)
    return [wordings[number] for number in order.tolist()]


def _runs(words: Words) -> Iterator[_Runs]:
    form_at, english = words.form_at, word_classes("en")
    lettered = [1 < len(f) <= _LONGEST_WORD and any(map(str.isalpha, f)) for f in words.forms]
    is_spelled = np.array(lettered, bool) | words.form_is_unspaced
    content = (words.form_is_content & is_spelled)[form_at]
    is_word = np.array([form[0].isalnum() and "/" not in form for form in words.forms], bool)
    opens = words.forms_among((*words.rules.denials, *english["questions"]))[form_at]
    closes = content | words.forms_among(english["particles"])[form_at]
    unspaced = words.form_is_unspaced[form_at]

    firsts = np.flatnonzero((content & ~words.denied) | opens)
    keys, has_content = words.keys_at(firsts), content[firsts]
    for step in range(_LONGEST_UNSPACED):
        lasts = firsts + step
        _, run_at = np.unique(keys, return_inverse=True)
        texts = np.bincount(np.unique(run_at << 32 | words.text_at(firsts)) >> 32)
        good = has_content & closes[lasts]
        if step:
            good &= ~_is_piece(words, run_at, firsts - 1) & ~_is_piece(words, run_at, lasts + 1)
        else:
            good &= ~unspaced[firsts]  # one character is seldom a word
        yield _Runs(step + 1, texts * (np.bincount(run_at, good) > 0), run_at[good], firsts[good])
        has_room = unspaced[firsts] | (step + 1 < _LONGEST)
        going = (texts[run_at] > 1) & is_word[form_at[lasts + 1]] & has_room
        firsts = firsts[going]
        keys = extended(keys[going], words.keys_at(firsts + step + 1))
        has_content = has_content[going] | content[firsts + step + 1]


def _is_piece(words: Words, run_at: Indices, beside: Indices) -> Mask:
    """Per use: whether its run nearly always has one and the same word on that side."""
    forms = words.form_at[beside]
    pairs, counts = np.unique(
        (run_at << 32 | forms)[words.form_is_content[forms]], return_counts=True
    )
    uses = np.bincount(run_at)
    most = np.zeros_like(uses)
    np.maximum.at(most, pairs >> 32, counts)
    is_piece: Mask = (most >= _BOUND * uses)[run_at]
    return is_piece


def _wordings(
    texts: list[str], words: Words, run_at: NDArray[np.integer], firsts: Indices, length: int
) -> dict[int, str]:
    """Each run's commonest spelling among a few of its uses, preferring lower case."""
    order = np.argsort(run_at, kind="stable")
    runs, starts, sizes = np.unique(run_at[order], return_index=True, return_counts=True)
    rank = np.arange(len(order)) - np.repeat(starts, sizes)
    sampled = order[rank % np.repeat(-(-sizes // _SPELLINGS_COMPARED), sizes) == 0]
    at = firsts[sampled]
    columns = run_at[sampled], words.text_at(at), words.offset_at[at], words.end_of(at + length - 1)
    votes: dict[int, Counter[str]] = {run: Counter() for run in runs.tolist()}
    for run, text, start, end in zip(*(column.tolist() for column in columns), strict=True):
        wording = texts[text][start:end]
        votes[run][wording] += 5 if wording.islower() else 1
    return {
        run: " ".join(max(seen, key=seen.__getitem__).replace("_", " ").split())
        for run, seen in votes.items()
    }
