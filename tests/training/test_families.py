"""Families of phrases in every language and style of text, and on tiny graphs."""

import numpy as np
import pytest

import gcb
from gcb.bottleneck.recipes import RECIPES
from gcb.trainers import new_trainer
from tests import languages
from tests.quoting import assert_quotes_are_true, own_quotes
from tests.samples import TOPICS, graph_of

# The texts, how many of them form the first class, a phrase, and a text that denies it.
CORPORA = {
    "German": (languages.GERMAN, 5, "Olivenöl", "Das Rezept enthält kein Olivenöl."),
    "French": (languages.FRENCH, 4, "pommes de terre", "Une recette sans pommes de terre."),
    "Spanish": (languages.SPANISH, 4, "aceite de oliva", "Una receta sin aceite de oliva."),
    "Chinese": (languages.CHINESE, 2, "橄榄油", "这道菜没有橄榄油。"),
    "Japanese": (languages.JAPANESE, 2, "オリーブオイル", "これはオリーブオイルではない。"),
    "Arabic": (languages.ARABIC, 2, "زيت الزيتون", "دجاج بدون زيت الزيتون"),
    "Russian": (languages.RUSSIAN, 2, "оливковое масло", "Нужно не оливковое масло."),
    "Hindi": (languages.HINDI, 2, "टमाटर", "इस सब्ज़ी में टमाटर नहीं है।"),
    "Thai": (languages.THAI, 2, "น้ำมันมะกอก", "ไม่มีน้ำมันมะกอก"),
    "tickets": (languages.TICKETS, 5, "paper jam", "There is no paper jam."),
    "products": (languages.PRODUCTS, 6, "Wireless Mouse", "Keyboard without wireless mouse"),
}


@pytest.mark.parametrize("language", CORPORA)
def test_every_language_trains_quotes_and_takes_a_typed_concept(language):
    texts, first, phrase, denial = CORPORA[language]
    parts = {"first": texts[:first], "second": texts[first:]}
    graph = graph_of(
        {name: [f"{text} ({n})" for text in part for n in range(4)] for name, part in parts.items()}
    )
    model = gcb.train(graph, concepts=12)
    explanations = [model.explain(node) for node in graph.ids[::4]]
    for explanation in explanations:
        assert_quotes_are_true(model, explanation)
    assert np.mean([e.prediction == e.label and bool(e.reasons) for e in explanations]) >= 0.75

    typed = gcb.train(graph, concept_list=[phrase])
    user = next(text for text in texts if phrase in text)
    assert any(quote in phrase or phrase in quote for quote in own_quotes(typed, user, phrase))
    assert phrase.lower() in map(str.lower, typed.phrases[phrase])
    assert not any(phrase in quote for quote in own_quotes(typed, denial, phrase))


NAMES = {
    "Country": "France Germany Spain Italy Portugal Poland Sweden Norway Brazil Peru Chile Kenya "
    "Egypt Japan Canada Mexico Greece Austria Finland Denmark",
    "Animal": "Tiger Lion Zebra Giraffe Elephant Leopard Otter Badger Wolf Fox Rabbit Squirrel "
    "Hyena Cheetah Gorilla Panda Koala Walrus Beaver Moose",
}


def test_short_names_form_families_that_are_named_by_their_examples():
    graph = graph_of({kind: names.split() for kind, names in NAMES.items()})
    fitted = gcb.train(graph).bottleneck
    kinds = [c for c in (*fitted.concepts, *fitted.candidates) if c.name.startswith("names like ")]
    assert kinds
    for kind in kinds:
        assert set(kind.name.removeprefix("names like ").split(", ")) <= set(kind.phrases)
        assert any(set(kind.phrases) <= set(names.split()) for names in NAMES.values())


@pytest.mark.parametrize(
    "texts",
    [
        [["cat"], ["dog"]],
        [["cats purr", ""], ["dogs bark", ""]],
        [["the same words"] * 2, ["the same words", "other words"]],
        [["a cat"] * 3, ["a dog"], ["a fish"]],
    ],
)
def test_a_tiny_graph_trains_and_explains(texts):
    model = gcb.train(graph_of({f"class {at}": part for at, part in enumerate(texts)}))
    assert np.isfinite(model.predict()["confidence"]).all()
    for node in model.graph.ids:
        assert_quotes_are_true(model, model.explain(node))
    assert model.add_concept("birds").resize(1).concepts == ("birds",)


def test_texts_without_a_phrase_are_refused_with_the_cause():
    with pytest.raises(gcb.GCBError, match="check the text column"):
        gcb.train(graph_of({"a": ["of the", "and"], "b": ["it is", "to"]}))


def test_the_controls_are_other_phrases_about_as_frequent_as_the_real_ones(demo_model):
    trainer = new_trainer(RECIPES["default"], demo_model.classified.embedded, 0)
    fitted = {name: trainer.fit(ranked) for name, ranked in trainer.rankings(20, None)}
    present = {name: (each.presence.own.sum(axis=1) > 0).mean() for name, each in fitted.items()}
    f1 = {name: min(score.f1 for score in each.scores.values()) for name, each in fitted.items()}
    assert present["numbers"] < 0.1
    assert f1["numbers"] < 100 / len(demo_model.classes)
    for control in ("words", "phrases"):
        assert len(fitted[control].concepts) == 20
        assert present[control] > present["gcb"] / 2
        assert 2 * f1["numbers"] < f1[control]


@pytest.mark.parametrize(
    ("name", "opposite"),
    [("discrete-time system", "continuous-time"), ("constraints", "unconstrained")],
)
def test_a_family_holds_no_opposite_of_its_name(demo_model, name, opposite):
    (concept,) = demo_model.fitter().concepts_named([name])
    assert any(opposite in text.lower() for text in demo_model.graph.documents)
    assert not [phrase for phrase in concept.phrases if opposite in phrase.lower()]


def test_small_words_are_concepts_in_short_messages_and_keep_to_themselves():
    things = [thing for each in TOPICS.values() for thing in each]
    forms = {
        "price": ("how much is it for the {}", "how much would the {} be", "how much are my {}"),
        "time": ("when will I get the {}", "when are the {} there", "when is it for my {}"),
    }
    ends = ("", " then", " please")
    asked = {
        name: [form.format(thing) + end for form in own for thing in things for end in ends]
        for name, own in forms.items()
    }
    model = gcb.train(graph_of(asked))
    assert model.scores["test"].f1 > 95
    said = model.explain(text="how much is it for the gold medals").verdict.reasons[0]
    assert "much" in said.quote
    assert not set(" ".join(model.phrases[said.concept]).split()) & set(" ".join(things).split())
