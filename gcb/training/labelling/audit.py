"""Which given labels look wrong. Each is judged without its own say, and without the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gcb.arrays import Answers, Floats, Indices, Mask, as_sets, largest_first, sigmoid
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import confusion
from gcb.errors import ModelError
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows
from gcb.graph.splits import twin_groups
from gcb.memo import kept_on_first_argument
from gcb.training.labelling.evidence import FOLDS, Evidence, SetEvidence

_OVERLAP, _FEWEST_MIXED = 0.1, 3
_RARE, _SURE = 0.01, 5  # a share of nodes; log-odds
_LOOKS_WRONG, _LOOKS_MISSING = 0.05, 0.8  # probabilities of one of several labels


class Overlap(NamedTuple):
    """Two classes whose nodes are taken for each other."""

    first: str
    second: str
    nodes: int
    share: float  # of the two classes' labelled nodes, from 0 to 1


@dataclass(frozen=True, eq=False)
class Audit:
    """Arrays run over the labelled nodes. A test node is judged, but is no witness for another."""

    graph: Graph
    rows: Rows
    probabilities: Floats  # (rows, classes), from all but the node's own label

    @staticmethod
    def of(embedded: EmbeddedGraph, seed: int) -> "Audit":
        """Of every labelled node. Test nodes are judged, and judge no other."""
        graph = embedded.graph
        rows = np.flatnonzero(graph.labels != UNLABELLED)
        voters = np.flatnonzero(np.asarray(graph.split)[rows] != Part.TEST)
        if len(voters) < 2 * FOLDS or np.count_nonzero(graph.class_sizes(rows[voters])) < 2:
            raise ModelError(
                f"An audit compares labels with each other, so it needs at least {2 * FOLDS}, of "
                "two classes or more. Label more nodes first."
            )
        voters = np.random.default_rng(seed).permutation(voters)
        if graph.label_sets is None:
            return Audit(graph, rows, Evidence(embedded, rows, voters).probabilities())
        return SetAudit(graph, rows, SetEvidence(embedded, rows, voters).probabilities())

    @cached_property
    def labels(self) -> Mask:
        """(rows, classes) as the data gives them."""
        return self.graph.members(self.rows)

    @cached_property
    def suggestions(self) -> Mask:
        """(rows, classes): the likeliest class other than the label."""
        best = np.where(self.labels, -1, self.probabilities).argmax(axis=1)
        return as_sets(best, len(self.graph.classes))

    @cached_property
    def scores(self) -> Floats:
        """From 0 to 1: how unlikely each label is."""
        scores: Floats = 1 - self.probabilities[self.labels]
        return scores

    def doubted(self, count: int | None = None) -> Indices:
        """The `count` likeliest errors, or else all labels that something else is preferred to."""
        order = largest_first(self.scores)
        doubted: Indices = order[self._is_doubted[order]] if count is None else order[:count]
        return doubted

    @cached_property
    def overlaps(self) -> list[Overlap]:
        """The most mixed pair first."""
        graph, classes = self.graph, self.graph.classes
        counts = confusion(graph.answers(self.rows), self._likeliest, len(classes))
        mixed, sizes = np.triu(counts + counts.T, 1), graph.class_sizes(self.rows)
        shares = mixed / (sizes + sizes[:, None]).clip(min=1)
        pairs = np.argwhere((mixed >= _FEWEST_MIXED) & (shares >= _OVERLAP)).tolist()
        found = [
            Overlap(classes[a], classes[b], int(mixed[a, b]), float(shares[a, b])) for a, b in pairs
        ]
        return sorted(found, key=lambda overlap: -overlap.share)

    @property
    def _likeliest(self) -> Answers:
        likeliest: Indices = self.probabilities.argmax(axis=1)
        return likeliest

    @property
    def _is_doubted(self) -> Mask:
        return np.not_equal(self._likeliest, self.graph.labels[self.rows])


class SetAudit(Audit):
    """With several labels to a node, one may look wrong and another may look missing."""

    @cached_property
    def suggestions(self) -> Mask:
        """(rows, classes): with every doubted label changed, or else the least sure one."""
        changes, labels = self._doubts > 0, self.labels
        changes[np.arange(len(labels)), self._doubts.argmax(axis=1)] = True
        # A likely class takes the place of one that goes, and of the last one any class does.
        is_bare = ~(labels ^ changes).any(axis=1) & (labels.any(axis=1).mean() > 1 - _RARE)
        others = np.where(labels, 0, self.probabilities)
        is_swapped = is_bare | ((labels & changes).any(axis=1) & (others.max(axis=1) > 0.5))
        changes[is_swapped, others[is_swapped].argmax(axis=1)] = True
        return labels ^ changes

    @cached_property
    def scores(self) -> Floats:
        """From 0 to 1, and above a half where a label is doubted."""
        return sigmoid(self._doubts.max(axis=1))

    @cached_property
    def _doubts(self) -> Floats:
        """(rows, classes) log-odds: above 0 where a label looks wrong, or looks missing."""
        odds = _log_odds(self.probabilities)
        wrong = _log_odds(np.float32(_LOOKS_WRONG)) - odds
        # A class's few labels cannot vouch for each other.
        wrong[:, self.labels.sum(axis=0) < FOLDS] = -_SURE
        return np.where(self.labels, wrong, odds - _log_odds(np.float32(_LOOKS_MISSING)))

    @property
    def _likeliest(self) -> Answers:
        return self.graph.asked_of(self.rows, self.probabilities > 0.5)

    @property
    def _is_doubted(self) -> Mask:
        return self.scores > 0.5


def _log_odds(chances: Any) -> Floats:
    odds: Floats = np.log(chances + 1e-7) - np.log(1 - chances + 1e-7)
    return odds


@kept_on_first_argument
def audit_of(embedded: EmbeddedGraph, seed: int) -> Audit:
    """Edits of concepts do not change it, so they share it."""
    return Audit.of(embedded, seed)


def conflicting_copies(graph: Graph) -> list[list[int]]:
    """Groups of rows that have one text and different labels."""
    rows = np.flatnonzero(graph.labels != UNLABELLED)
    groups, labels = twin_groups(graph, rows), graph.members(rows)
    differs = graph.asked_of(rows[groups], graph.asked_of(rows, labels != labels[groups]))
    found: dict[int, list[int]] = {}
    for at in np.flatnonzero(np.isin(groups, groups[differs.any(axis=1)])).tolist():
        found.setdefault(int(groups[at]), []).append(int(rows[at]))
    return list(found.values())
