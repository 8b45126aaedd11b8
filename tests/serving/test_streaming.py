"""Long tables go through `gcb predict` in parts."""

import tracemalloc
from functools import partial

import pandas as pd
import pytest

from gcb.bottleneck import many_nodes
from gcb.cli import main
from gcb.readers import streaming
from gcb.readers.options import Options
from gcb.readers.streaming import LongTable
from gcb.text import language
from tests.serving.rows import next_month

IN_BATCHES = "The table is long, so its texts are read a batch at a time.\n"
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
def test_a_table_whose_parts_depend_on_each_other_is_not_divided(tmp_path, monkeypatch, changed):
    in_small_parts(monkeypatch)
    changed(table()).to_csv(tmp_path / "new.csv", index=False)
    assert LongTable.at(tmp_path / "new.csv", Options()) is None


def linked_table(folder, ending, links):
    """Every row links to another far away, and some to the model's own nodes or to none."""
    frame = table(2).assign(title=lambda rows: rows["text"].str[: 10 + len(rows) // 3], team="red")
    frame.loc[::7, "text"], frame.loc[::5, "title"] = "", "Brief é"
    frame["notes"] = [f"This remark is only prose that nobody reads, {n}" for n in frame.index]
    ends = [(f"m{row}", f"m{(7 * row + 3) % len(frame)}") for row in frame.index]
    ends += [("m1", "n1"), ("m70", "n1"), ("m40", "n5"), ("m2", "nobody")]
    edges = pd.DataFrame(ends, columns=["source", "target"])
    if links == "column":
        frame["links"] = frame["id"].map(edges.groupby("source")["target"].agg("; ".join))
    folder.mkdir()
    WRITERS[ending](frame, folder / f"nodes.{ending}")
    if links != "column":
        edges.assign(type="cites").to_csv(folder / "edges.csv", index=False)
    named = [folder / f"nodes.{ending}", "--edges", folder / "edges.csv"]
    return list(map(str, named if links == "named" else [folder]))


@pytest.mark.parametrize(
    ("ending", "links"), [("csv", "folder"), ("jsonl", "column"), ("parquet", "named")]
)
def test_linked_rows_in_batches_give_what_the_whole_does(
    model_file, tmp_path, monkeypatch, capsys, ending, links
):
    source, output = linked_table(tmp_path / "new", ending, links), tmp_path / "out.parquet"
    command = ["predict", str(model_file), *source, "-o", str(output), "--carry", "team"]
    assert main([*command, "--reasons", "--activations"]) == 0
    whole, said = pd.read_parquet(output), capsys.readouterr().err
    in_small_parts(monkeypatch)
    monkeypatch.setattr(many_nodes, "BATCH_ROWS", 13)
    assert main([*command, "--reasons", "--activations"]) == 0
    pd.testing.assert_frame_equal(pd.read_parquet(output), whole, atol=1e-4)
    before, note, after = capsys.readouterr().err.partition(IN_BATCHES)
    assert (note, before + after) == (IN_BATCHES, said)


def test_an_irregular_linked_table_is_read_whole(model_file, tmp_path, monkeypatch, capsys):
    in_small_parts(monkeypatch)
    frame = table().assign(links="m0")
    frame.assign(id=[*frame["id"][:35], ""]).to_parquet(source := tmp_path / "new.parquet")
    assert main(["predict", str(model_file), str(source), "-o", str(tmp_path / "o.csv")]) == 1
    assert "new.parquet, row 36: the id" in capsys.readouterr().err


def test_memory_does_not_grow_with_the_texts_of_linked_rows(model_file, tmp_path, monkeypatch):
    in_small_parts(monkeypatch, 40_000)
    monkeypatch.setattr(many_nodes, "BATCH_ROWS", 10)
    monkeypatch.setattr(language, "_SAMPLE", 10)
    source, peaks = tmp_path / "new.csv", []
    for padding in (50, 50, 10_000):  # spaces take memory, but no time to embed
        frame = table(12).assign(links="m0").drop(columns="label")
        frame.assign(text=frame["text"] + " " * padding + ".").to_csv(source, index=False)
        tracemalloc.start()
        assert main(["predict", str(model_file), str(source), "-o", str(tmp_path / "o.csv")]) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < source.stat().st_size / 2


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
