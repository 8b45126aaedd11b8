import csv
import json
import subprocess
from dataclasses import replace

import pytest

import gcb
from benchmarks import GCB
from gcb.cli import main, parser
from gcb.commands.app import server_flags
from tests.samples import write_graph


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, graph, model_file):
    monkeypatch.chdir(tmp_path)
    write_graph(graph, tmp_path / "graph")
    (tmp_path / "m.gcb").write_bytes(model_file.read_bytes())

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


def test_train_reports_scores_with_counts_and_intervals(run):
    code, out, err = run("train", "graph", "-o", "new.gcb", "--concepts", 6)
    score = gcb.load("new.gcb").scores["test"]
    assert code == 0
    assert f"Test: macro-F1 {score.f1:.1f} ({score.f1_interval[0]:.1f} to " in out
    assert f"on {score.nodes} nodes" in out
    assert "90 nodes" in err


def test_predict_writes_the_named_columns(run, model, tmp_path):
    for extra, columns in (([], ()), (["--activations"], model.concepts)):
        assert run("predict", "m.gcb", "graph", "-o", "out.csv", *extra)[0] == 0
        header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
        assert header == ["id", "prediction", "confidence", *columns]
        assert [row[1] for row in rows] == list(model.predict()["prediction"])


def test_explain_prints_json(run, model):
    off = model.explain("n1").concepts[0].name
    found = json.loads(run("explain", "m.gcb", "n1", "--off", off, "--json")[1])
    assert found["probabilities"] == model.explain("n1", off=[off]).probabilities
    assert found.keys() >= {"node", "prediction", "flip"}
    contributions = [concept["contribution"] for concept in found["concepts"]]
    assert contributions == sorted(contributions, reverse=True)
    (switched,) = (concept for concept in found["concepts"] if concept["name"] == off)
    assert (switched["activation"], switched["contribution"], switched["sources"]) == (0, 0, [])


def test_evaluate_leakage_and_study_run(run, tmp_path):
    found = json.loads(run("evaluate", "graph", "--methods", "gcb,mlp", "--seeds", 1, "--json")[1])
    assert [result["method"] for result in found] == ["gcb", "mlp"]
    assert found[0].keys() >= {"f1", "f1_std", "bacc", "bacc_std"}
    assert "random words" in run("leakage", "graph", "--seeds", 1)[1]
    run("study", "graph", "-o", "s", "--parts", "regular", "--methods", "gcb", "--seeds", 1)
    assert {path.suffix for path in (tmp_path / "s").iterdir()} >= {".csv", ".tex", ".html"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train nowhere -o x.gcb", "nowhere"),
        ("train graph -o m.gcb", "already exists"),
        ("train graph -o no/x.gcb", "does not exist"),
        ("train graph -o x.gcb --label-column genre", "genre"),
        ("train graph -o x.gcb --concept-list none.txt", "none.txt"),
        ("train graph -o x.gcb --graph-encoder magic", "magic"),
        ("explain none.gcb n1", "no model file"),
        ("explain graph/nodes.csv n1", "not a GCB model"),
        ("explain m.gcb n999", "n999"),
        ("explain m.gcb n1 --off nope", "nope"),
        ("predict m.gcb -o m.gcb", "choose another name"),
        ("predict m.gcb graph -o graph/nodes.csv", "choose another name"),
        ("predict m.gcb -o x.ods", ".csv, .parquet or .xlsx"),
        ("predict m.gcb graph -o x.csv --sheet other", "no sheet 'other'"),
        ("predict m.gcb graph -o x.csv --header-row 999", "nothing in row 999"),
        ("train graph -o x.gcb --labels several --recipe paper", "--labels one"),
        ("explain m.gcb n1 --text caf\udce9", "'caf?' is not UTF-8"),
        ("train graph -o x.gcb --class-name a=\udcff", "is not UTF-8"),
        ("predict m.gcb -o no/x.csv", "could not be written"),
        ("evaluate graph --setting odd", "odd"),
        ("evaluate graph --methods magic", "magic"),
        ("app none.gcb", "no model file"),
    ],
)
def test_a_mistake_gives_one_sentence_and_a_failure(run, arguments, cause):
    code, out, err = run(*arguments.split())
    assert (code, out) == (1, "")
    assert err.splitlines()[-1].startswith("gcb: ")
    assert cause in err.splitlines()[-1]


def test_a_killed_training_run_leaves_no_model_and_can_be_rerun(run, graph, tmp_path):
    long = replace(graph, texts=[f"{text} " * 60 for text in graph.texts])
    write_graph(long, tmp_path / "long")
    command = [*GCB, "train", "long", "-o", "m.gcb", "--overwrite"]
    before = (tmp_path / "m.gcb").read_bytes()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "90 nodes" in process.stderr.readline()
        process.kill()
    assert (tmp_path / "m.gcb").read_bytes() == before
    assert run(*command[len(GCB) :])[0] == 0
    assert gcb.load("m.gcb").graph.name == "long"


def test_the_app_stays_on_loopback_unless_told():
    flags = server_flags(parser().parse_args(["app"]))
    assert "--server.address=127.0.0.1" in flags
    assert "--server.allowedHosts=*" not in flags
