"""Columns, ids, labels, splits and links; the data report; what training requires."""

import numpy as np
import pandas as pd
import pytest

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.checks import require_trainable
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from tests.readers.contents import links_of, nodes_of, outside_of, pairs, parts_of, report_of


def built(edges=None, columns=None, class_names=None, **cells):
    """Nodes a, b, c, ... with some text, unless `cells` say otherwise; None leaves a column out."""
    size = max(len(column) for column in cells.values() if column) if cells else 3
    usual = {"id": [chr(97 + row) for row in range(size)], "text": ["Some words"] * size}
    nodes = pd.DataFrame({name: c for name, c in (usual | cells).items() if c is not None})
    links = None if edges is None else pd.DataFrame(edges, columns=["source", "target"])
    return Graph.from_frames(nodes, links, columns=columns, class_names=class_names)


def labels_of(graph):
    return [graph.label(row) for row in range(len(graph))]


@pytest.mark.parametrize(
    "names",
    [
        ["ID", "TITLE", "Abstract", "Category"],
        ["Issue key", "Summary", "Description", "Type"],
        ["ticketId", "Subject", "body", "class_name"],
        ["paper_id", "Title (en)", "summary", "TOPIC"],
    ],
)
def test_usual_column_names_are_recognised(names):
    graph = Graph.from_frames(pd.DataFrame([["a", "Title", "Text", "Class"]], columns=names))
    assert nodes_of(graph) == [("a", "Title", "Text", "Class")]


def test_an_ambiguous_column_lists_the_choices_and_an_option_settles_it():
    cells = {"text": None, "abstract": ["One"], "Body": ["Two"]}
    with pytest.raises(GraphError, match=r"any of 'abstract', 'Body' .* 'id', .*--text-column"):
        built(**cells)
    graph = built(**cells, columns=Columns(text="body"))
    assert graph.texts == ["Two"]
    assert "Read 'Body' as the text. Columns not used: 'abstract'." in report_of(graph)
    with pytest.raises(GraphError, match=r"no column 'bdy' .* 'id', 'abstract', 'Body'"):
        built(**cells, columns=Columns(text="bdy"))


def test_a_column_of_classes_never_becomes_model_input():
    ids, topics = list(range(24)), ["Theory", "Agents"] * 12
    assert built(id=ids, subject=topics, label=[0, 1] * 12).titles == [""] * 24
    assert labels_of(built(id=ids, subject=topics)) == topics
    with pytest.raises(GraphError, match="give the answer away"):
        built(topic=["x"], columns=Columns(title="topic", label="topic"))


def test_gephi_labels_are_titles_when_another_column_holds_the_class():
    names = [f"Paper {row}" for row in range(24)]
    graph = built(Label=names, category=["x", "y"] * 12)
    assert (graph.titles, graph.classes) == (names, ("x", "y"))


def test_ids_come_from_an_index_or_are_made_up():
    nodes = pd.DataFrame({"text": ["One", "Two"], "author_id": [5, 5]}, index=["x", "y"])
    assert Graph.from_frames(nodes).ids == ["x", "y"]
    assert built([(0, 1)], id=None, text=["One", "Two"]).edges.tolist() == [[0, 1]]
    assert built(id=None, text=["One", "Two"]).ids == ["row-1", "row-2"]


@pytest.mark.parametrize(
    ("ids", "ends", "expected"),
    [
        ([12.0, 13.0], ("12", 13), ["12", "13"]),
        (["12", "x"], ("12.00", "x"), ["12", "x"]),
        (["1.0", "1.1"], (1, "1.1"), ["1.0", "1.1"]),
        (["1e+05", "12"], (100_000, "1.200000000000000000e+01"), ["100000", "12"]),
        (["1", "1.0"], ("1", "1.0"), ["1", "1.0"]),
        ([2**63 - 2, 2**63 - 1], (2**63 - 2, 2**63 - 1), [str(2**63 - 2), str(2**63 - 1)]),
    ],
)
def test_numbers_meet_as_ids(ids, ends, expected):
    graph = built([ends], id=ids)
    assert (graph.ids, graph.edges.tolist()) == (expected, [[0, 1]])


def test_repeated_nodes_merge_only_if_they_agree():
    graph = built(id=["a", "b", "a", "c"], label=["X", "Y", "x", "Y"], links=["b", "", "c", ""])
    assert (graph.ids, links_of(graph)) == (["a", "b", "c"], pairs("ab", "ac"))
    with pytest.raises(GraphError, match="id 'a' is on rows 1 and 3 with different labels"):
        built(id=["a", "b", "a"], label=["X", "Y", "Y"])


def test_untidy_data_works_and_is_reported():
    edges = [("a", "b"), ("b", "a"), ("c", "c"), ("b", "c"), ("a", "zz"), ("a", None)]
    graph = built(edges, text=["Words", None, "NULL", "More"], label=["X", "Y", None, np.nan])
    require_trainable(graph)
    assert graph.degrees.tolist() == [1, 2, 1, 0]
    for sentence in (
        "4 nodes and 2 edges; 2 (50%) labelled, in 2 classes.",
        "Dropped 1 repeated edge, 1 self-loop, 1 half-empty edge",
        "1 of 5 edges names an id that is not among these nodes, such as 'zz'",
        "Kept 1 node without links",
        "Kept 2 nodes with neither title nor text",
        "Only one or two examples, too few to learn well or to score: 'X', 'Y'",
    ):
        assert sentence in report_of(graph)


