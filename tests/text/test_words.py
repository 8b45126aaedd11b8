import pytest

from gcb.concepts.finding import Finder
from gcb.text.rules import rules_for
from gcb.text.runs import recurring_runs
from gcb.text.words import Words
from tests.languages import FRENCH, SPANISH, TICKETS


def is_used(phrase, text, corpus):
    rules = rules_for(corpus)
    return len(Finder.of(Words.of([phrase], rules)).find(Words.of([text], rules)).phrases) > 0


@pytest.mark.parametrize(
    ("phrase", "denied", "affirmed", "corpus"),
    [
        ("oliva", "sin aceite de oliva", "sin sal, con aceite de oliva", SPANISH),
        ("terre", "sans pommes de terre", "sans sel et avec pommes de terre", FRENCH),
    ],
)
def test_a_denial_covers_a_whole_compound_noun(phrase, denied, affirmed, corpus):
    assert not is_used(phrase, denied, corpus)
    assert is_used(phrase, affirmed, corpus)


@pytest.mark.parametrize(
    ("phrase", "text", "same"),
    [
        ("topic", "topics", True),
        ("query", "queries", True),
        ("movie", "movies", True),
        ("cache", "caches", True),
        ("class", "classes", True),
        ("genetics", "genetic", False),
        ("news", "new", False),
        ("animal", "animation", False),
    ],
)
def test_english_words_match_only_in_number(phrase, text, same):
    assert is_used(phrase, text, TICKETS) == same


def test_a_contracted_function_word_is_no_phrase():
    texts = ["It's late and I'm told that's my card’s fee"] * 3
    runs = recurring_runs(texts, Words.of(texts, rules_for(TICKETS)), 100)
    assert "card’s" in runs
    assert not {"It's", "I'm", "that's"} & set(runs)
