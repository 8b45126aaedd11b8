"""Doubted labels as a table, each with the words that speak for another class."""

from typing import TYPE_CHECKING

import numpy as np

from gcb.arrays import Indices
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.explanation import Explanation
from gcb.explain.scenario import Scenario
from gcb.graph.egonet import neighbours
from gcb.graph.graph import UNLABELLED
from gcb.training.labelling.audit import Audit
from gcb.wording import counted

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("id", "label", "suggestion", "score", "reason")
_MOST_CITED, _WORTH_CITING = 2, 0.25


def suspect_frame(model: ClassifiedGraph, audit: Audit, places: Indices) -> "pd.DataFrame":
    """A row for each of these positions in the audit."""
    import pandas as pd

    graph = model.graph
    columns = audit.rows, audit.labels, audit.suggestions, audit.scores
    records = [
        (graph.ids[row], graph.classes[label], graph.classes[to], score, _reason(model, row, to))
        for row, label, to, score in zip(*(each[places].tolist() for each in columns), strict=True)
    ]
    return pd.DataFrame(records, columns=COLUMNS).astype({"score": float})


def _reason(model: ClassifiedGraph, row: int, suggestion: int) -> str:
    """Why the node looks more like `suggestion` than like its label."""
    graph, name = model.graph, model.graph.classes[suggestion]
    sentences = []
    if cited := _cited(model, row, suggestion):
        sentences.append(f"Looks like {name} because of {' and '.join(cited)}.")
    around = graph.labels[neighbours(graph.adjacency, row)]
    if agreeing := np.count_nonzero(around == suggestion):
        labelled = counted(int(np.count_nonzero(around != UNLABELLED)), "labelled neighbour")
        sentences.append(f"{name} is the label of {agreeing:,} of its {labelled}.")
    return " ".join(sentences) or f"Its text as a whole is like those labelled {name}."


def _cited(model: ClassifiedGraph, row: int, suggestion: int) -> list[str]:
    label = model.graph.labels[row]
    if suggestion >= len(model.classes):
        return []
    explanation = Explanation(model, Scenario(model.graph.ids[row]))
    parts = explanation.class_contributions
    pushes = parts[:, suggestion] - (parts[:, label] if label < len(model.classes) else 0)
    pushes = np.where((explanation.gated > 0) & (parts[:, suggestion] > 0), pushes, 0)
    best = np.argsort(-pushes)[:_MOST_CITED].tolist()
    return [
        str(explanation.reason(at))
        for at in best
        if pushes[at] > 0 and pushes[at] >= _WORTH_CITING * pushes[best[0]]
    ]
