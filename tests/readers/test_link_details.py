"""Types, directions and weights of links."""

import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gcb.errors import GraphError
from gcb.graph.arcs import LinkType, OutsideLink
from gcb.graph.graph import Graph, undirected
from gcb.readers.columns import Columns
from gcb.readers.reading import read_graph
from tests.readers.contents import arcs_of, links_of, pairs, report_of, saved

NODES = "id,text,label\n" + "".join(f"{n},The text of {n},x\n" for n in "abcd")
TYPED = {"a>b depends on 2", "a>b suggests 1", "c>a depends on 0.5"}
ROWS = [("a", "b", "depends on", 2.0), ("a", "b", "suggests", 1.0), ("c", "a", "depends on", 0.5)]


def with_edges(folder, edges, name="edges_csv", **options):
    return read_graph(saved(folder, nodes_csv=NODES, **{name: edges}), **options)


def network(kind=nx.MultiDiGraph):
    made = kind()
    made.add_nodes_from((n, {"text": f"The text of {n}", "topic": "x"}) for n in "abcd")
    made.add_edges_from((s, t, {"type": name, "weight": weight}) for s, t, name, weight in ROWS)
    return made


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("source,target\na,b\nc,a", None),
        ("source,target,weight\na,b,3\nc,a,3", None),
        ("Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,1\nc,a,Undirected,1,,1", None),
        ("source,target,author,year\na,b,Ann,2001\nc,a,Bob,2002", None),
        ("source,target,source_type\na,b,user\nc,a,post", None),
        ("source,target,type\na,b,cites\nb,a,cites\na,a,cites", {"a-b cites"}),
        ("source,target,type\na,b,cites\nc,a,\na,b,cites", {"a>b cites", "a-c"}),
        ("source,target,:TYPE\na,b,PART_OF\nb,c,partOf", {"a>b part of", "b>c part of"}),
        ("source,target,edge_type\na,b,0\nb,c,1.0", {"a>b type 0", "b>c type 1"}),
        ("Source,Target,Type\na,b,Directed\nc,a,Undirected", {"a>b", "a-c"}),
        ("Source,Target,Type,Label\nb,a,Undirected,knows", {"a-b knows"}),
        ("from,to,kind,direction\na,b,blocks,inward\na,c,blocks,out", {"b>a blocks", "a>c blocks"}),
        ("source,target,weight\nb,a,2\na,b,3\na,c,\na,d,0", {"a-b 3", "a-c 1"}),
        ("source;target;weight\na;b;0,5\na;c;2", {"a-b 0.5", "a-c 2"}),
        ("source,target,type\na,b;c,cites\nd,a,quotes", {"a>b cites", "a>c cites", "d>a quotes"}),
        ("a,b,cites,0.5\nc,a,quotes,1.5", {"a>b cites 0.5", "c>a quotes 1.5"}),
        ("a,b,1999\nc,a,2004", None),
    ],
)
def test_edge_tables(tmp_path, edges, expected):
    assert arcs_of(with_edges(tmp_path, edges)) == expected


@pytest.mark.parametrize("separator", " ,\t")
def test_an_edge_list_with_dictionaries(tmp_path, separator):
    lines = "\n".join(nx.generate_edgelist(network(), separator))
    assert arcs_of(with_edges(tmp_path, lines, "edges_edgelist")) == TYPED


@pytest.mark.parametrize("ending", ["graphml", "gexf", "json", "adjacency.json", "cyjs"])
@pytest.mark.parametrize("kind", [nx.MultiDiGraph, nx.MultiGraph])
def test_graph_formats_declare_their_direction(tmp_path, ending, kind):
    path, made = tmp_path / f"graph.{ending}", network(kind)
    as_json = {"json": nx.node_link_data, "adjacency.json": nx.adjacency_data}
    if ending in ("graphml", "gexf"):
        getattr(nx, f"write_{ending}")(made, path)
    else:
        path.write_text(json.dumps(as_json.get(ending, nx.cytoscape_data)(made)))
    without_direction = {"a-b depends on 2", "a-b suggests 1", "a-c depends on 0.5"}
    expected = TYPED if made.is_directed() else without_direction
    assert arcs_of(read_graph(path)) == arcs_of(Graph.from_networkx(made)) == expected


