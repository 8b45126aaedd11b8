"""Teaching a model by its phrases."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gcb
from gcb.bottleneck.classified import ClassifiedGraph
from tests.quoting import assert_quotes_are_true, own_quotes

NAMES = ["black holes", "olive oil", "tennis rackets", "tomato sauce", "gold medals"]


@pytest.fixture(scope="module")
def listed(graph):
    model = gcb.train(graph, concept_list=NAMES)
    return model.add_phrase("black holes", "dark matter").add_phrase("olive oil", "fresh herbs")


def unused(model, stem):
    return f"{stem} {len(model.history)}"


def with_extra(model, at, edit):
    concept = model.concepts[at]
    return edit(model.add_phrase(concept, "lunar craters").add_phrase(concept, "soup"), concept)


EDITS = {
    "add": lambda m: m.add_phrase(m.concepts[0], "solar flares"),
    "add an unused phrase": lambda m: m.add_phrase(m.concepts[1], unused(m, "quasar")),
    "strike": lambda m: with_extra(m, 0, lambda m, c: m.remove_phrase(c, "Lunar crater")),
    "move": lambda m: with_extra(m, 0, lambda m, c: m.move_phrase(c, "soup", m.concepts[1])),
    "rename": lambda m: m.rename_concept(m.concepts[1], unused(m, "renamed")),
    "merge": lambda m: m.merge_concepts(m.concepts[-2:], unused(m, "merged")),
    "split": lambda m: with_extra(m, 1, lambda m, c: m.split_concept(c, "soup", unused(m, "part"))),
    "add a concept": lambda m: m.add_concept(unused(m, "stars")),
    "remove a concept": lambda m: m.remove_concept(m.concepts[2]),
    "reword": lambda m: m.reword_concept(m.concepts[0], unused(m, "bread")),
    "gate": lambda m: m.set_gate(m.concepts[0], 0.3),
    "resize": lambda m: m.resize(len(m.concepts) + 1),
}


def table(model):
    return model.predict(activations=True)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(list(EDITS)), min_size=1, max_size=3))
def test_any_edits_equal_a_fresh_reading_and_can_be_replayed_saved_and_undone(
    model, model_file, names
):
    edited = reduce(lambda each, name: EDITS[name](each), names, model)
    fresh = ClassifiedGraph.of(edited.bottleneck, edited.classified.embedded).presence.uses
    kept = edited.classified.presence.uses
    for column in ("first", "phrases", "spans", "weights"):
        assert np.array_equal(getattr(kept, column), getattr(fresh, column))
    assert_quotes_are_true(edited, edited.explain("n0"))

    edited.save(path := model_file.with_name("edited.gcb"), overwrite=True)
    loaded = gcb.load(path)
    assert table(loaded).equals(table(edited))
    replayed = reduce(gcb.Model.replay, loaded.history, gcb.load(model_file))
    assert (replayed.phrases, replayed.history) == (edited.phrases, edited.history)
    assert table(replayed).equals(table(edited))
    assert table(reduce(lambda each, _: each.undo(), edited.history, edited)).equals(table(model))


def test_an_added_phrase_is_quoted_until_it_is_struck(listed):
    text = "Comets and their tails"
    assert own_quotes(listed, text, "black holes") == []
    added = listed.add_phrase("black holes", " “comet”, ", note="seen in the sky")
    assert own_quotes(added, text, "black holes") == ["Comets"]
    assert added.explain(text=text).prediction == "Astronomy"
    assert added.history[-1].note == "seen in the sky"
    struck = added.remove_phrase("Black Holes", "COMETS")
    assert struck.phrases == listed.phrases
    assert own_quotes(struck, text, "black holes") == []


def test_an_edit_that_changes_nothing_is_not_recorded(listed):
    assert listed.add_phrase("black holes", "Dark-matter") is listed
    assert listed.rename_concept("olive oil", "olive oil") is listed


def test_moving_merging_and_splitting_lose_no_phrase(listed):
    def every(model):
        return {phrase for phrases in model.phrases.values() for phrase in phrases}

    moved = listed.move_phrase("black holes", "dark matter", "olive oil")
    assert "dark matter" in set(moved.phrases["olive oil"]) - set(moved.phrases["black holes"])
    merged = listed.merge_concepts(["olive oil", "tomato sauce"], "food")
    assert set(merged.phrases["food"]) == {
        *listed.phrases["olive oil"],
        *listed.phrases["tomato sauce"],
    }
    assert len(merged.concepts) == len(NAMES) - 1
    split = listed.set_gate("olive oil", 0.5).split_concept("olive oil", ["fresh herb"], "herbs")
    assert (split.phrases["herbs"], split.gates["herbs"]) == (("fresh herbs",), 0.5)
    assert "fresh herbs" not in split.phrases["olive oil"]
    assert every(moved) == every(merged) == every(split) == every(listed)


def test_renaming_changes_no_prediction(listed):
    renamed = listed.rename_concept("olive oil", "fats")
    assert renamed.predict().equals(listed.predict())
    assert renamed.phrases["fats"] == listed.phrases["olive oil"]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_survives_resizing_and_keeping(model, graph, name):
    edited = EDITS[name](model)
    touched = {concept for concept in edited.bottleneck.concepts if concept.edited}
    gone = set(model.concepts) - set(edited.concepts)
    for later in (edited.resize(3).resize(12), gcb.train(graph, keep=edited).resize(3).resize(12)):
        assert touched <= set(later.bottleneck.concepts)
        assert not gone & set(later.concepts)


@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_changing_k_keeps_an_added_concept_and_a_shut_gate(which, request):
    model = request.getfixturevalue(which)
    shut = model.concepts[-1]
    resized = model.add_concept("protein folding").set_gate(shut, 0).resize(3).resize(12)
    assert (resized.gates["protein folding"], resized.gates[shut]) == (1, 0)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda m: m.add_phrase("olive oils and fats", "x"),
            "no concept .* nearest are 'olive oil'",
        ),
        (lambda m: m.add_phrase("olive oil", " ?! "), "1 to 8 words"),
        (lambda m: m.add_phrase("olive oil", "word " * 9), "1 to 8 words"),
        (lambda m: m.add_phrase("olive oil", "a-b-c-d-e-f-g-h-i"), "1 to 8 words"),
        (lambda m: m.add_phrase("olive oil", "holes\x00This"), "1 to 8 words"),
        (lambda m: m.add_phrase("olive oil", "caf\udce9"), "1 to 8 words"),
        (lambda m: m.add_concept("caf\udce9"), "1 to 10 words"),
        (lambda m: m.remove_phrase("olive oil", "fresh herds"), "nearest are 'fresh herbs'"),
        (lambda m: m.split_concept("olive oil", m.phrases["olive oil"], "x"), "with no phrase"),
        (lambda m: m.split_concept("olive oil", [], "x"), "Name the phrases"),
        (lambda m: m.split_concept("olive oil", ["fresh herbs"], "Gold Medals"), "already has"),
        (lambda m: m.move_phrase("olive oil", "fresh herbs", "olive oil"), "already"),
        (lambda m: m.merge_concepts(["olive oil", "Olive Oil"], "x"), "two different"),
        (lambda m: m.merge_concepts(NAMES[:2], NAMES[2]), "already has"),
        (lambda m: m.rename_concept("olive oil", "black holes"), "already has"),
        (lambda m: m.resize(1), "those that you edited stay"),
    ],
)
def test_a_bad_edit_names_its_cause(listed, edit, message):
    with pytest.raises(gcb.GCBError, match=message):
        edit(listed)


@pytest.mark.parametrize("name", ["add", "strike", "move", "rename", "merge", "split"])
def test_the_papers_recipe_says_how_to_get_phrases(paper_model, name):
    with pytest.raises(gcb.GCBError, match="train again with the default recipe"):
        EDITS[name](paper_model)


def test_suggestions_are_phrases_of_the_texts_that_the_concept_lacks(demo_model):
    said = " ".join(demo_model.graph.documents).lower()
    suggested = {name: demo_model.suggest_phrases(name) for name in demo_model.concepts[:5]}
    assert any(suggested.values())
    for name, phrases in suggested.items():
        assert not set(phrases) & set(demo_model.phrases[name])
        assert all(phrase.lower()[:3] in said for phrase in phrases)


def test_a_name_too_long_to_quote_can_be_the_only_concept(graph):
    name = "the tax law of the lesser islands of the north"
    model = gcb.train(graph, concept_list=[name])
    assert model.concepts == (name,)
    assert model.explain("n1").lacks_evidence
    assert model.add_phrase(name, "olive oil").explain(text="Olive oil").reasons == [name]
