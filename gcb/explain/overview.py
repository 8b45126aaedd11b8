"""Predictions in bulk: selections of nodes, confusions, and which confidence to trust."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import ENOUGH_NODES, confusion
from gcb.errors import ModelError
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

    def __post_init__(self) -> None:
        splits = (self.splits,) if isinstance(self.splits, str) else tuple(self.splits)
        object.__setattr__(self, "splits", splits)
        object.__setattr__(self, "confidence", tuple(self.confidence))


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
    if selection.label is not None:
        known = selection.label in graph.classes
        index = graph.classes.index if known else classified.class_index
        keep &= graph.labels == index(selection.label)
    if selection.prediction is not None:
        keep &= predictions.classes == classified.class_index(selection.prediction)
    if selection.misclassified:
        keep &= (graph.labels != UNLABELLED) & (graph.labels != predictions.classes)
    if selection.scored and graph.unscored is not None:
        keep &= ~graph.unscored
    if selection.changed_by_neighbours:
        keep &= predictions.classes != classified.predictions_alone.classes
    if selection.concept is not None:
        at = classified.concept_index(selection.concept)
        keep &= _is_active(classified, at)
    order = predictions.most_confident_first
    return order[keep[order]]


def _is_active(classified: ClassifiedGraph, concept: int) -> NDArray[np.bool_]:
    return np.concatenate(
        [part[:, concept] > 0 for _, part in classified.presence.all_activations()]
    )


@kept_on_first_argument
def confusion_matrix(
    classified: ClassifiedGraph, splits: tuple[str, ...] = ("validation",)
) -> NDArray[np.int64]:
    """(true class, predicted class) counts over the graph's classes, without unscored nodes."""
    graph = classified.graph
    rows = _in_splits(classified, splits) & (graph.labels != UNLABELLED)
    if graph.unscored is not None:
        rows &= ~graph.unscored
    return confusion(graph.labels[rows], classified.predictions.classes[rows], len(graph.classes))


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
    classified: ClassifiedGraph, part: Part = Part.VALIDATION
) -> list[CoveragePoint]:
    """Accuracy against the share of that part's nodes kept, the most confident first."""
    graph, predictions = classified.graph, classified.predictions
    rows = predictions.most_confident_first
    rows = rows[np.isin(rows, graph.scored_rows(part), kind="table")]
    right = np.cumsum(predictions.classes[rows] == graph.labels[rows])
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

    graph, classes = classified.graph, np.array(classified.classes, object)
    assert graph.split is not None
    part_names = {part.value: name for name, part in PARTS.items()}
    return pd.DataFrame(
        {
            "id": [graph.ids[row] for row in rows],
            "title": [graph.titles[row] for row in rows],
            "label": [graph.label(row) for row in rows],
            "prediction": classes[classified.predictions.classes[rows]],
            "confidence": classified.predictions.confidence[rows],
            "prediction_without_neighbours": classes[classified.predictions_alone.classes[rows]],
            "split": [part_names[part] for part in graph.split[rows].tolist()],
        }
    )
