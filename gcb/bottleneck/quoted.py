"""The default model: a concept is present only where a text uses one of its phrases.

u_ip = weight of phrase p in text i, 0 unless the text uses p
v_ik = Σ_p u_ip · s_pk, with s_pk the strength of p in concept k
a_k  = (α · v_k + (1 − α) · P²v_k / P²1) ^ power

A concept that reads a column is not spread: its activation is the strength of the node's own cell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from gcb.arrays import Floats, Halves, Mask
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Bottleneck, Presence
from gcb.bottleneck.quoted_trace import QuotedTrace
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.bottleneck.spreading import Links
from gcb.concepts.concept import Concept
from gcb.concepts.facts import fact_matrix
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
    worded = [concept for concept in concepts if not concept.column]
    members = [position[phrase] for concept in worded for phrase in concept.phrases]
    strengths = [strength for concept in worded for strength in concept.strengths]
    first = np.cumsum([0, *(0 if each.column else len(each.phrases) for each in concepts)])
    parts = np.array(strengths, np.float32), np.array(members, np.int64), first
    return csc_array(parts, shape=(len(phrases), len(concepts))).tocsr()


def phrases_of(concepts: Sequence[Concept]) -> list[str]:
    """Each phrase that the concepts look for in a text, in an order that is not theirs."""
    return sorted({phrase for each in concepts if not each.column for phrase in each.phrases})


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

    def has_nothing(self, activations: Floats) -> Mask:
        """Which of (..., concepts) activations have no concept that passes its gate."""
        nothing: Mask = ~(activations @ self.gates > 0)
        return nothing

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

    @cached_property
    def stated(self) -> csr_array:
        """(nodes, concepts): the activations of those that read a column."""
        return fact_matrix(self.bottleneck.concepts, self.embedded.graph)

    @property
    def links(self) -> Links:
        return self.embedded.links_by(self.bottleneck.link_weights)

    def activations(self, rows: Rows) -> Floats:
        return self.with_facts(self.bottleneck.spreading.at(self.own, self.links, rows), rows)

    def alone(self, rows: Rows) -> Floats:
        own = self.own[rows].toarray()
        return self.with_facts(self.bottleneck.spreading.mixed(own, own), rows)

    def with_facts(self, spread: Floats, rows: Rows) -> Floats:
        """(rows, concepts) activations from those that the words alone give."""
        return spread + self.stated[rows].toarray() if self.bottleneck.facts else spread

    def all_activations(self) -> Iterator[tuple[Rows, Floats]]:
        if self.bottleneck.alpha == 1 or self.links.is_empty:
            yield from super().all_activations()
            return
        for block, around in self.links.means(self.own):
            mixed = self.bottleneck.spreading.mixed(self.own[block].toarray(), around)
            rows = np.arange(block.start, block.stop)
            yield rows, self.with_facts(mixed, rows)

    def shown(self, rows: Rows) -> Floats:
        return self.alone(rows)

    def candidates(self, rows: Rows) -> Floats:
        candidates, rules = self.bottleneck.candidates, self.bottleneck.rules
        phrases = phrases_of(candidates)
        found = Finder.of(Words.of(phrases, rules)).find(self.embedded.words(rules).take(rows))
        sums = found.matrix(len(phrases)) @ strength_matrix(candidates, phrases)
        sums += fact_matrix(candidates, self.embedded.graph)[rows]
        capped: Floats = sums.toarray().clip(max=1)
        return capped

    def lacks_evidence(self, rows: Rows, activations: Floats, *, alone: bool = False) -> Mask:
        return self.bottleneck.has_nothing(activations)

    def trace(self, focus: Focus) -> QuotedTrace:
        return QuotedTrace(self, focus)
