"""The words, and short runs of words, that several texts use."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Indices, Mask
from gcb.text.mining.wordlists import word_classes
from gcb.text.words import Words, extended

_LONGEST, _LONGEST_UNSPACED = 3, 8  # tokens
_WORD_TEXTS, _RUN_TEXTS = 2, 3
_LONGEST_WORD = 40
_SPELLINGS_COMPARED = 12


class Run(NamedTuple):
    wording: str  # as the texts most often write it, preferring lower case
    texts: int  # how many use it


def recurring_runs(texts: list[str], words: Words, limit: int, *, rare: bool = False) -> list[str]:
    """At most `limit`, the commonest first. With `rare`, a word needs only one text.

    A run opens with a word that carries meaning, a denial or a question word, and ends with one
    that carries meaning or a particle: "not received", "how long", "top up".
    """
    rules, form_at, english = words.rules, words.form_at, word_classes("en")
    lettered = [len(f) <= _LONGEST_WORD and any(map(str.isalpha, f)) for f in words.forms]
    spelled = np.array([len(form) > 1 for form in words.forms], bool) | words.form_is_unspaced
    content = (words.form_is_content & np.array(lettered, bool) & spelled)[form_at]
    is_word = np.array([form[0].isalnum() and "/" not in form for form in words.forms], bool)
    denial = words.forms_among(rules.denials)[form_at]
    opener = (content & ~words.denied) | denial | words.forms_among(english["questions"])[form_at]
    closer = content | words.forms_among(english["particles"])[form_at]
    unspaced = words.form_is_unspaced[form_at]

    firsts = np.flatnonzero(opener)
    keys, has_content, found = words.keys_at(firsts), content[firsts], []
    for step in range(_LONGEST_UNSPACED):
        lasts = firsts + step
        _, run_at = np.unique(keys, return_inverse=True)
        counts = _distinct(run_at, words.text_at(firsts))
        least = np.where(
            unspaced[firsts] | (step == 0), 1 if rare and not step else _WORD_TEXTS, _RUN_TEXTS
        )
        common = counts[run_at] >= least
        is_whole = ~unspaced[firsts] | _stands_free(words, run_at, firsts, lasts)
        good = common & has_content & closer[lasts] & is_whole
        found += _worded(texts, words, run_at[good], firsts[good], step, counts)
        going = common & is_word[form_at[lasts + 1]] & (unspaced[firsts] | (step + 1 < _LONGEST))
        firsts = firsts[going]
        keys = extended(keys[going], words.keys_at(firsts + step + 1))
        has_content = has_content[going] | content[firsts + step + 1]
    return [run.wording for run in sorted(found, key=lambda run: (-run.texts, run.wording))[:limit]]


def _distinct(run_at: Indices, values: NDArray[np.integer]) -> Indices:
    """For each run, how many different `values` its uses have."""
    pairs = np.unique(run_at.astype(np.int64) << 32 | values.astype(np.int64))
    return np.bincount(pairs >> 32)


def _stands_free(words: Words, run_at: Indices, firsts: Indices, lasts: Indices) -> Mask:
    """Without spaces, a run is a word if different characters stand on each side of it."""
    if not words.form_is_unspaced.any():
        return np.ones(len(firsts), bool)
    before, after = (_distinct(run_at, words.form_at[at]) for at in (firsts - 1, lasts + 1))
    is_free: Mask = (np.minimum(before, after)[run_at] >= 2) & (lasts > firsts)
    return is_free


def _worded(
    texts: list[str], words: Words, run_at: Indices, firsts: Indices, step: int, counts: Indices
) -> list[Run]:
    order = np.argsort(run_at, kind="stable")
    runs, starts, sizes = np.unique(run_at[order], return_index=True, return_counts=True)
    rank = np.arange(len(order)) - np.repeat(starts, sizes)
    sampled = order[rank % np.repeat(-(-sizes // _SPELLINGS_COMPARED), sizes) == 0]
    at = firsts[sampled]
    columns = run_at[sampled], words.text_at(at), words.offset_at[at], words.end_of(at + step)
    votes: dict[int, Counter[str]] = {run: Counter() for run in runs.tolist()}
    for run, text, start, end in zip(*(column.tolist() for column in columns), strict=True):
        wording = texts[text][start:end]
        votes[run][wording] += 5 if wording.islower() else 1
    return [
        Run(" ".join(max(seen, key=seen.__getitem__).replace("_", " ").split()), int(counts[run]))
        for run, seen in votes.items()
    ]
