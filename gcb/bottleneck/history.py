"""How a model came to be, and what each edit fixed and broke."""

from dataclasses import dataclass

import numpy as np
from pydantic import JsonValue

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.graph.graph import Graph, Part, Rows

MINED = "mined from the texts"


@dataclass(frozen=True)
class Edit:
    """A line of a model's history. Scores are validation macro-F1, or None without such nodes."""

    action: str
    before: float | None
    after: float | None
    fixed: int
    broken: int
    parent: str  # the fingerprint of the model that was edited
    note: str = ""
    # The Model method that made it, then its arguments. Empty in files of formats 1 and 2.
    call: tuple[JsonValue, ...] = ()


@dataclass(frozen=True)
class Provenance:
    """Where the concepts came from, and the edits since."""

    concept_source: str = MINED
    history: tuple[Edit, ...] = ()


def validation_f1(model: ClassifiedGraph, judge: Graph | None = None) -> float | None:
    """Macro-F1 in percent, for comparing edits; None without validation nodes.

    `judge` has other labels for it.
    """
    graph = model.graph if judge is None else judge
    rows = graph.labelled_rows(Part.VALIDATION)
    predicted = graph.asked_of(rows, model.predictions.answers(rows))
    return macro_f1(graph.answers(rows), predicted) if len(rows) else None


def fixed_and_broken(before: ClassifiedGraph, after: ClassifiedGraph) -> tuple[Rows, Rows]:
    """The validation rows that became right, and those that became wrong.

    Rows that no score may count are among them, or a model of kept concepts would have none.
    """
    earlier, later = (each.graph.labelled_rows(Part.VALIDATION) for each in (before, after))
    rows = np.intersect1d(earlier, later)  # an edit may have labelled more
    was, now = before.is_right(rows), after.is_right(rows)
    return rows[now & ~was], rows[was & ~now]


def record(
    action: str,
    before: ClassifiedGraph,
    after: ClassifiedGraph,
    note: str,
    call: tuple[JsonValue, ...],
) -> Edit:
    """The history's line for an edit."""
    fixed, broken = fixed_and_broken(before, after)
    # An edit of labels changes what is scored on, so both are scored on the later labels.
    judge = after.graph if after.graph.classes == before.graph.classes else None
    scores = validation_f1(before, judge), validation_f1(after)
    return Edit(action, *scores, len(fixed), len(broken), before.fingerprint, note, call)
