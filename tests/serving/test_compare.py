"""Two models side by side."""

import json
from dataclasses import replace

import numpy as np
import pytest

import gcb
from gcb.cli import main
from gcb.graph.graph import Part
from tests.serving.rows import next_month


@pytest.fixture(scope="module")
def edited(model):
    names = model.concepts
    edited = model.remove_concept(names[0]).add_concept("we then turn")
    edited = edited.rename_concept(names[1], "renamed").add_phrase(names[2], "ends with")
    for name in names[3:]:
        edited = edited.set_gate(name, 0)
    return edited


def test_a_model_equals_itself(model):
    same = model.compare(model)
    assert (same.added, same.dropped, same.edited, same.changed()) == ([], [], [], [])
    assert same.scores[0].overall == model.scores["test"]


def test_edits_are_told_apart(model, edited):
    found, names = model.compare(edited).to_dict(), model.concepts
    assert (list(found["concepts_added"]), list(found["concepts_dropped"])) == (
        ["we then turn"],
        [names[0]],
    )
    changes = {change["name"]: change for change in found["concepts_changed"]}
    assert changes["renamed"]["name_before"] == names[1]
    assert changes[names[2]]["phrases_added"] == ["ends with"]
    assert changes[names[3]]["gates"] == (1, 0)


def test_changed_nodes_come_with_both_reasons(model, edited):
    changed, before, after = model.compare(edited).changed(), model.predict(), edited.predict()
    assert changed
    assert {n.id for n in changed} == set(before["id"][before["prediction"] != after["prediction"]])
    for node in changed:
        assert node.reasons == tuple(str(each.explain(node.id).verdict) for each in (model, edited))


def test_only_nodes_that_neither_learned_from_are_scored(model, graph):
    backwards = graph.subgraph(np.arange(len(graph))[::-1])
    texts = [
        f"{text} Edited." if row % 3 == 0 else text for row, text in enumerate(backwards.texts)
    ]
    other = gcb.train(replace(backwards, texts=texts), concepts=6, seed=3)
    comparison = model.compare(other)
    mine, theirs = (
        {each.graph.ids[row] for row in each.graph.labelled_rows(Part.TEST)}
        for each in (model, other)
    )
    scored = {other.graph.ids[row] for row in np.flatnonzero(comparison.is_scored)}
    assert scored == mine & theirs != theirs


def test_models_without_texts_need_nodes_from_elsewhere(model):
    bare = model.without_texts()
    assert model.compare(bare).scores[1].overall == bare.scores["test"]
    with pytest.raises(gcb.GCBError, match="give a graph"):
        bare.compare(bare).to_dict()
    on_new = bare.compare(bare, next_month(unseen=2))
    assert on_new.scores[0].overall.nodes == 38
    assert "cannot say" in on_new.notes[0]


def test_the_command_prints_words_or_json(model_file, edited, tmp_path, capsys):
    edited.save(tmp_path / "later.gcb")
    command = ["compare", str(model_file), str(tmp_path / "later.gcb")]
    assert main(command) == 0
    report = capsys.readouterr().out
    assert all(words in report for words in ("we then turn", "precision", "    B: ", "Cooking"))
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scored_nodes"] == edited.scores["test"].nodes
