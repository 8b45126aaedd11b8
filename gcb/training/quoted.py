"""Training the default recipe: teacher, vocabulary, families, selection, fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from gcb import progress
from gcb.arrays import Floats, unit
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.link_weights import LinkWeights
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.quoted import (
    QuotedBottleneck,
    QuotedPresence,
    Spreading,
    phrases_of,
    strength_matrix,
)
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.bottleneck.spreading import Links
from gcb.concepts.concept import MAX_NAME_WORDS, NO_PHRASES, Concept, fits, same_words
from gcb.concepts.controls import number_tokens
from gcb.concepts.facts import fact_matrix, typed_fact
from gcb.concepts.phrases import Phrases
from gcb.errors import ConceptError
from gcb.text.rules import rules_for
from gcb.text.words import WordRules, Words
from gcb.training.facts import offered_facts, other_values
from gcb.training.families import Families, Offer
from gcb.training.fitting import fewest_that_serve, fit_predictor
from gcb.training.lesson import Lesson
from gcb.training.link_weights import learned_weights
from gcb.training.sample import Sample
from gcb.training.targets import Targets
from gcb.training.teacher import Teacher, blend
from gcb.training.trainer import Choice, Trainer, note_dropped
from gcb.training.typed import suggested_phrases, typed_concepts
from gcb.training.vocabulary import Vocabulary

_SHARES_TRIED = (0.25, 0.5, 0.75, 1.0)  # of the most concepts
_POOR_NAME = 0.035
_SPARE = 100  # candidates that a model keeps for growing


@dataclass(eq=False, kw_only=True)
class QuotedTrainer(Trainer):
    """Every stage after the teacher takes `targets` as an argument, so others can be supplied."""

    recipe: QuotedRecipe
    model: QuotedBottleneck | None = None  # being edited: its rules, centres, α and links stand
    given_targets: Targets | None = None  # in place of the teacher's

    @cached_property
    def rules(self) -> WordRules:
        """For the language of the texts."""
        return self.model.rules if self.model else rules_for(self.view.documents)

    @cached_property
    def facts(self) -> list[Concept]:
        """What the graph's fact columns offer, the most telling first."""
        return offered_facts(self.view)

    @cached_property
    def teacher(self) -> Teacher:
        """It knows the facts too."""
        return Teacher.of(self.examples, self.stated(self.facts))

    @cached_property
    def link_weights(self) -> LinkWeights:
        """How much each type and direction of link counts."""
        if self.model:
            return self.model.link_weights
        return learned_weights(self.view, self.features, self.examples, self.teacher)

    @cached_property
    def links(self) -> Links:
        return self.link_weights.links(self.view)

    @cached_property
    def own_weight(self) -> float:
        """α."""
        return self.model.alpha if self.model else self.teacher.own_weight(*self._vectors)

    @cached_property
    def targets(self) -> Targets:
        """Of the examples."""
        if self.given_targets is not None:
            return self.given_targets
        vectors = blend(*self._vectors, self.own_weight)
        del self._vectors  # a fitter lives as long as its model, and needs them no more
        return self.teacher.targets(vectors)

    @cached_property
    def sample(self) -> Sample:
        """The texts of the examples."""
        rows = self.visible[self.examples.rows]
        features = self.embedded.features[rows]
        centre = self.model.centre if self.model else features.mean(axis=0, dtype=np.float32)
        words = self.embedded.words(self.rules).take(rows)
        sample = Sample(
            self.embedded.passages(rows.tolist()), words, features, centre, self.recipe.weighing
        )
        return sample if self.model else sample.suited()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Every phrase that a concept may hold."""
        found = Vocabulary.of(self.sample, self.view.documents, self.embedded.text_encoder)
        return replace(found, centre=self.model.phrase_centre) if self.model else found

    @cached_property
    def families(self) -> Families:
        """Makes candidates, with strengths that follow `targets`."""
        return Families.taught(self.vocabulary, self.targets)

    @cached_property
    def lesson(self) -> Lesson:
        """What selection and tuning learn from."""
        spreading = Spreading(self.own_weight, self.recipe.power, self.recipe.floor)
        return Lesson(self.targets, self.links.among(self.examples.rows), spreading)

    def choose(self, proposed: Sequence[str] | None, count: int | None) -> Choice:
        most = count or self.recipe.most_concepts(self.examples.classes)
        _ = self.vocabulary  # it shows its own progress
        with progress.stage("Choosing concepts"):
            facts = self.facts if count is None else self.facts[: count // 2]
            spare, most = self.facts[len(facts) :], most - (len(facts) if count else 0)
            if proposed is not None:
                concepts, candidates = self._choose_among(proposed, most)
            else:
                concepts, candidates = self._choose_mined(most, facts if count is None else None)
            taken = {same_words(concept.name) for concept in (*concepts, *candidates)}
            facts, spare = (
                [c for c in each if same_words(c.name) not in taken] for each in (facts, spare)
            )
            return concepts + facts, spare + candidates

    def stated(self, concepts: Sequence[Concept]) -> Floats:
        """(examples, concepts) activations of those that read a column, and 0 for the others."""
        stated: Floats = fact_matrix(concepts, self.view)[self.examples.rows].toarray()
        return stated

    def activations(self, presence: QuotedPresence, spreading: Spreading) -> Floats:
        """(examples, concepts), as training may see them."""
        spread = spreading.at(presence.own[self.visible], self.links, self.examples.rows)
        return presence.with_facts(spread, self.visible[self.examples.rows])

    def rank(self, concepts: Sequence[Concept], count: int, kept: int = 0) -> list[Concept]:
        respelled, table = self._with_meanings(concepts, self.model)
        uses = self.sample.uses(Words.of(table.names, self.rules))
        weights = self.sample.weights(uses, table.vectors)
        strengths = csr_array(strength_matrix(respelled, table.names).T)
        equal = np.ones(len(concepts), np.float32)
        order = self.lesson.ranking(weights, strengths, count, equal, kept, self.stated(concepts))
        return [concepts[at] for at in order]

    def fit(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None = None
    ) -> ClassifiedGraph:
        unfitted = self.unfitted(concepts, earlier)
        presence = unfitted.presence(self.embedded, earlier.presence if earlier else None)
        activations = self.activations(presence, unfitted.spreading)
        fitted = replace(unfitted, predictor=self.predictor_for(activations))
        return ClassifiedGraph(fitted, replace(presence, bottleneck=fitted))

    def predictor_for(self, activations: Floats) -> Predictor:
        """Calibrated. activations: (examples, concepts), with open gates."""
        return fit_predictor(activations, self.targets, self.examples)

    def unfitted(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None
    ) -> QuotedBottleneck:
        before = earlier.bottleneck if earlier else None
        concepts, table = self._with_meanings(concepts, before)
        return QuotedBottleneck(
            recipe=replace(self.recipe, weighing=self.sample.weighing),
            seed=self.seed,
            text_encoder=self.embedded.text_encoder,
            classes=self.view.classes,
            concepts=tuple(concepts),
            candidates=before.candidates if before else (),
            notes=before.notes if before else (),
            phrases=table,
            predictor=Predictor(()),
            rules=self.rules,
            centre=self.sample.centre,
            phrase_centre=self.model.phrase_centre if self.model else self.vocabulary.centre,
            alpha=self.own_weight,
            link_weights=self.link_weights,
        )

    def concepts_named(self, names: Sequence[str]) -> list[Concept]:
        facts = {name: typed_fact(name, self.view) for name in names}
        worded, encoder = [name for name in names if not facts[name]], self.embedded.text_encoder
        found = iter(typed_concepts(self.vocabulary, worded, encoder) if worded else ())
        return [facts[name] or next(found) for name in names]

    def adopt(self, model: Bottleneck, concepts: Sequence[Concept]) -> list[Concept]:
        if missing := [name for name in model.facts if name not in self.view.facts]:
            raise ConceptError(
                f"The kept concepts read the column {missing[0]!r}; name it with --facts."
            )
        return list(concepts) if model.quotes else super().adopt(model, concepts)

    def suggestions(self, concept: Concept) -> list[str]:
        if concept.column:
            return other_values(concept, self.view)
        return suggested_phrases(self.vocabulary, concept, self.embedded.text_encoder)

    def rankings(
        self, count: int, offered: Sequence[Concept] | None
    ) -> Iterator[tuple[str, list[Concept]]]:
        def best_of(offer: Offer) -> list[Concept]:
            return self._concepts(self._ranked(offer, count), tuned=count)

        mined, vocabulary = self.families.mined(self._room(count)), self.vocabulary
        yield "gcb", best_of(mined) if offered is None else self.rank(offered, count)
        is_word, is_used = np.diff(vocabulary.words.first) == 2, vocabulary.counts > 0
        is_phrase = ~is_word | (np.arange(len(vocabulary)) < vocabulary.mined)
        for name, pool in (("words", is_word & is_used), ("phrases", is_phrase & is_used)):
            drawn = np.flatnonzero(pool if pool.any() else is_used)
            yield name, best_of(self.families.scrambled(mined, drawn, self.seed))
        used = set(self.sample.words.lowered)
        unused = (number for number in number_tokens(self.seed, 10**6) if number not in used)
        yield "numbers", [Concept.bare(number) for number in islice(unused, count)]

    def begin_editing(self, model: Bottleneck) -> None:
        assert isinstance(model, QuotedBottleneck)
        self.model = model

    def warm(self) -> None:
        _ = self.targets, self.sample
        if self.embedded.text_encoder.is_here:
            _ = self.vocabulary.meanings, self.vocabulary.content

    @cached_property
    def _vectors(self) -> tuple[Floats, Floats]:
        """(examples, width) of the texts, and of the mean of those within two hops."""
        features, rows = self.features, self.examples.rows
        return features[rows].astype(np.float32), unit(self.links.mean(features, rows))

    def _room(self, count: int) -> int:
        """A small model chooses among as many candidates as one of the usual size."""
        return max(count, self.recipe.most_concepts(self.examples.classes))

    def _ranked(self, offer: Offer, count: int) -> Offer:
        weights = self.families.weights
        offer = offer.take(np.flatnonzero(offer.strengths @ weights.sum(axis=0) > 0))
        if not len(offer):
            raise ConceptError(NO_PHRASES)
        return offer.take(self.lesson.ranking(weights, offer.strengths, count, offer.quality))

    def _concepts(self, offer: Offer, *, tuned: int) -> list[Concept]:
        """With the strengths of the first `tuned` fitted together."""
        first = offer.strengths[:tuned]
        first = self.lesson.tuned(self.vocabulary.weights(first), first)
        concepts = self.vocabulary.concepts(offer.names[:tuned], first)
        return concepts + self.vocabulary.concepts(offer.names[tuned:], offer.strengths[tuned:])

    def _choose_mined(self, most: int, beside: Sequence[Concept] | None) -> Choice:
        """Exactly `most`; or, `beside` these facts, as few as serve."""
        ranked, count = self._ranked(self.families.mined(self._room(most)), most + _SPARE), most
        if beside is not None:
            # Once the texts have no good names left, more concepts would be fragments.
            is_poor = ranked.quality < _POOR_NAME
            ranked = ranked.take(np.argsort(is_poor, kind="stable"))
            most = min(most, max(int((~is_poor).sum()), 2 * self.examples.classes))
            strengths = ranked.strengths[:most]
            spread = self.lesson.activations(self.vocabulary.weights(strengths), strengths)
            activations = np.hstack([self.stated(beside), spread])
            counts = sorted({len(beside) + min(len(ranked), ceil(s * most)) for s in _SHARES_TRIED})
            count = fewest_that_serve(activations, self.targets, self.examples, counts) - len(
                beside
            )
        concepts = self._concepts(ranked, tuned=count)
        return concepts[:count], concepts[count:]

    def _choose_among(self, proposed: Sequence[str], count: int) -> Choice:
        names = [name for name in proposed if fits(name, MAX_NAME_WORDS)]
        unfit = [name for name in proposed if not fits(name, MAX_NAME_WORDS)]
        note_dropped(f"Left out, as a concept has from 1 to {MAX_NAME_WORDS} words", unfit)
        distinct = self.rules.distinct(names)
        note_dropped(
            "Left out, as another spelling of an earlier one", sorted({*names} - {*distinct})
        )
        if not distinct:
            raise ConceptError(
                f"No candidate concept is left: give phrases of 1 to {MAX_NAME_WORDS} words."
            )
        concepts = self.concepts_named(distinct)
        if len(concepts) <= count:
            return concepts, []
        chosen = self.rank(concepts, count + _SPARE)
        chosen += [concept for concept in concepts if concept not in chosen]
        left = [concept.name for concept in chosen[count:]]
        note_dropped(f"Only candidates, as {count} others tell the classes apart better", left)
        return chosen[:count], chosen[count:]

    def _with_meanings(
        self, concepts: Sequence[Concept], before: Bottleneck | None
    ) -> tuple[list[Concept], Phrases]:
        """The concepts with one spelling of each phrase, and the meanings of those phrases."""
        known = set(before.phrases.names if before else ())
        phrases = sorted(phrases_of(concepts), key=known.__contains__)
        keys = dict(zip(phrases, self.rules.keys(phrases), strict=True))
        spelling = {key: phrase for phrase, key in keys.items()}  # a known one comes last, and wins
        respelled = [
            concept
            if concept.column
            else concept.with_family({spelling[keys[p]]: s for p, s in concept.family}.items())
            for concept in concepts
        ]
        names = phrases_of(respelled)
        table = self._meanings([name for name in names if name not in known])
        return respelled, (before.phrases + table if before else table).named(names)

    def _meanings(self, phrases: list[str]) -> Phrases:
        encoder, sample = self.embedded.text_encoder, self.sample
        if not phrases:
            return Phrases((), np.empty((0, len(sample.centre)), np.float32))
        if self.model is None:
            vocabulary, positions = self.vocabulary.with_typed(phrases, encoder)
            return Phrases(tuple(phrases), vocabulary.meanings[positions])
        # An edit does not wait for the whole vocabulary.
        users = sample.uses(Words.of(phrases, self.rules)).matrix(len(phrases))
        vectors = encoder.embed_typed(phrases).astype(np.float32)
        return Phrases(tuple(phrases), sample.meanings(vectors, self.model.phrase_centre, users))
