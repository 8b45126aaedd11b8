from dataclasses import replace

import numpy as np
import pytest
import torch

import gcb
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.sources import Listed
from gcb.errors import ConceptError
from gcb.graph.graph import Part, undirected
from gcb.graph.splits import hold_out, ready_to_train, training_view
from gcb.trainers import fitter_of, new_trainer
from gcb.training import examples
from gcb.training.targets import Targets
from tests.contents import contents
from tests.samples import TOPICS, topic_graph


@pytest.fixture(scope="module")
def fit(text_encoder):
    def fit(graph, count=9, recipe="default", source=None):
        embedded = EmbeddedGraph.of(graph, text_encoder)
        return new_trainer(RECIPES[recipe], embedded, 0).train(count, source)

    return fit


def f1(fitted):
    assert np.isfinite(fitted.predictions.confidence).all()
    return fitted.scores[Part.TEST].f1


@pytest.fixture(scope="module")
def split(graph):
    return ready_to_train(hold_out(graph, 0, (0.4, 0.2, 0.3)), 0)


def learned(fitted):
    return contents(fitted.bottleneck)


def changed(graph, part, what):
    rows = graph.split == part
    if what == "labels":
        return replace(graph, labels=np.where(rows, (graph.labels + 1) % 3, graph.labels))
    if what == "texts":
        new = "A report on steam engines, and on the railway bridges of {}."
        texts = [new.format(at) if rows[at] else text for at, text in enumerate(graph.texts)]
        return replace(graph, texts=texts)
    added = [(row, other) for row in np.flatnonzero(rows) for other in range(0, len(graph), 7)]
    return replace(graph, edges=undirected([*graph.edges[~rows[graph.edges].any(axis=1)], *added]))


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("what", ["labels", "texts", "edges"])
def test_training_depends_on_training_nodes_and_not_on_test_nodes(fit, split, recipe, what):
    original = learned(fit(split, recipe=recipe))
    assert learned(fit(changed(split, Part.TEST, what), recipe=recipe)) == original
    assert learned(fit(changed(split, Part.TRAIN, what), recipe=recipe)) != original


def test_labels_of_unused_nodes_are_not_read(fit, split):
    assert learned(fit(changed(split, Part.UNUSED, "labels"))) == learned(fit(split))


def test_the_same_seed_gives_the_same_model_whatever_the_global_state(fit, split):
    first = learned(fit(split))
    torch.manual_seed(99)
    assert learned(fit(split)) == first


def test_the_model_is_accurate_with_weights_that_speak_for_and_against(fit, split):
    fitted = fit(split)
    assert f1(fitted) > 90
    assert (fitted.class_weights.min(axis=1) < 0).all()
    assert (fitted.class_weights.max(axis=1) > 0).all()


@pytest.mark.parametrize("count", [3, 4, 9, 15])
@pytest.mark.parametrize("per_class", [6, 30])
def test_every_class_has_a_concept_that_speaks_for_it(per_class, count):
    model = gcb.train(topic_graph(per_class=per_class), concepts=count)
    classified = model.classified
    weighted = zip(classified.speaks_for, classified.own_class_weights, strict=True)
    assert {label for label, weight in weighted if weight > 0} == {0, 1, 2}


@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_the_fitter_made_again_repeats_training(which, request):
    fitted = request.getfixturevalue(which).classified
    again = fitter_of(fitted.bottleneck, fitted.embedded).fit(fitted.bottleneck.concepts, fitted)
    assert learned(again) == learned(fitted)


def test_a_class_with_one_example_is_learned(fit, split):
    others = np.flatnonzero((split.split == Part.TRAIN) & (split.labels == 1))[1:]
    parts = split.split.copy()
    parts[others] = parts[(parts == Part.VALIDATION) & (split.labels == 1)] = Part.UNUSED
    rare = replace(split, split=parts)
    assert f1(fit(rare)) > 75


def test_no_validation_nodes(fit, graph):
    unvalidated = hold_out(graph, 0, (0.7, 0.0, 0.3))
    assert f1(fit(unvalidated)) > 75


def test_one_node_a_class_is_learned_without_certainty(fit):
    tiny = ready_to_train(topic_graph(per_class=1), 0)
    predictions = fit(tiny, count=None).predictions
    assert predictions.classes.tolist() == tiny.labels.tolist()
    confidence = predictions.confidence
    # The rule of succession, for three nodes and classes, within a step of calibration's grid.
    assert confidence.mean() == pytest.approx(13 / 15, abs=0.01)
    assert confidence.max() < 0.99


def test_no_edges(fit, split):
    alone = replace(split, edges=undirected([]))
    fitted = fit(alone)
    assert fitted.bottleneck.own_weight == 1
    assert f1(fitted) > 65


def test_misleading_neighbours_are_ignored_and_helpful_ones_used(fit, split):
    assert fit(split).bottleneck.own_weight < 1
    pairs = np.random.default_rng(0).integers(len(split), size=(150, 2))
    plain = [f"On {TOPICS[split.label(row)][row % 8]}." for row in range(len(split))]
    random = replace(split, edges=undirected(pairs), titles=plain, texts=plain)
    assert fit(random).bottleneck.own_weight == 1


def test_one_concept(fit, split):
    fitted = fit(split, count=1)
    assert len(fitted.concepts) == 1
    assert f1(fitted) > 40  # one class against the rest


def test_more_concepts_than_candidates(fit, split):
    listed = ["planets", "recipes", "athletes"]
    fitted = fit(split, count=50, source=Listed(listed))
    assert sorted(fitted.concepts) == sorted(listed)
    assert f1(fitted) > 75


def test_a_list_changes_only_the_candidates(fit, split):
    mined, listed = (
        learned(fit(split, source=source)) for source in (None, Listed(["planets", "2", "3"]))
    )
    for name in ("centre", "phrase_centre", "alpha", "rules"):
        assert listed[name] == mined[name]


def test_class_names_are_no_concepts_in_the_papers_recipe(fit, split):
    with pytest.raises(ConceptError, match="names a class"):
        fit(split, recipe="paper", source=Listed(["astronomy", "Sports"]))


def test_a_large_graph_is_sampled_and_keeps_its_small_classes(split, monkeypatch):
    monkeypatch.setattr(examples, "_MOST_PER_PART", 7)
    view = training_view(split)
    rows = examples.Examples.of(view, 0).rows
    assert view.split[rows].tolist() == [Part.TRAIN] * 7 + [Part.VALIDATION] * 7 + [Part.UNUSED] * 7
    assert np.bincount(view.labels[rows[:7]]).min() == 2


def test_no_label_reaches_what_a_typed_concept_finds_in_a_text(fit, split):
    relabelled = replace(split, labels=np.random.default_rng(0).permutation(split.labels))
    first, second = (
        fit(graph, source=Listed(["galaxies", "soup", "tennis"])).presence.alone(np.arange(90))
        for graph in (split, relabelled)
    )
    assert first.any()
    assert np.array_equal(first, second)


def test_given_targets_replace_the_teacher(split, text_encoder):
    trainer = new_trainer(RECIPES["default"], EmbeddedGraph.of(split, text_encoder), 0)
    shifted = replace(
        trainer, given_targets=Targets(np.roll(trainer.targets.hits, 1, axis=1))
    ).train(9)
    assert (shifted.predictions.classes == (split.labels + 1) % 3).mean() > 0.8