def test_without_links_the_report_says_text_only():
    assert "text-only" in report_of(built())
    assert "text-only" in report_of(built([]))
    assert "text-only" not in report_of(built([("a", "b")]))


def test_new_nodes_keep_their_links_to_ids_outside():
    graph = built([("a", "12.0"), ("12", "a"), (7.0, "b"), ("x", "y"), ("a", "b")])
    assert outside_of(graph) == [(0, "12"), (1, "7")]
    assert graph.edges.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "cell",
    ["b; c", "b,c", "b c", "b|c", "['b', 'c']", "['b' 'c']", '["b","c"]', "{b,c}", ["b", "c"]],
)
def test_links_in_a_column(cell):
    assert links_of(built(links=[cell, None, "NULL"])) == pairs("ab", "ac")


def test_links_to_ids_that_hold_separators():
    graph = built(id=["New York", "Paris, TX", "Rome"], links=["Paris, TX", "New York; Rome", ""])
    assert graph.edges.tolist() == [[0, 1], [1, 2]]
    assert links_of(built(id=[1, 204, 1204], links=["", "1,204", ""])) == pairs(("204", "1204"))


def test_citation_counts_are_not_links():
    cells = {"id": list(range(24)), "Cites": [3] * 24}
    assert not len(built(**cells).edges)
    assert len(built(**cells, columns=Columns(links="Cites")).edges) == 23


def test_keywords_split_at_one_separator():
    graph = built(keywords=["war, 1914; history", "", "poetry"])
    assert graph.keywords == [("war, 1914", "history"), (), ("poetry",)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["ML", "Case  Based", "case based ", "CaseBased."], ["ML"] + ["Case Based"] * 3),
        (["1.0", "2", "1", "-1"], ["1", "2", "1", None]),
        (["-1", "+1", "-1"], ["-1", "+1", "-1"]),
        ([-1, 1], ["-1", "1"]),
        ([-2, -1, 0, 1], ["-2", "-1", "0", "1"]),
        (["Spam", "NA", "#N/A", "None"], ["Spam", None, None, "None"]),
        (["EU", "NA", "APAC", "?"], ["EU", "NA", "APAC", None]),
        ([["x"], [], "x", True], ["x", None, "x", "True"]),
    ],
)
def test_labels_as_people_write_them(written, expected):
    assert labels_of(built(label=written)) == expected


def test_numbers_can_be_named():
    assert "--class-name" in report_of(built(label=[0, 1]))
    named = built(label=[0.0, 1.0, None], class_names={0: "Theory", "1": "Agents"})
    assert labels_of(named) == ["Theory", "Agents", None]
    assert labels_of(built(label=["Asia", "NA"], class_names={"NA": "America"}))[1] == "America"
    with pytest.raises(GraphError, match=r"No node has the label '2'.* '0', '1'"):
        built(label=[0, 1], class_names={"2": "Other"})


def test_splits_as_people_write_them():
    written = ["Train", "training set", "val", "VALID", " dev", "Test", None]
    expected = ["train"] * 2 + ["validation"] * 3 + ["test", "unused"]
    assert parts_of(built(split=written)) == expected
    assert parts_of(built(train_mask=[True, False], test_mask=[0, 1])) == ["train", "test"]
    assert built(split=["", None]).split is None
    assert built(split=["train"], columns=Columns(split="")).split is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": ["x", "y"]}, "no label column; its columns are 'id', 'text', 'kind'"),
        ({"topic": ["x", "y"], "genre": ["x", "y"]}, "any of 'topic', 'genre' could be the label"),
        ({"label": ["", None]}, "None of the 2 nodes"),
        ({"label": ["Spam", "spam "]}, "a single class, 'Spam'"),
        ({"label": [f"name {row}" for row in range(24)]}, "look like names"),
        ({"label": ["x", "y"], "text": ["", "12"]}, "any words"),
        ({"label": ["x", "y"], "split": ["test", ""]}, "no labelled training node"),
        ({"label": ["x", "y"], "split": ["train", "test"]}, "training nodes of a single class"),
        ({"label": ["x", "y"], "split": ["train", "tset"]}, "row 2: 'tset' .* is not a split"),
        ({"label": ["x", "y"], "train_mask": [1, 1], "val_mask": [1, 0]}, "shares 1 node"),
        ({"label": ["x", "y"], "edges": [("a", "")]}, "most edges have an empty end"),
        ({"label": ["x", "y"], "links": ["http://a", ""]}, '--links-column ""'),
        (
            {"id": ["007", "008"], "label": ["x", "y"], "edges": [(7, 8)]},
            "1 of 1 edge .* '7' is not the node '007'",
        ),
    ],
)
def test_what_stops_training_does_not_stop_reading(arguments, message):
    graph = built(**arguments)
    with pytest.raises(GraphError, match=message):
        require_trainable(graph)


def test_too_many_classes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASSES", 2)
    with pytest.raises(GraphError, match=r"3 classes.* the limit is 2"):
        require_trainable(built(label=["x", "y", "z"]))


def test_a_few_labels_are_enough():
    require_trainable(built(id=list(range(100)), label=["x", "y", "x", "y", "z"] + [None] * 95))
