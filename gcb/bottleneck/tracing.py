"""Traces of many nodes of one graph, which share the work that each would do for itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats, Indices, largest_first, ragged_take
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Presence, Trace, Use
from gcb.bottleneck.quoted import QuotedPresence
from gcb.bottleneck.quoted_trace import QuotedTrace
from gcb.graph.graph import Rows


@dataclass(frozen=True, eq=False)
class Tracer:
    """Its traces equal those of `Presence.trace`, for nodes that are not changed."""

    presence: Presence

    def traces(self, rows: Rows, activations: Floats) -> Iterator[Trace]:
        """Of a block of rows, with their (rows, concepts) activations."""
        presence, embedded = self.presence, self.presence.embedded
        if not isinstance(presence, QuotedPresence):
            yield from (presence.trace(Focus(embedded, row)) for row in rows.tolist())
            return
        alpha, own_scales = presence.bottleneck.alpha, np.ones(len(rows))
        if alpha < 1 and not presence.links.is_empty:
            own_scales = alpha + (1 - alpha) * presence.links.own_part(rows)
        for row, found, scale in zip(rows.tolist(), activations, own_scales.tolist(), strict=True):
            yield _IndexedTrace(presence, Focus(embedded, row), self._index, found, scale)

    @cached_property
    def _index(self) -> "_UseIndex":
        assert isinstance(self.presence, QuotedPresence)
        return _UseIndex.of(self.presence)


@dataclass(frozen=True, eq=False)
class _UseIndex:
    """Each use of a phrase, once for each concept that has it; by concept, node and amount."""

    keys: Indices  # concept × nodes + row
    uses: NDArray[np.int32]  # (entries, 3): the phrase, and its span
    amounts: Floats  # weight × strength
    users: NDArray[np.uint8]  # (concepts, nodes / 8) a bit for each node that has an entry

    @classmethod
    def of(cls, presence: QuotedPresence) -> Self:
        uses, strengths = presence.uses, presence.bottleneck.strengths
        first, at = ragged_take(strengths.indptr, uses.phrases.astype(np.int64))
        use = np.repeat(np.arange(len(uses.phrases)), np.diff(first))
        keys = strengths.indices[at].astype(np.int64) * len(uses) + uses.texts[use]
        amounts = uses.weights[use] * strengths.data[at]
        order = np.lexsort((-amounts, keys))
        table = np.column_stack([uses.phrases, uses.spans])[use[order]]
        users = np.zeros((strengths.shape[1], len(uses) // 8 + 1), np.uint8)
        concepts, rows = np.divmod(keys, len(uses))
        np.bitwise_or.at(users, (concepts, rows >> 3), (1 << (rows & 7)).astype(np.uint8))
        return cls(keys[order], table, amounts[order], users)


@dataclass(frozen=True, eq=False)
class _IndexedTrace(QuotedTrace):
    """Reads its ego-net only when it is asked for a neighbour's words."""

    index: _UseIndex
    found: Floats  # (concepts,) the activations
    own_scale: float  # how much the node's own text counts

    @cached_property
    def activations(self) -> Floats:
        return self.found

    def uses(self, concept: int, limit: int | None = None, row: int | None = None) -> list[Use]:
        is_fact = self._bottleneck.concepts[concept].column
        if is_fact or row not in (None, self.focus.row) or not self.found[concept]:
            return super().uses(concept, limit, row)
        index, start = self.index, concept * len(self.presence.uses)
        if row is None:
            rows = self._rows
            places = np.flatnonzero(index.users[concept, rows >> 3] >> (rows & 7) & 1)
            end = index.keys.searchsorted(start + rows[places], "right")
            counts = end - index.keys.searchsorted(start + rows[places])
            at = np.repeat(end - counts.cumsum(), counts) + np.arange(counts.sum())
            parts = index.amounts[at] * np.repeat(self._scales[places], counts)
            kept = largest_first(parts)[:limit]
            at, parts = at[kept], parts[kept]
        else:
            at = np.arange(*index.keys.searchsorted((start + row, start + row + 1)))[:limit]
            parts = index.amounts[at] * self.own_scale
        names = self._bottleneck.phrases.names
        total = float(self.found[concept]) ** (1 / self._bottleneck.recipe.power)
        columns = index.keys[at].tolist(), index.uses[at].tolist(), parts.tolist()
        return [
            Use(key - start, names[phrase], first, last, part / total)
            for key, (phrase, first, last), part in zip(*columns, strict=True)
        ]
