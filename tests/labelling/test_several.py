"""Several labels to a node, through the whole loop."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.cli import main
from gcb.errors import GraphError
from gcb.graph.arcs import Arcs, LinkType
from gcb.graph.cells import Cells
from gcb.graph.graph import Part, strata
from tests.labelling.simulation import accuracy, labelled, several_topics, unlabelled


@pytest.fixture(scope="module")
def sets():
    return several_topics()


@pytest.fixture(scope="module")
def tagged(sets):
    return gcb.train(sets, concepts=15)


def label(model, node):
    return model.graph.label(model.graph.row(node))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["Sport", "astronomy"], "Astronomy; Sport"),
        ("Sport;Astronomy ; Sport", "Astronomy; Sport"),
        ({"Sport"}, "Sport"),
        ("Sport", "Sport"),
        ([], ""),
        ("", ""),
        (None, None),
    ],
)
def test_labels_are_given_as_lists_or_joined_and_can_be_replayed(tagged, given, expected, tmp_path):
    edited = tagged.with_labels({"n1": given})
    assert label(edited, "n1") == expected
    assert edited.with_labels({"n1": given}) is edited
    assert edited.labels().set_index("id").label.get("n1") == expected
    assert label(edited.undo(), "n1") == "Cooking"
    edited.save(tmp_path / "m.gcb")
    again = tagged.replay(gcb.load(tmp_path / "m.gcb").history[-1])
    assert again.classified.fingerprint == edited.classified.fingerprint


@pytest.mark.parametrize("given", [["Sport", "Cooking"], "Sport; Cooking", []])
def test_a_model_of_one_label_takes_exactly_one(model, given):
    with pytest.raises(GraphError, match="exactly one class"):
        model.with_labels({"n1": given})
    assert label(model.with_labels({"n1": ["Sport"]}), "n1") == "Sport"


def test_an_unknown_class_among_several_is_named(tagged):
    with pytest.raises(GraphError, match="no class 'Sprot'"):
        tagged.with_labels({"n1": "Cooking; Sprot"})


@pytest.mark.parametrize("seed", range(3))
def test_any_answers_are_kept_exactly_and_no_class_is_given_without_a_concept(tagged, seed):
    random, model, classes = np.random.default_rng(seed), tagged, np.array(tagged.classes)
    expected = {node: label(model, node) for node in model.graph.ids}
    for size in (5, 190, 20):
        nodes = random.choice(model.graph.ids, size, replace=False).tolist()
        given = {n: classes[random.random(3) < 0.4].tolist() for n in nodes[: size // 5]}
        model = model.with_labels(dict.fromkeys(nodes) | given)
        expected |= dict.fromkeys(nodes) | {n: "; ".join(names) for n, names in given.items()}
        assert {node: label(model, node) for node in expected} == expected
        predictor = model.bottleneck.predictor
        assert (predictor.thresholds.logits > predictor.layers[0][1]).all()
    assert np.array_equal(model.graph.split == Part.TEST, tagged.graph.split == Part.TEST)


def test_a_sitting_goes_from_names_to_a_scored_model(sets):
    model = first = gcb.train(unlabelled(sets), classes=sets.classes, concepts=15)
    assert model.thresholds is not None
    assert accuracy(first, sets) > 0.5
    model = labelled(model, sets, 6)
    assert model.graph.class_sizes(model.graph.labelled_rows(Part.TRAIN)).all()
    for _ in range(3):
        model = labelled(model, sets, 68)
    assert accuracy(model, sets) > max(0.85, accuracy(first, sets))
    points = model.learning_curve.points
    assert points[0].labels == 0
    assert points[-1].score == model.scores["validation"]
    assert 30 <= points[-1].score.nodes <= len(sets) / 5


def test_the_commands_start_from_a_table_without_labels(sets, tmp_path, capsys):
    table, names, saved = (str(tmp_path / name) for name in ("notes.csv", "names.txt", "m.gcb"))
    pd.DataFrame({"id": sets.ids, "text": sets.texts}).to_csv(table, index=False)
    (tmp_path / "names.txt").write_text("\n".join(sets.classes))
    assert not main(["train", table, "--labels", "several", "--classes", names, "-o", saved])
    model = labelled(gcb.load(saved), sets, 210).with_labels({"n1": []})
    model.save(saved, overwrite=True)
    assert not main(["audit", saved])
    assert "n1: no class -> Cooking" in capsys.readouterr().out


def test_old_labels_say_nothing_about_a_later_class(sets, tmp_path):
    two = gcb.train(sets.with_classes(sets.classes[:2], [0, 1, -1]), concepts=10)
    two.add_class("Sport", "athletes, games and competitions").save(tmp_path / "m.gcb")
    model = gcb.load(tmp_path / "m.gcb")
    given = model.classified.predictions.sets[:, 2]
    assert np.mean(given == sets.label_sets[:, 2]) > 0.8
    assert model.scores["test"].f1 > two.scores["test"].f1 - 10
    assert len(model.predict(model.graph)) == len(sets)
    assert not model.with_labels({"n1": "Cooking"}).graph.unasked[1].any()
    with pytest.raises(GraphError, match="semicolon"):
        model.add_class("Law; order")


def test_classes_are_merged_and_renamed_in_every_set(tagged):
    assert label(tagged, "n4") == "Astronomy; Cooking"
    merged = tagged.merge_classes(["Astronomy", "Cooking"], "Indoors").rename_class("Sport", "Out")
    assert [label(merged, node) for node in ("n4", "n0")] == ["Indoors", "Indoors; Out"]
    assert list(merged.thresholds) == ["Indoors", "Out"]
    assert merged.scores["test"].f1 > 85


def test_the_audit_finds_wrong_and_missing_labels_after_all_labels(sets):
    noisy = sets.label_sets.copy()
    noisy[1, 2], noisy[4, 0], noisy[2] = True, False, [True, False, False]
    graph = replace(sets, label_sets=noisy, labels=strata(noisy))
    model = gcb.train(graph, concepts=15, all_labels=True)
    found = model.suspects(5).set_index("id").loc[["n1", "n4", "n2"]]
    assert found.suggestion.tolist() == ["Cooking", "Astronomy; Cooking", "Sport"]
    assert found.reason["n1"].startswith("Sport looks wrong")
    assert found.reason["n4"].startswith("Astronomy looks missing because of “")
    mended = model.with_labels(found.suggestion.to_dict())
    assert not {"n1", "n4", "n2"} & set(mended.suspects().id)
    assert accuracy(mended, sets) > 0.9


def test_copies_conflict_if_their_sets_differ(sets, tagged):
    twins = replace(sets, texts=[sets.texts[4], *sets.texts[1:]])
    model = gcb.train(twins, keep=tagged)
    assert {"n0": "Astronomy; Sport", "n4": "Astronomy; Cooking"} in model.conflicting_copies()
    mended = model.with_labels({"n0": "Cooking; Astronomy"})
    assert not any("n0" in group for group in mended.conflicting_copies())


def test_typed_links_and_facts_outlive_every_edit_of_labels(sets):
    arcs = replace(Arcs.plain(sets.edges), types=(LinkType("cites", directed=False),))
    kinds = Cells.of(["match" if sport else "note" for sport in sets.label_sets[:, 2]])
    graph = replace(sets, arcs=arcs, columns={"kind": kinds}, facts=("kind",))
    model = first = gcb.train(graph, concepts=15).set_link_weight("cites", 0.3)
    for edit in (
        lambda m: m.with_labels(dict.fromkeys(sets.ids[30:])),
        lambda m: labelled(m, sets, 20),
        lambda m: m.add_class("Baking"),
        lambda m: m.merge_classes(["Baking", "Cooking"], "Food"),
    ):
        model = edit(model)
        assert (model.link_weights, model.facts) == (first.link_weights, ("kind",))
        assert model.explain("n2").class_contributions[model.concepts.index("kind is match")].any()
