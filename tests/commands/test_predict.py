"""Ids and class names survive our output and our readers, and stay text in a spreadsheet."""

import io

import openpyxl
import pandas as pd
import pytest

from gcb.cli import main
from gcb.errors import GCBError
from gcb.readers.columns import Columns
from gcb.readers.reading import read_graph
from gcb.views.spreadsheet import encoder_for, to_xlsx
from tests.readers.contents import links_of, pairs, saved

NAMES = [
    "@alice",
    "=1+1",
    "'@alice",
    "''=x",
    "-x",
    "+49 30",
    "-5",
    "007",
    "'tis",
    "a_x0041_",
    "#N/A!",
]
ENDINGS = ["csv", "parquet", "xlsx"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_predictions_join_to_their_input(tmp_path, model_file, ending):
    given, written = tmp_path / "new.parquet", tmp_path / f"out.{ending}"
    pd.DataFrame({"id": NAMES, "text": "Stars and planets"}).to_parquet(given)
    assert main(["predict", str(model_file), str(given), "-o", str(written)]) == 0
    assert read_graph(written, columns=Columns(text="prediction")).ids == NAMES


@pytest.mark.parametrize("ending", ENDINGS)
def test_class_names_and_links_come_back(tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    columns = {"id": NAMES, "text": "Words", "label": NAMES, "links": "@alice"}
    path.write_bytes(encoder_for(path)(pd.DataFrame(columns)))
    graph = read_graph(path)
    assert [graph.label(row) for row in range(len(graph))] == NAMES
    assert links_of(graph) == pairs(*(("@alice", name) for name in NAMES[1:]))


def test_apostrophes_stay_in_a_file_that_escapes_nothing(tmp_path):
    assert read_graph(saved(tmp_path, nodes_csv="id,text\n@a,x\n'@a,y\n")).ids == ["@a", "'@a"]


def test_a_workbook_types_names_as_text_and_numbers_as_numbers():
    content = to_xlsx(pd.DataFrame({"=id": ["=1+1", "007", "#N/A"], "confidence": 0.5}))
    names, numbers = openpyxl.load_workbook(io.BytesIO(content)).active.columns
    assert [(c.value, c.data_type) for c in names] == [
        (v, "s") for v in ("=id", "=1+1", "007", "#N/A")
    ]
    assert [cell.value for cell in numbers[1:]] == [0.5] * 3


@pytest.mark.parametrize("cells", [range(2**20), ["x" * 40_000]], ids=["rows", "characters"])
def test_what_a_sheet_cannot_hold_is_refused(cells):
    with pytest.raises(GCBError, match=r"Write \.parquet or \.csv"):
        to_xlsx(pd.DataFrame({"id": cells}))
