"""Sheets of an .xlsx file that would take far more memory than their content.

calamine is fast, but holds every cell of the rectangle around the filled ones, and a copy of a
shared text for each cell that uses it. openpyxl is slow, and does neither.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from gcb.readers.formats.files import refuse_large
from gcb.readers.table import cell_text

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

_HARMLESS_CELLS = 1_000_000
_HARMLESS_BYTES = 2**26
_LONG_TEXT = 200  # bytes
_LETTERS = 26
_REFERENCE = re.compile(rb" r=[\"'][A-Z]*(\d+)")
_FAR_COLUMN = re.compile(rb" r=[\"']([A-Z]{2,})\d")
_SHARED_TEXT = re.compile(rb"t=[\"']s[\"'][^>]*>\s*<(?:\w+:)?v>(\d+)")
_MERGE = re.compile(rb"mergeCell ref=[\"']([A-Z]+)(\d+):([A-Z]+)(\d+)")


@dataclass(frozen=True)
class SheetSurvey:
    """What a quick pass over a sheet's XML shows."""

    is_sparse: bool = False
    merges: list[Merge] = field(default_factory=list)


def survey(path: Path, title: str) -> SheetSurvey:
    """Measure a sheet without building it, and refuse one whose texts are beyond the limit."""
    with zipfile.ZipFile(path) as archive:
        member = _member_of(archive, title)
        long_texts = _long_texts(archive)
        height, width, repeated, merges = 0, _LETTERS, 0, []
        for block in _blocks(archive, member):
            last = _REFERENCE.match(block, max(block.rfind(b' r="'), block.rfind(b" r='"), 0))
            height = max(height, int(last[1]) if last else 0)
            width = max([width, *map(_column_number, set(_FAR_COLUMN.findall(block)))])
            if long_texts:
                repeated += sum(long_texts.get(n, 0) for n in _SHARED_TEXT.findall(block))
            merges += [
                (
                    (int(top) - 1, _column_number(left) - 1),
                    (int(low) - 1, _column_number(right) - 1),
                )
                for left, top, right, low in _MERGE.findall(block)
            ]
        size = archive.getinfo(member).file_size
    refuse_large(path.name, repeated)
    is_wide = height * width > max(_HARMLESS_CELLS, size)
    return SheetSurvey(is_wide or repeated > _HARMLESS_BYTES + 2 * sum(long_texts.values()), merges)


def read_sparsely(path: Path, title: str, most: int, searched: int) -> pd.DataFrame:
    """The first `most` filled rows, in the columns that the first `searched` of them use."""
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook,
    ):
        sheet = workbook[title]
        sheet.reset_dimensions()  # or else every row is padded to the farthest cell
        rows = (
            (number, {column: cell for column, cell in enumerate(cells) if cell is not None})
            for number, cells in enumerate(sheet.iter_rows(values_only=True))
            if cells
        )
        filled = dict(islice((row for row in rows if row[1]), most))
    used = sorted({column for cells in islice(filled.values(), searched) for column in cells})
    refuse_large(path.name, 8 * len(used) * len(filled))
    columns = {}
    for column in used:
        texts = [cell_text(cells.get(column)) for cells in filled.values()]
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        distinct = pd.Index(list(codes), dtype=object)
        columns[column] = pd.Categorical.from_codes([codes[text] for text in texts], distinct)
    return pd.DataFrame(columns, list(filled))


def _member_of(archive: zipfile.ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    relation = next(value for name, value in sheet.items() if name.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in relations if each.get("Id") == relation)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _long_texts(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The size of each long shared text, by its number as cells write it."""
    member = next((n for n in archive.namelist() if n.lower() == "xl/sharedstrings.xml"), None)
    items = re.split(rb"<(?:\w+:)?si\b", archive.read(member))[1:] if member else []
    return {b"%d" % n: len(item) for n, item in enumerate(items) if len(item) > _LONG_TEXT}


def _blocks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """The member's bytes, cut only between rows."""
    with archive.open(member) as file:
        rest = b""
        while read := file.read(2**22):
            block, end, rest = (rest + read).rpartition(b"row>")
            yield block + end
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * _LETTERS**place for place, letter in enumerate(reversed(letters)))
