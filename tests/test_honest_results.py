"""Nothing that the user gave is lost in silence, and no score flatters."""

from dataclasses import replace

import numpy as np
import pytest

import gcb
from gcb import progress
from gcb.experiments.protocols import make_trial
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import Part, undirected
from gcb.graph.splits import hold_out
from gcb.text.encoder import ENGLISH, MULTILINGUAL
from tests.samples import TOPICS, graph_of

PHRASES = [phrase for phrases in TOPICS.values() for phrase in phrases]


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_every_listed_phrase_is_a_concept_or_is_named_with_the_reason(graph, recipe):
    listed = [*PHRASES[::3], "Black Hole", "Sport", "far too long " * 3 + "a phrase", "???"]
    with progress.reporting_to(notes := progress.Notes()):
        model = gcb.train(graph, concept_list=listed, concepts=4, recipe=recipe)
    explained = [note for note in notes.said if ", as " in note]
    for phrase in set(listed) - set(model.concepts):
        assert sum(f"“{phrase}”" in note for note in explained) == 1


def copied(form):
    """Forty texts, each copied 40 times under different titles, with a random label."""
    random = np.random.default_rng(0)
    texts = [form.format(*random.choice(PHRASES, 3, replace=False)) for _ in range(40)]
    graph = graph_of({"a": texts[:20] * 40, "b": texts[20:] * 40})
    return replace(graph, titles=[f"Item {row % 97}" for row in range(len(graph))])


def texts_of(graph, rows):
    return {graph.texts[row] for row in rows}


@pytest.mark.parametrize("form", ["{}, {}", "This is about {}. We turn to {}. It ends with {}."])
def test_copies_stay_on_one_side_of_every_split(form):
    graph = copied(form)
    trials = [make_trial(graph, setting, 0).graph for setting in ("regular", "ood:3")]
    for split in (hold_out(graph, 0), *trials):
        parts = [texts_of(split, split.labelled_rows(part)) for part in list(Part)[1:]]
        assert sum(map(len, parts)) == len(set.union(*parts))


def test_random_labels_on_copied_texts_are_not_learned():
    graph = copied("{}, {}, {}")
    assert gcb.train(graph, concepts=9).scores["test"].f1 < 90
    assert max(result.f1 for result in gcb.evaluate(graph, "gcb,mlp", seeds=1, concepts=9)) < 80


@pytest.fixture(scope="module")
def leaky(graph):
    """With its own split, in which 5 of the 18 test nodes have a training node's text."""
    split = hold_out(graph, 0)
    texts = list(split.texts)
    for test, train in zip(
        split.labelled_rows(Part.TEST)[:5], split.labelled_rows(Part.TRAIN), strict=False
    ):
        texts[test] = texts[train].upper()
    return replace(split, texts=texts)


def test_an_own_split_is_scored_without_the_texts_that_training_has(leaky, tmp_path):
    gcb.train(leaky, concepts=6).save(tmp_path / "m.gcb")
    model = gcb.load(tmp_path / "m.gcb")
    assert model.scores["test"].nodes == 13
    assert "5 test nodes" in model.notes[-1]
    assert {box.score.nodes for box in model.black_boxes() if box.part == Part.TEST} == {13}


def test_evaluation_never_trains_on_an_own_test_nodes_text_and_says_how_many(leaky):
    for seed in range(5):
        trial = make_trial(leaky, "regular", seed, train_share=0.7)
        known = np.flatnonzero(np.isin(trial.graph.split, [Part.TRAIN, Part.VALIDATION]))
        tested = {text.lower() for text in texts_of(leaky, trial.test_rows)}
        assert not tested & {text.lower() for text in texts_of(leaky, known)}
    assert "leaves out 5 nodes" in trial.notes[-1]


def test_a_model_on_all_labels_says_nothing_of_scores_that_it_lacks(leaky):
    trained = gcb.train(leaky, concepts=6)
    assert gcb.train(trained.graph, concepts=6, all_labels=True).notes == ()


@pytest.mark.parametrize("which", ["model", "paper_model"])
@pytest.mark.parametrize("rows", [[1], [0, 1, 2, 3, 4, 5], range(0, 90, 2)])
def test_stored_nodes_sent_again_with_their_links_are_predicted_the_same(which, rows, request):
    model, rows = request.getfixturevalue(which), np.array(rows)
    graph = model.graph
    links = [
        OutsideLink(at, graph.ids[other])
        for at, row in enumerate(rows)
        for other in graph.adjacency[[row]].indices
        if other not in rows
    ]
    again = model.predict(replace(graph.subgraph(rows), outside_links=links), activations=True)
    stored = model.predict(activations=True).iloc[rows]
    assert list(again["prediction"]) == list(stored["prediction"])
    assert again.iloc[:, 2:].to_numpy() == pytest.approx(stored.iloc[:, 2:].to_numpy(), abs=1e-5)


def test_kept_concepts_keep_their_text_encoder(graph):
    small = graph.subgraph(np.arange(24))
    kept = gcb.train(small, concepts=3, text_encoder=MULTILINGUAL)
    assert gcb.train(small, keep=kept).bottleneck.text_encoder.name == MULTILINGUAL
    other = gcb.train(small, keep=kept, text_encoder=ENGLISH)
    assert (other.bottleneck.text_encoder.name, other.phrases) == (ENGLISH, kept.phrases)


def test_nodes_that_chose_kept_concepts_are_in_no_score(graph):
    first = gcb.train(graph.subgraph(np.arange(45)), concepts=6)
    known = np.flatnonzero(first.graph.split != Part.TEST)
    again = gcb.train(graph, keep=first.set_gate(first.concepts[0], 0.5), seed=3)
    for part in (Part.VALIDATION, Part.TEST):
        scored = again.graph.scored_rows(part)
        assert again.scores[part.name.lower()].nodes == len(scored) > 0
        assert not np.isin(scored, known).any()


def test_kept_concepts_are_validated_only_on_nodes_that_they_were_not_trained_on(model, graph):
    assert (
        gcb.train(graph, keep=model).scores["validation"].nodes == model.scores["validation"].nodes
    )
    assert not gcb.train(graph, keep=gcb.train(graph, all_labels=True)).scores


def test_an_edit_after_keeping_still_counts_what_it_fixed_and_broke(model, graph):
    edited = gcb.train(graph, keep=model)
    for concept in edited.concepts:
        edited = edited.set_gate(concept, 0)
    assert sum(edit.broken for edit in edited.history) > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: {"raw_texts": []}, "from_pyg"),
        (lambda g: replace(g, labels=0 * g.labels), "single class"),
        (lambda g: replace(g, titles=[""] * 90, texts=list(map(str, range(90)))), "any words"),
        (lambda g: replace(g, obstacles=("The ids are unclear.",)), "ids are unclear"),
    ],
)
def test_evaluate_refuses_what_train_refuses(graph, change, message):
    for call in (gcb.train, gcb.evaluate):
        with pytest.raises(gcb.GCBError, match=message):
            call(change(graph))


def test_evaluate_takes_a_text_encoders_name_and_checks_the_language(graph):
    unlinked = replace(graph, edges=undirected([]))
    assert gcb.evaluate(unlinked, "gcb", seeds=1, text_encoder=ENGLISH)[0].f1 > 60
    german = [f"Wir sprechen heute über die Sterne und den Kuchen {n}." for n in range(90)]
    with pytest.raises(gcb.GCBError, match="reads only English"):
        gcb.evaluate(replace(graph, titles=german, texts=german), "gcb", text_encoder=ENGLISH)
