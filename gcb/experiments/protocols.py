"""The paper's protocol (section 4.1): inductive splits, label shift and perturbed edges."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from gcb.errors import GCBError, GraphError
from gcb.graph.arcs import Arcs
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows, pair_keys, undirected
from gcb.graph.splits import ready_to_train, stratified, twin_groups
from gcb.wording import counted

TestNodes = Literal["attached", "isolated"]

TRAIN_SHARE, VALIDATION_SHARE, TEST_SHARE = 0.2, 0.2, 0.5
_MOST_DRAWN = 0.9  # of a majority class, so that some of it is left to test
_SETTINGS = "use regular, ood:GAMMA with GAMMA of 1 or more, or perturb:RHO with RHO from 0 to 1"
_OWN_TEST_NODES = (
    "The graph's own test nodes are scored; training and validation nodes are drawn anew for each "
    "seed from the rest of its split."
)
_OF_SEVERAL = "With several labels, balanced accuracy is the classes' mean recall; go by macro-F1."
_SHIFT_OF_SEVERAL = "Under label shift, a node with several labels is drawn by its rarest one."


class ExperimentError(GCBError):
    """An experiment cannot be run as asked."""


@dataclass(frozen=True)
class Setting:
    """How the training data differs from the test data."""

    kind: Literal["regular", "ood", "perturb"] = "regular"
    strength: float = 0.0  # γ for "ood", ρ for "perturb"

    def __post_init__(self) -> None:
        limits = {"regular": (0, 0), "ood": (1, math.inf), "perturb": (0, 1)}
        low, high = limits.get(self.kind, (1, 0))
        if not (low <= self.strength <= high and math.isfinite(self.strength)):
            raise ExperimentError(
                f"There is no setting '{self.kind}:{self.strength:g}'; {_SETTINGS}."
            )

    @classmethod
    def parse(cls, text: str | Self) -> Self:
        """From "regular", "ood:5" or "perturb:0.3"."""
        kind, _, number = (part.strip() for part in str(text).lower().partition(":"))
        try:
            strength = 0.0 if kind == "regular" and not number else float(number)
        except ValueError:
            raise ExperimentError(f"There is no setting {text!r}; {_SETTINGS}.") from None
        return cls(kind, strength)  # type: ignore[arg-type]  # checked on creation

    def __str__(self) -> str:
        return self.kind if self.kind == "regular" else f"{self.kind}:{self.strength:.12g}"


@dataclass(frozen=True, eq=False)
class Trial:
    """One seed of one setting. Both graphs have the input's rows, and the same split and labels."""

    graph: Graph  # `ready_to_train`, with the edges that training may use
    scoring_graph: Graph  # with the edges that test nodes are predicted from
    majority_classes: tuple[str, ...]  # empty without label shift
    notes: tuple[str, ...] = ()  # where the trial departs from the protocol

    @property
    def test_rows(self) -> Rows:
        """The rows that are scored."""
        return self.graph.scored_rows(Part.TEST)


def make_trial(
    graph: Graph,
    setting: Setting | str,
    seed: int,
    *,
    test_nodes: TestNodes = "attached",
    train_share: float = TRAIN_SHARE,
) -> Trial:
    """Split the labelled nodes 20/20/50 within each class, and apply the setting.

    A graph with its own split keeps its test nodes, and they alone are scored; training and
    validation nodes are drawn anew from its training and validation nodes.

    An "attached" test node is predicted in the whole, unperturbed graph; an "isolated" one sees
    only its edges to other test nodes. The same seed gives the regular and the perturbed settings
    the same split.
    """
    setting = Setting.parse(setting)
    if test_nodes not in get_args(TestNodes):
        raise ExperimentError(f"Test nodes are 'attached' or 'isolated', not {test_nodes!r}.")
    if not 0 < train_share <= 0.7:
        raise ExperimentError(f"The training share must be above 0 and at most 0.7: {train_share}.")
    split, majority = _draw_split(graph, setting, seed, train_share)
    whole = ready_to_train(replace(graph, split=split), seed)
    _require_enough_labels(whole)

    is_test = split == Part.TEST
    test_ends = is_test[graph.edges].sum(axis=1)
    seen = whole.with_edges(graph.edges[test_ends == 0])
    if setting.kind == "perturb":
        edges = perturbed(seen.edges, np.flatnonzero(~is_test), setting.strength, seed)
        seen = _rewired(seen, edges, seed)
    scoring = whole.with_edges(graph.edges[test_ends != 1]) if test_nodes == "isolated" else whole
    names = tuple(sorted(graph.classes[label] for label in majority))
    notes = _own_split_notes(graph)
    if graph.label_sets is not None:
        notes += (_OF_SEVERAL, _SHIFT_OF_SEVERAL) if names else (_OF_SEVERAL,)
    return Trial(seen, scoring, names, notes)


