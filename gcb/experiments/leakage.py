"""Real concepts against controls, among them the paper's GCB-RC (its figure 1)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Self, cast

import numpy as np

from gcb import progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import PaperRecipe, TrainableRecipe, recipe_named, successor
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.black_boxes import BLACK_BOXES
from gcb.experiments.leakage_curves import SEEDS, SETTINGS, Leakage, Point, Series
from gcb.experiments.protocols import TRAIN_SHARE, VALIDATION_SHARE, Trial, make_trial
from gcb.graph.checks import require_labels
from gcb.graph.graph import Part
from gcb.trainers import new_trainer

COUNTS = (5, 10, 20, 30, 50)


@dataclass(frozen=True, eq=False)
class LeakageCheck:
    """Trains and scores every series at each of `COUNTS` and at `concepts`."""

    embedded: EmbeddedGraph
    recipe: TrainableRecipe
    concepts: int
    seeds: int = SEEDS
    train_share: float = TRAIN_SHARE
    offered: Bottleneck | None = (
        None  # holds the real candidates, where they are not the mined ones
    )
    model: Bottleneck | None = None  # whose own concepts and gates are marked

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
        return cls(
            model.embedded,
            chosen,
            len(model.concepts),
            seeds,
            float(np.clip(VALIDATION_SHARE * train / max(validation, 1), 0.05, 0.7)),
            None if mined else fitted,
            fitted if is_own else None,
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
        trainer = new_trainer(self.recipe, replace(self.embedded, graph=trial.graph), seed)
        scoring, rows = replace(self.embedded, graph=trial.scoring_graph), trial.test_rows
        truth, scored = trial.graph.labels[rows], None

        def with_point(series: Series, count: int, f1: float) -> Leakage:
            return replace(result, points=(*result.points, Point(setting, series, count, seed, f1)))

        def f1_of(fitted: ClassifiedGraph) -> float:
            nonlocal scored
            scored = (
                scored.with_bottleneck(fitted.bottleneck) if scored else fitted.with_graph(scoring)
            )
            return macro_f1(truth, scored.predict(rows).classes)

        result = replace(result, test_nodes=len(rows), unrelated_fields=trainer.control_fields())
        result = with_point("chance", 0, _chance(truth, trainer.examples.classes))
        if self.model is not None and setting == "regular":
            own = trainer.fit(trainer.adopt(self.model, self.model.concepts))
            yield (result := with_point("model", self.concepts, f1_of(own)))

        counts, given = sorted({*COUNTS, self.concepts}, reverse=True), self.offered
        offered = trainer.adopt(given, (*given.concepts, *given.candidates)) if given else None
        offered = offered and [replace(concept, gate=1.0) for concept in offered]
        for series, ranked in trainer.rankings(counts[0], offered):
            for count in counts:
                fitted = trainer.fit(ranked[:count])
                notes = fitted.bottleneck.notes + (() if given else trainer.source_notes(None))
                result = replace(result, notes=result.notes or notes)
                yield (result := with_point(cast(Series, series), count, f1_of(fitted)))

    def _black_boxes(self, trial: Trial, setting: str, seed: int) -> Iterator[Point]:
        rows = trial.test_rows
        for method in BLACK_BOXES:
            with progress.reporting_to(progress.Silence()):
                fitted = fit_baseline(method, trial.graph, self.embedded.features, seed)
            predicted = fitted.predict(trial.scoring_graph, self.embedded.features)[rows]
            yield Point(setting, method, 0, seed, macro_f1(trial.graph.labels[rows], predicted))


def _quietly(steps: Iterator[Leakage]) -> Iterator[Leakage]:
    """Without their own progress. The caller's listener is back in place at every yield."""
    while True:
        with progress.reporting_to(progress.Silence()):
            step = next(steps, None)
        if step is None:
            return
        yield step


def _chance(labels: np.ndarray, classes: int) -> float:
    """The macro-F1 of guessing every class equally often."""
    shares, guess = np.bincount(labels, minlength=classes) / len(labels), 1 / classes
    return float(100 * np.mean(2 * shares * guess / (shares + guess)))
