"""Every reason ends at words that the reader can see."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

import gcb
from tests.quoting import assert_quotes_are_true, own_quotes, title_and_text
from tests.samples import TOPICS, new_nodes

PHRASES = [phrase for phrases in TOPICS.values() for phrase in phrases]
nodes = st.integers(0, 89).map("n{}".format)
texts = st.lists(
    st.sampled_from([*PHRASES, "and", "not", "BLACK-HOLE", "\n", ".", "\x00", "🔭"]), max_size=6
).map(lambda words: " ".join(["What we have here is", *words]) if words else "")


@st.composite
def scenarios(draw):
    """Arguments of `Model.explain`, for a stored node or a new one."""
    node, *others = draw(st.lists(nodes, min_size=1, max_size=5, unique=True))
    if draw(st.booleans()):
        return {"node": node, "without": others, "text": draw(st.none() | texts)}
    return {"text": draw(texts), "links": [node, *others[:2]], "without": others[1:]}


@settings(max_examples=60)
@given(scenarios())
def test_quotes_stand_in_their_texts_and_add_up(model, scenario):
    assert_quotes_are_true(model, model.explain(**scenario))


@given(st.integers(0, 10**6))
def test_quotes_of_real_texts_do_too(demo_model, number):
    node = demo_model.graph.ids[number % len(demo_model.graph)]
    assert_quotes_are_true(demo_model, demo_model.explain(node))


@settings(max_examples=60)
@given(scenarios())
def test_a_trace_is_the_prediction_in_the_graph_so_changed(model, scenario):
    graph, node, text = model.graph, scenario.get("node", "new"), scenario["text"]
    ids, titles, bodies = [*graph.ids, "new"], [*graph.titles, ""], [*graph.texts, ""]
    if text is not None:
        titles[ids.index(node)], bodies[ids.index(node)] = "", text
    links = [(graph.row(other), len(graph)) for other in scenario.get("links", [])]
    changed = replace(
        graph, ids=ids, titles=titles, texts=bodies, labels=np.append(graph.labels, -1),
        split=None, edges=np.array([*graph.edges, *links]),
    ).subgraph(np.flatnonzero(~np.isin(ids, scenario["without"])))  # fmt: skip
    predicted = model.predict(changed, activations=True).set_index("id").loc[node]
    explanation = model.explain(**scenario)
    assert explanation.activations == pytest.approx(list(predicted[list(model.concepts)]), abs=1e-4)
    assert explanation.prediction == predicted["prediction"]
    assert explanation.confidence == pytest.approx(predicted["confidence"], abs=1e-4)


def test_the_sentence_cites_its_reasons_and_says_whose_words_they_are(demo_model):
    graph, places = demo_model.graph, set()
    for row in range(0, len(graph), 6):
        explanation = demo_model.explain(graph.ids[row])
        if explanation.verdict.kind != "concepts":
            continue
        told, linked = (
            explanation.to_dict(),
            {graph.ids[at] for at in graph.adjacency[[row]].indices},
        )
        pieces = explanation.verdict.pieces()
        assert told["reasons"] == [text for kind, text in pieces if kind == "concept"]
        assert all(f"“{name}”" in told["summary"] for name in told["reasons"])
        assert 1 <= len(told["reasons"]) <= 3
        first, second = explanation.class_contributions[:, explanation.ranking[:2]].T
        assert demo_model.concepts[(first - second).argmax()] in told["reasons"]

        for reason in explanation.verdict.reasons:
            own = dict(explanation.sources(reason.concept)).get(explanation.node, 0)
            quotes = explanation.quotes(reason.concept)
            sayers = {quote.node for quote in quotes if quote.quote == reason.quote}
            assert sayers
            places.add(reason.place)
            assert {
                "own": explanation.node in sayers and own >= 0.5 - 1e-6,
                "own and more nearby": explanation.node in sayers and own < 0.5 + 1e-6,
                "neighbour": sayers & linked,
                "two links away": sayers - linked - {explanation.node},
                "several": len({quote.node for quote in quotes} & linked) > 1,
            }.get(reason.place, sayers - {explanation.node}), told["summary"]
    assert {"own", "neighbour"} <= places


@pytest.fixture(scope="module")
def listed(graph):
    return gcb.train(graph, concept_list=["black holes", "olive oil", "tennis rackets", "game"])


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("This is a game.", ["game"]),
        ("Games, and more games", ["Games"]),
        ("This is not a game. It is a payroll tool.", []),
        ("It isn’t really a board game", []),
        ("No games here", []),
        ("A payroll tool without any game", []),
        ("Not only a game", ["game"]),
        ("It is not. A game it is.", ["game"]),
        ("Not a tool but a game", ["game"]),
        ("Not a game at first, it became a Game", ["Game"]),
        ("An endgame", []),
    ],
)
def test_a_denied_use_is_no_evidence(listed, text, quotes):
    assert own_quotes(listed, text, "game") == quotes


def test_no_phrase_runs_from_the_title_into_the_text_or_into_the_next_node(listed, graph):
    texts, titles = ["tails", "comet", "tails too", "comet tails"], ["comet", "", "", ""]
    cut = replace(new_nodes(graph, texts), titles=titles)
    found = listed.add_phrase("black holes", "comet tails").predict(cut, activations=True)
    assert list(found["black holes"] > 0) == [False, False, False, True]


@pytest.mark.parametrize("text", ["", " \n", "My mortgage lender has not replied."])
def test_with_nothing_to_quote_it_says_so_and_is_unsure(listed, text):
    explanation = listed.explain(text=text)
    assert "can be quoted" in str(explanation.verdict)
    assert explanation.reasons == []
    assert explanation.confidence < 0.4
    assert assert_quotes_are_true(listed, explanation) == {}


@pytest.mark.parametrize("which", ["model", "paper_model"])
@pytest.mark.parametrize("text", ["", "My mortgage lender has not replied.", "Olive oil"])
def test_what_is_reported_adds_up_also_for_a_guess(which, text, request):
    told = request.getfixturevalue(which).explain(text=text).to_dict()
    logits = told["logits"]
    assert list(told["probabilities"].values()) == pytest.approx(softmax(list(logits.values())))
    if told["exact"]:
        total = told["bias"] + sum(concept["contribution"] for concept in told["concepts"])
        assert total == pytest.approx(logits[told["prediction"]], abs=1e-5)


def test_a_concept_speaks_against_the_classes_that_it_does_not_belong_to(listed):
    explanation = listed.explain(text="Black holes")
    pushes = explanation.class_contributions[listed.concepts.index("black holes")]
    assert explanation.prediction == "Astronomy"
    assert pushes.min() < 0 < pushes[0] == pushes.max()


ODD_TEXTS = {
    "huge": "Olive oil" + " " * 190_000 + "and more words " * 200,
    "one long word": "x" * 5_000 + " olive oil",
    "surrogates": "\udc80\ud800 olive oil \udfff",
    "NUL": "\x00olive oil\x00\x00",
    "emoji": "👩‍🍳🫒 olive oil 🇮🇹",
    "decomposed": "Cafe\u0301 cre\u0300me with olive oil",
    "longer in lower case": "İİİ ẞ ﬁﬁ olive oil",
    "right to left": "\u202eolive oil\u202c",
}


@pytest.mark.parametrize("kind", ODD_TEXTS)
def test_an_odd_text_is_quoted_exactly_and_saved(kind, graph, tmp_path):
    text = ODD_TEXTS[kind]
    odd = replace(graph, texts=[text if row % 30 == 1 else t for row, t in enumerate(graph.texts)])
    gcb.train(odd, concepts=6).add_concept("an oil").add_phrase("an oil", "olive oil").save(
        tmp_path / "odd.gcb"
    )
    loaded = gcb.load(tmp_path / "odd.gcb")
    assert loaded.graph.texts == odd.texts
    for explanation in (loaded.explain("n1"), loaded.explain(text=text)):
        quotes = assert_quotes_are_true(loaded, explanation)["an oil"]
        assert any(quote["node"] == explanation.node for quote in quotes)
        assert title_and_text(loaded, explanation, explanation.node)[1] == text
        assert json.dumps(explanation.to_dict(), allow_nan=False)
        assert explanation.to_html().encode()


def test_composed_and_decomposed_accents_are_one_spelling(listed):
    edited = listed.add_phrase("olive oil", "crème fraîche")
    written = "Cre\u0300me frai\u0302che"
    assert written in own_quotes(edited, f"{written} is good with most things", "olive oil")