def test_pyg_types_and_weights():
    data = {
        "raw_texts": ["one text", "another", "a third"],
        "ids": list("abc"),
        "edge_index": np.array([[0, 0, 2], [1, 1, 0]]),
        "edge_type": np.array([0, 1, 0]),
        "edge_type_names": ["depends on", "suggests"],
        "edge_weight": np.array([2, 1, 0.5]),
    }
    assert arcs_of(Graph.from_pyg(data)) == TYPED
    both_ways = {"raw_texts": data["raw_texts"], "edge_index": np.array([[0, 1], [1, 0]])}
    assert Graph.from_pyg(both_ways).arcs is None


def test_nodes_and_edges_in_one_table(tmp_path):
    rows = [f"{n},node,The text of {n},,,," for n in "abc"]
    rows += [f",edge,,{s},{t},{name},{weight}" for s, t, name, weight in ROWS]
    saved(tmp_path, all_csv="\n".join(["id,type,text,start,end,label,weight", *rows]))
    assert arcs_of(read_graph(tmp_path / "all.csv")) == TYPED


def test_each_link_column_is_a_type(tmp_path):
    table = "id,text,links,depends_on,Link (Twin),Link (Twin)\nT-1,one,T-2,T-3,,\n"
    table += "T-2,two,,T-9,T-1,T-3\nT-3,three,,,,"
    graph = read_graph(saved(tmp_path, nodes_csv=table))
    twins = {"T-2>T-1 link (twin)", "T-2>T-3 link (twin)"}
    assert arcs_of(graph) == {"T-1-T-2", "T-1>T-3 depends on", *twins}
    assert graph.outside_links == [OutsideLink(1, "T-9", LinkType("depends on", True))]
    assert read_graph(tmp_path, columns=Columns(link_type="")).arcs is None
    assert read_graph(tmp_path, columns=Columns(links="links")).arcs is None


def test_the_user_decides(tmp_path):
    edges = "source,target,type,why,cost\nb,a,cites,fun,2\na,b,cites,work,3"
    named = with_edges(tmp_path, edges, columns=Columns(link_type="Why", link_weight="cost"))
    assert arcs_of(named) == {"b>a fun 2", "a>b work 3"}
    assert "'why' as the links' type" in report_of(named)
    assert arcs_of(with_edges(tmp_path, edges, direction="directed")) == {"a>b cites", "b>a cites"}
    plain = with_edges(tmp_path, edges, columns=Columns(link_type=""))
    assert plain.fingerprint == with_edges(tmp_path, "source,target\na,b").fingerprint
    assert arcs_of(with_edges(tmp_path, "source,target\nb,a", direction="directed")) == {"b>a"}
    one_way = with_edges(tmp_path, "source,target,type\nb,a,cites", direction="undirected")
    assert arcs_of(one_way) == {"a-b cites"}
    with pytest.raises(GraphError, match="no column 'nope' to read the link type"):
        with_edges(tmp_path, edges, columns=Columns(link_type="nope"))


@pytest.mark.parametrize("weight", ["-1", "heavy", "inf", "1e99", '"1,200"'])
def test_a_wrong_weight_is_named(tmp_path, weight):
    edges = f"source,target,weight\na,b,2\na,c,{weight}"
    graph = with_edges(tmp_path, edges)
    assert (graph.arcs, links_of(graph)) == (None, pairs("ab", "ac"))
    assert "edges.csv, line 3: the " in report_of(graph)
    with pytest.raises(GraphError, match="line 3"):
        with_edges(tmp_path, edges, columns=Columns(link_weight="weight"))


def test_links_that_lead_outside_keep_their_details(tmp_path):
    graph = with_edges(tmp_path, "source,target,type,weight\nx,b,cites,2\na,y,cites,2\nx,y,cites,2")
    cites = LinkType("cites", True)
    assert graph.outside_links == [(0, "y", cites, True, 2), (1, "x", cites, False, 2)]


