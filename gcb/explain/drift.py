"""New rows held against a model's own: scores, what moved, and what needs no review."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gcb.arrays import Floats, Mask, largest_first
from gcb.bottleneck.classified import Predictions
from gcb.bottleneck.metrics import ENOUGH_NODES, is_right
from gcb.bottleneck.new_nodes import NewNodes
from gcb.concepts.concept import same_words
from gcb.errors import ModelError
from gcb.explain import bulk
from gcb.explain.baseline import Baseline, Tally
from gcb.explain.familiarity import UNFAMILIAR
from gcb.explain.labelled_rows import LabelledRows
from gcb.explain.new_phrases import NewPhrase, new_phrases
from gcb.explain.scorecard import Scorecard
from gcb.explain.textless import baseline_of
from gcb.graph.graph import UNLABELLED, Rows

PRECISION = 0.95
LISTINGS = ("all", "to review", "without review", "unfamiliar", "mistakes")
_CLEAR = 3.5  # standard errors; among 400 concepts, chance alone seldom moves one that far
_FEWEST_ROWS = 3  # more or fewer than expected
_WORTH_TELLING = 0.2  # of the larger share: among many rows, any trifle is clear


@dataclass(frozen=True)
class Shift:
    """The share of nodes, from 0 to 1, that show a concept or are predicted as a class."""

    name: str
    before: float
    now: float


@dataclass(frozen=True)
class Triage:
    """Which new rows need no review: those that are confident enough, and not unfamiliar."""

    precision: float  # as asked for, from 0 to 1
    threshold: float | None  # of confidence; None if no threshold reaches that precision
    handled: int
    share: float
    reached: float | None  # the precision on the handled rows that have a label


@dataclass(frozen=True, eq=False, repr=False)
class Drift:
    """Arrays run over the new rows, in their order."""

    new: NewNodes

    def __repr__(self) -> str:
        moved = f"{len(self.classes)} classes and {len(self.concepts)} concepts moved"
        return f"<Drift of {self.new.count:,} rows: {self.flagged:.0%} unfamiliar, {moved}>"

    @property
    def baseline(self) -> Baseline:
        """Of the model's own graph."""
        return baseline_of(self.new.home)

    @cached_property
    def predictions(self) -> Predictions:
        """Of the new rows."""
        return self.new.predict(self.new.rows)

    @cached_property
    def unfamiliar(self) -> Floats:
        """As `predict(reasons=True)` gives it."""
        return bulk.unfamiliar(self.new, self.new.rows, self.predictions.confidence)

    @property
    def is_flagged(self) -> Mask:
        """Whether `unfamiliar` is 2 or more."""
        return self.unfamiliar >= UNFAMILIAR

    @property
    def flagged(self) -> float:
        """The share of the rows that are flagged; compare it with `baseline.flagged`."""
        return float(self.is_flagged.mean())

    @property
    def lacks_links(self) -> bool:
        """Whether the model reads neighbours, and these rows have under half the usual links."""
        new = self.new
        if not new.home.has_texts or new.bottleneck.own_weight == 1:
            return False
        return bool(2 * new.graph.degrees[: new.count].mean() < new.home.graph.degrees.mean())

    @property
    def labels(self) -> Rows:
        """Positions in `new.graph.classes`, which start with the model's."""
        return self.new.graph.labels[: self.new.count]

    @cached_property
    def is_wrong(self) -> Mask:
        """Which have a label, and were not given exactly that."""
        is_same = is_right(self.new.graph.answers(self.new.rows), self.predictions.answers())
        wrong: Mask = (self.labels != UNLABELLED) & ~is_same
        return wrong

    @cached_property
    def labelled(self) -> LabelledRows:
        """The rows that have a label."""
        return LabelledRows(self.new.home).with_rows(self.new)

    @property
    def scores(self) -> Scorecard | None:
        """Of the rows that have a label. A class that the model lacks counts as a mistake."""
        return self.labelled.scores

    @cached_property
    def classes(self) -> list[Shift]:
        """The predicted classes whose share clearly moved, the clearest first."""
        return self._shifts(self.new.classes, self.baseline.tally.classes, self._tally.classes)

    @cached_property
    def concepts(self) -> list[Shift]:
        """The concepts whose share clearly moved, the clearest first."""
        return self._shifts(self.new.concepts, self.baseline.tally.concepts, self._tally.concepts)

    @cached_property
    def phrases(self) -> list[NewPhrase]:
        """Frequent here, rare before, and in no concept."""
        return new_phrases(self.new, self.is_flagged)

    def triage(self, precision: float = PRECISION) -> Triage:
        """The threshold comes from the model's validation nodes, never from these rows' labels."""
        if not 0 < precision < 1:
            raise ModelError(f"A precision lies between 0 and 1, such as 0.95, not {precision}.")
        threshold = _threshold(self.baseline, precision)
        is_handled = self.is_handled(threshold)
        checked = is_handled & (self.labels != UNLABELLED)
        reached = float((~self.is_wrong[checked]).mean()) if checked.any() else None
        return Triage(
            precision, threshold, int(is_handled.sum()), float(is_handled.mean()), reached
        )

    def is_handled(self, threshold: float | None) -> Mask:
        """Which rows need no review under a `Triage.threshold`."""
        least = np.inf if threshold is None else threshold
        return (self.predictions.confidence >= least) & ~self.is_flagged

    def listing(self, triage: Triage, kind: str = "all", words: str = "") -> Rows:
        """The rows of a kind in LISTINGS that hold `words`, the most unfamiliar first."""
        is_handled, graph = self.is_handled(triage.threshold), self.new.graph
        kinds = np.ones_like(is_handled), ~is_handled, is_handled, self.is_flagged, self.is_wrong
        rows = largest_first(self.unfamiliar)
        rows = rows[kinds[LISTINGS.index(kind)][rows]]
        if not (wanted := same_words(words)):
            return rows
        texts = (f"{graph.ids[row]} {graph.documents[row]}" for row in rows.tolist())
        return rows.compress([wanted in same_words(text) for text in texts])

    def to_dict(self, precision: float = PRECISION) -> dict[str, Any]:
        """What `gcb drift --json` prints."""
        test = self.baseline.test
        return {
            "rows": self.new.count,
            "unfamiliar": self.flagged,
            "unfamiliar_before": self.baseline.flagged,
            "scores": self.scores and asdict(self.scores),
            "test_scores": test and asdict(test),
            "unknown_classes": self.labelled.unknown_classes,
            "seen_before": self.labelled.seen_before,
            "classes": list(map(asdict, self.classes)),
            "concepts": list(map(asdict, self.concepts)),
            "phrases": list(map(asdict, self.phrases)),
            "triage": asdict(self.triage(precision)),
            "notes": list(self.new.bottleneck.notes),
        }

    @cached_property
    def _tally(self) -> Tally:
        return Tally.of(self.new, self.new.rows)

    def _shifts(self, names: Sequence[str], old: Sequence[int], new: Sequence[int]) -> list[Shift]:
        """A two-proportion z-test on arcsine shares, which holds for rare ones too."""
        known, count = self.baseline.tally.nodes, self.new.count
        before, now = np.array(old) / known, np.array(new) / count
        angles = np.arcsin(np.sqrt(now)) - np.arcsin(np.sqrt(before))
        errors = 2 * np.abs(angles) / np.sqrt(1 / known + 1 / count)
        least = np.maximum(_WORTH_TELLING * np.maximum(before, now), _FEWEST_ROWS / count)
        has_moved = (errors >= _CLEAR) & (np.abs(now - before) >= least)
        order = largest_first(errors)
        moved = order[has_moved[order]].tolist()
        return [Shift(names[at], float(before[at]), float(now[at])) for at in moved]


def _threshold(baseline: Baseline, precision: float) -> float | None:
    """The lowest confidence above which enough validation nodes are that precise.

    The rule of succession keeps a short run of right answers from promising certainty.
    """
    counts = np.arange(1, len(baseline.is_right) + 1)
    is_precise = (baseline.is_right.cumsum() + 1) / (counts + 2) >= precision
    ends_a_tie = np.diff(baseline.confidence, append=-1) < 0
    good = np.flatnonzero(is_precise & ends_a_tie & (counts >= ENOUGH_NODES))
    return float(baseline.confidence[good[-1]]) if len(good) else None
