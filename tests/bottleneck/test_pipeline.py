from dataclasses import replace

import numpy as np
import pytest
import torch
from gcb.bottleneck.pipeline import fit_bottleneck, trainer_of

import gcb
from gcb.bottleneck import examples
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.sources import Listed
from gcb.errors import ConceptError
from gcb.graph.graph import Part, undirected
from gcb.graph.splits import hold_out, ready_to_train, training_view
from gcb.paper.encoders import decoupled
from gcb.paper.encoders.registry import frozen
from tests.samples import TOPICS, topic_graph


@pytest.fixture(scope="module")
def fit(text_encoder):
    def fit(graph, count=9, recipe="default", source=None):
        features = text_encoder.embed(graph.documents)
        return fit_bottleneck(
            graph, features, text_encoder, RECIPES[recipe], 0, count=count, source=source
        )

    return fit


@pytest.fixture(scope="module")
def f1(text_encoder):
    def f1(fitted, graph):
        features, rows = text_encoder.embed(graph.documents), graph.labelled_rows(Part.TEST)
        logits = fitted.logits(fitted.space.locate(features, graph.adjacency, graph.degrees))
        assert logits.isfinite().all()
        return macro_f1(graph.labels[rows], logits.argmax(dim=1)[rows])

    return f1


@pytest.fixture(scope="module")
def split(graph):
    return ready_to_train(hold_out(graph, 0, (0.4, 0.2, 0.3)), 0)


def learned(fitted):
    tensors = [fitted.space.reference, *fitted.space.encoder.state_dict().values()]
    tensors += [part for layer in fitted.predictor.layers for part in layer]
    tensors += fitted.space.learned.values()
    numbers = [tensor.tolist() for tensor in tensors]
    return fitted.concepts.names, fitted.candidates.names, numbers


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


def test_the_model_is_accurate_with_weights_of_one_sign(fit, f1, split):
    fitted = fit(split)
    assert f1(fitted, split) > 90
    assert fitted.predictor.layers[0][0].min() >= 0


@pytest.mark.parametrize("count", [3, 4, 9, 15])
@pytest.mark.parametrize("per_class", [6, 30])
def test_every_class_has_a_concept_that_speaks_for_it(per_class, count):
    model = gcb.train(topic_graph(per_class=per_class), concepts=count)
    classified = model.classified
    weighted = zip(classified.speaks_for, classified.own_class_weights, strict=True)
    assert {label for label, weight in weighted if weight > 0} == {0, 1, 2}


def test_the_trainer_made_again_repeats_training(fit, split, text_encoder):
    fitted = fit(split)
    trainer = trainer_of(fitted, split, fitted.space.inputs(text_encoder.embed(split.documents)))
    concepts = next(trainer.select(fitted.candidates, [9, 4]))
    again = replace(fitted, concepts=concepts, predictor=trainer.fit(concepts))
    assert learned(again) == learned(fitted)


def test_a_class_with_one_example_is_learned(fit, f1, split):
    others = np.flatnonzero((split.split == Part.TRAIN) & (split.labels == 1))[1:]
    parts = split.split.copy()
    parts[others] = parts[(parts == Part.VALIDATION) & (split.labels == 1)] = Part.UNUSED
    rare = replace(split, split=parts)
    assert f1(fit(rare), rare) > 75


def test_no_validation_nodes(fit, f1, graph):
    unvalidated = hold_out(graph, 0, (0.7, 0.0, 0.3))
    assert f1(fit(unvalidated), unvalidated) > 75


def test_one_node_a_class_is_learned_without_certainty(fit, text_encoder):
    tiny = ready_to_train(topic_graph(per_class=1), 0)
    fitted, features = fit(tiny, count=None), text_encoder.embed(tiny.documents)
    logits = fitted.logits(fitted.space.locate(features, tiny.adjacency, tiny.degrees))
    assert logits.argmax(dim=1).tolist() == tiny.labels.tolist()
    confidence = logits.softmax(dim=1).amax(dim=1)
    assert confidence.mean() < 0.87  # the rule of succession, for three nodes and classes
    assert confidence.max() < 0.99


def test_no_edges(fit, f1, split):
    alone = replace(split, edges=undirected([]))
    fitted = fit(alone)
    assert fitted.space.encoder.own_weight == 1
    assert f1(fitted, alone) > 65


def test_misleading_neighbours_are_ignored_and_helpful_ones_used(fit, split):
    assert fit(split).space.encoder.own_weight < 1
    pairs = np.random.default_rng(0).integers(len(split), size=(150, 2))
    plain = [f"On {TOPICS[split.label(row)][row % 8]}." for row in range(len(split))]
    random = replace(split, edges=undirected(pairs), titles=plain, texts=plain)
    assert fit(random).space.encoder.own_weight == 1


def test_one_concept(fit, f1, split):
    fitted = fit(split, count=1)
    assert len(fitted.concepts) == 1
    assert f1(fitted, split) > 40  # one class against the rest


def test_more_concepts_than_candidates(fit, f1, split):
    listed = ["planets", "recipes", "athletes"]
    fitted = fit(split, count=50, source=Listed(listed))
    assert sorted(fitted.concepts.names) == sorted(listed)
    assert f1(fitted, split) > 75


def test_a_list_changes_only_the_candidates(fit, split):
    mined, listed = fit(split), fit(split, source=Listed(["planets", "2", "3"]))
    assert torch.equal(listed.space.reference, mined.space.reference)
    assert torch.equal(listed.space.directions(mined.concepts), mined.directions)


def test_only_a_small_graph_lowers_the_floor():
    default = RECIPES["default"]
    assert [default.floor_for(nodes) for nodes in (3, 750, 10**6)] == [0.75, 0.8, 0.87]
    assert replace(default, floor_quantile=0.5).floor_for(3) == 0.5
    assert RECIPES["paper"].floor_for(3) is None


def test_class_names_are_no_concepts(fit, split):
    with pytest.raises(ConceptError, match="names a class"):
        fit(split, source=Listed(["astronomy", "Sports"]))


def test_a_large_graph_is_sampled_and_keeps_its_small_classes(split, monkeypatch):
    monkeypatch.setattr(examples, "_MOST_PER_PART", 7)
    view = training_view(split)
    rows = examples.example_rows(view, 0)
    assert view.split[rows].tolist() == [Part.TRAIN] * 7 + [Part.VALIDATION] * 7 + [Part.UNUSED] * 7
    assert np.bincount(view.labels[rows[:7]]).min() == 2


def test_encoding_in_blocks_changes_nothing(graph, text_encoder, monkeypatch):
    encoder = frozen(decoupled.DecoupledGCN(384))
    inputs = text_encoder.embed(graph.documents), graph.adjacency, graph.degrees
    whole = encoder(*inputs)
    monkeypatch.setattr(decoupled, "_BLOCK", 16)
    torch.testing.assert_close(encoder(*inputs), whole)
