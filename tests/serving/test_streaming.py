"""Long tables go through `gcb predict` in parts."""

import tracemalloc
from functools import partial

import pandas as pd
import pytest

from gcb.cli import main
from gcb.readers import streaming
from gcb.readers.options import Options
from gcb.readers.streaming import LongTable
from tests.serving.rows import next_month

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def table(copies=1):
    new = next_month()
    texts = [text.replace(". ", '.\n"So" ') for text in new.texts]
    labels = [new.label(row) for row in range(len(new))]
    frame = pd.concat([pd.DataFrame({"text": texts, "label": labels})] * copies, ignore_index=True)
    return frame.assign(id=[f"m{row}" for row in range(len(frame))])


def in_small_parts(monkeypatch, size=1500):
    monkeypatch.setattr(streaming, "PART_BYTES", size)
    monkeypatch.setattr(streaming, "PART_ROWS", 15)


@pytest.mark.parametrize(
    ("given", "written", "dropped"),
    [("csv", "csv", []), ("jsonl", "parquet", []), ("parquet", "xlsx", []), ("csv", "csv", ["id"])],
)
def test_parts_give_what_the_whole_does(
    model_file, tmp_path, monkeypatch, capsys, given, written, dropped
):
    source, output = tmp_path / f"new.{given}", tmp_path / f"out.{written}"
    WRITERS[given](table().drop(columns=dropped), source)
    read_excel = partial(pd.read_excel, engine="calamine")
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": read_excel}[written]
    command = ["predict", str(model_file), str(source), "-o", str(output), "--reasons"]
    assert main(command) == 0
    whole, said = read(output), capsys.readouterr().err
    in_small_parts(monkeypatch)
    assert main(command) == 0
    pd.testing.assert_frame_equal(read(output), whole, atol=1e-4)
    in_parts = capsys.readouterr().err
    assert "read in parts" in in_parts
    assert in_parts.partition("These rows:")[2] == said.partition("These rows:")[2] != ""


@pytest.mark.parametrize(
    "changed",
    [
        lambda frame: frame.assign(links=[""] * 35 + ["m0"]),
        lambda frame: frame.assign(id=[*frame["id"][:35], "m0"]),
        lambda frame: frame.assign(id=[*frame["id"][:35], ""]),
    ],
    ids=["a late link", "a repeated id", "a missing id"],
)
def test_a_table_whose_parts_depend_on_each_other_is_read_whole(tmp_path, monkeypatch, changed):
    in_small_parts(monkeypatch)
    changed(table()).to_csv(tmp_path / "new.csv", index=False)
    assert LongTable.at(tmp_path / "new.csv", Options()) is None


def test_memory_does_not_grow_with_the_table(model_file, tmp_path, monkeypatch):
    in_small_parts(monkeypatch, 40_000)
    source, peaks = tmp_path / "new.csv", []
    for copies in (12, 12, 96):  # the first run loads what any run needs
        table(copies).to_csv(source, index=False)
        tracemalloc.start()
        assert main(["predict", str(model_file), str(source), "-o", str(tmp_path / "o.csv")]) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
