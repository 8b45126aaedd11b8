import pytest

from gcb.concepts.finding import Finder
from gcb.text.rules import rules_for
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
