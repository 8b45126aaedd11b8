"""Predictions in bulk: selections of nodes, confusions, and which confidence to trust."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Answers, largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import ENOUGH_NODES, confusion, is_right
from gcb.errors import ModelError
from gcb.explain.scorecard import Scorecard
from gcb.explain.slices import in_slice
from gcb.graph.graph import UNLABELLED, Part, Rows
from gcb.memo import kept_on_first_argument

if TYPE_CHECKING:
    import pandas as pd

PARTS = {
    "validation": Part.VALIDATION,
    "train": Part.TRAIN,
    "test": Part.TEST,
    "other": Part.UNUSED,
}
Cell = tuple[str, str] | None  # a kept column, and one of its `slices`
_CURVE_POINTS, _MOST_AVERAGED = 50, 5000


@dataclass(frozen=True)
class Selection:
    """Every filter that is set must hold. Test nodes appear only when `splits` names them."""

    splits: tuple[str, ...] = ("validation",)
    label: str | None = None
    prediction: str | None = None
    confidence: tuple[float, float] = (0.0, 1.0)
    concept: str | None = None  # active on the node
    misclassified: bool = False
    changed_by_neighbours: bool = False
    scored: bool = False  # only the nodes that scores and the confusion matrix count
    cell: Cell = None

    def __post_init__(self) -> None:
        splits = (self.splits,) if isinstance(self.splits, str) else tuple(self.splits)
        object.__setattr__(self, "splits", splits)
        object.__setattr__(self, "confidence", tuple(self.confidence))
        object.__setattr__(self, "cell", self.cell and tuple(self.cell))


def _in_splits(classified: ClassifiedGraph, splits: tuple[str, ...]) -> NDArray[np.bool_]:
    if unknown := set(splits) - set(PARTS):
        raise ModelError(f"There is no split {unknown.pop()!r}; choose from {', '.join(PARTS)}.")
    keep = np.zeros(len(classified.graph), bool)
    for name in splits:
        keep |= classified.graph.split == PARTS[name].value
    return keep


@kept_on_first_argument
def select(classified: ClassifiedGraph, selection: Selection) -> Rows:
    """The rows that pass, the most confident first."""
    graph, predictions = classified.graph, classified.predictions
    keep = _in_splits(classified, selection.splits)
    low, high = selection.confidence
    keep &= (predictions.confidence >= low) & (predictions.confidence <= high)
    everyone = np.arange(len(graph))
    labels, given = graph.answers(everyone), predictions.answers()
    if selection.label is not None:
        known = selection.label in graph.classes
        label = (graph.classes.index if known else classified.class_index)(selection.label)
        keep &= _has(labels, label)
    if selection.prediction is not None:
        predicted = classified.class_index(selection.prediction)
        keep &= _has(given, predicted)
    if selection.label is not None and selection.prediction is not None and label != predicted:
        # Of several labels, the one is missed and the other is wrong, as in the confusion matrix.
        keep &= ~_has(given, label) & ~_has(labels, predicted)
    if selection.misclassified:
        keep &= (graph.labels != UNLABELLED) & ~classified.is_right(everyone)
    if selection.cell is not None:
        keep &= in_slice(graph, *selection.cell)
    if selection.scored and graph.unscored is not None:
        keep &= ~graph.unscored
    if selection.changed_by_neighbours:
        keep &= ~is_right(given, classified.predictions_alone.answers())
    if selection.concept is not None:
        at = classified.concept_index(selection.concept)
        keep &= _is_active(classified, at)
    order = predictions.most_confident_first
    return order[keep[order]]


def _has(answers: Answers, label: int) -> NDArray[np.bool_]:
    if answers.ndim == 1:
        return np.equal(answers, label)
    return np.asarray(answers[:, label : label + 1].any(axis=1))


def _is_active(classified: ClassifiedGraph, concept: int) -> NDArray[np.bool_]:
    return np.concatenate(
        [part[:, concept] > 0 for _, part in classified.presence.all_activations()]
    )


def scored_rows(classified: ClassifiedGraph, splits: tuple[str, ...], cell: Cell = None) -> Rows:
    """The nodes of these splits, and of one slice, that a score may count."""
    graph = classified.graph
    keep = _in_splits(classified, splits) & (graph.labels != UNLABELLED)
    if graph.unscored is not None:
        keep &= ~graph.unscored
    return np.flatnonzero(keep if cell is None else keep & in_slice(graph, *cell))


@kept_on_first_argument
def confusion_matrix(
    classified: ClassifiedGraph, splits: tuple[str, ...] = ("validation",), cell: Cell = None
) -> NDArray[np.int64]:
    """(true class, predicted class) counts over the graph's classes, without unscored nodes."""
    graph, rows = classified.graph, scored_rows(classified, splits, cell)
    return confusion(*classified.judged(rows), len(graph.classes))


