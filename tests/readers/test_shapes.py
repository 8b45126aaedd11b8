"""JSON in all its shapes, edge lists, compressed files, and tables that are kept in parts."""

import json
import shutil

import networkx as nx
import pandas as pd
import pyarrow as pa
import pytest

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.reading import read_graph
from tests.readers.contents import links_of, pairs, parts_of, report_of, saved
from tests.readers.tickets import EDGES, IDS, LABELS, RECORDS, TEXTS, assert_tickets, frame

NODES = frame().to_csv(index=False)
NETWORK = nx.Graph()
NETWORK.add_nodes_from(frame().set_index("id").to_dict("index").items())
NETWORK.add_edges_from(EDGES)
NESTED = [
    {
        "key": record["id"],
        "fields": {
            "description": record["text"],
            "category": {"id": 7, "name": record["label"], "description": "A kind of ticket"},
            "reporter": {"id": 5, "name": "Ann"} if row % 2 else None,
        },
    }
    for row, record in enumerate(RECORDS)
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"total": 12, "message": "ok", "links": [{"href": "/2"}], "items": RECORDS}),
        json.dumps({"hits": {"total": {"value": 12}, "hits": [{"_source": r} for r in RECORDS]}}),
        json.dumps({"issues": NESTED}, indent=2),
        "\n".join(map(json.dumps, NESTED)),
        "\n".join(json.dumps({"data": RECORDS[n : n + 6]}) for n in (0, 6)),
        json.dumps([{"data": RECORDS[:6]}, {"data": RECORDS[6:]}]),
        json.dumps(frame().to_dict("list")),
        frame().set_index("id").to_json(),
        frame().set_index("id").to_json(orient="index"),
        *(frame().to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
    ids=range(13),
)
def test_json_that_wraps_nests_or_turns_its_records(tmp_path, text):
    assert_tickets(read_graph(saved(tmp_path, export_json=text)))


def test_one_record_with_a_list_of_objects_is_not_a_wrapper(tmp_path):
    record = {"id": "a", "text": "Words", "labels": [{"name": "x", "description": "About x"}]}
    graph = read_graph(saved(tmp_path, new_jsonl=json.dumps(record)))
    assert (graph.ids, graph.texts, graph.classes) == (["a"], ["Words"], ("x",))


def test_half_an_emoji_in_json_is_dropped(tmp_path):
    assert read_graph(saved(tmp_path, n_jsonl=r'{"text": "Cut off \ud83d"}')).texts == ["Cut off"]


def test_parquet_with_nested_records(tmp_path):
    pd.DataFrame(NESTED).to_parquet(tmp_path / "t.parquet")
    assert_tickets(read_graph(tmp_path))


@pytest.mark.parametrize(
    "document",
    [
        nx.node_link_data(NETWORK),
        nx.node_link_data(NETWORK, edges="links"),
        nx.adjacency_data(NETWORK),
        nx.cytoscape_data(NETWORK),
        {"graph": {"nodes": frame().set_index("id").to_dict("index"), "edges": EDGES}},
    ],
)
def test_networks_as_json(tmp_path, document):
    assert_tickets(read_graph(saved(tmp_path, g_json=json.dumps(document))), edges=EDGES)


def test_links_that_count_nodes_from_zero(tmp_path):
    nodes = frame().drop(columns="id").to_dict("records")
    saved(tmp_path, g_json=json.dumps({"nodes": nodes, "links": [{"source": 0, "target": 3}]}))
    assert_tickets(read_graph(tmp_path), ids=None, edges=[("0", "3")])


@pytest.mark.parametrize("text", ["text", "Inhalt"])
def test_rows_of_nodes_and_rows_of_edges_in_one_table(tmp_path, text):
    edges = pd.DataFrame([*EDGES, ("", "T-1")], columns=["_start", "_end"]).assign(_type="SAME")
    table = pd.concat([frame().rename(columns={"text": text}), edges])
    graph = read_graph(saved(tmp_path, all_csv=table.to_csv(index=False)))
    assert_tickets(graph, edges=EDGES)
    assert "1 half-empty edge" in report_of(graph)


@pytest.mark.parametrize("text", ["text", "Inhalt"])
def test_nodes_with_a_start_and_an_end_are_not_edges(tmp_path, text):
    days = ["2024-01-05", ""] * 6
    table = frame(start=days, end=days, paused=["", "yes"] * 6).rename(columns={"text": text})
    assert_tickets(read_graph(saved(tmp_path, all_csv=table.to_csv(index=False))))


def test_edges_that_carry_both_their_nodes(tmp_path):
    ends = (
        frame()[:9].add_prefix("source_"),
        frame()[3:].reset_index(drop=True).add_prefix("target_"),
    )
    saved(tmp_path, all_csv=pd.concat(ends, axis=1).to_csv(index=False))
    assert_tickets(read_graph(tmp_path), edges=EDGES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("edges_csv", "0;1;2\n3;4;5\n"),
        ("edges_csv", "0,1\n3,4,5\n2,0\n"),
        ("g_adjlist", "#script.py\n# GMT Monday\n# \n0 1 2\n1\n3 4 5\n"),
        ("edges_txt", "1 0\n\n3 4 5\n2 0\n"),
        ("edges_txt", "0: 1 2\n3: 4 5\n"),
        ("edges_csv", 'node,neighbours\n0,"1, 2"\n3,"[4, 5]"\n'),
        ("edges_csv", "node,neighbours\n0,1,2\n3,4,5\n"),
        ("edges_csv", "source,target,target\n0,1,2\n3,4,5\n"),
        ("edges_json", "[[0, 1], [0, 2], [3, 4], [3, 5]]"),
        ("edges_txt", "0 1 7\n0 2 8\n3 4 9\n3 5 6\n"),
        ("edges_txt", "1 0 7\n2 0 7\n4 3 7\n5 3 8\n"),
        ("edges_edgelist", "0 1 {'weight': 2, 'kind': 'a'}\n0 2 {}\n3 4 {'weight': 7}\n3 5 {}\n"),
    ],
)
def test_adjacency_lists_and_edges_with_attributes(tmp_path, name, text):
    saved(tmp_path, nodes_csv=frame(id=range(12)).to_csv(index=False), **{name: text})
    graph = read_graph(tmp_path)
    assert (links_of(graph), graph.outside_links) == (pairs("01", "02", "34", "35"), [])


