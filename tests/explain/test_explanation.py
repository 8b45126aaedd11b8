from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcb import GCBError
from gcb.api import train
from gcb.bottleneck.spreading import Links
from gcb.explain.neighbourhood import MOST_SHOWN, neighbourhood
from gcb.explain.sentences import split_sentences
from gcb.graph.graph import undirected
from tests.samples import new_nodes

rows = st.integers(0, 89)


def assert_same(explanation, frame, node):
    predicted = frame.set_index("id").loc[node]
    assert explanation.prediction == predicted["prediction"]
    for concept in explanation.concepts:
        assert concept.activation == pytest.approx(predicted[concept.name], abs=1e-5)


@pytest.fixture(scope="module", params=["model", "paper_model"])
def either(request):
    return request.getfixturevalue(request.param)


@given(rows)
def test_contributions_and_bias_are_the_logit(model, row):
    explanation = model.explain(f"n{row}")
    total = sum(concept.contribution for concept in explanation.concepts) + explanation.bias
    assert total == pytest.approx(explanation.logits[explanation.prediction], abs=1e-4)


@given(rows, st.integers(0, 8))
def test_a_switch_moves_the_logit_by_the_contribution(either, row, rank):
    before = either.explain(f"n{row}")
    concept, name = before.concepts[rank], before.prediction
    after = either.explain(f"n{row}", off=[concept.name])
    assert before.logits[name] - after.logits[name] == pytest.approx(concept.contribution, abs=1e-3)
    assert after.before.logits == before.logits


@given(rows, st.sampled_from([{}, {"without": ["n3", "n4"]}, {"text": "Soup under the stars"}]))
def test_sources_add_up_to_the_activation(model, row, change):
    explanation = model.explain(f"n{row if row not in (3, 4) else 0}", **change)
    for concept, listed in zip(
        explanation.concepts, explanation.to_dict()["concepts"], strict=True
    ):
        shares = dict(concept.sources)
        assert sum(shares.values()) == pytest.approx(float(concept.activation > 0), abs=1e-3)
        assert {s["node"]: s["share"] for s in listed["sources"]} == pytest.approx(shares, abs=1e-4)


@given(rows)
def test_two_hop_weights_are_a_row_of_the_squared_gcn_matrix(graph, row):
    looped = graph.adjacency.toarray() + np.eye(len(graph))
    step = looped / np.sqrt(np.outer(looped.sum(axis=0), looped.sum(axis=0)))
    reached, weights = Links(graph.adjacency, graph.degrees).reach(row)
    assert reached[0] == row
    assert np.bincount(reached, weights, len(graph)) == pytest.approx((step @ step)[row], abs=1e-6)


@settings(max_examples=12)
@given(rows, st.integers(1, 50))
def test_leaving_out_a_neighbour_is_predicting_without_it(either, graph, row, pick):
    reached = either.explain(f"n{row}").focus.reach[0][1:]
    gone = reached[pick % len(reached)]
    smaller = graph.subgraph(np.delete(np.arange(len(graph)), gone))
    explanation = either.explain(f"n{row}", without=[f"n{gone}"])
    assert_same(explanation, either.predict(smaller, activations=True), f"n{row}")


def test_edited_text_is_predicting_with_that_text(either, graph):
    edited = replace(graph, titles=["", *graph.titles[1:]], texts=["Ice hockey", *graph.texts[1:]])
    explanation = either.explain("n0", text="Ice hockey")
    assert_same(explanation, either.predict(edited, activations=True), "n0")


@pytest.mark.parametrize("links", [[], ["n1", "n5"]])
def test_a_typed_node_is_predicting_a_linked_new_node(either, graph, links):
    new = new_nodes(graph, ["Comets"], [("Comets", node) for node in links])
    explanation = either.explain(text="Comets", links=links)
    assert_same(explanation, either.predict(new, activations=True), "new Comets")
    assert "Your new node" in explanation.to_html()


def test_the_papers_sources_are_leave_one_out_effects(paper_model):
    explanation = paper_model.explain("n1")
    concept = max(explanation.concepts, key=lambda concept: concept.activation)
    node, share = next(source for source in concept.sources if source.node != "n1")
    after = {c.name: c.activation for c in paper_model.explain("n1", without=[node]).concepts}
    assert share == pytest.approx(1 - after[concept.name] / concept.activation, abs=1e-4)
    assert not explanation.is_exact
    assert "do not add up" in str(explanation)


def test_a_held_activation_is_used(model):
    concept = model.explain("n1").concepts[0]
    held = model.explain("n1", activations={concept.name.upper(): 2 * concept.activation})
    assert held.concepts[0].contribution == pytest.approx(2 * concept.contribution)


def test_the_verdict_names_the_deciding_concepts_or_their_lack(demo_model):
    explanation = demo_model.explain(text="Design a Butterworth low-pass digital filter.")
    assert explanation.prediction.lower() == "signal processing"
    assert all(f"“{name}”" in str(explanation.verdict) for name in explanation.verdict.deciding)
    assert str(explanation.verdict).endswith("in its own text).")
    nothing = demo_model.explain(text=explanation.scenario.text, off=demo_model.concepts)
    assert "won by default" in str(nothing.verdict)
    for text in ("", "My grandmother bakes a wonderful apple pie every Sunday."):
        assert "too little evidence" in str(demo_model.explain(text=text).verdict)


def test_a_blank_node_is_decided_by_its_neighbours(model):
    reasons = model.explain(text="", links=["n1", "n7"]).verdict.reasons
    assert reasons
    assert {reason.place for reason in reasons} <= {"neighbour", "two links away", "several"}


def test_only_a_good_match_is_highlighted(model):
    edited = model.add_concept("comets")
    text = "The invoice is overdue. A comet has a long icy tail. Please pay soon."
    sentences = edited.explain(text=text).sentences("comets")
    assert [s.text for s in sentences if s.highlighted] == ["A comet has a long icy tail. "]
    assert not any(s.highlighted for s in edited.explain(text="Pay soon.").sentences("comets"))


@given(st.text(alphabet='aB .!?\n。"', max_size=40))
def test_sentences_join_to_the_text(text):
    assert "".join(split_sentences(text)) == text


def test_a_hub_shows_a_connected_few_and_counts_the_rest(graph):
    spokes = [(0, row) for row in range(1, 60)]
    hub = train(replace(graph, edges=undirected([*graph.edges, *spokes])), concepts=6)
    for node in ("n0", "n1", "n80"):
        explanation = hub.explain(node)
        shown = neighbourhood(explanation, explanation.concepts[0].name)
        assert len(shown.rows) <= MOST_SHOWN + 1
        assert len(shown.rows) + shown.left_out == len(explanation.focus.reach[0])
        assert {end for edge in shown.edges for end in edge} == set(range(len(shown.rows)))
        assert all(graph_edge(hub, *shown.rows[list(edge)]) for edge in shown.edges)


def graph_edge(model, first, second):
    return model.graph.adjacency[first, second] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"node": "nope"}, "no node with the id 'nope'"),
        ({"node": "n1", "off": ["nope"]}, "no concept 'nope'; the nearest are"),
        ({"node": "n1", "without": ["n1"]}, "its own explanation"),
        ({"node": "n1", "activations": {"x": float("nan")}}, "between -1 and 1"),
        ({}, "Name a node"),
    ],
)
def test_bad_requests_name_their_cause(model, arguments, message):
    with pytest.raises(GCBError, match=message):
        model.explain(**arguments)
