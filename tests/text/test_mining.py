import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcb.readers.reading import read_graph
from gcb.text.mining import mine_phrases
from tests import languages
from tests.samples import TOPICS, topic_graph


def words_of(phrases):
    return {word for phrase in phrases for word in phrase.lower().split()}


def test_finds_every_topic_of_a_small_graph(graph):
    phrases = mine_phrases(graph.documents)
    assert {phrase for topic in TOPICS.values() for phrase in topic} <= set(phrases)
    assert not words_of(phrases) & {"note", "turn", "ends", "about"}


def test_twelve_texts_give_phrases_for_every_class():
    phrases = set(mine_phrases(topic_graph(per_class=4).documents))
    assert all(len(phrases & set(topic)) >= 3 for topic in TOPICS.values())


def test_verbs_boilerplate_and_people_are_left_out():
    phrases = mine_phrases([
        "This paper presents a novel approach that enables agents to use neural networks.",
        "Experimental results show that the planner enables agents to avoid traffic jams.",
        "Unlike previous work by Nora Whitfield, we compute the shortest route.",
        "The bestselling author Nora Whitfield, born November 1950, writes about vampires.",
    ])  # fmt: skip
    assert {"neural networks", "traffic jams", "vampires"} <= set(phrases)
    junk = "paper presents novel approach enables results work compute nora whitfield author born"
    assert not words_of(phrases) & set(junk.split())


def test_number_and_hyphen_variants_are_one_phrase():
    phrases = mine_phrases([
        "We build multi-agent systems.",
        "It is a multiagent system.",
        "Trust matters in multi-agent systems.",
        "They test a Multi-Agent System.",
    ])  # fmt: skip
    assert [phrase for phrase in phrases if "system" in phrase.lower()] == ["multi-agent systems"]


def test_title_case_gives_way_to_the_usual_spelling():
    phrases = mine_phrases([
        "On Markov Chains for Image Segmentation",
        "A Survey of SQL Databases",
        "Image Segmentation with Neural Networks",
        "Sampling from Markov Chains in SQL Databases",
    ])  # fmt: skip
    assert {"Markov chains", "SQL databases", "image segmentation"} <= set(phrases)


def test_capitals_that_only_introduce_an_acronym_are_dropped():
    fields = ["chemistry", "biology", "physics", "medicine", "finance", "law", "geology", "art"]
    documents = [
        f"The study of {field} has gained much in Inductive Logic Programming (ILP) for {field}."
        for field in fields
    ]
    plain = (
        "This is about inductive logic programming, as inductive methods need logic programming."
    )
    phrases = mine_phrases([*documents, plain, plain.replace("This", "That")])
    assert "Inductive Logic Programming" not in phrases
    assert "inductive logic programming" in phrases


def test_an_eponym_keeps_its_capital_beside_a_function_of_that_name():
    phrases = mine_phrases([
        "We evaluate the Legendre polynomials on a grid, as legendre does.",
        "It sums the Legendre polynomials by recursion; see legendre for details.",
        "The roots of the Legendre polynomials are real, and legendre finds them.",
    ])  # fmt: skip
    assert "Legendre polynomials" in phrases


@pytest.mark.parametrize(
    ("corpus", "wanted", "unwanted"),
    [
        ("TICKETS", "VPN, paper jam, credit card, user account", "nair thanks jdoe@example.com"),
        ("PRODUCTS", "running shoes, espresso machine, wireless mouse, ceiling fan", "qt ml with"),
        (
            "GERMAN",
            "schwarze Löcher, dunkle Materie, Olivenöl, Elfmeter",
            "schwarzen löchern ergebnisse arbeit berger untersuchen neue",
        ),
        (
            "FRENCH",
            "trous noirs, huile d'olive, pommes de terre, gardien de but",
            "trou article résultats martin absorbent utilise gagne nouvelle",
        ),
        (
            "SPANISH",
            "agujeros negros, aceite de oliva, materia oscura, portero",
            "agujero artículo resultados gómez absorben observa gana nueva",
        ),
        ("CHINESE", "黑洞, 橄榄油, 引力波", "我们 的"),
        ("JAPANESE", "ブラックホール, オリーブオイル, 電波望遠鏡", "します の"),
        ("ARABIC", "الثقوب السوداء, زيت الزيتون", "في من"),
        ("RUSSIAN", "чёрные дыры, телескоп", "для"),
        ("HINDI", "आकाशगंगा, टमाटर", "में"),
        ("THAI", "หลุมดำ, น้ำมันมะกอก", "จาก"),
    ],
)
def test_other_styles_and_languages(corpus, wanted, unwanted):
    phrases = mine_phrases(getattr(languages, corpus))
    assert set(wanted.split(", ")) <= set(phrases)
    assert not words_of(phrases) & set(unwanted.split())


def test_a_mixed_corpus_gives_phrases_in_each_language():
    phrases = mine_phrases(languages.GERMAN + languages.FRENCH + languages.TICKETS, limit=18)
    assert {"schwarze Löcher", "trous noirs", "credit card"} <= set(phrases)


@pytest.mark.parametrize("documents", [[], [""], ["  ", "\n"], ["12 34", "?!"]])
def test_texts_without_words_give_nothing(documents):
    assert mine_phrases(documents) == []


_SENTENCES = [text for name, texts in vars(languages).items() if name.isupper() for text in texts]


@given(st.lists(st.text() | st.sampled_from(_SENTENCES), max_size=12), st.integers(1, 30))
def test_any_text_gives_distinct_tidy_phrases(documents, limit):
    phrases = mine_phrases(documents, limit)
    assert len(set(phrases)) == len(phrases) <= limit
    assert all(phrase and phrase == " ".join(phrase.split()) for phrase in phrases)
    assert phrases == mine_phrases(documents)[:limit]


def test_the_demo_reads_like_an_index_of_its_field():
    phrases = mine_phrases(read_graph("demo").documents)
    assert {"sparse arrays", "null hypothesis"} <= set(phrases[:100])
    assert not {"following example", "previous result"} & {phrase.lower() for phrase in phrases}
