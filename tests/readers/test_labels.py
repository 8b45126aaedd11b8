"""Several labels to a node, and labels that are not written as names."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gcb.errors import GraphError
from gcb.graph.checks import require_trainable
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import read_graph
from tests.readers.contents import label_names, report_of, saved
from tests.readers.tickets import LABELS, TEXTS, assert_tickets, frame

SETS = [{"red"}, {"red", "blue"}, {"red", "blue"}, {"blue"}, set()]


def labelled(values, labels=None):
    return Graph.from_frames(pd.DataFrame({"text": "Words", "label": values}), labels=labels)


@pytest.mark.parametrize(
    "values",
    [
        [["red"], ["red", "blue"], ["blue", "red", "red"], ["blue"], []],
        ["['red']", "['red', 'blue']", "['blue' 'red']", "[blue]", "[]"],
        ["{red}", "{red,blue}", "{'blue', 'red'}", "{blue}", "{}"],
        ["red", "red; blue", "Blue;red;", "blue", ""],
        ["<red>", "<red><blue>", "<blue><red>", "<blue>", ""],
        ["red", "red|blue", "blue|red", "blue", None],
        ["red", "red, blue", "blue, red", "blue", "N/A"],
        [[{"id": 1, "name": name} for name in sorted(names)] for names in SETS],
    ],
)
def test_lists_and_separated_values_are_several_labels(values):
    graph = labelled(values)
    assert (graph.classes, label_names(graph)) == (("blue", "red"), SETS)
    assert "4 (80%) labelled, in 2 classes; 2 with several labels" in report_of(graph)
    require_trainable(graph)

    combined = labelled(values, "one")
    require_trainable(combined)
    assert (combined.label_sets, len(combined.classes)) == (None, 3)
    assert combined.labels[1] == combined.labels[2]


def test_codes_separated_by_spaces_are_several_labels():
    graph = labelled(["cs.AI", "cs.LG", "cs.CL", "cs.AI cs.LG", "cs.CL cs.AI", "cs.CL cs.LG"])
    assert graph.classes == ("cs.AI", "cs.CL", "cs.LG")


@pytest.mark.parametrize(
    "values",
    [
        ["Finance", "Engineering, Finance, and Science", "Law"],
        ["Science", "Fiction", "Science Fiction", "Historical Fiction"],
        ["Hardware|Printer", "Hardware|Screen", "Software|Mail"],
        ["Paris, France", "Lyon, France", "Rome, Italy"],
        ["[UI] menus [old]", "Backend"],
    ],
)
def test_names_that_hold_a_separator_stay_whole(values):
    graph = labelled(values)
    assert (graph.label_sets, set(graph.classes)) == (None, set(values))


def test_several_can_be_asked_for():
    assert "--labels several" in report_of(labelled(["a; b", "c; d"]))
    assert label_names(labelled(["a; b", "c; d"], "several")) == [{"a", "b"}, {"c", "d"}]
    with pytest.raises(GraphError, match="'one' or 'several'"):
        labelled(["a"], "many")


def test_a_row_for_each_label_of_a_node():
    rows = pd.DataFrame({"id": list("aba"), "text": list("xyx"), "label": ["red", "red", "blue"]})
    with pytest.raises(GraphError, match="--labels several"):
        Graph.from_frames(rows)
    assert label_names(Graph.from_frames(rows, labels="several")) == [{"red", "blue"}, {"red"}]


def test_label_sets_follow_a_subgraph_and_change_the_fingerprint():
    graph = labelled(["a", "b", "c", "a; b"])
    assert label_names(graph.subgraph(graph.labels[:1] + 3)) == [{"a", "b"}]
    assert graph.fingerprint != labelled(["a", "b", "c", "a; c"]).fingerprint


def test_a_repeated_header_holds_several_labels(tmp_path):
    text = "text,Labels,Labels\nx,red,\nx,red,blue\nx,blue,red\nx,,blue\nx,,\n"
    assert label_names(read_graph(saved(tmp_path, nodes_csv=text))) == SETS


@pytest.mark.parametrize(("prefix", "kind"), [("", int), ("", bool), ("label_", float)])
def test_a_column_for_each_class(prefix, kind):
    flags = pd.get_dummies(LABELS, dtype=kind).add_prefix(prefix)
    assert_tickets(Graph.from_frames(frame().drop(columns="label").join(flags)))


def test_flag_columns_that_overlap_are_several_labels_unless_they_are_states():
    flags = {"rude": [1, 1, 0], "spam": [0, 1, 0], "threat": [0, 0, 1]}
    table = pd.DataFrame({"text": TEXTS[:3], **flags})
    assert label_names(Graph.from_frames(table)) == [{"rude"}, {"rude", "spam"}, {"threat"}]
    chosen = Graph.from_frames(table, columns=Columns(label=("spam", "threat")))
    assert [chosen.label(row) for row in range(3)] == [None, "spam", "threat"]
    assert Graph.from_frames(table.rename(columns={"spam": "is_open"})).classes == ()


def test_one_hot_lists_are_class_numbers():
    assert labelled([[0, 0, 1], [1, 0, 0]]).classes == ("0", "2")


def test_parquet_metadata_names_the_classes(tmp_path):
    names = {"names": ["red", "blue"], "_type": "ClassLabel"}

    def read(labels, feature):
        metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
        table = pa.table({"text": ["Words"] * len(labels), "label": labels}, metadata=metadata)
        pq.write_table(table, tmp_path / "t.parquet")
        return read_graph(tmp_path / "t.parquet")

    graph = read([1, 0, -1, None], names)
    assert [graph.label(row) for row in range(4)] == ["blue", "red", None, None]
    assert label_names(read([[0], [0, 1], [1, 0], [1], []], {"feature": names})) == SETS
