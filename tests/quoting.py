"""What must hold of every explanation that quotes."""

from collections import defaultdict

import pytest

from gcb.explain.explanation import NEW_NODE_ID


def title_and_text(model, explanation, node):
    if explanation.scenario.text is not None and node in (explanation.node, NEW_NODE_ID):
        return "", explanation.scenario.text
    row = model.graph.row(node)
    return model.graph.titles[row], model.graph.texts[row]


def assert_quotes_are_true(model, explanation):
    """Returns the quotes of the present concepts, by name."""
    quoted = {}
    for concept in explanation.to_dict()["concepts"]:
        by_node = defaultdict(float)
        for quote in concept["quotes"]:
            words = quote["quote"]
            assert any(words in part for part in title_and_text(model, explanation, quote["node"]))
            assert 1 <= len(words.split()) <= 8
            assert quote["share"] > 0
            by_node[quote["node"]] += quote["share"]
        assert sum(by_node.values()) == pytest.approx(float(concept["activation"] > 0), abs=1e-4)
        sources = {source["node"]: source["share"] for source in concept["sources"]}
        assert by_node == pytest.approx(sources, abs=1e-5)
        if concept["quotes"]:
            quoted[concept["name"]] = concept["quotes"]
    assert set(explanation.reasons) <= set(quoted)
    return quoted


def own_quotes(model, text, concept):
    """The words that a new node with this text and no links is quoted for."""
    return [quote.quote for quote in model.explain(text=text).quotes(concept)]
