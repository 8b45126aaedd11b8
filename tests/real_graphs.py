"""Small model-written graphs with several labels, typed links or fact columns."""

from dataclasses import replace

import numpy as np

from gcb.graph.arcs import Arcs, LinkType
from gcb.graph.cells import Cells
from gcb.graph.graph import Graph, strata, undirected
from tests.samples import TOPICS, topic_graph

CLASSES = tuple(TOPICS)
TYPES = LinkType("duplicates", True), LinkType("blocks", True), LinkType("see also", False)


def graph_of_sets(nodes=150, seed=0):
    """Each text names two things of each of its one or two topics."""
    random = np.random.default_rng(seed)
    sets = np.zeros((nodes, len(CLASSES)), bool)
    sets[np.arange(nodes), np.arange(nodes) % 3] = True
    sets[np.arange(0, nodes, 4), random.integers(3, size=-(-nodes // 4))] = True
    texts = [
        " ".join(
            "This is about {} and {}.".format(*random.choice(TOPICS[CLASSES[at]], 2, replace=False))
            for at in np.flatnonzero(own)
        )
        for own in sets
    ]
    return Graph(
        ids=[f"n{row}" for row in range(nodes)], titles=[f"Note {row}" for row in range(nodes)],
        texts=texts, labels=strata(sets), label_sets=sets, classes=CLASSES,
        edges=undirected([(row, (row + 3) % nodes) for row in range(nodes)]), name="sets",
    )  # fmt: skip


def with_arcs(graph, ends, of_type, weights=None):
    ends = np.asarray(ends, np.int32)
    weights = None if weights is None else np.asarray(weights, np.float32)
    arcs = Arcs(ends, np.asarray(of_type, np.int16), TYPES, weights).take(ends[:, 0] != ends[:, 1])
    return replace(graph, arcs=arcs, edges=undirected(arcs.ends))


def without_topic(graph, rows):
    """These nodes say nothing that tells their class."""
    titles, texts = list(graph.titles), list(graph.texts)
    for row in rows:
        titles[row], texts[row] = f"Note {row}", f"Please have a look at item {row}."
    return replace(graph, titles=titles, texts=texts)


def typed_graph(per_class=150, seed=0):
    """Every second node is silent. It duplicates nodes of its class, and blocks those of any."""
    graph, random = topic_graph(per_class, seed), np.random.default_rng(seed)
    silent, telling = np.arange(0, len(graph), 2), np.arange(1, len(graph), 2)
    ends, of_type = [], []
    for row in silent.tolist():
        for kind, label in ((0, graph.labels[row]), (1, random.integers(3))):
            for other in random.choice(telling[graph.labels[telling] == label], 2 + kind):
                ends.append((row, other))
                of_type.append(kind)
    return with_arcs(without_topic(graph, silent), ends, of_type)


def graph_with_facts(per_class=60, seed=0):
    """Every second node is silent, and its `desk` tells its class. `owner` is only kept."""
    graph, random = topic_graph(per_class, seed), np.random.default_rng(seed)
    silent = np.arange(len(graph)) % 2 == 0
    desks = np.where(silent, np.array(["Dome", "Kitchen", "Field"])[graph.labels], "Lobby")
    columns = {
        "desk": Cells.of(desks.tolist()),
        "size": Cells.of([str(size) for size in random.integers(1, 500, len(graph))]),
        "opened": Cells.of(
            [f"{2019 + row % 4}-0{1 + row % 7}-{12 + row % 5}" for row in range(len(graph))]
        ),
        "owner": Cells.of([f"team {row % 2}" for row in range(len(graph))]),
    }
    graph = without_topic(replace(graph, edges=undirected([])), np.flatnonzero(silent))
    return replace(graph, columns=columns, facts=("desk", "size", "opened"))
