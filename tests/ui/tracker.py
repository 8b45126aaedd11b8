"""A small model-written tracker with several labels, typed links and columns."""

import numpy as np
import pandas as pd

import gcb
from tests.samples import TOPICS

MARKUP_TYPE, MARKUP_COLUMN = "<i>see</i> &amp; *also*", "<b>desk</b>"
_LEVELS = ("High", "Medium", "Low")


def tracker_frames(size=180):
    """Nodes and edges. Every third has two topics, and "prefix" gives the first one away."""
    random, topics = np.random.default_rng(0), list(TOPICS)
    nodes, edges = [], []
    for row in range(size):
        first = row % 3
        own = [topics[first], *[topics[first - 1]] * (row // 3 % 3 == 0)]
        said = [phrase for name in own for phrase in random.choice(TOPICS[name], 2, replace=False)]
        nodes.append(
            {
                "id": f"n{row}",
                "title": f"Note {row} on {said[0]}",
                "text": " ".join(f"We turn to {phrase}." for phrase in said[1:]),
                "label": "; ".join(own),
                "priority": _LEVELS[first if random.random() < 0.6 else random.integers(3)],
                MARKUP_COLUMN: ("North", "<u>South</u>", "")[random.integers(3)],
                "prefix": topics[first][:3],
            }
        )
        edges.append((f"n{row}", f"n{(row + 9) % size}", "duplicates"))
        edges.append((f"n{row}", f"n{(row + 31) % size}", MARKUP_TYPE))
    return pd.DataFrame(nodes), pd.DataFrame(edges, columns=["source", "target", "type"])


def tracker_model():
    """Its links of MARKUP_TYPE count for nothing."""
    columns = gcb.Columns(facts="priority", carry=MARKUP_COLUMN)
    graph = gcb.Graph.from_frames(*tracker_frames(), columns=columns, name="tracker")
    model = gcb.train(graph).set_link_weight("duplicates", 1).set_link_weight(MARKUP_TYPE, 0)
    name = "priority is High"
    return model if name in model.concepts else model.add_concept(name)


def with_two_classes(model):
    """The explanation of a node that rightly gets two classes, and has a high priority."""
    cells = model.graph.columns["priority"].tolist()
    found = (model.explain(f"n{row}") for row, cell in enumerate(cells) if cell == "High")
    return next(each for each in found if len(each.given) == 2 and each.prediction == each.label)
