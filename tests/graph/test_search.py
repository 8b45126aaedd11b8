from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from gcb.graph.search import SearchIndex


def test_id_comes_before_title_before_text(graph):
    titles, texts = list(graph.titles), list(graph.texts)
    titles[5], texts[2], texts[9] = "All about n7", "See n7 and the Café.", "研究神经网络的论文"
    index = SearchIndex(replace(graph, titles=titles, texts=texts))
    assert index.find("n7", 30)[:2] == [7, 5]
    assert index.find("n7", 30)[-1] == 2
    assert index.find("cafe") == index.find("SEE caf") == [2]
    assert index.find("神经网络") == [9]
    assert index.find("zebra") == []


@given(st.text(alphabet='ab"*():^-{}NOT ', max_size=12))
def test_query_syntax_is_only_text(graph, query):
    assert set(SearchIndex(graph).find(query)) <= set(range(len(graph)))
