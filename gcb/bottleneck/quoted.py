"""The default model: a concept is present only where a text uses one of its phrases.

u_ip = weight of phrase p in text i, 0 unless the text uses p
v_ik = Σ_p u_ip · s_pk, with s_pk the strength of p in concept k
a_k  = (α · v_k + (1 − α) · P²v_k / P²1) ^ power
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from gcb.arrays import Floats, Halves, Mask, largest_first
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Bottleneck, Presence, Trace, Use
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.bottleneck.spreading import Links
from gcb.concepts.concept import Concept
from gcb.concepts.finding import Finder, Uses
from gcb.graph.graph import Rows
from gcb.text.words import WordRules, Words


@dataclass(frozen=True)
class Spreading:
    """From the concepts in each text to their activations."""

    own_weight: float
    power: float
    floor: float

    def at(self, own: csr_array, links: Links, rows: Rows) -> Floats:
        """(rows, concepts) activations from the (nodes, concepts) presence v."""
        values = own[rows].toarray()
        is_alone = self.own_weight == 1 or links.is_empty
        return self.mixed(values, values if is_alone else links.mean(own, rows))

    def mixed(self, own: Floats, around: Floats) -> Floats:
        """From v and its two-hop mean, which have one shape."""
        mix = np.float32(self.own_weight) * own + np.float32(1 - self.own_weight) * around
        is_present = (mix >= self.floor) | (own > 0)
        activations: Floats = np.power(mix, self.power, out=np.zeros_like(mix), where=is_present)
        return activations


def strength_matrix(concepts: Sequence[Concept], phrases: Sequence[str]) -> csr_array:
    """(phrases, concepts): s."""
    position = {phrase: at for at, phrase in enumerate(phrases)}
    members = [position[phrase] for concept in concepts for phrase in concept.phrases]
    strengths = [strength for concept in concepts for strength in concept.strengths]
    first = np.cumsum([0, *(len(concept.phrases) for concept in concepts)])
    parts = np.array(strengths, np.float32), np.array(members, np.int64), first
    return csc_array(parts, shape=(len(phrases), len(concepts))).tocsr()


def phrases_of(concepts: Sequence[Concept]) -> list[str]:
    """Each phrase of any of the concepts once, in an order that does not depend on theirs."""
    return sorted({phrase for concept in concepts for phrase in concept.phrases})


@dataclass(frozen=True, eq=False, kw_only=True)
class QuotedBottleneck(Bottleneck):
    """`phrases` holds the meaning of each of `phrases_of(concepts)`, centred like the texts."""

    quotes: ClassVar[bool] = True

    recipe: QuotedRecipe
    rules: WordRules
    centre: Floats  # (width,) the mean vector of the training texts
    phrase_centre: Floats  # (width,) and that of the phrases that they use
    alpha: float

    @property
    def own_weight(self) -> float:
        return self.alpha

    @property
    def encoder_titles(self) -> tuple[str, str]:
        return "what it and its neighbours say", "what it says itself"

    @property
    def spreading(self) -> Spreading:
        """From v to the activations."""
        return Spreading(self.alpha, self.recipe.power, self.recipe.floor)

    @cached_property
    def strengths(self) -> csr_array:
        """(phrases, concepts)."""
        return strength_matrix(self.concepts, self.phrases.names)

    def strengths_in(self, concept: int) -> Floats:
        """(phrases,) one column of `strengths`. SciPy's indexing would take most of a click."""
        columns, found = self._strength_columns, np.zeros(len(self.phrases), np.float32)
        members = slice(*columns.indptr[concept : concept + 2])
        found[columns.indices[members]] = columns.data[members]
        return found

    @cached_property
    def _strength_columns(self) -> csc_array:
        return self.strengths.tocsc()

    @cached_property
    def finder(self) -> Finder:
        """Finds `phrases` in texts."""
        return Finder.of(Words.of(self.phrases.names, self.rules))

    def weighed(self, words: Words, features: Halves) -> Uses:
        """u, for texts with these words and (texts, width) vectors."""
        found = self.finder.find(words)
        return self.recipe.weighing(found, features, self.centre, self.phrases.vectors)

    def presence(
        self, embedded: EmbeddedGraph, earlier: Presence | None = None
    ) -> "QuotedPresence":
        if isinstance(earlier, QuotedPresence) and earlier.embedded.has_texts_of(embedded):
            return QuotedPresence(self, embedded, self._updated(earlier))
        uses = self.weighed(embedded.words(self.rules), embedded.features)
        return QuotedPresence(self, embedded, uses)

    def _updated(self, earlier: "QuotedPresence") -> Uses:
        """Only the texts that use a phrase that came or went are weighed again."""
        before, embedded = earlier.bottleneck.phrases.names, earlier.embedded
        position = {phrase: at for at, phrase in enumerate(self.phrases.names)}
        if not (changed := sorted(position.keys() ^ set(before))):
            return earlier.uses
        words = embedded.words(self.rules)
        _, tokens, _ = Finder.of(Words.of(changed, self.rules)).occurrences(words)
        rows = np.unique(words.text_at(tokens))
        renumbered = np.array([position.get(phrase, 0) for phrase in before], np.int32)
        uses = replace(earlier.uses, phrases=renumbered[earlier.uses.phrases])
        return uses.replaced(rows, self.weighed(words.take(rows), embedded.features[rows]))

    def _deciding_parts(self) -> Iterator[object]:
        yield from (self.recipe, self.rules, self.centre, self.alpha)


