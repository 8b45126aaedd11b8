from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcb.errors import GCBError, GraphError
from gcb.experiments.protocols import Setting, make_trial, perturbed
from gcb.graph.graph import UNLABELLED, Graph, Part, undirected
from gcb.graph.splits import hold_out

SETTINGS = st.sampled_from(["regular", "ood:2", "ood:10", "perturb:0.3", "perturb:1"])
SEEDS = st.integers(0, 1000)


def plain_graph(sizes=(250, 250, 250, 250), links=3000):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    ids = [f"n{row}" for row in range(len(labels))]
    pairs = np.random.default_rng(0).integers(len(ids), size=(links, 2))
    return Graph(
        ids=ids, titles=[""] * len(ids), texts=ids, labels=labels,
        classes=tuple("dcba"[: len(sizes)]), edges=undirected(pairs),
    )  # fmt: skip


GRAPH = plain_graph()


def pairs(edges):
    return set(map(tuple, edges.tolist()))


def drawn_per_class(trial, *parts):
    graph = trial.graph
    counts = np.bincount(graph.labels[np.isin(graph.split, parts)], minlength=len(graph.classes))
    return dict(zip(graph.classes, counts.tolist(), strict=True))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("regular", "regular"), (" OOD: 5.0", "ood:5"), ("perturb:.05", "perturb:0.05")],
)
def test_settings_are_read_and_written(typed, shown):
    assert str(Setting.parse(typed)) == shown
    assert Setting.parse(shown) == Setting.parse(typed)


@pytest.mark.parametrize(
    "typed", ["", "ood", "ood:0.5", "ood:inf", "ood:nan", "perturb:30", "regular:2", "shift:5"]
)
def test_a_wrong_setting_is_told_the_right_ones(typed):
    with pytest.raises(GCBError, match="ood:GAMMA"):
        Setting.parse(typed)


def test_the_regular_split_is_20_20_50_in_every_class():
    trial = make_trial(GRAPH, "regular", 0)
    for part, size in ((Part.TRAIN, 50), (Part.VALIDATION, 50), (Part.TEST, 125)):
        assert drawn_per_class(trial, part) == dict.fromkeys("abcd", size)
    assert trial.majority_classes == ()
    assert list(map(trial.graph.label, range(1000))) == list(map(GRAPH.label, range(1000)))


def test_label_shift_draws_majority_classes_gamma_times_as_often():
    trial = make_trial(GRAPH, "ood:3", 0)
    assert len(trial.majority_classes) == 2
    for part in (Part.TRAIN, Part.VALIDATION):
        expected = {name: 75 if name in trial.majority_classes else 25 for name in "abcd"}
        assert drawn_per_class(trial, part) == expected
    assert len(trial.test_rows) == pytest.approx(500, abs=2)
    assert len({make_trial(GRAPH, "ood:3", seed).majority_classes for seed in range(5)}) > 1


@given(SEEDS)
def test_a_small_majority_class_is_never_used_up(seed):
    trial = make_trial(plain_graph((900, 100), 0), "ood:10", seed)
    assert min(drawn_per_class(trial, Part.TEST).values()) >= 8


@given(SETTINGS, SEEDS)
def test_training_has_no_edge_of_a_test_node_and_scoring_no_false_edge(setting, seed):
    attached = make_trial(GRAPH, setting, seed)
    isolated = make_trial(GRAPH, setting, seed, test_nodes="isolated")
    is_test = attached.graph.split == Part.TEST
    assert not is_test[attached.graph.edges].any()
    assert attached.graph.fingerprint == isolated.graph.fingerprint
    assert pairs(attached.scoring_graph.edges) == pairs(GRAPH.edges)
    edges = isolated.scoring_graph.edges
    among_tests = GRAPH.edges[is_test[GRAPH.edges].all(axis=1)]
    assert pairs(edges[is_test[edges].any(axis=1)]) == pairs(among_tests)


def test_perturbation_replaces_rho_of_the_edges_on_the_regular_split():
    clean, noisy = (make_trial(GRAPH, setting, 1).graph for setting in ("regular", "perturb:0.3"))
    assert (clean.split == noisy.split).all()
    before, after = pairs(clean.edges), pairs(noisy.edges)
    assert len(before - after) == len(after - before) == round(0.3 * len(before))


def test_a_nearly_complete_graph_gets_only_the_edges_it_has_room_for():
    edges = undirected([(0, 1), (0, 2), (0, 3), (1, 2), (1, 3)])
    assert pairs(perturbed(edges, np.arange(4), 1.0, 0)) == {(2, 3)}
    assert not len(perturbed(edges[:0], np.arange(4), 0.5, 0))


def test_every_training_share_has_the_same_test_nodes():
    few, many = (make_trial(GRAPH, "regular", 0, train_share=share) for share in (0.1, 0.3))
    assert (few.test_rows == many.test_rows).all()
    assert [len(trial.graph.labelled_rows(Part.TRAIN)) for trial in (few, many)] == [100, 300]


@given(SETTINGS, SEEDS)
def test_identical_texts_stay_on_one_side_even_with_different_labels(setting, seed):
    graph = replace(GRAPH, texts=[f"text {row % 700}" for row in range(1000)])
    split = make_trial(graph, setting, seed).graph.split
    assert (split[:300] == split[700:]).all()


@given(SETTINGS, SEEDS)
def test_a_graphs_own_test_nodes_and_their_copies_are_never_trained_on(setting, seed):
    graph = hold_out(GRAPH, 7)
    test, copy, unused = graph.labelled_rows(Part.TEST), *graph.labelled_rows(Part.TRAIN)[:2]
    graph.split[unused] = Part.UNUSED
    texts = list(graph.texts)
    texts[copy] = texts[test[0]]
    trial = make_trial(replace(graph, texts=texts), setting, seed)
    assert trial.test_rows.tolist() == test.tolist()
    assert trial.graph.split[copy] == trial.graph.split[unused] == Part.UNUSED
    assert len(trial.graph.labelled_rows(Part.TRAIN)) == pytest.approx(200, abs=4)
    assert "own test nodes" in trial.notes[0]


def test_unlabelled_nodes_stay_visible_and_unscored():
    labels = np.where(np.arange(1000) % 2, GRAPH.labels, UNLABELLED)
    assert (make_trial(replace(GRAPH, labels=labels), "ood:5", 0).graph.split[::2] == 0).all()


@pytest.mark.parametrize("labels", [[UNLABELLED] * 6, [0] * 6, [0, 1, *[UNLABELLED] * 4]])
@pytest.mark.parametrize("setting", ["regular", "ood:5"])
def test_too_few_labels_are_refused(labels, setting):
    with pytest.raises(GraphError, match="too few labels"):
        make_trial(replace(plain_graph((3, 3), 4), labels=np.array(labels)), setting, 0)
