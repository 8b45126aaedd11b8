"""What black boxes score on a model's own split."""

from typing import Literal

from gcb import progress
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import score
from gcb.experiments.baselines import fit_baseline
from gcb.experiments.known import BlackBoxScore
from gcb.graph.checks import require_labels
from gcb.graph.graph import Part

BLACK_BOXES: tuple[Literal["gcn", "mlp"], ...] = ("gcn", "mlp")


def black_box_scores(embedded: EmbeddedGraph) -> list[BlackBoxScore]:
    """Class-balanced, on the same text vectors and facts."""
    require_labels(embedded.graph, "A black box")
    graph, scores = embedded.graph, []
    with progress.stage("Training black boxes", len(BLACK_BOXES)) as advance:
        for method in BLACK_BOXES:
            with progress.reporting_to(progress.Silence()):
                fitted = fit_baseline(method, graph, embedded.features, 0)
            predicted = fitted.predict(graph, embedded.features)
            for part in (Part.VALIDATION, Part.TEST):
                if len(rows := graph.scored_rows(part)):
                    found = score(graph.answers(rows), graph.asked_of(rows, predicted[rows]))
                    scores.append(BlackBoxScore(method, part, found))
            advance(1)
    return scores
