"""Any graph, saved by another library in any format, is read back as it was."""

import shutil
import tempfile
import unicodedata
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Data

from gcb.graph.graph import Graph
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.reading import preview, read_graph
from tests.readers.contents import links_of, nodes_of, parts_of

AWKWARD_IDS = ["007", "7", "NA", "null", "1234567890123456789", "1e5", "a b", "a,b", "é", "True"]
CLASSES = ["Théorie", "None", "a, b", "3"]
PARTS = ["train", "validation", "test", "unused"]

ids = st.sampled_from(AWKWARD_IDS) | st.from_regex(r"[a-z][a-z0-9./-]{0,6}", fullmatch=True)
prose = (
    st.text("abZ 09,;|\t\n\"'\\<&>#[é漢😀", max_size=25)
    .map(lambda text: unicodedata.normalize("NFC", text.strip()))
    .filter(lambda text: text not in NO_VALUE)
)


@st.composite
def tables(draw):
    names = draw(st.lists(ids, min_size=1, max_size=7, unique=True))
    cells = st.tuples(prose, prose, st.sampled_from([*CLASSES, ""]), st.sampled_from(PARTS))
    nodes = pd.DataFrame(
        [(name, *draw(cells)) for name in names], columns=["id", "title", "text", "label", "split"]
    )
    ends = st.tuples(st.sampled_from(names), st.sampled_from(names))
    return nodes, pd.DataFrame(draw(st.lists(ends, max_size=10)), columns=["source", "target"])


def each_table(suffix, write):
    def read_back(nodes, edges, folder):
        write(nodes, folder / f"nodes.{suffix}")
        write(edges, folder / f"edges.{suffix}")
        return read_graph(folder)

    return read_back


def csv_like(suffix="csv", **options):
    return each_table(suffix, lambda frame, path: frame.to_csv(path, **{"index": False} | options))


def zipped(nodes, edges, folder):
    (folder / "export").mkdir()
    csv_like()(nodes, edges, folder / "export")
    return read_graph(shutil.make_archive(folder / "graph", "zip", folder, "export"))


def workbook(nodes, edges, folder):
    with pd.ExcelWriter(folder / "graph.xlsx") as book:
        edges.to_excel(book, sheet_name="Sheet1", index=False)
        nodes.to_excel(book, sheet_name="Sheet2", index=False, startrow=2, startcol=1)
    return read_graph(folder / "graph.xlsx")


def links_column(nodes, edges, folder):
    links = [list(edges["target"][edges["source"] == node]) for node in nodes["id"]]
    nodes.assign(links=links).to_csv(folder / "nodes.csv", index=False)
    return read_graph(folder / "nodes.csv")


def network(nodes, edges):
    built = nx.MultiDiGraph()
    built.add_nodes_from(nodes.set_index("id").to_dict("index").items())
    built.add_edges_from(edges.to_numpy().tolist())
    return built


def network_file(suffix, write):
    def read_back(nodes, edges, folder):
        write(network(nodes.rename(columns={"label": "category"}), edges), folder / f"g.{suffix}")
        return read_graph(folder / f"g.{suffix}")

    return read_back


def pyg(nodes, edges):
    rows = [[nodes["id"].tolist().index(node) for node in edges[end]] for end in edges]
    return Data(
        ids=nodes["id"].tolist(),
        title=nodes["title"].tolist(),
        raw_texts=nodes["text"].tolist(),
        y=torch.tensor([CLASSES.index(label) if label else -1 for label in nodes["label"]]),
        label_names=CLASSES,
        edge_index=torch.tensor(rows, dtype=torch.long),
        train_mask=torch.tensor([part == "train" for part in nodes["split"]]),
        val_mask=torch.tensor([part == "validation" for part in nodes["split"]]),
        test_mask=torch.tensor([part == "test" for part in nodes["split"]]),
    )


def pt_file(nodes, edges, folder):
    torch.save(pyg(nodes, edges), folder / "graph.pt")
    return read_graph(folder / "graph.pt")


FORMATS = {
    "csv": csv_like(),
    "csv with an index": csv_like(index=True),
    "windows csv": csv_like(sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "quoted csv": csv_like(quoting=1),
    "tsv": csv_like("tsv", sep="\t"),
    "unicode text": csv_like("txt", sep="\t", encoding="utf-16"),
    "excel": each_table("xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    "workbook": workbook,
    "parquet": each_table("parquet", pd.DataFrame.to_parquet),
    "json lines": each_table("jsonl", lambda f, p: f.to_json(p, orient="records", lines=True)),
    "json": each_table("json", lambda f, p: f.to_json(p, orient="records", indent=2)),
    "zip": zipped,
    "links column": links_column,
    "graphml": network_file("graphml", nx.write_graphml),
    "gexf": network_file("gexf", nx.write_gexf),
    "pt": pt_file,
    "frames": lambda nodes, edges, _: Graph.from_frames(nodes, edges),
    "indexed frames": lambda nodes, edges, _: Graph.from_frames(nodes.set_index("id"), edges),
    "networkx": lambda nodes, edges, _: Graph.from_networkx(network(nodes, edges)),
    "pyg": lambda nodes, edges, _: Graph.from_pyg(pyg(nodes, edges)),
}


@pytest.mark.parametrize("read_back", FORMATS.values(), ids=FORMATS)
@settings(max_examples=12)
@given(tables=tables())
def test_a_saved_graph_is_read_as_it_was(read_back, tables):
    nodes, edges = tables
    with tempfile.TemporaryDirectory() as folder:
        graph = read_back(nodes, edges, Path(folder))
    assert nodes_of(graph) == [(i, t, x, label or None) for i, t, x, label, _ in nodes.to_numpy()]
    assert links_of(graph) == {frozenset(e) for e in edges.to_numpy() if e[0] != e[1]}
    assert (parts_of(graph) or ["unused"] * len(graph)) == nodes["split"].tolist()
    assert not graph.outside_links


@settings(max_examples=10)
@given(tables=tables())
def test_the_columns_of_a_preview_read_the_same_graph(tables):
    nodes, edges = tables
    with tempfile.TemporaryDirectory() as folder:
        graph = csv_like()(nodes.rename(columns={"text": "Abstract"}), edges, Path(folder))
        shown = preview(folder)
        assert shown.nodes["Abstract"].tolist() == graph.texts
        assert read_graph(folder, columns=shown.columns).fingerprint == graph.fingerprint
