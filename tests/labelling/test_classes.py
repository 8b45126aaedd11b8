from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.cli import main
from gcb.training.labelling.classes import classes_in
from tests.labelling.simulation import accuracy, labelled, unlabelled


def test_names_alone_give_a_modest_model_with_quoted_reasons(named, truth):
    assert named.classes == truth.classes
    assert accuracy(named, truth) > 0.85
    assert named.scores == {}
    assert named.predict().confidence.mean() < 0.75
    explanation = named.explain("n1")
    assert explanation.quotes(explanation.reasons[0])


def test_such_a_model_is_saved_whole_and_takes_edits(named, tmp_path):
    named.save(tmp_path / "named.gcb")
    loaded = gcb.load(tmp_path / "named.gcb")
    pd.testing.assert_frame_equal(loaded.predict(), named.predict())
    assert loaded.to_label(5) == named.to_label(5)
    assert set(loaded.classified.speaks_for) == {0, 1, 2}
    assert loaded.preview("comets").profile.phrase == "comets"
    assert len(loaded.add_concept("comets").resize(10).concepts) == 10
    assert loaded.cases is not None
    for check in (loaded.black_boxes, loaded.leakage):
        with pytest.raises(gcb.GCBError, match="label more nodes"):
            check()


def test_such_a_model_serves_new_rows_with_or_without_its_texts(named, graph):
    bare = named.without_texts()
    for each in (named, bare):
        assert each.predict(graph, reasons=True).unfamiliar.notna().all()
    with pytest.raises(gcb.GCBError, match="without its texts"):
        bare.to_label(1)


def test_descriptions_speak_for_names_that_say_nothing(truth):
    classes = {"A": "stars and planets", "B": "food and recipes", "C": "athletes and games"}
    model = gcb.train(unlabelled(truth), classes=classes, concepts=15)
    assert accuracy(model, replace(truth, classes=("A", "B", "C"))) > 0.85


def test_given_labels_count_and_a_class_needs_none(truth):
    partly = replace(truth, labels=np.where(truth.labels == 2, -1, truth.labels))
    model = gcb.train(partly, classes=["Sport", "cooking", "Astronomy"], concepts=15)
    assert model.graph.label(1) == "cooking"
    assert accuracy(model, replace(truth, classes=("Astronomy", "cooking", "Sport"))) > 0.8
    assert not gcb.train(partly, classes=truth.classes, concepts=15, all_labels=True).scores


def test_test_labels_take_no_part(truth):
    split = np.where(np.arange(len(truth)) % 5 == 0, 3, 0).astype(np.int8)
    models = [
        gcb.train(replace(truth, labels=labels, split=split), classes=truth.classes, concepts=15)
        for labels in (np.where(split, truth.labels, -1), np.where(split, 0, -1))
    ]
    assert models[0].bottleneck.fingerprint == models[1].bottleneck.fingerprint
    assert not split[[truth.row(node) for node in models[0].to_label(500)]].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["Sport"]}, "single class"),
        ({"classes": []}, "no class"),
        ({"classes": ["Sport", " sport"]}, "Two classes are named"),
        ({"classes": ["Sport", " "]}, "needs a name"),
        ({"classes": "Sport"}, "list of names"),
        ({"classes": ["Sport", "Cooking"]}, "not among the classes: 'Astronomy'"),
        ({"classes": ["Sport", "Cooking", "Astronomy"], "recipe": "paper"}, "default recipe"),
    ],
)
def test_classes_that_cannot_serve_are_refused(graph, options, message):
    with pytest.raises(gcb.GCBError, match=message):
        gcb.train(graph, **options)


def test_a_list_of_classes_has_optional_descriptions():
    text = "# ours\n\nSport\ntopic:food: meals: hot or cold\nC#:\n"
    assert classes_in(text) == {"Sport": "", "topic:food": "meals: hot or cold", "C#": ""}


def test_the_command_trains_a_table_without_a_label_column(truth, tmp_path, capsys):
    nodes, classes, output = (tmp_path / name for name in ("notes.csv", "classes.txt", "m.gcb"))
    pd.DataFrame({"id": truth.ids, "text": truth.texts}).to_csv(nodes, index=False)
    command = ["train", str(nodes), "-o", str(output), "--concepts", "15"]
    assert main(command) == 1
    assert "--classes" in capsys.readouterr().err
    assert main([*command, "--classes", str(classes)]) == 1
    assert "cannot be read" in capsys.readouterr().err
    classes.write_text("Astronomy: the sky\nCooking\nSport\n", encoding="utf-16")
    assert main([*command, "--classes", str(classes)]) == 0
    assert gcb.load(output).classes == truth.classes


def test_a_class_is_added_later(truth):
    two = gcb.train(unlabelled(truth), classes=["Astronomy", "Cooking"], concepts=10)
    three = two.add_class("Sport", "athletes and games")
    assert three.concepts[:10] == two.concepts
    assert accuracy(three, truth) > 0.8
    assert three.undo().classes == two.classes
    assert two.replay(three.history[-1]).classified.fingerprint == three.classified.fingerprint


def test_renaming_a_class_changes_no_prediction(model, paper_model):
    for each in (model, paper_model):
        renamed = each.rename_class("Sport", "Games")
        expected = each.predict().replace("Sport", "Games")
        pd.testing.assert_frame_equal(renamed.predict(), expected)
    assert model.rename_class("Sport", "Sport") is model


def test_merged_classes_keep_their_labels_and_meanings(named, model, truth, tmp_path):
    for each in (model, labelled(named, truth, 9), named):
        merged = each.merge_classes(["Sport", "Astronomy"], "Outdoors")
        assert merged.classes == ("Outdoors", "Cooking")
        assert len(merged.labels()) == len(each.labels())
        assert list(merged.predict().prediction[1:4]) == ["Cooking", "Outdoors", "Outdoors"]
        merged.save(tmp_path / "merged.gcb", overwrite=True)
        assert gcb.load(tmp_path / "merged.gcb").classes == merged.classes


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.add_class("sport"), "already has the class"),
        (lambda m: m.rename_class("Sport", "Cooking"), "already has the class"),
        (lambda m: m.rename_class("Spot", "Games"), "nearest are 'Sport'"),
        (lambda m: m.merge_classes(["Sport", "sport"], "x"), "two different"),
        (lambda m: m.merge_classes(m.classes, "All"), "single class"),
    ],
)
def test_impossible_changes_of_classes_are_refused(model, edit, message):
    with pytest.raises(gcb.GCBError, match=message):
        edit(model)


def test_main_concepts_need_neither_labels_nor_classes(truth):
    found = gcb.main_concepts(unlabelled(truth), 9)
    assert sum(topic.share for topic in found) == pytest.approx(1)
    gathered = {}
    for topic in found:
        gathered.setdefault(truth.label(truth.row(topic.example)), []).extend(topic.phrases)
    classes = {str(at): ", ".join(gathered[name]) for at, name in enumerate(truth.classes)}
    model = gcb.train(unlabelled(truth), classes=classes, concepts=15)
    assert accuracy(model, replace(truth, classes=tuple(classes))) > 0.8
