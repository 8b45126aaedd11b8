"""Reasons in bulk, and new rows explained like stored ones."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.new_nodes import with_new_nodes
from gcb.cli import main
from gcb.explain.explanation import Explanation
from gcb.explain.scenario import Scenario
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import undirected
from tests.samples import write_graph
from tests.serving.rows import linked_to_stored, next_month


def with_alpha(model, alpha):
    edited = model.classified.with_bottleneck(replace(model.bottleneck, alpha=alpha))
    return replace(model, classified=edited)


@pytest.mark.parametrize("alpha", [1.0, 0.5, 0.05])
def test_each_reason_is_the_sentence_of_explain(model, alpha):
    model = with_alpha(model, alpha).set_gate(model.concepts[0], 0.5)
    table = model.predict(reasons=True)
    assert list(table) == ["id", "prediction", "confidence", "runner_up", "reason", "unfamiliar"]
    pd.testing.assert_frame_equal(table.iloc[:, :3], model.predict())
    explained = [model.explain(node) for node in table["id"]]
    assert list(table["reason"]) == [str(each.verdict) for each in explained]
    assert list(table["runner_up"]) == [each.runner_up for each in explained]


def test_new_rows_get_the_same_reasons_even_when_blank_or_named_like_stored_nodes(model):
    model, new = with_alpha(model, 0.2), linked_to_stored(next_month(unseen=3))
    new = replace(new, ids=[*new.ids[:-2], "n3", "blank"], texts=[*new.texts[:-1], ""])
    table, applied = model.predict(new, reasons=True), with_new_nodes(model.classified, new)
    sentences = [str(Explanation(applied, Scenario(node)).verdict) for node in new.ids]
    assert list(table["reason"]) == sentences
    assert "only a guess" in sentences[-1]
    assert np.isfinite(table["unfamiliar"]).all()
    assert "supreme court" in model.explain("n3", graph=new).focus.passage(len(new) - 2)


def test_attached_rows_are_classified_as_in_one_whole_graph(model):
    model, new, stored = with_alpha(model, 0.2), next_month(per_class=1), model.graph
    new = replace(new, outside_links=[OutsideLink(0, "n7")])
    whole = replace(
        new,
        ids=new.ids + stored.ids,
        titles=new.titles + stored.titles,
        texts=new.texts + stored.texts,
        edges=undirected([*new.edges, *(stored.edges + len(new)), (0, len(new) + 7)]),
    )
    expected = model.classified.with_graph(EmbeddedGraph.of(whole, model.bottleneck.text_encoder))
    found = model.predict(new, activations=True).iloc[:, 3:].to_numpy()
    np.testing.assert_allclose(found, expected.presence.activations(np.arange(3)), atol=1e-5)


@pytest.mark.parametrize("name", ["2-paper", "1-default"])
def test_models_that_quote_nothing_give_reasons_too(name):
    model = gcb.load(Path(__file__).parents[1] / "storage/formats" / f"{name}.gcb")
    new = next_month(per_class=1)
    table = model.predict(new, reasons=True)
    assert table["reason"][0] == str(model.explain("m0", graph=new).verdict)
    assert np.isfinite(table["unfamiliar"]).all()
    assert model.drift(new).to_dict()["rows"] == 3
    with pytest.raises(gcb.GCBError, match="default recipe"):
        model.without_texts()


def test_the_commands_agree_on_a_new_row(model_file, tmp_path, capsys):
    folder, output = str(write_graph(next_month(), tmp_path / "new")), tmp_path / "out.csv"
    assert main(["predict", str(model_file), folder, "-o", str(output), "--reasons"]) == 0
    said = capsys.readouterr()
    assert "macro-F1" in said.err and "Test nodes" in said.err  # noqa: PT018
    page = tmp_path / "m4.html"
    explain = ["explain", str(model_file), "m4", "--graph", folder, "--json", "--html", str(page)]
    assert main(explain) == 0
    explained = json.loads(capsys.readouterr().out)
    assert explained["summary"] == pd.read_csv(output)["reason"][4]
    assert explained["label"] == "Cooking"
    assert "Later Note 4" in page.read_text("utf-8")
    assert main(["explain", str(model_file), "n4", "--graph", folder]) == 1
    assert "has no node with the id 'n4'" in capsys.readouterr().err
