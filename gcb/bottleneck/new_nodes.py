"""Applying a model to nodes that its own graph does not have."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcb import progress
from gcb.arrays import Floats, Halves
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Presence
from gcb.bottleneck.quoted import QuotedBottleneck, QuotedPresence
from gcb.concepts.concept import position_of
from gcb.errors import GraphError
from gcb.graph.arcs import OutsideLink
from gcb.graph.cells import Cells
from gcb.graph.checks import require_graph
from gcb.graph.graph import UNLABELLED, Graph, Rows, undirected
from gcb.graph.joining import joined, links_to_stored, with_classes_first
from gcb.memo import few_kept_on_first_argument
from gcb.text.choice import require_readable
from gcb.text.words import Words

_FEW = 1000  # rows


@dataclass(frozen=True, eq=False)
class NewNodes(ClassifiedGraph):
    """A graph that starts with new nodes; stored ones that they link to follow."""

    home: ClassifiedGraph
    count: int  # of the new ones

    @property
    def rows(self) -> Rows:
        """Of the new nodes."""
        return np.arange(self.count)

    @cached_property
    def class_weights(self) -> Floats:
        return self.home.class_weights

    @cached_property
    def speaks_for(self) -> list[int]:
        return self.home.speaks_for

    @cached_property
    def usual_pushes(self) -> Floats:
        return self.home.usual_pushes


@dataclass(frozen=True, eq=False)
class _NewPresence(QuotedPresence):
    """A request's answers, reasons and doubts all ask for the same few rows."""

    def activations(self, rows: Rows) -> Floats:
        if len(rows) > _FEW:
            return super().activations(rows)
        return self._of_few(tuple(rows.tolist())).copy()

    @few_kept_on_first_argument
    def _of_few(self, rows: tuple[int, ...]) -> Floats:
        return super().activations(np.array(rows, np.int64))


def with_new_nodes(stored: ClassifiedGraph, new: Graph, features: Halves | None = None) -> NewNodes:
    """The model applied to `new`. Without their `features`, its texts are checked and embedded."""
    require_graph(new)
    encoder = stored.bottleneck.text_encoder
    graph, others = attached(stored, new)
    if features is None:
        require_readable(encoder, new.documents)
        features = encoder.embed(new.documents)
    if len(others):
        features = np.vstack([features, stored.embedded.features[others]])
    presence = _presence(stored, EmbeddedGraph(graph, features, encoder), others)
    return NewNodes(stored.bottleneck, presence, stored, len(new))


def attached(stored: ClassifiedGraph, new: Graph) -> tuple[Graph, Rows]:
    """`new` in the model's classes and columns, then the stored nodes near it; and their rows."""
    classes = stored.graph.classes if stored.has_texts else stored.classes
    graph = _with_columns(new, stored.bottleneck.facts)
    graph = with_classes_first(graph, classes, several=stored.gives_several)
    links = _links_to_stored(new, stored)
    return joined(graph, stored.graph, links) if links else (graph, np.empty(0, np.int64))


def with_blank_node(stored: ClassifiedGraph) -> NewNodes:
    """Where a typed text can be explained by a model that has no nodes of its own."""
    labels, edges = np.full(1, UNLABELLED), undirected([])
    blank = Graph(ids=[""], titles=[""], texts=[""], labels=labels, classes=(), edges=edges)
    blank = replace(blank, columns=dict.fromkeys(stored.bottleneck.facts, Cells.of([""])))
    return with_new_nodes(stored, blank, stored.bottleneck.text_encoder.embed_typed([""]))


def _with_columns(new: Graph, facts: tuple[str, ...]) -> Graph:
    """With the columns that a model reads under the model's spelling of their names."""
    columns = dict(new.columns)
    for name in facts:
        if (at := position_of(name, list(columns))) is None:
            raise GraphError(
                f"The model reads the column {name!r}, and {new.name} was read without it. Read "
                f"it with facts={list(facts)!r}."
            )
        columns[name] = columns.pop(list(columns)[at])
    return replace(new, columns=columns) if facts else new


def _links_to_stored(new: Graph, stored: ClassifiedGraph) -> list[OutsideLink]:
    if not new.outside_links:
        return []
    if not stored.has_texts:
        progress.note(
            "This model was saved without its texts, so links to ids that are not among the new "
            f"nodes were left out: {len(new.outside_links):,}."
        )
        return []
    links = links_to_stored(new, stored.graph)
    lost = len(new.outside_links) - len(links)
    progress.note(f"Links to the model's own nodes: {len(links):,}; to unknown ids: {lost:,}.")
    return links


def _presence(stored: ClassifiedGraph, embedded: EmbeddedGraph, others: Rows) -> Presence:
    """`others` are the stored rows that end the graph, whose phrases are already known."""
    model, known = stored.bottleneck, stored.presence
    if not isinstance(model, QuotedBottleneck):
        return model.presence(embedded, known)
    count = len(embedded) - len(others)
    words = Words.of(embedded.passages(range(count)), model.rules)
    uses = model.weighed(words, embedded.features[:count])
    if len(others):
        assert isinstance(known, QuotedPresence)
        places = np.append(np.full(count, others[0]), others)
        uses = known.uses.take(places).replaced(np.arange(count), uses)
    return _NewPresence(model, embedded, uses)
