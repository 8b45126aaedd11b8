from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcb
from gcb.graph.search import SearchIndex


def test_id_comes_before_title_before_text(graph):
    titles, texts = list(graph.titles), list(graph.texts)
    titles[5], texts[2], texts[9] = "All about n7", "See n7 and the Café.", "研究神经网络的论文"
    index = SearchIndex(replace(graph, titles=titles, texts=texts))
    assert index.find("n7", 30)[:4] == [7, 5, 2, 70]
    assert index.find("cafe") == index.find("SEE caf") == [2]
    assert index.find("神经网络") == [9]
    assert index.find("zebra") == []


def test_a_node_is_found_by_the_opening_of_its_text():
    demo = gcb.read_graph("demo")
    index = SearchIndex(demo)
    openings = [text.split(". ")[0] for text in demo.texts]
    missed = [
        demo.ids[row]
        for row, opening in enumerate(openings)
        if len(opening.split()) > 3
        and sum(opening.lower() in text.lower() for text in demo.documents) == 1
        and index.find(opening, 1) != [row]
    ]
    assert len(missed) <= 3, missed  # openings that differ from another text only in punctuation
    assert index.find(openings[demo.row("signal.butter")], 1) == [demo.row("signal.butter")]


def test_relevance_decides_among_many_matches(graph):
    size = 1000
    titles, texts = ["Paris Hotel"] * size, ["A comet, among many other things in the sky."] * size
    titles[900], texts[900] = "Paris", "A city. " * 200
    titles[800], texts[800] = "A much longer title than the others", "The comet of comets: a comet."
    ids, edges = list(map(str, range(size))), graph.edges[:0]
    large = replace(graph, ids=ids, titles=titles, texts=texts, edges=edges, split=None)
    index = SearchIndex(replace(large, labels=graph.labels[:1].repeat(size), keywords=None))
    assert (index.find("paris", 1), index.find("comet", 1)) == ([900], [800])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Die Hauptstraße ist gesperrt", "HAUPTSTRASSE"),
        ("Обучение нейронных сетей", "нейронн сет"),
        ("यह किताब हिन्दी में है", "किताब"),
        ("ภาษาไทยเขียนติดกัน", "เขียน"),
        ("図書館でＰｙｔｈｏｎを学ぶ", "python 図書館"),
        ("인공신경망을 학습한다", "신경망"),
        ("هذا كِتَاب جديد", "كتاب"),
        ("Tiếng Việt có dấu", "tieng viet"),
    ],
)
def test_words_are_found_in_any_script(graph, text, query):
    texts = [*graph.texts[:-2], "कातिब", text]
    assert SearchIndex(replace(graph, texts=texts)).find(query) == [len(graph) - 1]


@given(st.text(alphabet='ab"*():^-{}NOT ', max_size=12))
def test_query_syntax_is_only_text(graph, query):
    assert set(SearchIndex(graph).find(query)) <= set(range(len(graph)))
