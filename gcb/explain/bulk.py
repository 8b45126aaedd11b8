"""Predictions of many nodes as a table, on request with a reason for each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gcb.arrays import Floats, blocks
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.interface import Trace
from gcb.bottleneck.new_nodes import NewNodes
from gcb.bottleneck.tracing import Tracer
from gcb.explain.explanation import Explanation
from gcb.explain.scenario import Scenario
from gcb.explain.textless import familiarity_of
from gcb.explain.verdict import Verdict
from gcb.graph.graph import Rows

if TYPE_CHECKING:
    import pandas as pd

_OWN_COLUMNS = ("id", "prediction", "confidence", "runner_up", "reason", "unfamiliar")


@dataclass(frozen=True)
class _Traced(Scenario):
    """A node whose trace is at hand."""

    known: Trace | None = field(default=None, compare=False)

    def trace(self, classified: ClassifiedGraph) -> Trace:
        return self.known or super().trace(classified)


def verdicts(classified: ClassifiedGraph, rows: Rows) -> Iterator[Verdict]:
    """Each row's `Explanation.verdict`. Only a block of rows is held at a time."""
    tracer, ids = Tracer(classified.presence), classified.graph.ids
    for block in blocks(len(rows), 4096):
        for trace in tracer.traces(rows[block], classified.presence.activations(rows[block])):
            yield Explanation(classified, _Traced(ids[trace.focus.row], known=trace)).verdict


def unfamiliar(classified: ClassifiedGraph, rows: Rows, confidence: Floats) -> Floats:
    """(rows,) of a model's own nodes or of new ones; see `Familiarity`."""
    home = classified.home if isinstance(classified, NewNodes) else classified
    return familiarity_of(home).unfamiliar(classified, rows, confidence)


def prediction_columns(
    classified: ClassifiedGraph, *, activations: bool = False, reasons: bool = False
) -> dict[str, Any]:
    """A list or an array for each column: of every node, or of the new ones if there are any."""
    count = classified.count if isinstance(classified, NewNodes) else len(classified.graph)
    rows, is_all = np.arange(count), count == len(classified.graph)
    predictions = classified.predictions if is_all else classified.predict(rows)
    columns: dict[str, Any] = {
        "id": classified.graph.ids[:count],
        "prediction": np.array(predictions.names(classified.classes), object),
        "confidence": predictions.confidence,
    }
    if reasons:
        said = [(verdict.runner_up, str(verdict)) for verdict in verdicts(classified, rows)]
        columns["runner_up"] = [runner_up for runner_up, _ in said]
        columns["reason"] = [reason for _, reason in said]
        columns["unfamiliar"] = unfamiliar(classified, rows, predictions.confidence)
    for name, cells in classified.graph.columns.items():
        columns[f"{name} (column)" if name in _OWN_COLUMNS else name] = cells.tolist()[:count]
    if activations:
        values = classified.presence.activations(rows).T
        for name, column in zip(classified.concepts, values, strict=True):
            columns[f"{name} (concept)" if name in columns else name] = column
    return columns


def prediction_frame(
    classified: ClassifiedGraph, *, activations: bool = False, reasons: bool = False
) -> "pd.DataFrame":
    """`prediction_columns` as a DataFrame."""
    import pandas as pd

    return pd.DataFrame(prediction_columns(classified, activations=activations, reasons=reasons))
