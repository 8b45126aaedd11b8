import pytest
from gcb.concepts.topics import topics_first

from gcb.concepts.phrases import Phrases
from gcb.readers.reading import read_graph
from gcb.text.mining import mine
from tests import languages


def ranked(documents, encoder):
    mined = mine(documents)
    phrases = Phrases.embed([phrase.name for phrase in mined], encoder)
    return phrases.names, topics_first(mined, phrases, encoder.embed(documents)).names


def test_words_used_in_passing_go_and_topics_lead(shared_data, text_encoder):
    mined, topics = ranked(read_graph(shared_data / "cora").documents, text_encoder)
    passing = {"errors", "variables", "rules", "weights", "representations"}
    assert passing <= set(mined[:200])
    assert not passing & set(topics)
    assert {"decision trees", "genetic programming", "Bayesian networks"} <= set(topics[:20])
    assert topics.index("learning tasks") > topics.index("decision trees")


@pytest.mark.parametrize("documents", [["Volcanoes."], languages.TICKETS, languages.GERMAN])
def test_a_small_corpus_keeps_every_phrase(documents, text_encoder):
    mined, topics = ranked(documents, text_encoder)
    assert sorted(topics) == sorted(mined)


def test_a_phrase_knows_its_documents_among_blanks_copies_and_other_languages():
    documents = ["", *languages.GERMAN, *languages.GERMAN[:3], "", *languages.TICKETS]
    for phrase in mine(documents):
        start = phrase.name.casefold()[:3]
        assert all(start in documents[row].casefold() for row in phrase.rows)