def test_the_rarest_types_become_one(tmp_path):
    rows = [f"a,b,kind {n}" for n in range(70)] + ["a,c,kind 69"]
    graph = with_edges(tmp_path, "\n".join(["source,target,type", *rows]))
    assert len(graph.arcs.types) == 50
    assert {"a>b other", "a>c kind 69"} <= arcs_of(graph)
    assert "the 21 rarest" in report_of(graph)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_rows_does_not_matter_and_edges_have_the_same_pairs(seed):
    choose = random.Random(seed)
    nodes = pd.DataFrame({"id": list("abcdef"), "text": "some text"})
    kinds = (list("abcdefx"), list("abcdefy"), ["cites", "CITES", "sub-task", "subtask", ""])
    rows = [[*map(choose.choice, kinds), choose.randrange(4)] for _ in range(choose.randint(9, 99))]
    first, second = (
        Graph.from_frames(nodes, pd.DataFrame(each, columns=["source", "target", "type", "weight"]))
        for each in (rows, choose.sample(rows + rows, 2 * len(rows)))
    )
    assert (first.fingerprint, first.outside_links) == (second.fingerprint, second.outside_links)
    assert np.array_equal(first.edges, undirected(first.arcs.ends))
    assert links_of(first) == {
        frozenset((s, t)) for s, t, _, weight in rows if weight and s not in ("x", t) and t != "y"
    }
    assert len(arcs_of(first)) == len(first.arcs)


@pytest.mark.parametrize(
    ("name", "edges"),
    [
        ("edges_txt", "\n".join(f"{s}\t{name}\t{t}\t{w}" for s, t, name, w in ROWS)),
        (
            "edges_txt",
            "\n".join(f'{s} {t} {{"type": "{n}", "weight": {w}}}' for s, t, n, w in ROWS),
        ),
        ("edges_json", json.dumps([[s, t, {"type": n, "weight": w}] for s, t, n, w in ROWS])),
        ("edges_json", json.dumps(ROWS)),
        (
            "edges_csv",
            "~from,~to,~label,weight:Double\n" + "\n".join("{},{},{},{}".format(*r) for r in ROWS),
        ),
    ],
)
def test_other_ways_to_write_attributes(tmp_path, name, edges):
    assert arcs_of(with_edges(tmp_path, edges, name)) == TYPED


def test_json_that_gives_each_node_its_neighbours(tmp_path):
    lists = with_edges(tmp_path, json.dumps({"a": ["b"], "c": ["a"]}), "edges_json")
    assert (links_of(lists), lists.arcs) == (pairs("ab", "ac"), None)
    nested = json.dumps(nx.to_dict_of_dicts(network(nx.DiGraph)))
    assert arcs_of(with_edges(tmp_path, nested, "edges_json")) == TYPED - {"a>b depends on 2"}


def test_a_row_for_each_link_of_a_node(tmp_path):
    rows = [f"{s},The text of {s},{t},{name},{weight}" for s, t, name, weight in ROWS]
    table = "\n".join(["id,text,links,Link type,link_weight", *rows, "b,The text of b,,,"])
    graph = read_graph(saved(tmp_path, nodes_csv=table))
    assert (arcs_of(graph), graph.classes) == (TYPED, ())


def test_links_as_objects_in_records(tmp_path):
    links = {
        "T-1": [{"type": {"name": "Blocks"}, "outwardIssue": {"key": "T-2"}}],
        "T-2": [{"type": {"name": "Blocks"}, "inwardIssue": {"key": "T-1"}}],
        "T-3": [{"type": {"name": "Clones"}, "inwardIssue": {"key": "T-1"}}],
    }
    records = [{"key": key, "text": "A text", "issuelinks": own} for key, own in links.items()]
    graph = read_graph(saved(tmp_path, nodes_json=json.dumps(records)))
    assert (arcs_of(graph), graph.classes) == ({"T-1>T-2 blocks", "T-1>T-3 clones"}, ())
