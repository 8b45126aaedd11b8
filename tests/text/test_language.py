import pytest

from gcb.readers.reading import read_graph
from gcb.text.language import by_language, needs_multilingual
from tests import languages

FOREIGN = [
    "GERMAN",
    "FRENCH",
    "SPANISH",
    "CHINESE",
    "JAPANESE",
    "ARABIC",
    "RUSSIAN",
    "HINDI",
    "THAI",
]


@pytest.mark.parametrize("corpus", FOREIGN)
def test_one_foreign_sentence_is_enough(corpus):
    assert all(needs_multilingual([text]) for text in getattr(languages, corpus))


def test_terse_foreign_tickets_need_it():
    assert needs_multilingual(["Drucker druckt nicht", "Rechnung fehlt", "VPN", "Akku ist leer"])


def test_terse_english_names_and_blanks_do_not():
    assert not needs_multilingual(languages.PRODUCTS)
    assert not needs_multilingual([])
    for text in [*languages.TICKETS, "Louis Pasteur", "", " ", "12345", "\ud800"]:
        assert not needs_multilingual([text]), text


def test_a_substantial_minority_counts_and_a_stray_does_not(graph):
    english = graph.documents * 20
    taking_turns = [languages.GERMAN[0] if row % 6 == 5 else english[row] for row in range(1800)]
    assert needs_multilingual(taking_turns)
    assert not needs_multilingual(english + languages.GERMAN)


def test_an_english_title_does_not_hide_a_foreign_text():
    title = "Black holes and dark matter: a review of the evidence. "
    assert needs_multilingual([title + " ".join(languages.SPANISH)])


def test_strays_are_kept_out_of_the_english_texts(graph):
    assert by_language([*graph.documents, languages.FRENCH[0]]) == {"en": graph.documents}


def test_short_technical_titles_are_english():
    assert not needs_multilingual([text.split("\n")[0][:70] for text in read_graph("demo").texts])


def test_english_keywords_are_not_taken_for_another_language():
    assert not needs_multilingual(["black holes tomato sauce"])
    assert needs_multilingual(["una receta de pollo"])
