"""What is particular to networkx, GraphML, GEXF and PyG."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data, HeteroData, InMemoryDataset

from gcb.errors import GraphError
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import read_graph
from tests.readers.contents import (
    label_names,
    links_of,
    nodes_of,
    outside_of,
    pairs,
    parts_of,
    report_of,
    saved,
)

GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="t" for="node" attr.name="Abstract" attr.type="string"/>
<key id="c" for="node" attr.name="class" attr.type="double"><default>0</default></key>
<key id="k" for="node" attr.name="id" attr.type="string"/>
<graph edgedefault="directed">
<node id="n0"><data key="t">Stars</data><data key="c">1</data><data key="k">007</data></node>
<node id="n1"><data key="t">Bread</data><data key="k">008</data></node>
<edge source="n0" target="n1"/><edge source="n0" target="elsewhere"/>
</graph></graphml>"""

GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph>
<attributes class="node"><attribute id="0" title="label" type="string"/></attributes>
<nodes><node id="a" label="Stars"><attvalues><attvalue for="0" value="Space"/></attvalues></node>
</nodes></graph></gexf>"""


def test_graphml_defaults_undeclared_ends_and_another_id(tmp_path):
    graph = read_graph(saved(tmp_path, g_graphml=GRAPHML))
    assert nodes_of(graph) == [("n0", "", "Stars", "1"), ("n1", "", "Bread", "0")]
    assert outside_of(graph) == [(0, "elsewhere")]
    renamed = read_graph(tmp_path, columns=Columns(id="attribute id"))
    assert links_of(renamed) == pairs(("007", "008"))


def test_a_repeated_graphml_id_does_not_overwrite_a_node(tmp_path):
    with pytest.raises(GraphError, match="2 nodes have the id 'n0'"):
        read_graph(saved(tmp_path, g_graphml=GRAPHML.replace('id="n1"', 'id="n0"')))


def test_a_gexf_label_is_a_name_unless_it_is_the_only_class(tmp_path):
    assert nodes_of(read_graph(saved(tmp_path, g_gexf=GEXF))) == [("a", "Stars", "", "Space")]
    network = nx.Graph()
    network.add_nodes_from([("a", {"text": "Stars", "label": "Space"}), ("b", {"text": "Bread"})])
    nx.write_gexf(network, tmp_path / "g.gexf")
    assert nodes_of(read_graph(tmp_path)) == [("a", "", "Stars", "Space"), ("b", "", "Bread", None)]


def test_a_bare_networkx_node_is_a_link_to_the_outside():
    network = nx.Graph([("new", 31336)])
    network.nodes["new"]["text"] = "Stars"
    graph = Graph.from_networkx(network)
    assert (graph.ids, outside_of(graph)) == (["new"], [(0, "31336")])


def papers(**changes):
    fields = {
        "x": torch.ones(3, 2),
        "raw_texts": ["Stars", "Bread", "Moons"],
        "y": torch.tensor([0, 1, 0]),
        "label_names": ["Space", "Food"],
        "edge_index": torch.tensor([[0, 2], [2, 0]]),
    }
    return Data(**fields | changes)


@pytest.mark.parametrize(
    "content",
    [
        papers(),
        [papers()],
        InMemoryDataset.collate([papers()]),
        (papers().to_dict(), None, Data),
        papers().to_dict(),
        papers(raw_texts=np.array(["Stars", "Bread", "Moons"]), text=["a", "b", "c"]),
        papers(raw_texts=np.array(["Stars", "Bread", "Moons"], object), seed=np.int64(1)),
        papers(y=torch.tensor([[0.0], [1.0], [0.0]]), label_names={0: "Space", 1: "Food"}),
        papers(y=torch.eye(2)[[0, 1, 0]]),
        papers(edge_index=torch.tensor([[0, 0, 1], [0, 0, 0], [1, 0, 0]]).to_sparse()),
    ],
)
def test_pt_files_as_they_circulate(tmp_path, content):
    torch.save(content, tmp_path / "papers.pt")
    graph = read_graph(tmp_path / "papers.pt")
    expected = [("0", "Stars", "Space"), ("1", "Bread", "Food"), ("2", "Moons", "Space")]
    assert [(node, text, label) for node, _, text, label in nodes_of(graph)] == expected
    assert graph.edges.tolist() == [[0, 2]]


def test_the_first_of_several_pyg_splits_is_used():
    first, second = torch.tensor([True, False, False]), torch.tensor([False, True, False])
    graph = Graph.from_pyg(
        papers(
            train_masks=[first, second],
            val_mask=torch.stack([second, first], dim=1),
            test_mask=torch.tensor([2]),
        )
    )
    assert parts_of(graph) == ["train", "validation", "test"]
    assert "2 splits; the first is used" in report_of(graph)


def test_rows_of_y_with_several_ones_are_several_labels():
    graph = Graph.from_pyg(papers(y=torch.tensor([[1, 1], [0, 1], [0, 0]])))
    assert label_names(graph) == [{"Space", "Food"}, {"Food"}, set()]


def test_nested_and_further_graphs_keep_their_nodes_and_edges(tmp_path):
    inner = '<graph><node id="n2"><data key="t">Moons</data></node></graph></node>'
    further = '<graph><node id="n3"/><edge source="n3" target="n2"/></graph></graphml>'
    text = GRAPHML.replace("008</data></node>", f"008</data>{inner}").replace("</graphml>", further)
    graph = read_graph(saved(tmp_path, g_graphml=text))
    assert graph.texts == ["Stars", "Bread", "Moons", ""]
    assert links_of(graph) == pairs(("n0", "n1"), ("n2", "n3"))
    assert "3 graphs, which were read as one" in report_of(graph)
    with pytest.raises(GraphError, match="2 nodes have the id 'n0'"):
        read_graph(saved(tmp_path, g_graphml=text.replace('id="n3"', 'id="n0"')))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"string"', '"String"'),
        (' xmlns="http://graphml.graphdrawing.org/xmlns"', ""),
        ('target="n1"', 'target="n1" directed="false"'),
    ],
)
def test_graphml_as_other_programs_write_it(tmp_path, old, new):
    graph = read_graph(saved(tmp_path, g_graphml=GRAPHML.replace(old, new)))
    assert nodes_of(graph) == [("n0", "", "Stars", "1"), ("n1", "", "Bread", "0")]
    assert links_of(graph) == pairs(("n0", "n1"))


def test_a_yed_caption_is_the_title(tmp_path):
    drawing = '<data key="g"><y:ShapeNode><y:NodeLabel>Sky</y:NodeLabel></y:ShapeNode></data>'
    text = GRAPHML.replace("<graphml ", '<graphml xmlns:y="http://www.yworks.com/xml/graphml" ')
    text = text.replace("<graph ", '<key id="g" for="node" yfiles.type="nodegraphics"/><graph ')
    graph = read_graph(saved(tmp_path, g_graphml=text.replace('"n0"><', f'"n0">{drawing}<')))
    assert nodes_of(graph)[0] == ("n0", "Sky", "Stars", "1")


def test_gexf_with_gephis_namespace_nested_nodes_and_mixed_edges(tmp_path):
    edges = '<edge source="a" target="b" type="directed"/><edge source="b" target="c"/>'
    inner = '<nodes><node id="b" label="Sun"/><node id="c" label="Moon"/></nodes></node>'
    text = GEXF.replace("//gexf.net", "//www.gexf.net").replace("</node>", inner)
    text = text.replace("</graph>", f"<edges>{edges}</edges></graph>")
    graph = read_graph(saved(tmp_path, g_gexf=text))
    assert (graph.titles, links_of(graph)) == (["Stars", "Sun", "Moon"], pairs("ab", "bc"))


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pt_file_runs_no_code_and_leaves_the_allow_list_as_it_was(tmp_path):
    before = set(torch.serialization.get_safe_globals())
    torch.save(papers(extra=LeavesAMark(tmp_path / "mark")), tmp_path / "papers.pt")
    with pytest.raises(GraphError, match="could run code"):
        read_graph(tmp_path / "papers.pt")
    assert not (tmp_path / "mark").exists()
    assert set(torch.serialization.get_safe_globals()) == before


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (papers(raw_texts=None), "has no raw_texts"),
        (papers(raw_texts=["Stars"]), "1 texts but 3 labels"),
        (papers(edge_index=torch.ones(3)), "edge_index has the shape"),
        (HeteroData(), "a HeteroData, not one PyG Data"),
        (InMemoryDataset.collate([papers(), papers()]), "a single graph"),
    ],
)
def test_pyg_data_that_cannot_be_used_is_named(data, message):
    with pytest.raises(GraphError, match=message):
        Graph.from_pyg(data)
