"""What a model remembers of its own graph, to hold new rows against. It names no node."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gcb.arrays import Floats, Mask, as_sets, blocks, largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.familiarity import UNFAMILIAR, Familiarity, judging_rows
from gcb.explain.scorecard import Scorecard
from gcb.graph.graph import Part, Rows


@dataclass(frozen=True)
class Tally:
    """Counts over some nodes."""

    nodes: int
    concepts: tuple[int, ...]  # the nodes that show each
    classes: tuple[int, ...]  # the nodes that are predicted as each

    @classmethod
    def of(cls, classified: ClassifiedGraph, rows: Rows) -> Self:
        """Of these rows of a graph."""
        shown = np.zeros(len(classified.concepts), np.int64)
        for block in blocks(len(rows)):
            shown += (classified.presence.shown(rows[block]) > 0).sum(axis=0)
        classes = as_sets(classified.predict(rows).answers(), len(classified.classes)).sum(axis=0)
        return cls(len(rows), tuple(shown.tolist()), tuple(classes.tolist()))


@dataclass(frozen=True, eq=False)
class Baseline:
    """Only `test` reads the labels of test nodes, and nothing is chosen by it."""

    tally: Tally
    flagged: float  # the share of familiar nodes that are flagged all the same
    # Of the validation nodes that are not flagged, the most confident first.
    confidence: Floats
    is_right: Mask
    test: Scorecard | None

    @classmethod
    def of(cls, home: ClassifiedGraph, familiarity: Familiarity) -> Self:
        """From a model's own graph."""
        graph, predicted = home.graph, home.predictions
        rows, test = graph.scored_rows(Part.VALIDATION), graph.scored_rows(Part.TEST)
        judges, is_flagged = judging_rows(home), np.zeros(len(graph), bool)
        both = np.union1d(rows, judges)
        is_flagged[both] = (
            familiarity.unfamiliar(home, both, predicted.confidence[both]) >= UNFAMILIAR
        )
        rows = rows[~is_flagged[rows]]
        rows = rows[largest_first(predicted.confidence[rows])]
        return cls(
            Tally.of(home, home.embedded.open_rows),
            float(is_flagged[judges].mean()),
            predicted.confidence[rows],
            home.is_right(rows),
            Scorecard.of(graph.classes, *home.judged(test)),
        )
