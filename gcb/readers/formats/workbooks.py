"""Excel and OpenDocument workbooks."""

from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gcb.readers.formats.files import Options, Sheet, opening
from gcb.readers.table import (
    HEADER_SEARCH_ROWS,
    Table,
    cell_text,
    column_names,
    header_position,
    skipped_above,
)

_KIND = "a workbook"


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    with opening(path, _KIND), CalamineWorkbook.from_path(path) as workbook:
        titles = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    names = [path.name if len(titles) == 1 else f"{path.name} (sheet {t!r})" for t in titles]
    return [
        Sheet(title, name, partial(_read_sheet, path, title, name, options))
        for title, name in zip(titles, names, strict=True)
    ]


def _read_sheet(path: Path, title: str, name: str, options: Options, most: int) -> Table:
    with opening(path, _KIND), CalamineWorkbook.from_path(path) as workbook:
        knows_merges = path.suffix.lower() != ".ods"
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=knows_merges)
        above, left = sheet.start or (0, 0)
        rows = sheet.to_python(nrows=min(most + HEADER_SEARCH_ROWS, sheet.height))
    position = header_position((list(map(cell_text, row)) for row in rows), options.columns)
    if position is None:
        return Table(name, pd.DataFrame())
    # A cell merged down over several rows, often a label, is stored only in the first of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if knows_merges else ():
        if top - above > position and 0 <= column - left < len(rows[0]):
            for row in rows[top - above + 1 : bottom - above + 1]:
                row[column - left] = rows[top - above][column - left]
    header, body = tuple(map(cell_text, rows[position])), rows[position + 1 :][:most]
    first = above + position + 2
    index = pd.RangeIndex(first, first + len(body))
    frame = pd.DataFrame(body, index, column_names(header), dtype=object)
    notes = skipped_above(name, "row", above + position) if position else ()
    return Table(name, frame, "row", header, notes)
