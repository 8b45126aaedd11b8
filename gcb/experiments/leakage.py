"""GCB against GCB-RC (the paper's figure 1), and against phrases from unrelated fields."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Self

import numpy as np
import torch
from pydantic import TypeAdapter
from torch import Tensor

from gcb import progress
from gcb.bottleneck.classifier import Classifier
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.pipeline import prepare
from gcb.bottleneck.recipes import Recipe, recipe_named
from gcb.bottleneck.substitutions import source_notes
from gcb.concepts.controls import number_tokens, unrelated_phrases
from gcb.concepts.phrases import Phrases
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.black_boxes import BLACK_BOXES
from gcb.experiments.leakage_curves import SETTINGS, Leakage, Point, Series
from gcb.experiments.protocols import TRAIN_SHARE, VALIDATION_SHARE, Trial, make_trial
from gcb.experiments.results import Kept
from gcb.graph.graph import Graph, Part
from gcb.text.encoder import TextEncoder

COUNTS = (5, 10, 20, 30, 50)
SEEDS = 3
_SHAPE = TypeAdapter(Leakage)


def kept_leakage(fingerprint: str, recipe: str) -> Kept[Leakage]:
    return Kept(_SHAPE, fingerprint, f"leakage-{recipe_named(recipe).name}")


@dataclass(frozen=True, eq=False)
class LeakageCheck:
    graph: Graph
    features: Tensor
    text_encoder: TextEncoder
    recipe: Recipe
    concepts: int
    seeds: int = SEEDS
    train_share: float = TRAIN_SHARE
    offered: Phrases | None = None  # the real candidates, where they are not the mined ones
    model: Classifier | None = None  # whose own concepts and gates are marked

    @classmethod
    def of(cls, model: Classifier, recipe: str, *, mined: bool, seeds: int = SEEDS) -> Self:
        """With about as many training labels as the model had, scored on its test nodes."""
        fitted, graph = model.bottleneck, model.graph
        is_own = recipe == fitted.recipe.name
        own = replace(fitted.recipe, floor_quantile=fitted.space.floor_quantile)
        chosen = own if is_own else recipe_named(recipe)
        if chosen.pretraining not in ("none", "shipped"):  # a file is on its author's machine
            chosen = replace(chosen, pretraining="own")
        train, validation = (len(graph.labelled_rows(p)) for p in (Part.TRAIN, Part.VALIDATION))
        return cls(
            graph,
            model.placed.features,
            model.placed.text_encoder,
            chosen,
            len(model.concepts),
            seeds,
            float(np.clip(VALIDATION_SHARE * train / max(validation, 1), 0.05, 0.7)),
            None if mined else fitted.concepts + fitted.candidates,
            model if is_own else None,
        )

    def run(self) -> Iterator[Leakage]:
        """The curves so far, after each new point; the last is complete."""
        result = Leakage(self.recipe.name, self.concepts, self.seeds)
        rounds = list(product(range(self.seeds), SETTINGS))

        @cache
        def trial(seed: int, setting: str) -> Trial:
            return make_trial(self.graph, setting, seed, train_share=self.train_share)

        with progress.stage("Checking for leakage", 2 * len(rounds)) as advance:
            for seed, setting in rounds:
                for grown in self._curves(result, trial(seed, setting), setting, seed):
                    yield (result := grown)
                advance(1)
            for seed, setting in rounds:
                points = self._black_boxes(trial(seed, setting), setting, seed)
                yield (result := replace(result, points=(*result.points, *points)))
                advance(1)
        yield replace(result, complete=True)

    def _curves(self, result: Leakage, trial: Trial, setting: str, seed: int) -> Iterator[Leakage]:
        graph, rows = trial.scoring_graph, trial.test_rows
        with progress.reporting_to(progress.Silence()):
            prepared = prepare(trial.graph, self.features, self.text_encoder, self.recipe, seed)
            fields, unrelated = unrelated_phrases(self.text_encoder, prepared.mined.vectors)
            numbers = number_tokens(self.text_encoder, seed)
        trainer, truth = prepared.trainer, graph.labels[rows]
        tested = prepared.space.locate(self.features, graph.adjacency, graph.degrees)
        tested = tested.take(torch.from_numpy(rows))

        def with_point(series: Series, count: int, f1: float) -> Leakage:
            return replace(result, points=(*result.points, Point(setting, series, count, seed, f1)))

        def f1_with(concepts: Phrases, gates: Tensor | float = 1.0) -> float:
            activations = tested.activations(prepared.space.directions(concepts))
            logits = trainer.fit(concepts).logits(activations * gates)
            return macro_f1(truth, logits.argmax(dim=1))

        notes = prepared.notes + (source_notes(self.recipe, None) if self.offered is None else ())
        result = replace(
            result,
            test_nodes=len(rows),
            unrelated_fields=tuple(fields),
            notes=result.notes or notes,
        )
        result = with_point("chance", 0, _chance(truth, len(trainer.class_names)))
        if self.model is not None and setting == "regular":
            own = self.model.bottleneck
            yield (result := with_point("model", self.concepts, f1_with(own.concepts, own.gates)))

        counts = sorted({*COUNTS, self.concepts}, reverse=True)
        offers: dict[Series, Phrases] = {
            "gcb": prepared.mined if self.offered is None else self.offered,
            "unrelated": unrelated,
            "numbers": numbers,
        }
        for series, proposed in offers.items():
            chosen = trainer.select(trainer.shortlist(proposed, counts[0]), counts)
            for count, concepts in zip(counts, chosen, strict=True):
                yield (result := with_point(series, count, f1_with(concepts)))

    def _black_boxes(self, trial: Trial, setting: str, seed: int) -> Iterator[Point]:
        rows = trial.test_rows
        for method in BLACK_BOXES:
            with progress.reporting_to(progress.Silence()):
                fitted = fit_baseline(method, trial.graph, self.features, seed)
            predicted = fitted.predict(trial.scoring_graph, self.features)[rows]
            yield Point(setting, method, 0, seed, macro_f1(trial.graph.labels[rows], predicted))


def _chance(labels: np.ndarray, classes: int) -> float:
    """The macro-F1 of guessing every class equally often."""
    shares, guess = np.bincount(labels, minlength=classes) / len(labels), 1 / classes
    return float(100 * np.mean(2 * shares * guess / (shares + guess)))