def test_a_table_of_id_pairs_is_the_edges_whatever_it_is_called(tmp_path):
    pairs_csv = pd.DataFrame(EDGES, columns=["a", "b"]).to_csv(index=False)
    saved(tmp_path, tickets_csv=NODES, pairs_csv=pairs_csv, out_csv="id,prediction\nT-1,Payment\n")
    assert_tickets(read_graph(tmp_path), edges=EDGES)


def test_a_row_for_each_link_that_repeats_its_node(tmp_path):
    rows = frame(source=range(12)).drop(columns="id").iloc[[0, 0, 0, 0, 1, 1, 2]]
    saved(tmp_path, all_csv=rows.assign(target=[1, 2, 1, 2, 0, 2, 0]).to_csv(index=False))
    graph = read_graph(tmp_path)
    assert (graph.texts, links_of(graph)) == (TEXTS[:3], pairs("01", "02", "12"))


def test_two_stray_quotes_swallow_no_rows(tmp_path):
    saved(tmp_path, nodes_tsv='id\ttext\tlabel\n1\t"Wide\ta\n2\tTall\tb\n3\tA 24"\ta\n')
    assert read_graph(tmp_path).texts == ['"Wide', "Tall", 'A 24"']


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz"])
def test_compressed_tables(tmp_path, ending):
    frame().to_json(tmp_path / f"nodes.jsonl.{ending}", orient="records", lines=True)
    pd.DataFrame(EDGES).to_csv(tmp_path / f"edges.csv.{ending}", index=False, header=False)
    assert_tickets(read_graph(tmp_path), edges=EDGES)


def test_a_zstandard_file_and_a_tar_archive(tmp_path):
    (tmp_path / "g").mkdir()
    with pa.output_stream(tmp_path / "g" / "tickets.csv.zst") as file:
        file.write(NODES.encode())
    assert read_graph(tmp_path / "g" / "tickets.csv.zst").name == "tickets"
    assert_tickets(read_graph(shutil.make_archive(tmp_path / "g", "gztar", tmp_path, "g")))


def test_the_limit_holds_for_what_files_unpack_to_together(tmp_path, monkeypatch):
    for name in ("train", "test"):
        frame().to_csv(tmp_path / f"{name}.csv.gz")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1.5 * len(NODES))
    with pytest.raises(GraphError, match=r"train\.csv\.gz unpacks to more than the limit"):
        read_graph(tmp_path)


@pytest.mark.parametrize(
    "names",
    [
        ("train.csv", "test.csv"),
        ("tickets_train.csv", "tickets_test.csv"),
        ("data/train-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"),
        ("train/rows.csv", "test/rows.csv"),
        ("nodes.parquet/year=1/split=train/0.parquet", "nodes.parquet/year=2/split=test/0.parquet"),
        ("split=train/0.parquet", "split=test/0.parquet"),
    ],
)
def test_the_names_of_parts_give_the_split(tmp_path, names):
    for name, part in zip(names, (frame()[:8], frame()[8:]), strict=True):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        getattr(part, f"to_{path.suffix[1:]}")(path, index=False)
    graph = read_graph(tmp_path)
    found = dict(zip(graph.texts, parts_of(graph), strict=True))
    assert found == dict(zip(TEXTS, ["train"] * 8 + ["test"] * 4, strict=True))


def test_parts_with_their_own_row_numbers_and_a_test_file_without_labels(tmp_path):
    train = pd.DataFrame({"Text": TEXTS[:8], "label": LABELS[:8]}).to_csv()
    test = pd.DataFrame({"text": TEXTS[8:]}).to_csv()
    graph = read_graph(saved(tmp_path, train_csv=train, test_csv=test, sample_csv="id,y\n1,2\n"))
    assert sorted(graph.texts) == sorted(TEXTS)
    assert "8 (67%) labelled" in report_of(graph)
    assert "Not read: 'sample.csv'" in report_of(graph)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        ("id,sentence,label\nx,Words,a\n", "are parts of one table, but"),
        ("id,text,label\nx,Words,a\n,More,b\n", r"train\.csv, line 3: the id"),
    ],
)
def test_a_mistake_in_a_part_is_named(tmp_path, train, message):
    with pytest.raises(GraphError, match=message):
        read_graph(saved(tmp_path, test_csv=NODES, train_csv=train))


def test_shards_of_one_table_have_no_split(tmp_path):
    for number in range(2):
        frame()[6 * number :][:6].to_parquet(tmp_path / f"train-0000{number}-of-00002.parquet")
    graph = read_graph(tmp_path)
    assert (graph.ids, graph.split) == (IDS, None)
