"""A node table's first rows by role, for a preview."""

import pandas as pd

from gcb.readers.label_columns import label_cells
from gcb.readers.labels import read_labels
from gcb.readers.lists import id_splitter
from gcb.readers.options import Options
from gcb.readers.recognition import Roles


def as_understood(roles: Roles, options: Options, rows: int) -> pd.DataFrame:
    """Text under those of id, title, text, label, split and links that have a column."""
    nodes = roles.tables.nodes
    first = nodes.rows(slice(rows))
    shown = {
        role: (first.names(column) if role == "id" else first.text(column)).tolist()
        for role in ("id", "title", "text")
        if (column := roles.one(role))
    }
    if columns := roles.every("label"):
        labels = read_labels(label_cells(nodes, columns), {}, options.labels)
        if labels.sets is None:
            sets = [[label] * (label >= 0) for label in labels.of_node[:rows].tolist()]
        else:
            sets = [own.nonzero()[0].tolist() for own in labels.sets[:rows]]
        shown["label"] = ["; ".join(labels.classes[n] for n in own) for own in sets]
    if column := roles.one("split"):
        shown["split"] = first.text(column).tolist()
    if cells := [first.names(column) for column in roles.every("links")]:
        items = id_splitter(pd.concat(cells), nodes.names(roles.one("id")))
        shown["links"] = [
            "; ".join(i for c in row for i in items(c)) for row in zip(*cells, strict=True)
        ]
    return pd.DataFrame(shown, dtype="str")