def _own_split_notes(graph: Graph) -> tuple[str, ...]:
    if not len(graph.labelled_rows(Part.TEST)):
        return ()
    offered = sum(len(graph.labelled_rows(part)) for part in (Part.TRAIN, Part.VALIDATION))
    if not (copies := offered - len(_pool(graph))):
        return (_OWN_TEST_NODES,)
    return (
        _OWN_TEST_NODES,
        f"Training leaves out {counted(copies, 'node')} with a test text.",
    )


def perturbed(edges: Rows, nodes: Rows, ratio: float, seed: int) -> Rows:
    """Drop `ratio` of the edges, and add as many new ones between random `nodes`."""
    random = np.random.default_rng([seed, 2])
    changed = round(ratio * len(edges))
    wanted = min(changed, len(nodes) * (len(nodes) - 1) // 2 - len(edges))
    taken, added = pair_keys(edges), np.empty(0, np.int64)
    while len(added) < wanted:
        drawn = pair_keys(undirected(random.choice(nodes, (2 * wanted + 100, 2))))
        added = np.union1d(added, np.setdiff1d(drawn, taken, assume_unique=True))
    keys = np.concatenate([random.permutation(taken)[changed:], random.permutation(added)[:wanted]])
    return undirected(np.column_stack([keys >> 32, keys & 0xFFFFFFFF]))


def _rewired(graph: Graph, edges: Rows, seed: int) -> Graph:
    """With `perturbed` edges. Each new one takes the types and weights of one that was dropped.

    Without a type of the true ones, a model could tell the noise apart and give it no weight.
    """
    if (arcs := graph.arcs) is None:
        return graph.with_edges(edges)
    random = np.random.default_rng([seed, 3])
    old, new, of_arc = pair_keys(graph.edges), pair_keys(edges), pair_keys(arcs.ends)
    added = random.permuted(random.permutation(edges[~np.isin(new, old)]), axis=1)
    dropped = np.setdiff1d(old, new)[: len(added)]
    moves = np.isin(of_arc, dropped)
    moved, ends = arcs.take(moves), added[dropped.searchsorted(of_arc[moves])].astype(np.int32)
    ends = np.where(moved.ends[:, :1] < moved.ends[:, 1:], ends, ends[:, ::-1])
    both = Arcs.joined([arcs.take(np.isin(of_arc, new)), replace(moved, ends=ends)])
    return replace(graph, edges=edges, arcs=both)


def _draw_split(
    graph: Graph, setting: Setting, seed: int, train_share: float
) -> tuple[NDArray[np.int8], Rows]:
    pool, own_test = _pool(graph), graph.labelled_rows(Part.TEST)
    split = np.zeros(len(graph), np.int8)
    if graph.split is not None:
        split[graph.split == Part.TEST] = Part.TEST
    if not len(pool):
        return split, pool

    # Identical texts follow the first of them, even if their labels differ.
    labels = graph.labels[pool[twin_groups(graph, pool)]]
    drawn_share = train_share + VALIDATION_SHARE
    rate = min(1.0, drawn_share * (len(pool) + len(own_test)) / len(pool))
    majority, groups = labels[:0], [(pool, rate)]
    if setting.kind == "ood":
        classes = np.random.default_rng([seed, 1]).permutation(np.unique(labels))
        majority = classes[: (len(classes) + 1) // 2]
        favoured, gamma = np.isin(labels, majority), setting.strength
        rate = min(rate / np.where(favoured, 1, 1 / gamma).mean(), max(rate, _MOST_DRAWN))
        groups = [(pool[favoured], rate), (pool[~favoured], rate / gamma)]

    tested = 0.0 if len(own_test) else min(1.0, TEST_SHARE / (1 - drawn_share))
    for rows, rate in groups:
        train = rate * train_share / drawn_share
        # Test nodes come from the far end, so that every training share has the same ones.
        parts = stratified(graph, rows, (train, rate - train, (1 - rate) * (1 - tested)), seed)
        split[rows] = np.array([Part.TEST, Part.TRAIN, Part.VALIDATION, Part.UNUSED])[parts]
    return split, majority


def _pool(graph: Graph) -> Rows:
    """The nodes whose labels training may be given."""
    if graph.split is None:
        return np.flatnonzero(graph.labels != UNLABELLED)
    test = np.flatnonzero(graph.split == Part.TEST)
    pool = np.union1d(graph.labelled_rows(Part.TRAIN), graph.labelled_rows(Part.VALIDATION))
    copies_a_test_node = twin_groups(graph, np.concatenate([test, pool]))[len(test) :] < len(test)
    return pool[~copies_a_test_node]


def _require_enough_labels(graph: Graph) -> None:
    classes = np.count_nonzero(graph.class_sizes(graph.labelled_rows(Part.TRAIN)))
    tested = len(graph.scored_rows(Part.TEST))
    if classes < 2 or not tested:
        raise GraphError(
            f"{graph.name} has too few labels to evaluate: its split has {classes} classes to "
            f"train on and {tested} nodes to test. Label at least 3 different texts in each of "
            "two classes."
        )
