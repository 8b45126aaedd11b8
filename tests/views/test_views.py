import csv
import io
from html import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcb.views.clouds import FEWEST_WORDS, HEIGHT, WIDTH, cloud_pair
from gcb.views.palette import class_mark
from gcb.views.spreadsheet import to_csv

NAMES = ["SQL", "Markov chain", "神经网络", "التعلم الآلي", "inductive logic programming", "x", "y"]
activations = st.lists(st.floats(0, 1).map(lambda a: round(a, 2)), min_size=7, max_size=7)


@settings(max_examples=15)
@given(activations, activations)
def test_two_clouds_share_one_scale(first, second):
    clouds = cloud_pair(NAMES, first, second)
    for cloud, values in zip(clouds, (first, second), strict=True):
        assert len(cloud) >= min(FEWEST_WORDS, sum(value > 0 for value in values))
        assert all(word.activation == values[word.concept] > 0 for word in cloud)
    assert all(word.is_added == (not first[word.concept]) for word in clouds[1])
    words = sorted(clouds[0] + clouds[1], key=lambda word: (word.activation, -word.size))
    assert [word.size for word in words] == sorted(word.size for word in words)
    assert all(0 < word.x < WIDTH and 0 < word.y < HEIGHT for word in words)


def test_a_long_name_is_cut_rather_than_shrunk():
    ((word,), _) = cloud_pair(["names like " + "Adidas, " * 9], [1], [1])
    assert word.text.endswith("…")
    assert word.size >= 16


def test_clouds_may_be_empty():
    assert cloud_pair(NAMES, [0] * 7, [0] * 7) == ([], [])


def test_thirty_two_classes_have_their_own_colours():
    assert len({class_mark(index).colour for index in range(32)}) == 32


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"), (" @SUM(A1)", "' @SUM(A1)"), ("-2+3", "'-2+3"), ("\t=x", "'\t=x"),
        ("-5", "-5"), ("007", "007"), ("a\r=b", "a\r=b"), ("é, \"x\"", "é, \"x\""),
    ],
)  # fmt: skip
def test_formulas_stay_text_in_cells_and_headers(cell, written):
    table = to_csv(pd.DataFrame({cell: [cell], "number": [-0.5]})).decode()
    assert list(csv.reader(io.StringIO(table, newline=""))) == [
        [written, "number"],
        [written, "-0.5"],
    ]


def test_a_notebook_gets_escaped_html_without_scripts(markup_model):
    explanation = markup_model.explain(markup_model.graph.ids[0])
    html = explanation._repr_html_()
    assert escape(explanation.prediction) in html
    assert "&lt;script&gt;window.ran=1&lt;/script&gt;" in html
    assert "<script" not in html
    assert len(explanation.ego_net().data) == 3
