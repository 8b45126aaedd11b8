"""Excel and OpenDocument workbooks."""

from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gcb.graph.formats.files import Options, Sheet, opening
from gcb.graph.table import (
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
        sheet = workbook.get_sheet_by_name(title)
        above = sheet.start[0] if sheet.start else 0
        rows = sheet.to_python(nrows=min(most + HEADER_SEARCH_ROWS, sheet.height))
    position = header_position((list(map(cell_text, row)) for row in rows), options.columns)
    if position is None:
        return Table(name, pd.DataFrame())
    header, body = tuple(map(cell_text, rows[position])), rows[position + 1 :][:most]
    first = above + position + 2
    index = pd.RangeIndex(first, first + len(body))
    frame = pd.DataFrame(body, index, column_names(header), dtype=object)
    notes = skipped_above(name, "row", above + position) if position else ()
    return Table(name, frame, "row", header, notes)