@dataclass(frozen=True, eq=False)
class QuotedPresence(Presence):
    """Only the uses of phrases are kept; activations are spread from them when asked for."""

    bottleneck: QuotedBottleneck
    embedded: EmbeddedGraph
    uses: Uses

    @cached_property
    def own(self) -> csr_array:
        """(nodes, concepts): v."""
        return self.uses.matrix(len(self.bottleneck.phrases)) @ self.bottleneck.strengths

    def activations(self, rows: Rows) -> Floats:
        return self.bottleneck.spreading.at(self.own, self.embedded.links, rows)

    def alone(self, rows: Rows) -> Floats:
        own = self.own[rows].toarray()
        return self.bottleneck.spreading.mixed(own, own)

    def all_activations(self) -> Iterator[tuple[Rows, Floats]]:
        if self.bottleneck.alpha == 1 or self.embedded.links.is_empty:
            yield from super().all_activations()
            return
        for block, around in self.embedded.links.means(self.own):
            mixed = self.bottleneck.spreading.mixed(self.own[block].toarray(), around)
            yield np.arange(block.start, block.stop), mixed

    def shown(self, rows: Rows) -> Floats:
        return self.alone(rows)

    def candidates(self, rows: Rows) -> Floats:
        candidates, rules = self.bottleneck.candidates, self.bottleneck.rules
        phrases = phrases_of(candidates)
        found = Finder.of(Words.of(phrases, rules)).find(self.embedded.words(rules).take(rows))
        sums = found.matrix(len(phrases)) @ strength_matrix(candidates, phrases)
        capped: Floats = sums.toarray().clip(max=1)
        return capped

    def lacks_evidence(self, rows: Rows, activations: Floats, *, alone: bool = False) -> Mask:
        return _has_nothing(self.bottleneck, activations)

    def trace(self, focus: Focus) -> "QuotedTrace":
        return QuotedTrace(self, focus)


@dataclass(frozen=True, eq=False)
class QuotedTrace(Trace):
    """Presence is a sum over the words of the ego-net's texts, so every share is exact."""

    presence: QuotedPresence
    focus: Focus

    @cached_property
    def activations(self) -> Floats:
        return self._bottleneck.spreading.mixed(self._own, self._mean_weights @ self._texts)

    @cached_property
    def text_only(self) -> Floats:
        return self._bottleneck.spreading.mixed(self._own, self._own)

    @property
    def is_exact(self) -> bool:
        return True

    def lacks_evidence(self) -> bool:
        return bool(_has_nothing(self._bottleneck, self.activations))

    def shares(self, concepts: Sequence[int]) -> tuple[Rows, Floats]:
        parts = self._texts[:, list(concepts)].toarray() * self._scales[:, None]
        return self._rows, parts / self._totals[list(concepts)]

    def influence(self, worth: Floats) -> tuple[Rows, Floats]:
        return self._rows, self._texts @ (worth * self.activations / self._totals) * self._scales

    def own_share(self, pushes: Floats) -> float:
        return float(pushes @ (self._own * self._scales[0] / self._totals) / pushes.sum())

    def uses(self, concept: int, limit: int | None = None, row: int | None = None) -> list[Use]:
        if not self.activations[concept]:
            return []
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
    def _bottleneck(self) -> QuotedBottleneck:
        return self.presence.bottleneck

    @cached_property
    def _rows(self) -> Rows:
        return self.focus.reach[0][: 1 if self._bottleneck.alpha == 1 else None]

    @cached_property
    def _mean_weights(self) -> Floats:
        weights = self.focus.reach[1][: len(self._rows)]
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


def _has_nothing(bottleneck: Bottleneck, activations: Floats) -> Mask:
    nothing: Mask = ~(activations @ bottleneck.gates > 0)
    return nothing
