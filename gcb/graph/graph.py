"""The Graph value: nodes with text, some labels, and links."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from gcb.arrays import Answers, Mask, as_sets
from gcb.errors import GraphError
from gcb.graph.arcs import Arcs, OutsideLink
from gcb.graph.cells import Cells

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from torch_geometric.data import Data

    from gcb.readers.columns import Columns

Rows = NDArray[np.int64]
UNLABELLED = -1
JOINER = "; "  # between the classes of one node


class Part(IntEnum):
    """A node's role. Training sees an unused node's text and edges, but never its label."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


def pair_keys(pairs: ArrayLike) -> Rows:
    """One number for each pair of rows, whichever way round it is given."""
    first, second = np.asarray(pairs, dtype=np.int64).reshape(-1, 2).T
    keys: Rows = np.minimum(first, second) << 32 | np.maximum(first, second)
    return keys


def undirected(pairs: ArrayLike) -> Rows:
    """Each link once as (lower row, higher row), sorted, without self-loops."""
    keys = pair_keys(pairs)
    keys = np.sort(keys[keys >> 32 != keys & 0xFFFFFFFF])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def adjacency_of(edges: Rows, size: int) -> csr_array:
    """The symmetric 0/1 matrix of `undirected` edges."""
    ends = edges.astype(np.int32)
    sources, targets = np.concatenate([ends[:, ::-1], ends]).T
    return csr_array((np.ones(len(sources), np.float32), (sources, targets)), shape=(size, size))


def strata(label_sets: Mask, is_labelled: Mask | None = None) -> Rows:
    """`Graph.labels` for (nodes, classes) label sets: each labelled node's rarest class.

    A node without a class is unlabelled, unless `is_labelled` says that none applies.
    """
    if not label_sets.shape[1]:
        return np.full(len(label_sets), UNLABELLED)
    order, has_any = np.argsort(label_sets.sum(axis=0), kind="stable"), label_sets.any(axis=1)
    rarest = np.where(has_any, order[label_sets[:, order].argmax(axis=1)], order[-1])
    return np.where(has_any if is_labelled is None else is_labelled, rarest, UNLABELLED)


