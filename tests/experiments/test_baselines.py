import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from gcb.bottleneck.metrics import balanced_accuracy
from gcb.experiments.baselines import BASELINES, fit_baseline, message_passing, training
from gcb.experiments.baselines.inputs import Inputs, Scaling
from gcb.graph.graph import Graph, Part, undirected
from gcb.graph.splits import hold_out, ready_to_train


def blobs(sizes=(40, 40, 40), noise=0.6):
    """Noisy one-hot features, and edges within the classes."""
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    peers = [random.choice(np.flatnonzero(labels == label), 2) for label in labels]
    ids = [str(row) for row in range(len(labels))]
    graph = Graph(
        ids=ids, titles=ids, texts=ids, labels=labels, classes=tuple("abc"[: len(sizes)]),
        edges=undirected([(row, peer) for row, own in enumerate(peers) for peer in own]),
    )  # fmt: skip
    features = np.eye(8)[labels] + random.normal(scale=noise, size=(len(labels), 8))
    return ready_to_train(hold_out(graph, 0, (0.4, 0.2, 0.4)), 0), features.astype(np.float16)


def score_on_test_nodes(fitted, graph, features):
    rows = graph.labelled_rows(Part.TEST)
    return balanced_accuracy(graph.labels[rows], fitted.predict(graph, features)[rows])


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 30)
    monkeypatch.setattr(training, "_STEPS_WITHOUT_VALIDATION", 30)


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_learns_and_nothing_of_a_test_node_reaches_it(name, few_steps):
    graph, features = blobs(noise=0.3)
    fitted = fit_baseline(name, graph, features, 0)
    assert score_on_test_nodes(fitted, graph, features) > 90

    is_test = graph.split == Part.TEST
    changed = replace(
        graph,
        labels=np.where(is_test, 0, graph.labels),
        edges=graph.edges[~is_test[graph.edges].any(axis=1)],
    )
    again = fit_baseline(name, changed, np.where(is_test[:, None], np.float16(9), features), 0)
    torch.testing.assert_close(again.network.state_dict(), fitted.network.state_dict())


@pytest.mark.parametrize("name", BASELINES)
def test_no_edges_and_no_validation_nodes(name, few_steps):
    graph, features = blobs(noise=0.2)
    split = np.where(graph.split == Part.VALIDATION, Part.TRAIN, graph.split).astype(np.int8)
    graph = replace(graph, edges=graph.edges[:0], split=split)
    assert score_on_test_nodes(fit_baseline(name, graph, features, 0), graph, features) > 90


def test_neighbours_help_where_features_are_noisy():
    graph, features = blobs((150, 150, 150), noise=0.7)
    mlp, gcn = (fit_baseline(name, graph, features, 0) for name in ("mlp", "gcn"))
    assert (
        score_on_test_nodes(gcn, graph, features) > score_on_test_nodes(mlp, graph, features) + 10
    )


@pytest.mark.parametrize("sizes", [(600, 60), (4000, 200)], ids=["whole", "sampled"])
def test_balancing_recovers_a_rare_class(sizes):
    graph, features = blobs(sizes, noise=0.9)
    balanced, plain = (fit_baseline("mlp", graph, features, 0, balanced=b) for b in (True, False))
    gain = score_on_test_nodes(balanced, graph, features) - score_on_test_nodes(
        plain, graph, features
    )
    assert gain > 8


@pytest.mark.parametrize("name", ["gcn", "gat", "sage", "gt"])
def test_prediction_in_blocks_is_the_whole_graph_layer(name, few_steps, monkeypatch):
    graph, features = blobs(noise=1.5)
    fitted = fit_baseline(name, graph, features, 0)
    monkeypatch.setattr(message_passing, "_BLOCK_EDGES", 40)
    predicted = fitted.predict(graph, features)

    inputs = fitted.inputs(graph, features)
    edges = inputs.tensor(np.concatenate([graph.edges, graph.edges[:, ::-1]]).T)
    first, second = fitted.network.first, fitted.network.second
    for layer in (first, second):  # let PyG add the loops and normalise
        layer.add_self_loops, layer.normalize = True, name == "gcn"
    logits = second(first(inputs.vectors(np.arange(len(graph))), edges).relu(), edges)
    assert predicted.tolist() == logits.argmax(dim=1).tolist()


def test_a_hubs_neighbours_are_sampled_evenly_and_without_repeats():
    graph, features = blobs()
    star = replace(graph, edges=undirected([(0, leaf) for leaf in range(1, 26)]))
    features = torch.from_numpy(features)
    inputs = Inputs(star, features, Scaling.of(features), "cpu", np.random.default_rng(0))
    owners, found = inputs.neighbours(np.array([0] * 1000 + [3, 99]), 10)
    assert found[owners >= 1000].tolist() == [0]
    of_hub = found[owners < 1000].reshape(1000, 10)
    assert all(len(set(sample)) == 10 for sample in of_hub)
    assert np.bincount(of_hub.ravel())[1:] == pytest.approx([400] * 25, rel=0.15)


def test_nothing_is_loaded_until_a_baseline_is_asked_for():
    code = (
        "import sys, gcb, gcb.experiments.protocols;"
        "assert 'gcb.experiments.baselines' not in sys.modules;"
        "import gcb.experiments.study;"
        "assert 'torch_geometric' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
