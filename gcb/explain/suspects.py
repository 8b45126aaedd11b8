"""Doubted labels as a table, each with the words that speak for another class."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gcb.arrays import Floats, Indices
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.explanation import Explanation
from gcb.explain.scenario import Scenario
from gcb.graph.egonet import neighbours
from gcb.graph.graph import JOINER, UNLABELLED
from gcb.training.labelling.audit import Audit
from gcb.wording import counted

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("id", "label", "suggestion", "score", "reason")
_MOST_CITED, _WORTH_CITING = 2, 0.25
_WORTH_TELLING = 0.2  # logits


def suspect_frame(model: ClassifiedGraph, audit: Audit, places: Indices) -> "pd.DataFrame":
    """A row for each of these positions in the audit."""
    import pandas as pd

    graph, records = model.graph, []
    for at in places.tolist():
        row, suggested = int(audit.rows[at]), np.flatnonzero(audit.suggestions[at]).tolist()
        suggestion = JOINER.join(graph.classes[each] for each in suggested)
        reason = _Doubt(model, row, suggested).reason()
        records.append((graph.ids[row], graph.label(row), suggestion, audit.scores[at], reason))
    return pd.DataFrame(records, columns=COLUMNS).astype({"score": float})


@dataclass(frozen=True, eq=False)
class _Doubt:
    """Why a node looks more like the `suggested` classes than like its labels."""

    model: ClassifiedGraph
    row: int
    suggested: list[int]

    def reason(self) -> str:
        given = self.model.graph.labels_of(self.row)
        if self.model.graph.label_sets is None:
            return self._instead(self.suggested[0], given[0])
        sentences = [self._missing(at) for at in self.suggested if at not in given]
        return " ".join(sentences + [self._wrong(at) for at in given if at not in self.suggested])

    def _instead(self, suggestion: int, label: int) -> str:
        name, own = self.model.graph.classes[suggestion], self._pushes(suggestion)
        cited = self._cited(np.where(own > 0, own - self._pushes(label), 0))
        said = f"Looks like {name} because of {cited}." if cited else ""
        said += self._among_neighbours(suggestion, agreeing=True)
        return said.strip() or f"Its text as a whole is like those labelled {name}."

    def _missing(self, label: int) -> str:
        cited = self._cited(self._pushes(label), _WORTH_TELLING)
        why = f" because of {cited}" if cited else ": similar nodes have it"
        said = f"{self.model.graph.classes[label]} looks missing{why}."
        return said + self._among_neighbours(label, agreeing=True)

    def _wrong(self, label: int) -> str:
        said = f"{self.model.graph.classes[label]} looks wrong"
        if cited := self._cited(-self._pushes(label), _WORTH_TELLING):
            said += f", given {cited}."
        else:
            said += ": similar nodes seldom have it."
        return said + self._among_neighbours(label, agreeing=False)

    def _among_neighbours(self, label: int, *, agreeing: bool) -> str:
        """A sentence after a space, if any of them has the label; or, not `agreeing`, if none."""
        graph = self.model.graph
        around = neighbours(graph.adjacency, self.row)
        around = around[graph.labels[around] != UNLABELLED]
        having = int(graph.class_sizes(around)[label])
        labelled = counted(len(around), "labelled neighbour")
        if len(around) < (1 if agreeing else 2) or bool(having) != agreeing:
            return ""
        if graph.label_sets is None:
            return f" {graph.classes[label]} is the label of {having:,} of its {labelled}."
        return f" It is on {having or 'none'} of its {labelled}."

    @cached_property
    def _explanation(self) -> Explanation:
        return Explanation(self.model, Scenario(self.model.graph.ids[self.row]))

    def _pushes(self, label: int) -> Floats:
        """(concepts,) towards a class, which the model may not have learned."""
        parts = self._explanation.class_contributions
        return parts[:, label] if label < parts.shape[1] else np.zeros_like(parts[:, 0])

    def _cited(self, pushes: Floats, least: float = 0) -> str:
        pushes = np.where(self._explanation.gated > 0, pushes, 0)
        best = np.argsort(-pushes)[:_MOST_CITED].tolist()
        cited = (at for at in best if pushes[at] > max(least, _WORTH_CITING * pushes[best[0]], 0))
        return " and ".join(str(self._explanation.reason(at)) for at in cited)
