"""Instructive nodes to start from. Test nodes are never offered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import is_right
from gcb.graph.graph import UNLABELLED, Part

CaseKind = Literal["switch", "neighbours", "mistake"]
_MOST_TRIED = 1500


@dataclass(frozen=True)
class Case:
    """A node, and why it is worth a look."""

    kind: CaseKind
    node: str
    concept: str | None = None  # the switch that flips it


def starting_cases(classified: ClassifiedGraph) -> list[Case]:
    """One that a single switch flips, one that its neighbours changed, and a mistake.

    A kind is missing when the graph has no such node.
    """
    graph, predictor, rows = classified.graph, classified.predictor, classified.embedded.open_rows
    assert graph.split is not None
    rows = rows[np.argsort(graph.split[rows] != Part.VALIDATION, kind="stable")[:_MOST_TRIED]]
    gated = classified.presence.activations(rows) * classified.gates
    now = predictor.logits(gated)
    alone = predictor.logits(classified.presence.alone(rows) * classified.gates)
    confidence, predicted = predictor.confidence(now), predictor.answers(now)

    flip_confidence, flip_concept = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
    for concept in range(gated.shape[1]):
        present = np.flatnonzero(gated[:, concept])
        without = gated[present]
        without[:, concept] = 0
        after = predictor.logits(without)
        sure = predictor.confidence(after)
        better = ~is_right(predictor.answers(after), predicted[present]) & (
            sure > flip_confidence[present]
        )
        flip_confidence[present[better]], flip_concept[present[better]] = sure[better], concept

    labels, degrees = graph.labels[rows], graph.degrees[rows]
    right, is_changed = (
        is_right(graph.answers(rows), predicted),
        ~is_right(predictor.answers(alone), predicted),
    )
    # Held out, with a text to read and an ego-net that can be taken in at a glance.
    readable = np.array([_is_readable(graph.titles[row], graph.texts[row]) for row in rows])
    appeal = (graph.split[rows] == Part.VALIDATION) + 0.5 * readable + 0.5 * (degrees >= 3)
    appeal = appeal + 0.2 * (degrees <= 15) + confidence
    options = {
        "switch": (flip_confidence > 0, appeal + right + flip_confidence),
        "neighbours": (is_changed, appeal + right + predictor.confidence(alone)),
        "mistake": (~right & (labels != UNLABELLED), appeal),
    }
    kinds: tuple[CaseKind, ...] = ("switch", "neighbours", "mistake")
    cases, used = [], np.zeros(len(rows))
    for kind in kinds:
        eligible, merit = options[kind]
        if eligible.any():
            best = int(np.where(eligible, merit - used, -np.inf).argmax())
            used[best] = 10
            switch = classified.concepts[flip_concept[best]] if kind == "switch" else None
            cases.append(Case(kind, graph.ids[rows[best]], switch))
    return cases


def _is_readable(title: str, text: str) -> bool:
    return len(text) > 40 and len(title) < 90 and ". " not in title
