"""Real concepts against controls, among them the paper's GCB-RC (its figure 1)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Self, cast

import numpy as np

from gcb import progress
from gcb.arrays import Answers, as_sets
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import PaperRecipe, TrainableRecipe, recipe_named, successor
from gcb.concepts.concept import Concept
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.black_boxes import BLACK_BOXES
from gcb.experiments.leakage_curves import SEEDS, SETTINGS, Leakage, Point, Series
from gcb.experiments.protocols import TRAIN_SHARE, VALIDATION_SHARE, Trial, make_trial
from gcb.experiments.trial_trainers import TrialTrainers
from gcb.graph.checks import require_labels
from gcb.graph.graph import Graph, Part
from gcb.graph.splits import training_view
from gcb.trainers import require_learnable
from gcb.training.facts import offered_facts
from gcb.wording import counted

COUNTS = (5, 10, 20, 30, 50)
_GUESSING_SETS = "Guessing gives every class to every node, the best that can be done unread."


@dataclass(frozen=True, eq=False)
class LeakageCheck:
    """Trains and scores every series at each of `COUNTS` and at `concepts`.

    These count the concepts of words. Every series, and each black box, has the same facts too.
    """

    embedded: EmbeddedGraph
    recipe: TrainableRecipe
    concepts: int
    seeds: int = SEEDS
    train_share: float = TRAIN_SHARE
    offered: Bottleneck | None = (
        None  # holds the real candidates, where they are not the mined ones
    )
    model: ClassifiedGraph | None = None  # whose own concepts and gates are marked
    facts: tuple[Concept, ...] | None = None  # None: those that each trial's columns offer

    def __post_init__(self) -> None:
        require_learnable(self.recipe, self.embedded.graph)

    @classmethod
    def of(cls, model: ClassifiedGraph, recipe: str, *, mined: bool, seeds: int = SEEDS) -> Self:
        """With about as many training labels as the model had, scored on its test nodes."""
        fitted, graph = model.bottleneck, model.graph
        require_labels(graph, "The leakage check")
        is_own = recipe == fitted.recipe.name
        chosen = successor(fitted.recipe) if is_own else recipe_named(recipe)
        if isinstance(chosen, PaperRecipe) and chosen.pretraining not in ("none", "shipped"):
            chosen = replace(chosen, pretraining="own")  # a file is on its author's machine
        train, validation = (len(graph.labelled_rows(p)) for p in (Part.TRAIN, Part.VALIDATION))
        facts = [concept for concept in fitted.concepts if concept.column]
        return cls(
            model.embedded,
            chosen,
            max(1, len(model.concepts) - len(facts)),
            seeds,
            float(np.clip(VALIDATION_SHARE * train / max(validation, 1), 0.05, 0.7)),
            None if mined else fitted,
            model if is_own else None,
            tuple(concept for concept in facts if concept.gate),
        )

    def run(self) -> Iterator[Leakage]:
        """The curves so far, after each new point; the last is complete."""
        result = Leakage.empty(self.recipe.name, self.concepts, self.seeds)
        rounds = list(product(range(self.seeds), SETTINGS))

        @cache
        def trial(seed: int, setting: str) -> Trial:
            return make_trial(self.embedded.graph, setting, seed, train_share=self.train_share)

        with progress.stage("Checking for leakage", 2 * len(rounds)) as advance:
            for seed, setting in rounds:
                for grown in _quietly(self._curves(result, trial(seed, setting), setting, seed)):
                    yield (result := grown)
                advance(1)
            for seed, setting in rounds:
                points = self._black_boxes(trial(seed, setting), setting, seed)
                yield (result := replace(result, points=(*result.points, *points)))
                advance(1)
        yield replace(result, complete=True)

    def _curves(self, result: Leakage, trial: Trial, setting: str, seed: int) -> Iterator[Leakage]:
        trainer = self._trainers.new(trial.graph, seed)
        scoring, rows = self._trainers.embedded_as(trial.scoring_graph), trial.test_rows
        truth, facts = trial.graph.answers(rows), self._facts(trial)

        def with_point(series: Series, count: int, f1: float) -> Leakage:
            return replace(result, points=(*result.points, Point(setting, series, count, seed, f1)))

        def f1_of(fitted: ClassifiedGraph) -> float:
            return _f1(trial, fitted.with_graph(scoring).predict(rows).answers())

        result = replace(result, test_nodes=len(rows), unrelated_fields=trainer.control_fields())
        result = replace(result, facts=result.facts or len(facts))
        result = with_point("chance", 0, chance(truth, trainer.examples.classes))
        if self.model is not None and setting == "regular":
            own = self._trainers.refitted(self.model, trainer)
            yield (result := with_point("model", self.concepts, f1_of(own)))

        self._trainers.lend_phrases(trainer)
        counts, given = sorted({*COUNTS, self.concepts}, reverse=True), self.offered
        offered = trainer.adopt(given, (*given.concepts, *given.candidates)) if given else None
        offered = offered and [replace(each, gate=1.0) for each in offered if not each.column]
        notes = (() if given else trainer.source_notes(None)) + _notes(trial.graph, len(facts))
        for series, ranked in trainer.rankings(counts[0], offered or None):
            fitted, f1 = None, 0.0
            for count in counts:
                # Numbers that no text uses are never present, however many there are.
                if not (fitted and series == "numbers" and fitted.bottleneck.quotes):
                    fitted = trainer.fit([*ranked[:count], *facts], fitted)
                    f1 = f1_of(fitted)
                result = replace(result, notes=result.notes or fitted.bottleneck.notes + notes)
                yield (result := with_point(cast(Series, series), count, f1))

    @cached_property
    def _trainers(self) -> TrialTrainers:
        return TrialTrainers(self.embedded, self.recipe)

    def _facts(self, trial: Trial) -> tuple[Concept, ...]:
        if self.facts is None:
            return tuple(offered_facts(training_view(trial.graph)))
        return self.facts

    def _black_boxes(self, trial: Trial, setting: str, seed: int) -> Iterator[Point]:
        rows, features, facts = trial.test_rows, self.embedded.features, self._facts(trial)
        for method in BLACK_BOXES:
            with progress.reporting_to(progress.Silence()):
                fitted = fit_baseline(method, trial.graph, features, seed, facts=facts)
            predicted = fitted.predict(trial.scoring_graph, features)[rows]
            yield Point(setting, method, 0, seed, _f1(trial, predicted))


def _f1(trial: Trial, predicted: Answers) -> float:
    rows = trial.test_rows
    return macro_f1(trial.graph.answers(rows), trial.graph.asked_of(rows, predicted))


def _notes(graph: Graph, facts: int) -> tuple[str, ...]:
    notes = () if graph.label_sets is None else (_GUESSING_SETS,)
    same = (
        f"Every curve and black box also reads the same {counted(facts, 'fact')} from the columns; "
        "K counts only concepts of words."
    )
    return (*notes, same) if facts else notes


def _quietly(steps: Iterator[Leakage]) -> Iterator[Leakage]:
    """Without their own progress. The caller's listener is back in place at every yield."""
    while True:
        with progress.reporting_to(progress.Silence()):
            step = next(steps, None)
        if step is None:
            return
        yield step


def chance(labels: Answers, classes: int) -> float:
    """The macro-F1 of guessing the first `classes` equally often or, for sets, giving them all.

    A class's F1 only grows with how often it is guessed, so no blind guess of sets does better.
    """
    if labels.ndim == 1:
        shares, guess = np.bincount(labels, minlength=classes) / len(labels), 1 / classes
        return float(100 * np.mean(2 * shares * guess / (shares + guess)))
    guessed = as_sets(labels, classes).any(axis=0)
    return macro_f1(labels, np.tile(guessed, (len(labels), 1)))
