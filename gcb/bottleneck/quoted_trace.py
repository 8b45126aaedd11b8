"""Following the default model's concepts from one node back to the words and cells behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from gcb.arrays import Floats, largest_first
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Trace, Use
from gcb.concepts.facts import stating
from gcb.concepts.finding import Uses
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import Rows
from gcb.text.words import Words

if TYPE_CHECKING:
    from gcb.bottleneck.quoted import QuotedBottleneck, QuotedPresence


@dataclass(frozen=True, eq=False)
class QuotedTrace(Trace):
    """Presence is a sum over the words of the ego-net's texts, so every share is exact."""

    presence: "QuotedPresence"
    focus: Focus

    @cached_property
    def activations(self) -> Floats:
        around = self._mean_weights @ self._texts
        return self._bottleneck.spreading.mixed(self._own, around) + self._stated

    @cached_property
    def text_only(self) -> Floats:
        return self._bottleneck.spreading.mixed(self._own, self._own) + self._stated

    @property
    def is_exact(self) -> bool:
        return True

    def lacks_evidence(self) -> bool:
        return bool(self._bottleneck.has_nothing(self.activations))

    def shares(self, concepts: Sequence[int]) -> tuple[Rows, Floats]:
        parts = self._texts[:, list(concepts)].toarray() * self._scales[:, None]
        parts /= self._totals[list(concepts)]
        parts[0] += self._stated[list(concepts)] > 0
        return self._rows, parts

    def influence(self, worth: Floats) -> tuple[Rows, Floats]:
        spread = self.activations - self._stated
        supplied = self._texts @ (worth * spread / self._totals) * self._scales
        supplied[0] += worth @ self._stated
        return self._rows, supplied

    def own_share(self, pushes: Floats) -> float:
        own = self._own * self._scales[0] / self._totals + (self._stated > 0)
        return float(pushes @ own / pushes.sum())

    def uses(self, concept: int, limit: int | None = None, row: int | None = None) -> list[Use]:
        if not self.activations[concept]:
            return []
        if column := (read := self._bottleneck.concepts[concept]).column:
            own, cells = self.focus.row, self.focus.embedded.graph.columns[column]
            return [Use(own, *stating(read, cells, own), 1.0, column)] * (row in (None, own))
        found, names = self._uses, self._bottleneck.phrases.names
        at = slice(None)
        if row is not None:
            places = np.flatnonzero(self._rows == row)
            at = slice(*found.first[places[0] : places[0] + 2]) if len(places) else slice(0)
        strengths = self._bottleneck.strengths_in(concept)
        shares = self._supplied[at] * strengths[found.phrases[at]] / self._totals[concept]
        kept = np.flatnonzero(shares)
        kept = kept[largest_first(shares[kept])[:limit]]
        columns = self._rows[self._use_texts[at][kept]], found.phrases[at][kept], shares[kept]
        return [
            Use(row, names[phrase], start, end, share)
            for row, phrase, share, (start, end) in zip(
                *(column.tolist() for column in columns),
                found.spans[at][kept].tolist(),
                strict=True,
            )
        ]

    def uses_in(self, row: int) -> list[tuple[int, Use]]:
        if not len(places := np.flatnonzero(self._rows == row)):
            return []
        found, names = self._uses, self._bottleneck.phrases.names
        at = np.arange(*found.first[places[0] : places[0] + 2])
        members = self._bottleneck.strengths[found.phrases[at]].tocoo()
        at, concepts = at[members.row], members.col
        supplied = self._supplied[at] * members.data
        kept = self.activations[concepts] > 0
        at, concepts = at[kept], concepts[kept]
        columns = (
            concepts,
            found.phrases[at],
            found.spans[at],
            supplied[kept] / self._totals[concepts],
        )
        return [
            (concept, Use(row, names[phrase], start, end, share))
            for concept, phrase, (start, end), share in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]

    @property
    def _bottleneck(self) -> "QuotedBottleneck":
        return self.presence.bottleneck

    @cached_property
    def _stated(self) -> Floats:
        """(concepts,) from the node's own cells. A typed text has none."""
        if not self._bottleneck.facts or self.focus.row == NEW_NODE:
            return np.zeros(len(self._bottleneck.concepts), np.float32)
        stated: Floats = self.presence.stated[[self.focus.row]].toarray()[0]
        return stated

    @property
    def _reach(self) -> tuple[Rows, Floats]:
        return self.focus.reach_by(self._bottleneck.link_weights)

    @cached_property
    def _rows(self) -> Rows:
        return self._reach[0][: 1 if self._bottleneck.alpha == 1 else None]

    @cached_property
    def _mean_weights(self) -> Floats:
        weights = self._reach[1][: len(self._rows)]
        mean_weights: Floats = weights / weights.sum()
        return mean_weights

    @cached_property
    def _scales(self) -> Floats:
        """(rows,) how much each text counts."""
        scales = self._mean_weights * np.float32(1 - self._bottleneck.alpha)
        scales[0] += self._bottleneck.alpha
        return scales

    @cached_property
    def _uses(self) -> Uses:
        focus, stored = self.focus, self.presence.uses
        found = stored.take(self._rows.clip(min=0))
        if focus.text is None:
            return found
        words = Words.of([focus.passage(focus.row)], self._bottleneck.rules)
        typed = self._bottleneck.weighed(words, focus.own_features)
        return found.replaced(np.zeros(1, np.int64), typed)

    @cached_property
    def _use_texts(self) -> Rows:
        return self._uses.texts

    @cached_property
    def _supplied(self) -> Floats:
        return self._uses.weights * self._scales[self._use_texts]

    @cached_property
    def _texts(self) -> csr_array:
        """(rows, concepts): v."""
        return self._uses.matrix(len(self._bottleneck.phrases)) @ self._bottleneck.strengths

    @cached_property
    def _own(self) -> Floats:
        own: Floats = self._texts[:1].toarray()[0]
        return own

    @cached_property
    def _totals(self) -> Floats:
        totals = (self._scales.astype(float) @ self._texts).clip(min=1e-30)
        return np.asarray(totals, np.float32)
