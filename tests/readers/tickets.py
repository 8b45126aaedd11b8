"""Twelve invented tickets, to be saved in many shapes."""

import pandas as pd

from tests.readers.contents import links_of, pairs

TEXTS = [
    "The parcel has not arrived after two weeks",
    "I was billed for a plan that I cancelled",
    "The app closes when I open the camera",
    "The courier left the box in the rain",
    "Please send me last month's receipt again",
    "Search finds nothing since the last update",
    "My order went to the old address",
    "The discount was not taken off the price",
    "Dark mode makes the menu unreadable",
    "Two of the five items are missing",
    "Why did the monthly fee go up",
    "The export button does nothing at all",
]
LABELS = ["Delivery", "Payment", "Software"] * 4
IDS = [f"T-{row}" for row in range(12)]
EDGES = [(IDS[row], IDS[row + 3]) for row in range(9)]
RECORDS = [{"id": i, "text": t, "label": c} for i, t, c in zip(IDS, TEXTS, LABELS, strict=True)]
NEXT = [*IDS[3:], "", "", ""]  # EDGES, as a column


def frame(**more):
    return pd.DataFrame(RECORDS).assign(**more)


def assert_tickets(graph, *, ids=IDS, edges=()):
    assert graph.texts == TEXTS
    assert [graph.label(row) for row in range(len(graph))] == LABELS
    assert ids is None or graph.ids == ids
    assert links_of(graph) == pairs(*edges)
    assert not graph.obstacles
