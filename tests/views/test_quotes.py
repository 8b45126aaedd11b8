"""What the app, the notebook and the export say of a model's quotes."""

import re
from html import escape

import pytest

import gcb
from gcb.bottleneck.interface import Use
from gcb.text.encoder import TextEncoder
from gcb.text.words import passage
from gcb.views.concept_list import by_class
from gcb.views.explanation_view import ExplanationView
from gcb.views.marks import Stretch, marked
from gcb.views.templates import macros
from tests.views.earlier import EARLIER_MODELS


def joined(stretches):
    return "".join(stretch.text for stretch in stretches)


def test_overlapping_uses_become_one_mark():
    title, text = "Deep nets", "We train deep neural networks, then nets."
    whole = passage(title, text)

    def use(concept, words):
        start = whole.rindex(words)
        return concept, Use(0, words, start, start + len(words), 0.1)

    uses = [use(2, "neural networks"), use(1, "deep neural"), use(2, "neural"), use(3, "Deep")]
    found = marked(title, whole, uses)
    assert found.title == (Stretch("Deep", (3,)), Stretch(" nets"))
    assert [part for part in found.text if part.concepts] == [
        Stretch("deep neural networks", (2, 1))
    ]
    assert joined(found.text) == text


def test_an_abridged_text_keeps_every_mark():
    text = "filler " * 100 + "comet " + "padding " * 100
    start = passage("", text).index("comet")
    short = marked("", passage("", text), [(0, Use(0, "comet", start, start + 5, 1))]).abridged()
    assert "filler comet padding" in joined(short.text)
    assert len(joined(short.text)) < 250


@pytest.mark.parametrize("at", range(3))
def test_marks_and_evidence_are_the_explanations_quotes(model, at):
    node = model.preview(model.concepts[at]).strongest[0].node
    explanation = model.explain(node)
    view = ExplanationView(explanation)
    assert (joined(view.text.title), joined(view.text.text)) == explanation.focus.title_and_text(
        explanation.focus.row
    )
    marks = [part for part in (*view.text.title, *view.text.text) if part.concepts]
    assert marks
    for position, name in enumerate(model.concepts):
        own = [each.quote for each in explanation.quotes(name) if each.node == node]
        its_marks = [mark.text for mark in marks if position in mark.concepts]
        assert all(any(quote in mark for mark in its_marks) for quote in own)
        assert all(any(quote in mark for quote in own) for mark in its_marks)
        assert not own or any(source.is_self for source in view.sources(name))
        for source in view.sources(name):
            shares = [quote.share for quote in source.quotes]
            assert sum(shares) + source.unquoted == pytest.approx(source.share, abs=1e-5)


def test_the_notebook_and_the_export_quote_without_the_encoder(
    model_file, quoting_node, monkeypatch
):
    monkeypatch.setattr(TextEncoder, "load", lambda _: pytest.fail("the encoder was loaded"))
    explanation = gcb.load(model_file).explain(quoting_node)
    quote = explanation.quotes(explanation.reasons[0])[0].quote
    for html in (explanation._repr_html_(), explanation.to_html()):
        marks = re.findall(r'<mark class="quote chosen"[^>]*>([^<]*)', html)
        assert any(escape(quote) in mark for mark in marks)
        assert "What the neighbours say" in html
        assert "data-act=" not in html


@pytest.mark.parametrize("path", EARLIER_MODELS, ids=lambda path: path.stem)
def test_an_earlier_model_only_resembles(path):
    model = gcb.load(path)
    html = next(e for e in map(model.explain, model.graph.ids) if e.reasons)._repr_html_()
    assert "resembles" in html
    assert 'class="quote' not in html
    assert "What it says itself" not in html


def test_a_concept_is_listed_once_and_says_what_it_speaks_against(model, quoting_node):
    groups = by_class(model.classified)
    assert sorted(row.name for rows in groups.values() for row in rows) == sorted(model.concepts)
    assert all(row.weight > 0 for rows in groups.values() for row in rows)
    explanation = model.explain(quoting_node)
    effects = dict(ExplanationView(explanation).effects(explanation.concepts[0].name))
    assert effects[explanation.ranking[0]] > 0 > min(effects.values())
    phrase = model.phrases[model.concepts[0]][-1]
    found = by_class(model.classified, phrase.upper())
    assert model.concepts[0] in [row.name for rows in found.values() for row in rows]


def test_a_negative_bar_has_a_length_and_is_hatched():
    bar = macros("parts").bar(-0.4, 0)
    assert "against" in bar
    assert "width:40.0%" in bar
