"""What a Graph says, in plain values that tests can compare."""

from gcb.graph.graph import Part


def nodes_of(graph):
    return [
        (graph.ids[row], graph.titles[row], graph.texts[row], graph.label(row))
        for row in range(len(graph))
    ]


def label_names(graph):
    return [{graph.classes[at] for at in graph.labels_of(row)} for row in range(len(graph))]


def links_of(graph):
    return {frozenset((graph.ids[a], graph.ids[b])) for a, b in graph.edges}


def pairs(*ends):
    return set(map(frozenset, ends))


def parts_of(graph):
    return None if graph.split is None else [Part(part).name.lower() for part in graph.split]


def report_of(graph):
    return " ".join(graph.report)


def saved(folder, **files):
    """`saved(folder, nodes_csv="...")` writes nodes.csv, byte for byte."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (folder / ".".join(name.rsplit("_", 1))).write_bytes(data)
    return folder


def outside_of(graph):
    return [(link.row, link.node) for link in graph.outside_links]


def arcs_of(graph):
    """Such as "a>b depends 2", or "a-b" for a link without direction, type or weight."""
    arcs = graph.arcs
    if arcs is None:
        return None
    found = set()
    for at, (source, target) in enumerate(arcs.ends):
        name, directed = arcs.types[arcs.of_type[at]]
        weight = "" if arcs.weights is None else f"{arcs.weights[at]:g}"
        ends = f"{graph.ids[source]}{'->'[directed]}{graph.ids[target]}"
        found.add(" ".join(filter(None, (ends, name, weight))))
    return found