@kept_on_first_argument
def scorecard(
    classified: ClassifiedGraph, splits: tuple[str, ...] = ("validation",), cell: Cell = None
) -> Scorecard | None:
    """Of the same nodes as `confusion_matrix`; None without any."""
    graph, rows = classified.graph, scored_rows(classified, splits, cell)
    return Scorecard.of(graph.classes, *classified.judged(rows))


def commonest_confusions(
    classified: ClassifiedGraph, counts: NDArray[np.int64], limit: int = 20
) -> list[tuple[str, str, int]]:
    """(label, prediction, nodes) of a `confusion_matrix`."""
    classes, wrong = classified.graph.classes, counts - np.diag(np.diag(counts))
    cells = (divmod(int(at), len(classes)) for at in np.argsort(-wrong.ravel())[:limit])
    return [(classes[a], classes[b], int(wrong[a, b])) for a, b in cells if wrong[a, b]]


def confusing_concepts(
    classified: ClassifiedGraph, selection: Selection, limit: int = 3
) -> list[tuple[str, float]]:
    """The concepts that push the selected nodes furthest from their label to their prediction.

    Each comes with its mean push in logits. Empty unless the selection is one kind of mistake.
    """
    label, prediction = selection.label, selection.prediction
    rows = select(classified, selection)[:_MOST_AVERAGED]
    if label not in classified.classes or prediction in (None, label) or not len(rows):
        return []
    weights, activations = classified.class_weights, classified.presence.activations(rows)
    towards, away = (weights[:, classified.class_index(str(name))] for name in (prediction, label))
    pushes = activations.mean(axis=0) * classified.gates * (towards - away)
    strongest = largest_first(pushes)[:limit].tolist()
    return [(classified.concepts[at], float(pushes[at])) for at in strongest if pushes[at] > 0]


@dataclass(frozen=True)
class CoveragePoint:
    """The share of nodes with at least this confidence, and their accuracy; all from 0 to 1."""

    threshold: float  # keep the predictions that are at least this confident
    coverage: float
    accuracy: float
    nodes: int


@kept_on_first_argument
def coverage_curve(
    classified: ClassifiedGraph, part: Part = Part.VALIDATION, cell: Cell = None
) -> list[CoveragePoint]:
    """Accuracy against the share of that part's nodes kept, the most confident first."""
    graph, predictions = classified.graph, classified.predictions
    rows = predictions.most_confident_first
    rows = rows[np.isin(rows, graph.scored_rows(part), kind="table")]
    rows = rows if cell is None else rows[in_slice(graph, *cell)[rows]]
    right = np.cumsum(classified.is_right(rows))
    confidence = predictions.confidence[rows]
    thresholds = (
        np.unique(confidence[np.linspace(0, len(rows) - 1, _CURVE_POINTS + 1)[1:].astype(int)])
        if len(rows)
        else confidence
    )
    counts = np.searchsorted(-confidence, -thresholds[::-1], side="right").tolist()
    return [
        CoveragePoint(
            float(confidence[count - 1]), count / len(rows), int(right[count - 1]) / count, count
        )
        for count in counts
    ]


def trusted_point(curve: list[CoveragePoint]) -> CoveragePoint | None:
    """The widest coverage that is 95% right, or else the most confident fifth, on enough nodes."""
    wide = [point for point in curve if point.coverage >= 0.2 and point.nodes >= ENOUGH_NODES]
    return next(
        (point for point in reversed(wide) if point.accuracy >= 0.95), wide[0] if wide else None
    )


def selection_frame(classified: ClassifiedGraph, rows: Rows) -> "pd.DataFrame":
    """A table with a line for each of `rows`."""
    import pandas as pd

    graph, classes = classified.graph, classified.classes
    assert graph.split is not None
    part_names = {part.value: name for name, part in PARTS.items()}
    frame = pd.DataFrame(
        {
            "id": [graph.ids[row] for row in rows],
            "title": [graph.titles[row] for row in rows],
            "label": [graph.label(row) for row in rows],
            "prediction": classified.predictions.names(classes, rows),
            "confidence": classified.predictions.confidence[rows],
            "prediction_without_neighbours": classified.predictions_alone.names(classes, rows),
            "split": [part_names[part] for part in graph.split[rows].tolist()],
        }
    )
    for name, cells in graph.columns.items():
        frame[f"{name} (column)" if name in frame else name] = cells.take(rows).tolist()
    return frame
