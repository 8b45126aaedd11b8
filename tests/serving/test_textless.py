"""A model that is saved without its texts."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.cli import main
from tests.samples import write_graph
from tests.serving.rows import linked_to_stored, next_month

SECRET = "Zyxwander"


@pytest.fixture(scope="module")
def full(graph):
    """A name is in the history, and in a concept, of which it is the name and a phrase."""
    texts = [f"{text} Ask {SECRET}." if row < 3 else text for row, text in enumerate(graph.texts)]
    ids = [f"node-{node}-id" for node in graph.ids]
    model = gcb.train(replace(graph, texts=texts, ids=ids, report=(ids[0],)), concepts=9)
    model = model.add_phrase(model.concepts[0], SECRET, note=f"for {ids[1]}")
    return model.rename_concept(model.concepts[0], SECRET)


@pytest.fixture(scope="module")
def path(full, tmp_path_factory):
    path = tmp_path_factory.mktemp("textless") / "bare.gcb"
    full.save(path, texts=False, results=True)
    return path


def test_the_file_holds_nothing_of_any_node(full, path):
    with ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    graph = full.graph
    private = (*graph.ids, *graph.titles, *graph.texts, SECRET)
    assert [each for each in private if each.lower().encode() in content] == []
    landmarks = gcb.load(path).classified.familiarity.landmarks
    assert len(landmarks) <= len(graph) / 5


def test_it_predicts_and_explains_as_it_did_before_saving(full, path):
    bare, new = gcb.load(path), next_month(unseen=2)
    table = bare.predict(new, reasons=True)
    pd.testing.assert_frame_equal(table, full.without_texts().predict(new, reasons=True))
    assert (table["prediction"] == full.predict(new)["prediction"])[:-2].mean() > 0.9
    explanation = bare.explain("m1", graph=new)
    assert str(explanation.verdict) == table["reason"][1]
    assert "Later Note 1" in explanation.to_html()
    typed = bare.explain(text=new.documents[1])
    assert typed.prediction in str(typed) and typed.to_html()  # noqa: PT018
    assert bare.scores.keys() == full.scores.keys()
    assert "without its texts" in bare.notes[-1]
    assert "topics" in repr(bare)
    bare.write(again := BytesIO())
    assert again.getvalue() == path.read_bytes()


def test_links_to_nodes_that_it_no_longer_has_are_reported(path, capsys):
    gcb.load(path).predict(linked_to_stored(next_month()))
    assert "were left out: 13" in capsys.readouterr().err


@pytest.mark.parametrize(
    "use",
    [
        lambda model: model.predict(),
        lambda model: model.explain("n1"),
        lambda model: model.explain(text="soup", links=["n1"]),
        lambda model: model.add_concept("soup"),
        lambda model: model.set_gate(model.concepts[0], 0.5),
        lambda model: model.resize(3),
        lambda model: model.search("soup"),
        lambda model: model.profiles,
        lambda model: model.measures,
        lambda model: model.leakage(),
        lambda model: model.black_boxes(),
        lambda model: gcb.train(next_month(), keep=model),
    ],
)
def test_it_says_what_it_cannot_do(path, use):
    with pytest.raises(gcb.GCBError, match="saved without its texts"):
        use(gcb.load(path))


def test_a_file_whose_parts_disagree_is_refused(path, tmp_path):
    with ZipFile(path) as whole, ZipFile(tmp_path / "bad.gcb", "w") as damaged:
        np.save(narrow := BytesIO(), np.zeros((2, 3), np.float16))
        for name in whole.namelist():
            damaged.writestr(name, narrow.getvalue() if "landmarks" in name else whole.read(name))
    with pytest.raises(gcb.GCBError, match="damaged"):
        gcb.load(tmp_path / "bad.gcb")


def test_the_commands_write_one(graph, model_file, tmp_path, capsys):
    one, other = tmp_path / "one.gcb", tmp_path / "other.gcb"
    assert main(["export", str(model_file), "-o", str(one), "--no-texts"]) == 0
    assert main(["train", str(write_graph(graph, tmp_path)), "-o", str(other), "--no-texts"]) == 0
    assert capsys.readouterr().out.count("no node's text") == 2
    assert not gcb.load(one).has_texts and not gcb.load(other).has_texts  # noqa: PT018
    assert main(["export", str(model_file), "-o", str(model_file), "--no-texts", "--force"]) == 1
