"""Links with a type, a direction and a weight."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcb
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.link_weights import LinkKind, LinkWeights, kinds_of
from gcb.errors import ModelError
from gcb.explain.link_words import linked
from gcb.graph.arcs import OutsideLink
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import undirected
from tests.real_graphs import TYPES, typed_graph, with_arcs
from tests.samples import topic_graph

KINDS = tuple(dict.fromkeys(kinds_of(TYPES)))


@pytest.fixture(scope="module")
def model():
    return gcb.train(typed_graph())


def tangle(seed):
    random = np.random.default_rng(seed)
    parts = random.integers(12, size=(30, 2)), random.integers(3, size=30), random.random(30) + 0.1
    values = tuple(random.choice([0, 0.25, 1], len(KINDS)).tolist())
    return with_arcs(topic_graph(4), *parts), LinkWeights(KINDS, values, 0.5, 0.7, 1.0)


def dense(graph, weights):
    matrix, arcs = np.zeros((len(graph), len(graph))), graph.arcs
    for (a, b), at, own in zip(arcs.ends, arcs.of_type, arcs.weights / weights.unit, strict=True):
        for pair, kind in zip([(a, b), (b, a)], kinds_of((TYPES[at],)), strict=True):
            matrix[pair] = max(matrix[pair], weights.of(kind) * own)
    return matrix


def two_hops(matrix):
    looped = matrix + np.eye(len(matrix))
    scale = looped.sum(axis=1) ** -0.5
    return np.linalg.matrix_power(scale[:, None] * looped * scale, 2)


def spread_out(reach, size):
    row = np.zeros(size)
    row[reach[0]] = reach[1]
    return row


@given(st.integers(0, 1000))
def test_spreading_follows_the_formula(seed):
    graph, weights = tangle(seed)
    links, expected = weights.links(graph), two_hops(dense(graph, weights))
    means, rows, eye = (
        expected / expected.sum(axis=1)[:, None],
        np.arange(12),
        np.eye(12, dtype="f"),
    )
    assert links.mean(eye, rows) == pytest.approx(means, abs=1e-5)
    assert links.mean_transposed(eye) == pytest.approx(means.T, abs=1e-5)
    assert links.own_part(rows) == pytest.approx(means.diagonal(), abs=1e-5)
    assert spread_out(links.reach(3), 12) == pytest.approx(expected[3], abs=1e-5)


@given(st.integers(0, 1000))
def test_a_what_if_equals_the_changed_graph(text_encoder, seed):
    graph, weights = tangle(seed)
    embedded = EmbeddedGraph(graph, np.zeros((12, 2), np.float16), text_encoder)
    matrix = np.pad(dense(graph, weights), (0, 1))
    matrix[5] = matrix[:, 5] = 0
    reach = Focus(embedded, 3, without=(5,)).reach_by(weights)
    assert spread_out(reach, 13) == pytest.approx(two_hops(matrix)[3], abs=1e-5)
    for links in ((), (1, 2)):
        matrix[-1, links] = matrix[links, -1] = weights.usual
        reach = Focus(embedded, NEW_NODE, "new", links, (5,)).reach_by(weights)
        assert spread_out(reach, 13) == pytest.approx(two_hops(matrix)[-1], abs=1e-5)


def test_a_type_that_misleads_counts_for_nothing(model):
    assert model.link_weights["duplicates", "out"] == 1
    assert model.link_weights["blocks", "out"] == 0
    untyped = gcb.train(replace(typed_graph(), arcs=None))
    assert model.scores["test"].f1 > untyped.scores["test"].f1 + 5


def test_the_links_own_weights_count_if_they_help():
    graph = typed_graph()
    helpful = np.where(graph.arcs.of_type == 0, 20, 1)
    for weights, counts in ((helpful, True), (21 - helpful, False)):
        weighted = with_arcs(graph, graph.arcs.ends, np.full(len(weights), 2), weights)
        assert (gcb.train(weighted, concepts=6).bottleneck.link_weights.power > 0) == counts


def test_shares_are_exact_and_the_sentence_names_the_link(model):
    table = model.predict(reasons=True, activations=True).head(20)
    assert table.reason.str.contains("that it duplicates").any()
    assert not table.reason.str.contains("that it blocks").any()
    for row, (node, reason) in enumerate(zip(table.id, table.reason, strict=True)):
        explanation = model.explain(node)
        assert str(explanation.verdict) == reason
        assert explanation.activations == pytest.approx(
            table[list(model.concepts)].iloc[row], abs=1e-5
        )
        for concept in filter(lambda each: each.activation, explanation.concepts):
            assert sum(quote.share for quote in concept.quotes) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "direction", "count", "words"),
    [
        ("duplicates", "out", 2, "2 neighbours that it duplicates"),
        ("depends", "in", 1, "a neighbour that depends on it"),
        ("subtask of", "in", 3, "3 neighbours, each of which is a subtask of it"),
        ("is cloned from", "out", 1, "a neighbour that it is cloned from"),
        ("", "in", 1, "a neighbour that links to it"),
        ("Parent", "out", 1, "a neighbour by its link of the type “Parent”"),
    ],
)
def test_links_in_words(name, direction, count, words):
    assert linked(LinkKind(name, direction), count) == words


def test_a_weight_is_an_edit_that_later_edits_and_the_file_keep(model, tmp_path):
    edited = model.set_link_weight("Blocks", 1, "out")
    assert edited.link_weights == model.link_weights | {("blocks", "out"): 1}
    assert edited.history[-1].after < edited.history[-1].before
    assert model.replay(edited.history[-1]).predict().equals(edited.predict())
    assert edited.set_link_weight("blocks", 1, "out") is edited
    later = edited.remove_concept(edited.concepts[-1]).with_labels({"n1": "Sport"})
    assert later.link_weights == edited.link_weights
    later.save(tmp_path / "typed.gcb")
    opened = gcb.load(tmp_path / "typed.gcb")
    assert opened.predict(reasons=True).equals(later.predict(reasons=True))
    assert opened.graph.fingerprint == later.graph.fingerprint


def test_with_every_weight_at_zero_a_node_stands_alone(model):
    alone = model.set_link_weight("blocks", 0).set_link_weight("duplicates", 0)
    explanation = alone.explain("n1")
    assert explanation.activations == pytest.approx(explanation.trace.text_only)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("blokcs", 1), "'blocks'"), (("blocks", 2), "between"), (("blocks", 1, "up"), "'out' or")],
)
def test_a_bad_edit_is_refused(model, arguments, message):
    with pytest.raises(ModelError, match=message):
        model.set_link_weight(*arguments)


def test_a_node_sent_again_with_its_links_is_classified_as_it_was(model):
    graph, arcs = model.graph, model.graph.arcs.at(0)
    links = [
        OutsideLink(0, graph.ids[to], TYPES[at])
        for (_, to), at in zip(arcs.ends, arcs.of_type, strict=True)
    ]
    new = replace(graph.subgraph(np.array([0])), edges=undirected([]), outside_links=links)
    again, stored = model.explain("n0", graph=new), model.explain("n0")
    assert again.activations == pytest.approx(stored.activations, abs=1e-5)
    assert str(again.verdict) == str(stored.verdict)
