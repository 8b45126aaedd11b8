"""The phrases that are frequent in new rows, and that no concept covers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from gcb.arrays import Floats, Indices, Mask, largest_first
from gcb.bottleneck.new_nodes import NewNodes
from gcb.bottleneck.quoted import QuotedBottleneck
from gcb.concepts.finding import Finder
from gcb.text.language import even_sample
from gcb.text.rules import rules_for
from gcb.text.runs import recurring_runs
from gcb.text.words import Words

_MOST_READ, _MOST_RUNS = 20_000, 5000
_GROWTH = 3  # times its earlier share of the rows
_SURPRISE = 8  # log-likelihood ratio; chance reaches it about once in 30,000 phrases
_MOSTLY = 0.6  # of a word's rows; a longer phrase that has as many is offered in its place


@dataclass(frozen=True)
class NewPhrase:
    """Shares run from 0 to 1."""

    phrase: str
    rows: int  # with different texts, among at most 20,000 that are read
    share: float
    share_before: float | None  # None for a model without texts
    example: str  # the id of a row that uses it


def new_phrases(new: NewNodes, is_flagged: Mask, limit: int = 15) -> list[NewPhrase]:
    """The most surprising first.

    A model without texts cannot say what was rare before, so it gives the phrases that set the
    flagged rows apart from the other new ones.
    """
    model, home = new.bottleneck, new.home
    distinct = {text: row for row, text in enumerate(new.graph.documents[: new.count])}
    rows = even_sample(sorted(distinct.values()), _MOST_READ)
    passages = new.embedded.passages(rows)
    rules = model.rules if isinstance(model, QuotedBottleneck) else rules_for(passages)
    words = Words.of(passages, rules)
    covered = set(rules.keys([phrase for concept in model.concepts for phrase in concept.phrases]))
    runs = rules.distinct(recurring_runs(passages, words, _MOST_RUNS))
    runs = [run for run, key in zip(runs, rules.keys(runs), strict=True) if key not in covered]
    if not runs:
        return []
    finder = Finder.of(Words.of(runs, rules))
    users = finder.find(words).matrix(len(runs)).tocsc()
    counts = np.diff(users.indptr)
    if home.has_texts:
        known = home.embedded.words(rules).take(home.embedded.open_rows)
        now, total = counts, len(rows)
        before, others = np.bincount(finder.find(known).phrases, minlength=len(runs)), len(known)
    else:
        now, total = users.T @ is_flagged[rows].astype(np.int64), int(is_flagged[rows].sum())
        before, others = counts - now, len(rows) - total
    at = np.flatnonzero(now * others > _GROWTH * before * total)
    surprise = _surprise(now[at], total, before[at], others)
    order = at[largest_first(surprise)][: np.count_nonzero(surprise >= _SURPRISE)][: 10 * limit]
    chosen = _without_overlaps({runs[at]: int(counts[at]) for at in order.tolist()})[:limit]
    return [
        NewPhrase(
            runs[at],
            int(counts[at]),
            float(counts[at] / len(rows)),
            float(before[at] / others) if home.has_texts else None,
            new.graph.ids[rows[users.indices[users.indptr[at]]]],
        )
        for at in map(runs.index, chosen)
    ]


def _surprise(now: Indices, total: int, before: Indices, others: int) -> Floats:
    """The log-likelihood ratio of two rates against one."""
    rate = (now + before) / max(total + others, 1)
    ratios: Floats = xlogy(now, now / (rate * total)) + xlogy(before, before / (rate * others))
    return ratios


def _without_overlaps(rows_of: dict[str, int]) -> list[str]:
    """In order; of phrases that hold one another, only one: the longest that has most rows."""

    def holds(longer: str, shorter: str) -> bool:
        return shorter.casefold() in longer.casefold()

    chosen: list[str] = []
    for phrase, rows in rows_of.items():
        fuller = (p for p, count in rows_of.items() if holds(p, phrase) and count >= _MOSTLY * rows)
        best = max(fuller, key=len)
        if not any(holds(best, other) or holds(other, best) for other in chosen):
            chosen.append(best)
    return chosen
