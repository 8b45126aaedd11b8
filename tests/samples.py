"""A small model-written graph with three clear topics, for quick tests with the real encoder."""

import csv
from dataclasses import replace

import numpy as np

from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import UNLABELLED, Graph, Part, undirected

TOPICS = {
    "Astronomy": [
        "black holes", "spiral galaxies", "neutron stars", "radio telescopes", "solar flares",
        "planetary orbits", "dark matter", "lunar craters",
    ],
    "Cooking": [
        "sourdough bread", "tomato sauce", "olive oil", "roast chicken", "chocolate cake",
        "fresh herbs", "vegetable soup", "kitchen knives",
    ],
    "Sport": [
        "penalty kicks", "tennis rackets", "marathon runners", "football stadiums", "gold medals",
        "basketball players", "swimming pools", "team coaches",
    ],
}  # fmt: skip


def topic_graph(per_class=30, seed=0):
    """Nodes n0, n1, ... cycle through the classes. Every fourth also mentions another topic."""
    random = np.random.default_rng(seed)
    classes = tuple(TOPICS)
    labels = np.arange(per_class * len(classes)) % len(classes)
    titles, texts, pairs = [], [], []
    for row, label in enumerate(labels):
        first, second, third = random.choice(TOPICS[classes[label]], 3, replace=False)
        if row % 4 == 0:
            second, third = random.choice(TOPICS[classes[label - 1]], 2, replace=False)
        titles.append(f"Note {row} on {first}")
        texts.append(f"This is about {first}. We then turn to {second}. It ends with {third}.")
        pairs += [(row, other) for other in random.choice(np.flatnonzero(labels == label), 2)]
        if row % 5 == 0:
            pairs.append((row, random.integers(len(labels))))
    ids = [f"n{row}" for row in range(len(labels))]
    return Graph(
        ids=ids, titles=titles, texts=texts, labels=labels, classes=classes,
        edges=undirected(pairs), name="topics",
    )  # fmt: skip


def graph_of(texts_by_class, name="texts"):
    """Nodes t0, t1, ... without titles or links."""
    pairs = [(label, t) for label, texts in enumerate(texts_by_class.values()) for t in texts]
    return Graph(
        ids=[f"t{row}" for row in range(len(pairs))], titles=[""] * len(pairs),
        texts=[text for _, text in pairs], labels=np.array([label for label, _ in pairs]),
        classes=tuple(texts_by_class), edges=undirected([]), name=name,
    )  # fmt: skip


def new_nodes(graph, texts, links=()):
    """Unlabelled nodes. A link is a text and the id of a node of `graph`."""
    ids = [f"new {text}" for text in texts]
    labels = np.full(len(ids), UNLABELLED)
    blank = [""] * len(ids)
    return replace(
        graph, ids=ids, titles=blank, texts=texts, labels=labels, edges=undirected([]),
        outside_links=[OutsideLink(texts.index(text), node) for text, node in links],
    )  # fmt: skip


def write_graph(graph, folder, delimiter=","):
    """Save as nodes.csv and edges.csv, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    nodes = [["id", "title", "text", "label"]]
    nodes += [
        [graph.ids[row], graph.titles[row], graph.texts[row], graph.label(row)]
        for row in range(len(graph))
    ]
    if graph.split is not None:
        parts = [Part(part).name.lower() if part else "" for part in graph.split]
        nodes = [[*node, part] for node, part in zip(nodes, ["split", *parts], strict=True)]
    edges = [["source", "target"], *([graph.ids[a], graph.ids[b]] for a, b in graph.edges)]
    for name, rows in (("nodes.csv", nodes), ("edges.csv", edges)):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return folder


MARKUP = "<script>window.ran=1</script> $x$ *b* :red[x] ![](http://127.0.0.1:9/i) <b>&amp;"
MARKUP_CONCEPTS = [
    "<i>galaxies</i> $x$", "*stars* :red[x]", "=soup recipes", '"bread" & <b>cake</b>',
    "足球 football", "كرة tennis",
]  # fmt: skip


def markup_graph():
    graph = topic_graph(per_class=15)
    return replace(
        graph,
        ids=[f"=<u>{node}&\"'" for node in graph.ids],
        titles=[f"{title} {MARKUP}" for title in graph.titles],
        texts=[f"{text} {MARKUP}" for text in graph.texts],
        classes=("<script>A</script>", "=B *b* $x$", ":red[C] ![](http://127.0.0.1:9/c)"),
        name="<b>markup</b>",
    )
