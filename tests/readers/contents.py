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
