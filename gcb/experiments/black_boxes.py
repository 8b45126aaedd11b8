"""What black boxes score on a model's own split."""

from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter

from gcb import progress
from gcb.bottleneck.classifier import PlacedGraph
from gcb.bottleneck.metrics import Score, score
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.results import Kept
from gcb.graph.graph import Part

BLACK_BOXES: tuple[Literal["gcn", "mlp"], ...] = ("gcn", "mlp")


@dataclass(frozen=True)
class BlackBoxScore:
    method: str
    part: Part
    score: Score


_SHAPE = TypeAdapter(list[BlackBoxScore])


def kept_black_boxes(placed: PlacedGraph) -> Kept[list[BlackBoxScore]]:
    return Kept(_SHAPE, placed.fingerprint, "black-boxes")


def black_box_scores(placed: PlacedGraph) -> list[BlackBoxScore]:
    """Class-balanced, on the same text vectors. Edits of the model do not change them."""
    kept, graph = kept_black_boxes(placed), placed.graph
    if (scores := kept.read()) is not None:
        return scores
    scores = []
    with progress.stage("Training black boxes", len(BLACK_BOXES)) as advance:
        for method in BLACK_BOXES:
            with progress.reporting_to(progress.Silence()):
                fitted = fit_baseline(method, graph, placed.features, 0)
            predicted = fitted.predict(graph, placed.features)
            for part in (Part.VALIDATION, Part.TEST):
                if len(rows := graph.labelled_rows(part)):
                    found = score(graph.labels[rows], predicted[rows])
                    scores.append(BlackBoxScore(method, part, found))
            advance(1)
    kept.write(scores)
    return scores
