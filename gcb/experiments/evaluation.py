"""Scoring methods on one graph and setting, over several seeds."""

from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Self

from gcb import progress
from gcb.arrays import Halves
from gcb.bottleneck.metrics import balanced_accuracy, macro_f1
from gcb.experiments.methods import BottleneckMethod, Method, may_skim, methods_of
from gcb.experiments.protocols import ExperimentError, Setting, TestNodes, Trial, make_trial
from gcb.graph.checks import require_trainable
from gcb.graph.graph import Graph
from gcb.text.choice import text_encoder_for
from gcb.text.encoder import TextEncoder


@dataclass(frozen=True)
class Outcome:
    """One method's scores on the test nodes of one trial, in percent."""

    f1: float
    bacc: float
    notes: tuple[str, ...]
    majority_classes: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """Macro-F1 and balanced accuracy in percent: mean and sample deviation over the seeds."""

    method: str
    f1: float
    f1_std: float  # 0 for a single seed
    bacc: float
    bacc_std: float
    notes: tuple[str, ...]  # substitutions, which whoever shows the result must name
    majority_classes: tuple[tuple[str, ...], ...]  # for each seed; none without label shift
    f1_by_seed: tuple[float, ...]
    bacc_by_seed: tuple[float, ...]

    @classmethod
    def of(cls, method: str, outcomes: Sequence[Outcome]) -> Self:
        """From one outcome for each seed."""
        f1, bacc = tuple(one.f1 for one in outcomes), tuple(one.bacc for one in outcomes)
        f1_std, bacc_std = (stdev(scores) if len(scores) > 1 else 0.0 for scores in (f1, bacc))
        notes = tuple(dict.fromkeys(note for one in outcomes for note in one.notes))
        majorities = tuple(one.majority_classes for one in outcomes)
        return cls(method, fmean(f1), f1_std, fmean(bacc), bacc_std, notes, majorities, f1, bacc)


def evaluate(
    graph: Graph,
    methods: str | Sequence[str | Method] = ("gcb", "gcn", "mlp"),
    *,
    setting: Setting | str = "regular",
    test_nodes: TestNodes = "attached",
    seeds: int = 5,
    balanced: bool = True,
    concepts: int | None = None,
    text_encoder: TextEncoder | str | None = None,
) -> list[Result]:
    """A result for each method. A seed draws the weights, and the split that all methods share."""
    require_trainable(graph)
    chosen = methods_of(methods, balanced=balanced)
    require_positive(seeds=seeds, concepts=concepts)
    for method in chosen:
        method.require_suited(graph)
    trial = make_trial(graph, setting, 0, test_nodes=test_nodes)  # refuses before the slow part
    text_encoder = text_encoder_for(graph, text_encoder, skim=may_skim(chosen))
    features = text_encoder.embed(graph.documents)
    found: dict[str, list[Outcome]] = {method.name: [] for method in chosen}
    with progress.stage("Evaluating", seeds * len(chosen)) as advance:
        for seed in range(seeds):
            if seed:
                trial = make_trial(graph, setting, seed, test_nodes=test_nodes)
            for method in chosen:
                count = concepts if isinstance(method, BottleneckMethod) else None
                found[method.name] += measure(method, trial, features, text_encoder, seed, [count])
                advance(1)
    return [Result.of(name, outcomes) for name, outcomes in found.items()]


def measure(
    method: Method,
    trial: Trial,
    features: Halves,
    text_encoder: TextEncoder,
    seed: int,
    counts: Sequence[int | None],
) -> list[Outcome]:
    """Train and score, once for each number of concepts."""
    rows = trial.test_rows
    labels = trial.graph.answers(rows)
    with progress.reporting_to(_NotesOnly()):
        predictions = list(method.predictions(trial, features, text_encoder, seed, counts))
    return [
        Outcome(
            macro_f1(labels, predicted[rows]),
            balanced_accuracy(labels, predicted[rows]),
            trial.notes + notes,
            trial.majority_classes,
        )
        for predicted, notes in predictions
    ]


def require_positive(**numbers: int | None) -> None:
    """Refuse a count below 1. Each is named by what it counts."""
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise ExperimentError(f"The number of {name} must be at least 1, not {number}.")


class _NotesOnly(progress.Silence):
    """Hides a method's own progress bars, but not what it has to say, such as an LLM's cost."""

    def __init__(self) -> None:
        self._outside = copy_context()

    def note(self, message: str) -> None:
        self._outside.copy().run(progress.note, message)
