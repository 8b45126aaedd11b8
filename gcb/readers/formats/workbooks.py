"""Excel and OpenDocument workbooks."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gcb.readers.formats.files import opening
from gcb.readers.formats.sparse_sheets import Merge, SheetSurvey, read_sparsely, survey
from gcb.readers.headers import header_position, rows_to_search, skipped_above
from gcb.readers.options import Options
from gcb.readers.sheets import Request, Sheet
from gcb.readers.table import Table, cell_text, column_names

_KIND = "a workbook"


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    """The visible worksheets, and a hidden one that is asked for."""
    with opening(path, _KIND), CalamineWorkbook.from_path(path) as workbook:
        titles = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == options.sheet)
        ]
    names = [path.name if len(titles) == 1 else f"{path.name} (sheet {t!r})" for t in titles]
    return [
        Sheet(
            path.stem if len(titles) == 1 and not options.sheet else title,
            name,
            partial(_read_sheet, path, title, name, options),
        )
        for title, name in zip(titles, names, strict=True)
    ]


def _read_sheet(path: Path, title: str, name: str, options: Options, request: Request) -> Table:
    searched = rows_to_search(request.header_row)
    with opening(path, _KIND):
        found = survey(path, title) if path.suffix.lower() in (".xlsx", ".xlsm") else SheetSurvey()
        if found.is_sparse:
            grid, merges = (
                read_sparsely(path, title, request.most + searched, searched),
                found.merges,
            )
        else:
            grid, merges = _read_densely(path, title, request.most + searched)

    # Positions count from the sheet's first filled row, and `header_row` from its top.
    above = 0 if request.header_row or grid.empty else grid.index[0]
    first = grid.reindex(range(above, above + searched)).to_numpy().tolist()
    rows = [list(map(cell_text, row)) for row in first]
    position = header_position(rows, options.columns, request, name)
    if position is None:
        return Table(name, pd.DataFrame())
    header_at = above + position
    # A cell merged down over several rows, often a label, is stored only in the first of them.
    for (top, column), (bottom, _) in merges:
        if header_at < top < bottom and top in grid.index and column in grid:
            grid.loc[top:bottom, column] = grid.at[top, column]
    body = grid.loc[header_at + 1 :].iloc[: request.most]
    frame = body.set_axis(body.index + 1).set_axis(column_names(rows[position]), axis="columns")
    notes = skipped_above(name, "row", header_at) if header_at > grid.index[0] else ()
    return Table(name, frame, "row", tuple(rows[position]), notes, header_row=header_at + 1)


def _read_densely(path: Path, title: str, most: int) -> tuple[pd.DataFrame, list[Merge]]:
    """The cells, with the sheet's rows and columns counted from 0, and the merged ranges."""
    with CalamineWorkbook.from_path(path) as workbook:
        knows_merges = path.suffix.lower() != ".ods"
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=knows_merges)
        rows: list[list[Any]] = sheet.to_python(nrows=min(most, sheet.height))
    above, left = sheet.start or (0, 0)
    index, columns = range(above, above + len(rows)), range(left, left + sheet.width)
    grid = pd.DataFrame(rows, index, columns, dtype=object)
    used = [any(row[at] != "" for row in rows) for at in range(sheet.width)]
    grid = grid if all(used) else grid.loc[:, used]  # thousands may lie before a stray cell
    return grid, sheet.merged_cell_ranges if knows_merges else []