def document(title: str, text: str) -> str:
    """What the text encoder reads of a node."""
    if not text or not title:
        return text or title
    if text.startswith(title):
        return text
    return f"{title} {text}" if title[-1] in ".?!:" else f"{title}. {text}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Graph:
    """A text-attributed graph. A node's *row* is its position in `ids`."""

    ids: list[str]
    titles: list[str]
    texts: list[str]
    labels: Rows  # index into `classes`, or UNLABELLED
    # (nodes, classes), where a node may have any number of labels. `labels` then holds the
    # `strata`, which only say who is labelled and keep rare classes in every part of a split.
    label_sets: Mask | None = None
    unasked: Mask | None = None  # like `label_sets`: the classes that came after a node's labels
    classes: tuple[str, ...]
    edges: Rows  # (edges, 2), as `undirected` gives them
    arcs: Arcs | None = None  # the same links, if they have types, directions or weights
    split: NDArray[np.int8] | None = None  # a Part per node
    unscored: NDArray[np.bool_] | None = None  # held out, but known to training in another way
    keywords: list[tuple[str, ...]] | None = None
    columns: Mapping[str, Cells] = field(default_factory=dict)  # only those asked for
    facts: tuple[str, ...] = ()  # those of `columns` that a model may read
    name: str = "graph"
    report: tuple[str, ...] = ()  # what reading found and did, a sentence each
    outside_links: list[OutsideLink] = field(default_factory=list)
    obstacles: tuple[str, ...] = ()  # what reading found that stops training but not prediction
    why_unlabelled: str = ""  # the one of those that naming the classes removes
    # What each class means, a line for each wording. With these, a class needs no label.
    class_meanings: tuple[str, ...] = ()

    @classmethod
    def from_frames(
        cls,
        nodes: "pd.DataFrame",
        edges: "pd.DataFrame | None" = None,
        *,
        columns: "Columns | None" = None,
        class_names: Mapping[str, str] | None = None,
        labels: Literal["one", "several"] | None = None,
        direction: Literal["directed", "undirected"] | None = None,
        name: str = "graph",
    ) -> "Graph":
        """From pandas tables, read like files. Without an id column, the index holds the ids."""
        from gcb.readers import objects

        return objects.from_frames(
            nodes,
            edges,
            name,
            columns=columns,
            class_names=class_names,
            labels=labels,
            direction=direction,
        )

    @classmethod
    def from_networkx(
        cls,
        network: "nx.Graph",
        *,
        columns: "Columns | None" = None,
        class_names: Mapping[str, str] | None = None,
        labels: Literal["one", "several"] | None = None,
        direction: Literal["directed", "undirected"] | None = None,
        name: str = "graph",
    ) -> "Graph":
        """From a networkx graph, whose node attributes are read like a table's columns."""
        from gcb.readers import objects

        return objects.from_networkx(
            network,
            name,
            columns=columns,
            class_names=class_names,
            labels=labels,
            direction=direction,
        )

    @classmethod
    def from_pyg(
        cls,
        data: "Data",
        *,
        columns: "Columns | None" = None,
        class_names: Mapping[str, str] | None = None,
        labels: Literal["one", "several"] | None = None,
        direction: Literal["directed", "undirected"] | None = None,
        name: str = "graph",
    ) -> "Graph":
        """From a PyG `Data` with `raw_texts`; `y`, `edge_index` and masks are read if present."""
        from gcb.readers import objects

        return objects.from_pyg(
            data, name, columns=columns, class_names=class_names, labels=labels, direction=direction
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        counts = f"{len(self):,} nodes, {len(self.edges):,} edges, {len(self.classes)} classes"
        return f"<Graph {self.name}: {counts}>"

    @cached_property
    def adjacency(self) -> csr_array:
        """(nodes, nodes), symmetric, with 1 for each edge."""
        return adjacency_of(self.edges, len(self))

    @cached_property
    def degrees(self) -> Rows:
        """(nodes,) the number of neighbours."""
        return np.bincount(self.edges.ravel(), minlength=len(self))

    @cached_property
    def documents(self) -> list[str]:
        """Each node's title and text as the one string that is embedded."""
        return list(map(document, self.titles, self.texts))

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By id."""
        return {node: row for row, node in enumerate(self.ids)}

    @cached_property
    def fingerprint(self) -> str:
        """Identifies everything that training or scoring can read."""
        digest = hashlib.sha256()
        for column in (self.ids, self.titles, self.texts, self.classes):
            digest.update(json.dumps(column).encode())
        for array in (self.labels, self.edges, self.split):
            digest.update(b"" if array is None else array.tobytes())
        if self.label_sets is not None:
            digest.update(self.label_sets.tobytes())
            digest.update(b"" if self.unasked is None else self.unasked.tobytes())
        if (arcs := self.arcs) is not None:
            digest.update(json.dumps(arcs.types).encode() + arcs.ends.tobytes())
            digest.update(arcs.of_type.tobytes())
            digest.update(b"" if arcs.weights is None else arcs.weights.tobytes())
        for name in self.facts:
            digest.update(json.dumps([name, self.columns[name].tolist()]).encode())
        if self.class_meanings:
            digest.update(json.dumps(self.class_meanings).encode())
        return digest.hexdigest()[:20]

    def row(self, node: object) -> int:
        """The row of a node id."""
        try:
            return self.row_of[str(node).strip()]
        except KeyError:
            examples = ", ".join(map(repr, self.ids[:3]))
            raise GraphError(
                f"{self.name} has no node with the id {str(node)!r}; its ids look like {examples}."
            ) from None

    def label(self, row: int) -> str | None:
        """The name of a row's class, or those of its classes joined; None if it is unlabelled."""
        if self.labels[row] == UNLABELLED:
            return None
        return JOINER.join(self.classes[label] for label in self.labels_of(row))

    def labels_of(self, row: int) -> list[int]:
        """A row's classes."""
        if self.label_sets is not None:
            found: list[int] = np.flatnonzero(self.label_sets[row]).tolist()
            return found
        return [] if self.labels[row] == UNLABELLED else [int(self.labels[row])]

    def answers(self, rows: Rows) -> Answers:
        """The labels of these nodes, in the form that scores take."""
        return self.labels[rows] if self.label_sets is None else self.label_sets[rows]

    def members(self, rows: Rows) -> Mask:
        """(rows, classes): which classes each is labelled with."""
        return as_sets(self.answers(rows), len(self.classes))

    def asked_of(self, rows: Rows, predicted: Answers) -> Answers:
        """These nodes' predictions, without the classes that their labels say nothing about."""
        if self.unasked is None:
            return predicted
        return as_sets(predicted, len(self.classes)) & ~self.unasked[rows]

    def with_classes(self, classes: tuple[str, ...], places: Sequence[int]) -> Self:
        """With each present class at its place among `classes`, or dropped if that is -1."""
        if self.label_sets is None:
            labels = np.array([*places, UNLABELLED], np.int64)[self.labels]
            return replace(self, classes=classes, labels=labels)

        def moved(marks: Mask) -> Mask:
            found = np.zeros((len(self), len(classes)), bool)
            for old, new in enumerate(places):
                if new != UNLABELLED:
                    found[:, new] |= marks[:, old]
            return found

        sets = moved(self.label_sets)
        unasked = None if self.unasked is None else moved(self.unasked) & ~sets
        labels = strata(sets, self.labels != UNLABELLED)
        return replace(self, classes=classes, labels=labels, label_sets=sets, unasked=unasked)

    def without_labels(self, hidden: Mask) -> Self:
        """With the labels of the (nodes,) `hidden` ones taken away."""
        labels = np.where(hidden, UNLABELLED, self.labels)
        if self.label_sets is None:
            return replace(self, labels=labels)
        sets = self.label_sets & ~hidden[:, None]
        return replace(self, labels=strata(sets, labels != UNLABELLED), label_sets=sets)

    def with_edges(self, edges: Rows) -> Self:
        """With other `undirected` edges. Those that stay keep their types; new ones have none."""
        if self.arcs is None:
            return replace(self, edges=edges)
        old, new = pair_keys(self.edges), pair_keys(edges)
        arcs = self.arcs.take(np.isin(pair_keys(self.arcs.ends), new))
        if len(added := edges[~np.isin(new, old)]):
            arcs = Arcs.joined([arcs, Arcs.plain(added)])
        return replace(self, edges=edges, arcs=arcs)

    def class_sizes(self, rows: Rows | None = None) -> Rows:
        """(classes,) how many of these nodes, or of all, are labelled with each."""
        at = slice(None) if rows is None else rows
        if self.label_sets is not None:
            sizes: Rows = self.label_sets[at].sum(axis=0)
            return sizes
        return np.bincount(self.labels[at] + 1, minlength=len(self.classes) + 1)[1:]

    def labelled_rows(self, part: Part) -> Rows:
        """Those of a part of the split that have a label."""
        if self.split is None:
            return np.empty(0, np.int64)
        return np.flatnonzero((self.split == part) & (self.labels != UNLABELLED))

    def scored_rows(self, part: Part) -> Rows:
        """The `labelled_rows` that a score may count."""
        rows = self.labelled_rows(part)
        return rows if self.unscored is None else rows[~self.unscored[rows]]

    def subgraph(self, rows: Rows) -> Self:
        """The given nodes, in the given order, and the edges among them."""
        new_row = np.full(len(self), -1)
        new_row[rows] = np.arange(len(rows))
        edges = new_row[self.edges]
        kept = rows.tolist()
        return replace(
            self,
            ids=[self.ids[row] for row in kept],
            titles=[self.titles[row] for row in kept],
            texts=[self.texts[row] for row in kept],
            labels=self.labels[rows],
            label_sets=None if self.label_sets is None else self.label_sets[rows],
            unasked=None if self.unasked is None else self.unasked[rows],
            edges=undirected(edges[(edges >= 0).all(axis=1)]),
            arcs=None if self.arcs is None else self.arcs.moved(new_row),
            columns={name: cells.take(rows) for name, cells in self.columns.items()},
            split=None if self.split is None else self.split[rows],
            unscored=None if self.unscored is None else self.unscored[rows],
            keywords=None if self.keywords is None else [self.keywords[row] for row in kept],
            outside_links=[],
        )
