"""Columns as concepts, and columns that are only kept."""

from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcb
from gcb.concepts.column_values import common_values
from gcb.concepts.facts import fact, values_of
from gcb.errors import ConceptError, GraphError, ModelError
from gcb.explain.overview import Selection, scorecard
from gcb.explain.slices import slices
from gcb.graph.cells import Cells
from gcb.graph.giveaways import giveaways
from tests.real_graphs import graph_with_facts


@pytest.fixture(scope="module")
def model():
    return gcb.train(graph_with_facts())


def with_column(graph, name, cells):
    return replace(graph, columns={**graph.columns, name: Cells.of(cells)})


def test_a_named_column_is_learned_from_and_an_unnamed_one_is_not(model):
    graph = replace(graph_with_facts(), facts=())
    blind = gcb.train(graph)
    assert model.scores["test"].f1 > blind.scores["test"].f1 + 15
    assert (set(model.facts), blind.facts) == ({"desk", "size", "opened"}, ())
    assert (
        blind.bottleneck.fingerprint == gcb.train(replace(graph, columns={})).bottleneck.fingerprint
    )


def test_a_fact_is_quoted_from_the_nodes_own_cell(model):
    explanation = model.explain("n0")
    assert explanation.reasons[0] == "desk is Dome"
    assert explanation.quotes("desk is Dome") == [("n0", "Dome", 1)]
    assert explanation.sources("desk is Dome") == [("n0", 1)]
    assert explanation.quotes("opened is in 2019") == [("n0", "2019-01-12", 1)]
    assert explanation.to_dict()["concepts"][0]["column"] == "desk"
    assert model.predict(reasons=True).reason[0] == str(explanation.verdict)


def test_a_text_that_says_the_same_words_is_no_fact(model):
    explanation = model.explain(text="desk is Dome")
    assert not any(each.activation for each in explanation.concepts if each.column)


@given(st.lists(st.floats(-1e9, 1e9).map(lambda x: round(x, 3)), min_size=13, unique=True))
def test_every_number_falls_in_exactly_one_range(numbers):
    cells = Cells.of(list(map(str, numbers)))
    holding = [values_of(cells).holding(phrase, False) for phrase in common_values(cells)]
    assert sorted(np.concatenate(holding)) == list(range(len(numbers)))


def test_a_cell_is_a_list_if_it_was_one_in_training():
    lists = Cells(
        np.arange(2, dtype=np.int32), ("mail, audio", "mail"), (("mail", "audio"), ("mail",))
    )
    whole = Cells.of(lists.values)
    for cells in (lists, whole):
        assert values_of(cells).strengths(fact("tags", "mail", lists)).tolist() == [1, 1]
        assert values_of(cells).strengths(fact("tags", "mail", whole)).tolist() == [0, 1]


def test_facts_are_edited_like_other_concepts(model):
    merged = model.merge_concepts(["desk is Dome", "desk is Field"], "outdoors")
    assert merged.phrases["outdoors"] == ("Dome", "Field")
    assert merged.explain("n2").quotes("outdoors") == [("n2", "Field", 1)]
    assert "Kitchen" in merged.suggest_phrases("outdoors")
    assert not merged.remove_phrase("outdoors", "field").explain("n2").quotes("outdoors")
    small = model.add_concept("size is under 100")
    expected = [int(size) < 100 for size in model.graph.columns["size"].tolist()]
    assert (small.predict(activations=True)["size is under 100"] == expected).all()
    assert small.preview("size is under 100").phrases[0].texts > 0
    assert "desk is Dome" in model.resize(8).concepts
    assert (
        model.set_gate("desk is Dome", 0).explain("n0").confidence < model.explain("n0").confidence
    )


def test_words_and_cells_do_not_mix(model):
    with pytest.raises(ConceptError, match="either the text or one column"):
        model.merge_concepts([model.concepts[0], "desk is Dome"], "both")


def test_a_fixed_number_of_concepts_includes_the_facts():
    small = gcb.train(graph_with_facts(), concepts=8)
    assert len(small.concepts) == 8
    assert "desk" in small.facts


def test_new_rows_need_the_columns_and_carry_their_own(model):
    new = graph_with_facts(5, seed=1)
    table = model.predict(with_column(new, "prediction", ["x"] * len(new)))
    assert table["owner"].tolist() == new.columns["owner"].tolist()
    assert set(table["prediction (column)"]) == {"x"}
    with pytest.raises(GraphError, match="reads the column 'desk'"):
        model.predict(replace(new, columns={}, facts=()))


def test_the_file_keeps_the_columns_unless_it_has_no_texts(model, tmp_path):
    model.save(tmp_path / "whole.gcb")
    assert (
        gcb.load(tmp_path / "whole.gcb").predict(reasons=True).equals(model.predict(reasons=True))
    )
    model.add_concept("opened is 2019-01-12").save(tmp_path / "bare.gcb", texts=False)
    with ZipFile(tmp_path / "bare.gcb") as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert b"team 0" not in held
    assert b"2019-01-12" not in held
    bare = gcb.load(tmp_path / "bare.gcb")
    assert bare.explain("n0", graph=graph_with_facts(5)).reasons[0] == "desk is Dome"


def test_any_kept_column_slices_the_nodes(model):
    assert slices(model.graph, "owner") == ["team 0", "team 1"]
    for column in ("owner", "size", "opened"):
        cards = (
            scorecard(model.classified, ("train",), (column, v))
            for v in slices(model.graph, column)
        )
        assert sum(card.overall.nodes for card in cards) == len(model.select(Selection("train")))
    assert set(model.select(Selection(cell=("owner", "team 1"))).owner) == {"team 1"}


def test_a_column_that_gives_the_label_away_is_pointed_out():
    graph = graph_with_facts()
    assert giveaways(graph) == []
    prefixes = [graph.label(row)[:3] if row % 2 else "" for row in range(len(graph))]
    graph = with_column(with_column(graph, "prefix", prefixes), "key", graph.ids)
    (warning,) = giveaways(replace(graph, facts=("prefix", "key")))
    assert "'prefix' nearly gives the label away" in warning
    assert "gives the label away" in gcb.train(replace(graph, facts=("prefix",))).notes[0]


def test_the_papers_recipe_refuses_facts():
    with pytest.raises(ModelError, match="Only the default recipe reads columns"):
        gcb.train(graph_with_facts(), recipe="paper")
