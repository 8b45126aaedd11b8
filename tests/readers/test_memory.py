"""Small files that unfold to gigabytes are read in little memory, or refused at once."""

import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")

# The cap leaves room for what libraries reserve and never touch; the peak is what was used.
READ = """
import re, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**29, 3 * 2**29))
import gcb
try:
    graph = gcb.read_graph(sys.argv[1])
    print(len(graph), len(graph.texts[-1]), *graph.classes)
except gcb.GCBError as error:
    print(error)
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024)
"""
LONG = "word " * 6_000 + "end"


def read_capped(path):
    assert path.stat().st_size < 2**20
    command = [sys.executable, "-c", READ, path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    outcome, megabytes = done.stdout.splitlines()
    assert int(megabytes) < 500
    return outcome


@pytest.mark.parametrize("far", ["Z1048576", "XFD1048576", "XFD4"])
def test_one_far_cell_in_a_workbook(tmp_path, far):
    book = openpyxl.Workbook()
    for row in [
        ["Our export"],
        ["id", "text", "label"],
        [1, "Stars", "a"],
        [2, "Bread"],
        [3, "Moon"],
    ]:
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.active["C5"], book.active[far] = "b", "x"
    book.save(tmp_path / "far.xlsx")
    assert read_capped(tmp_path / "far.xlsx") == "3 4 a b"


def repeating_workbook(path, rows):
    """As Excel saves it: a text once, and its number in each cell."""
    openpyxl.Workbook().save(path.with_suffix(".zip"))
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    row = '<row><c t="s"><v>{}</v></c></row>'
    cells = row.format(0) + row.format(1) * rows
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with (
        zipfile.ZipFile(path.with_suffix(".zip")) as empty,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book,
    ):
        declared = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
        members = {name: empty.read(name).decode() for name in empty.namelist()}
        members["[Content_Types].xml"] = members["[Content_Types].xml"].replace(
            "</Types>", declared
        )
        members["xl/sharedStrings.xml"] = (
            f"<sst {space}><si><t>text</t></si><si><t>{LONG}</t></si></sst>"
        )
        members["xl/worksheets/sheet1.xml"] = (
            f"<worksheet {space}><sheetData>{cells}</sheetData></worksheet>"
        )
        for name, content in members.items():
            book.writestr(name, content)


def repeating_parquet(path, rows):
    texts = pa.DictionaryArray.from_arrays(np.sign(np.arange(rows) % 1_000), ["Short", LONG])
    pq.write_table(pa.table({"text": texts}), path, store_schema=False, row_group_size=50_000)


@pytest.mark.parametrize(
    ("name", "write"), [("t.xlsx", repeating_workbook), ("t.parquet", repeating_parquet)]
)
def test_one_long_text_on_many_rows(tmp_path, name, write):
    write(tmp_path / name, 70_000)
    assert read_capped(tmp_path / name) == f"70000 {len(LONG)}"
    write(tmp_path / name, 300_000)
    assert "the limit is 8 GiB" in read_capped(tmp_path / name)


def test_parquet_that_stores_only_what_differs_from_the_text_before(tmp_path):
    table = pa.table({"text": pa.chunked_array([pa.array([LONG] * 500)] * 60)})
    encoding = {"text": "DELTA_BYTE_ARRAY"}
    pq.write_table(table, tmp_path / "t.parquet", use_dictionary=False, column_encoding=encoding)
    assert read_capped(tmp_path / "t.parquet") == f"30000 {len(LONG)}"
