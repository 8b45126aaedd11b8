"""Facts, carried columns and typed links, from training to the endpoint."""

import json

import pandas as pd
import pytest

from gcb.cli import main
from gcb.model import load
from gcb.readers import streaming
from gcb.readers.sent import Node
from gcb.server import answer
from tests.samples import topic_graph
from tests.serving.rows import next_month


def table(graph):
    labels = [graph.label(row) for row in range(len(graph))]
    desks = [f"desk {(label + (row % 5 == 0)) % 3}" for row, label in enumerate(graph.labels)]
    texts = [text if row % 2 else "See the attachment." for row, text in enumerate(graph.texts)]
    return pd.DataFrame(
        {"id": graph.ids, "text": texts, "label": labels, "Desk": desks, "Year": 2011}
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, graph = tmp_path_factory.mktemp("columns"), topic_graph(60)
    table(graph).to_csv(folder / "nodes.csv", index=False)
    edges = [(f"n{row}", f"n{row + 3}", "duplicates") for row in range(len(graph) - 3)]
    edges += [(f"n{row}", f"n{row + 1}", "mentions") for row in range(len(graph) - 1)]
    pd.DataFrame(edges, columns=["source", "target", "type"]).to_csv(folder / "edges.csv")
    path = folder / "model.gcb"
    assert main(["train", str(folder), "-o", str(path), "--facts", "desk", "--carry", "year"]) == 0
    assert load(path).facts == ("Desk",)
    return str(path)


def test_new_rows_are_read_with_the_facts_of_the_model(trained, tmp_path, capsys, monkeypatch):
    new, output = str(tmp_path / "new.csv"), str(tmp_path / "out.csv")
    table(next_month()).rename(columns={"Desk": "DESK"}).to_csv(new, index=False)
    assert main(["explain", trained, "m0", "--graph", new]) == 0
    assert main(["drift", trained, new]) == 0
    assert main(["compare", trained, trained, "--graph", new]) == 0
    assert main(["train", new, "--keep-concepts", trained, "-o", str(tmp_path / "kept.gcb")]) == 0
    assert main(["predict", trained, new, "-o", output, "--carry", "year"]) == 0
    whole = pd.read_csv(output)
    assert set(whole.columns[3:]) == {"Desk", "Year"}
    monkeypatch.setattr(streaming, "PART_BYTES", 500)
    assert main(["predict", trained, new, "-o", output, "--carry", "year"]) == 0
    assert "read in parts" in capsys.readouterr().err
    pd.testing.assert_frame_equal(pd.read_csv(output), whole, atol=1e-4)

    table(next_month()).drop(columns="Desk").to_csv(new, index=False)
    assert main(["predict", trained, new, "-o", output]) == 1
    assert "no column 'Desk', which the model reads" in capsys.readouterr().err


def test_a_model_carries_only_what_it_kept(trained, tmp_path, capsys):
    command = ["predict", trained, "-o", str(tmp_path / "out.csv"), "--carry"]
    assert main([*command, "year"]) == 0
    assert set(pd.read_csv(tmp_path / "out.csv")["Year"]) == {2011}
    assert main([*command, "owner"]) == 1
    assert "keeps only 'Desk', 'Year' of its nodes, not 'owner'" in capsys.readouterr().err


@pytest.mark.parametrize("part_bytes", [streaming.PART_BYTES, 1500])
def test_the_endpoint_answers_as_predict_does(trained, tmp_path, monkeypatch, part_bytes):
    monkeypatch.setattr(streaming, "PART_BYTES", part_bytes)
    nodes = [
        {
            "id": node,
            "text": text,
            "facts": {"Desk": desk if row % 7 else None},
            "links": [
                f"m{row // 2}",
                {"id": f"n{row}", "type": "Duplicates", "direction": ("out", "in")[row % 2]},
                {"id": f"m{row // 3}", "type": "mentions", "weight": row % 4},
            ],
        }
        for row, (node, text, _, desk, _) in enumerate(table(next_month()).to_numpy().tolist())
    ]
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, nodes)))
    files = [tmp_path / "new.jsonl", "-o", tmp_path / "out.parquet"]
    assert main(["predict", trained, *map(str, files), "--reasons"]) == 0
    found = answer(load(trained), list(map(Node.model_validate, nodes)))["predictions"]
    expected = pd.read_parquet(files[-1])
    pd.testing.assert_frame_equal(pd.DataFrame(found), expected, check_dtype=False, atol=1e-4)
