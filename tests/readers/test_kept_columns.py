"""Columns that are kept as facts, or to be carried along."""

import datetime
import json
import random

import numpy as np
import pandas as pd
import pytest

from gcb.errors import GraphError
from gcb.readers.cell_values import cells_of
from gcb.readers.columns import Columns
from gcb.readers.options import Options
from gcb.readers.reading import preview, read_graph, read_with_files
from gcb.readers.sent import Node, graph_of
from tests.readers.contents import report_of, saved

TICKETS = "id,text,label,Priority,parent,Team,Team\n" + "".join(
    f"T-{n},The text of ticket {n},{'ab'[n % 2]},P{n % 3},T-0,red,{'blue' * (n % 2)}\n"
    for n in range(12)
)
SEEN = {
    "Year": ["2011", "", "2013"],
    "Share": ["0.1", "2", ""],
    "Day": ["2011-04-15", "", "2012-01-02"],
    "Moment": ["2011-04-15 10:30:00", "2011-04-16", ""],
    "Open": ["True", "False", "True"],
    "Kind": ["", "Bug", ""],
}


def items_of(cells):
    return [cells.items[code] for code in cells.codes]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_cells_are_the_same_in_every_format(tmp_path, ending):
    frame = pd.DataFrame(
        {
            "text": ["The first text", "The second text", "The third text"],
            "Year": [2011, None, 2013],
            "Share": np.array([0.1, 2, None], "float32" if ending == "parquet" else float),
            "Day": [datetime.date(2011, 4, 15), None, datetime.date(2012, 1, 2)],
            "Moment": pd.to_datetime(["2011-04-15 10:30", "2011-04-16 00:00", None]),
            "Open": [True, False, True],
            "Kind": ["N/A", " Bug ", None],
        }
    )
    path = tmp_path / f"nodes.{ending}"
    if ending == "jsonl":
        frame.to_json(path, orient="records", lines=True, date_format="iso")
    else:
        getattr(frame, f"to_{'excel' if ending == 'xlsx' else ending}")(path, index=False)
    graph = read_graph(path, facts=[name.upper() for name in SEEN])
    assert {name: cells.tolist() for name, cells in graph.columns.items()} == SEEN


@pytest.mark.parametrize(
    ("written", "items"),
    [
        (["audio; video", "N/A"], [("audio", "video"), ()]),
        (['["a", "b"]', "['b']", "[]", "{a,c}"], [("a", "b"), ("b",), (), ("a", "c")]),
        (["a, b", "a", "b"], [("a", "b"), ("a",), ("b",)]),
        (["Smith, Ann", "Jones, Bob"], [("Smith, Ann",), ("Jones, Bob",)]),
        (["EU", "NA", "APAC", "NULL"], [("EU",), ("NA",), ("APAC",), ()]),
        (["[0, 1, 0]", "[1, 0, 0]"], [("0", "1"), ("1", "0")]),
        (["1.10", "007", "2.0"], [("1.10",), ("007",), ("2",)]),
    ],
)
def test_items(written, items):
    assert items_of(cells_of(written)) == items


@pytest.mark.parametrize("seed", range(20))
def test_every_item_stands_in_its_value(seed):
    choose = random.Random(seed)
    pieces = ["a", "b", "é", " ", ";", ",", "|", "[", "]", '"', "'", "<", ">", "1.0", "NA", "\\"]
    written = ["".join(choose.choices(pieces, k=choose.randrange(7))).strip() for _ in range(300)]
    cells = cells_of(written)
    assert len(set(cells.values)) == len(cells.values)
    for value, items in zip(cells.values, cells.items, strict=True):
        assert all(item and item in value for item in items)


def test_only_named_columns_are_kept_and_a_fact_has_no_other_role(tmp_path):
    plain = read_graph(saved(tmp_path, nodes_csv=TICKETS))
    assert (plain.columns, plain.facts, len(plain.edges)) == ({}, (), 11)
    graph = read_graph(tmp_path, facts=["parent", "team"], carry="priority")
    assert (list(graph.columns), graph.facts) == (
        ["parent", "Team", "Priority"],
        ("parent", "Team"),
    )
    assert (len(graph.edges), graph.columns["Team"].tolist()[:2]) == (0, ["red", "red; blue"])
    assert "'parent', 'Team' as facts" in report_of(graph)
    assert "not used" not in report_of(graph)
    assert read_graph(tmp_path, carry=["label", "parent"]).fingerprint == plain.fingerprint


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (Columns(facts="label"), "both the label and a fact"),
        (Columns(facts="Priority", label="priority"), "both the label and a fact"),
        (Columns(facts="nope"), "no column 'nope' to read the facts from; its columns are"),
        (Columns(carry="nope"), "no column 'nope'"),
    ],
)
def test_refusals(tmp_path, columns, words):
    with pytest.raises(GraphError, match=words):
        read_graph(saved(tmp_path, nodes_csv=TICKETS), columns=columns)


def test_a_repeated_node_has_one_value(tmp_path):
    saved(tmp_path, nodes_csv="id,text,kind\na,A text,x\na,A text,y")
    with pytest.raises(GraphError, match="line 3: id 'a' has another 'kind'"):
        read_graph(tmp_path, facts=["kind"])


def test_the_facts_of_a_model_keep_its_spelling(tmp_path):
    saved(tmp_path, nodes_csv=TICKETS)
    graph, _ = read_with_files(tmp_path, None, Options(model_facts=("PRIORITY", "label")))
    assert graph.facts == tuple(graph.columns) == ("PRIORITY", "label")
    with pytest.raises(GraphError, match="no column 'year', which the model reads"):
        read_with_files(tmp_path, None, Options(model_facts=("year",)))


def test_a_preview_offers_the_choices(tmp_path):
    edges = "Source,Target,Type,Kind,Weight,Year\nT-0,T-1,Directed,blocks,2,2011"
    seen = preview(
        saved(tmp_path, nodes_csv=TICKETS, edges_csv=edges), columns=Columns(facts="team")
    )
    assert (seen.spare, seen.columns.facts) == (("Priority", "parent", "Team"), ("Team",))
    assert seen.link_attributes == ("Kind", "Weight", "Year")
    assert (seen.columns.link_type, seen.columns.link_weight) == ("Kind", "Weight")


def test_sent_nodes_are_read_as_files_are(tmp_path):
    facts = [{"Tags": ["x", "y"], "Year": 2011.0}, {"Tags": None, "Year": "N/A"}]
    nodes = [{"id": n, "text": "A text", **own} for n, own in zip("ab", facts, strict=True)]
    edges = "source,target,type,weight\na,b,Blocks,2\nx,a,cites,\nb,y,,\nb,a,cites,0"
    saved(tmp_path, nodes_json=json.dumps(nodes), edges_csv=edges)
    links = [
        [
            {"id": "b", "type": "Blocks", "weight": 2},
            {"id": "x", "type": "cites", "direction": "in"},
        ],
        ["y", {"id": "a", "type": "cites", "weight": 0}],
    ]
    given = zip(nodes, facts, links, strict=True)
    sent = [Node.model_validate(node | {"facts": own, "links": to}) for node, own, to in given]
    graph, read = graph_of(sent, ["Tags", "Year"]), read_graph(tmp_path, facts=["Tags", "Year"])
    assert (graph.fingerprint, graph.outside_links) == (read.fingerprint, read.outside_links)
    with pytest.raises(GraphError, match=r"nodes\[0\].facts.Team: "):
        graph_of(sent, ["Team"])
