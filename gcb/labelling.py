"""The part of a Model that deals with labels and classes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gcb.arrays import Indices
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.history import Provenance
from gcb.bottleneck.metrics import ENOUGH_NODES
from gcb.errors import ModelError
from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from gcb.training.labelling.audit import Audit
    from gcb.training.labelling.curve import LearningCurve
    from gcb.training.labelling.given import Given

LABEL_EDITS = ("with_labels", "confirm_labels", "add_class", "rename_class", "merge_classes")
_CORRECTED = (
    "Labels of held-out nodes were changed after training. Scores are too high if that was done "
    "only where the model disagreed."
)
_ROLES = {Part.TRAIN: "train", Part.VALIDATION: "validation", Part.TEST: "test", Part.UNUSED: ""}


class Labelling(ABC):
    """Methods of `Model`. Training code is slow to import, so that waits until one is called."""

    classified: ClassifiedGraph
    provenance: Provenance
    fitter: Any

    @abstractmethod
    def _edited(self, action: str, edited: ClassifiedGraph, note: str, *call: Any) -> Self:
        """The model after an edit, with a line in its history."""

    def to_label(self, n: int = 10, *, skip: Iterable[str] = ()) -> list[str]:
        """Ids of up to `n` unlabelled nodes to ask about next, none of them in `skip`.

        Every fifth is drawn at random, and its label will be scored on rather than learned from.
        """
        from gcb.training.labelling import queue, refit

        refit.require_default_recipe(self.classified)
        graph = self.classified.graph
        rows = queue.next_rows(self.fitter(), _count(n), list(map(graph.row, _ids(skip))))
        return [graph.ids[row] for row in rows]

    def with_labels(self, labels: "Mapping[Any, Given]", note: str = "") -> Self:
        """Label or relabel nodes, by id, and refit. None takes a node's labels away.

        With several labels to a node, give all of them, as ["a", "b"] or "a; b"; [] says that no
        class applies. The concepts, phrases and gates stay as they are.
        """
        from gcb.training.labelling import answers, refit
        from gcb.training.labelling.given import spelled

        refit.require_default_recipe(self.classified)
        graph = self.classified.graph
        if not (changes := answers.resolved(graph, labels)):
            return self
        changed = answers.answered(graph, changes, self.classified.bottleneck.seed)
        edited = refit.refitted(self.classified, changed)
        held_out = np.union1d(graph.scored_rows(Part.VALIDATION), graph.scored_rows(Part.TEST))
        if np.isin(list(changes), held_out).any() and _CORRECTED not in edited.bottleneck.notes:
            notes = (*edited.bottleneck.notes, _CORRECTED)
            edited = edited.with_bottleneck(replace(edited.bottleneck, notes=notes))
        given = {graph.ids[row]: spelled(graph, answer) for row, answer in changes.items()}
        return self._edited(_labelling(changed, list(changes)), edited, note, "with_labels", given)

    def confirm_labels(self, nodes: Iterable[str], note: str = "") -> Self:
        """Vouch for these labels, so that `suspects` leaves them out. Nothing is refitted."""
        graph = self.classified.graph
        rows = list(dict.fromkeys(map(graph.row, _ids(nodes))))
        if bare := [graph.ids[row] for row in rows if graph.labels[row] == UNLABELLED]:
            raise ModelError(f"The node {bare[0]!r} has no label to confirm; label it first.")
        if not (ids := [graph.ids[row] for row in rows if row not in self.confirmed_rows]):
            return self
        action = f"Confirmed {counted(len(ids), 'label')}"
        return self._edited(action, self.classified, note, "confirm_labels", ids)

    def add_class(self, name: str, description: str = "", note: str = "") -> Self:
        """Add a class that needs no labels, with a few concepts for it, and refit."""
        from gcb.training.labelling import classes, refit

        graph = classes.class_added(self.classified.graph, name, description)
        edited = refit.grown(refit.refitted(self.classified, graph), self._removed)
        action = f"Added the class “{graph.classes[-1]}”"
        return self._edited(action, edited, note, "add_class", name, description)

    def rename_class(self, old: str, name: str, note: str = "") -> Self:
        """Change only a class's name. No prediction changes."""
        from gcb.training.labelling import classes, refit

        graph = classes.class_renamed(self.classified.graph, old, name)
        if graph.classes == self.classified.graph.classes:
            return self
        action = f"Renamed the class “{old}” as “{name.strip()}”"
        edited = refit.renamed(self.classified, graph)
        return self._edited(action, edited, note, "rename_class", old, name)

    def merge_classes(self, classes: Iterable[str], name: str, note: str = "") -> Self:
        """Make one class of several, with all their labels, and refit."""
        from gcb.training.labelling import refit
        from gcb.training.labelling.classes import classes_merged

        names = _ids(classes)
        edited = refit.refitted(self.classified, classes_merged(self.classified.graph, names, name))
        parts = " and ".join(f"“{each}”" for each in names)
        action = f"Merged the classes {parts} as “{name.strip()}”"
        return self._edited(action, edited, note, "merge_classes", names, name)

    def labels(self) -> "pd.DataFrame":
        """id, label, source ("given" or "edited") and split of every labelled node."""
        import pandas as pd

        graph, edited = self.classified.graph, set(self._labelled_since)
        parts = np.asarray(graph.split).tolist()
        records = [
            (graph.ids[r], graph.label(r), "edited" if r in edited else "given", _ROLES[parts[r]])
            for r in np.flatnonzero(graph.labels != UNLABELLED).tolist()
        ]
        return pd.DataFrame(records, columns=["id", "label", "source", "split"])

    def suspects(self, n: int | None = None) -> "pd.DataFrame":
        """id, label, suggestion, score (0 to 1) and reason, the likeliest wrong label first.

        Without `n`, all labels that another class is preferred to. Confirmed ones are left out.
        With several labels, one may also look missing, and `suggestion` is the corrected set.
        """
        from gcb.explain.suspects import suspect_frame

        return suspect_frame(self.classified, self.audit, self.doubted(n))

    def doubted(self, n: int | None = None) -> Indices:
        """Where the `suspects` stand in `audit`'s arrays."""
        places = self.audit.doubted(None if n is None else len(self.audit.rows))
        places = places[~np.isin(self.audit.rows[places], list(self.confirmed_rows))]
        return places[: None if n is None else _count(n)]

    @property
    def audit(self) -> "Audit":
        """What the other labels say of each; its `overlaps` are the classes that get mixed up."""
        from gcb.training.labelling.audit import audit_of

        return audit_of(self.classified.embedded, self.classified.bottleneck.seed)

    def conflicting_copies(self) -> list[dict[str, str | None]]:
        """Ids and labels of each group of nodes that have one text and different labels."""
        from gcb.training.labelling.audit import conflicting_copies

        graph = self.classified.graph
        groups = conflicting_copies(graph)
        return [{graph.ids[row]: graph.label(row) for row in rows} for rows in groups]

    @property
    def too_few_to_tell(self) -> bool:
        """Whether there are so few validation nodes that a score on them says little."""
        return len(self.classified.graph.scored_rows(Part.VALIDATION)) < ENOUGH_NODES

    @cached_property
    def learning_curve(self) -> "LearningCurve":
        """The validation score against the number of training labels, with intervals."""
        from gcb.training.labelling.curve import learning_curve

        return learning_curve(self.classified, self._labelled_since)

    def _calls(self, *methods: str) -> list[Any]:
        return [e.call for e in self.provenance.history if e.call and e.call[0] in methods]

    @property
    def _labelled_since(self) -> list[int]:
        nodes = (node for _, given in self._calls("with_labels") for node in given)
        return list(map(self.classified.graph.row, dict.fromkeys(nodes)))

    @cached_property
    def confirmed_rows(self) -> set[int]:
        """Of the nodes whose labels were confirmed, and not changed since."""
        confirmed: set[int] = set()
        for method, nodes in self._calls("confirm_labels", "with_labels"):
            rows = set(map(self.classified.graph.row, nodes))
            confirmed = confirmed | rows if method == "confirm_labels" else confirmed - rows
        return confirmed

    @property
    def _removed(self) -> list[str]:
        """Names that a person did away with, which mining must not bring back."""
        calls = self._calls("remove_concept", "reword_concept", "rename_concept", "merge_concepts")
        return [name for call in calls for name in _ids(call[1])]


def _ids(values: Iterable[object]) -> list[str]:
    return [values] if isinstance(values, str) else list(map(str, values))


def _count(n: int) -> int:
    if not isinstance(n, int | np.integer) or n < 0:
        raise ModelError(f"Ask for a whole number of nodes, 0 or more, not {n!r}.")
    return int(n)


def _labelling(graph: Graph, rows: list[int]) -> str:
    if len(rows) > 1:
        return f"Labelled {counted(len(rows), 'node')}"
    node, name = graph.ids[rows[0]], graph.label(rows[0])
    if name is None:
        return f"Took the label off node {node}"
    return f"Labelled node {node} “{name}”" if name else f"Said that no class suits node {node}"
