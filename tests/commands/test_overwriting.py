"""No command writes over one of its inputs."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from gcb.cli import main
from gcb.folders import home_folder
from tests.samples import write_graph


@pytest.fixture
def folder(tmp_path, monkeypatch, graph, model_file):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    write_graph(graph, tmp_path / "g")
    nodes = Path("g/nodes.csv").rename("g/paper_nodes.csv")
    Path("g/edges.csv").rename("g/citations.csv")
    Path("soft.csv").symlink_to(nodes)
    Path("hard.csv").hardlink_to(nodes)
    Path("alias").symlink_to("g")
    for copy in ("study.csv", "table.csv"):
        shutil.copy(nodes, copy)
    Path("parts.parquet/split=train").mkdir(parents=True)
    pd.read_csv(nodes).to_parquet("parts.parquet/split=train/0.parquet")
    for copy in ("m.gcb", "model.bin"):
        shutil.copy(model_file, copy)
    Path("encoder").mkdir()
    for name in ("list.txt", "own.encoder", "encoder/modules.json", "encoder/tokenizer.json"):
        Path(name).write_text("[]")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "arguments",
    [
        "predict m.gcb g -o g/paper_nodes.csv",
        "predict m.gcb g -o g/citations.csv",
        "predict m.gcb g -o alias/../alias/paper_nodes.csv",
        "predict m.gcb g -o missing/../g/paper_nodes.csv",
        "predict m.gcb g -o soft.csv",
        "predict m.gcb g -o hard.csv",
        "predict m.gcb ~/table.csv -o table.csv",
        "predict m.gcb table.csv --edges g/citations.csv -o alias/citations.csv",
        "predict m.gcb parts.parquet -o parts.parquet/split=train/0.parquet",
        "predict model.bin -o missing/../model.bin",
        "predict m.gcb -o encoder/tokenizer.json",
        "explain model.bin n1 --html model.bin",
        "train g -o g/paper_nodes.csv --overwrite",
        "train g --concept-list list.txt -o list.txt --overwrite",
        "train g --keep-concepts m.gcb -o m.gcb --overwrite",
        "train g --pretraining own.encoder -o own.encoder --overwrite",
        "train g --text-encoder encoder -o encoder/tokenizer.json --overwrite",
        "pretrain table.csv g -o g/citations.csv --overwrite",
        "study study.csv -o . --parts regular --methods mlp --seeds 1",
    ],
)
def test_an_input_is_never_replaced(folder, capsys, arguments):
    before = contents(folder)
    assert main(arguments.split()) == 1
    assert "choose another name" in capsys.readouterr().err
    assert contents(folder) == before


def test_a_saved_model_that_is_kept_by_name_is_not_replaced(folder, capsys, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(folder / "home"))
    saved = shutil.copy("m.gcb", home_folder("models") / "kept.gcb")
    assert main(["train", "g", "--keep-concepts", "kept", "-o", str(saved), "--overwrite"]) == 1
    assert "which this command reads" in capsys.readouterr().err


def test_earlier_predictions_beside_the_graph_are_replaced(folder, graph):
    Path("g/predictions.csv").write_text("id,prediction\nold,old\n")
    assert main(["predict", "m.gcb", "g", "-o", "g/predictions.csv"]) == 0
    assert pd.read_csv("g/predictions.csv")["id"].tolist() == graph.ids
