"""Instructive nodes to start from. Test nodes are never offered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from gcb.bottleneck.classifier import Classifier
from gcb.graph.graph import UNLABELLED, Part

CaseKind = Literal["switch", "neighbours", "mistake"]
_MOST_TRIED = 1500


@dataclass(frozen=True)
class Case:
    kind: CaseKind
    node: str
    concept: str | None = None  # the switch that flips it


def starting_cases(classifier: Classifier) -> list[Case]:
    """One that a single switch flips, one that its neighbours changed, and a mistake.

    A kind is missing when the graph has no such node.
    """
    graph, fitted, placed = classifier.graph, classifier.bottleneck, classifier.placed
    rows = placed.open_rows
    assert graph.split is not None
    rows = rows[np.argsort(graph.split[rows] != Part.VALIDATION, kind="stable")[:_MOST_TRIED]]
    taken = torch.from_numpy(rows)
    gated = placed.positions.take(taken).activations(fitted.directions) * fitted.gates
    confidence, predicted = fitted.predictor.logits(gated).softmax(dim=1).max(dim=1)
    alone = fitted.logits(placed.alone.take(taken)).softmax(dim=1).max(dim=1)

    flip_confidence, flip_concept = torch.zeros(len(rows)), torch.zeros(len(rows), dtype=torch.long)
    for concept in range(gated.shape[1]):
        after = fitted.predictor.logits(gated.index_fill(1, torch.tensor(concept), 0))
        sure, winner = after.softmax(dim=1).max(dim=1)
        better = (winner != predicted) & (sure > flip_confidence)
        flip_confidence[better], flip_concept[better] = sure[better], concept

    labels, degrees = graph.labels[rows], graph.degrees[rows]
    right = labels == predicted.numpy()
    # Held out, with a text to read and an ego-net that can be taken in at a glance.
    readable = np.array([_is_readable(graph.titles[row], graph.texts[row]) for row in rows])
    appeal = (graph.split[rows] == Part.VALIDATION) + 0.5 * readable + 0.5 * (degrees >= 3)
    appeal = appeal + 0.2 * (degrees <= 15) + confidence.numpy()
    options = {
        "switch": (flip_confidence.numpy() > 0, appeal + right + flip_confidence.numpy()),
        "neighbours": ((alone.indices != predicted).numpy(), appeal + right + alone.values.numpy()),
        "mistake": (~right & (labels != UNLABELLED), appeal),
    }
    kinds: tuple[CaseKind, ...] = ("switch", "neighbours", "mistake")
    cases, used = [], np.zeros(len(rows))
    for kind in kinds:
        eligible, merit = options[kind]
        if eligible.any():
            best = int(np.where(eligible, merit - used, -np.inf).argmax())
            used[best] = 10
            switch = classifier.concepts[flip_concept[best]] if kind == "switch" else None
            cases.append(Case(kind, graph.ids[rows[best]], switch))
    return cases


def _is_readable(title: str, text: str) -> bool:
    return len(text) > 40 and len(title) < 90 and ". " not in title
