"""Tables as files in which users' text stays text."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import astuple, fields
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from gcb.errors import GCBError
from gcb.experiments.leakage_curves import Leakage, Mean
from gcb.readers.escapes import escaped
from gcb.readers.table import column_names

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 2**20, 2**14, 32_767
# A workbook writes a character that XML lacks as _x0001_, and so must escape text of that form.
_NEEDS_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_NOT_WRITTEN = (".xls", ".xlsm", ".xlsb", ".ods", ".json", ".jsonl", ".gz", ".zip")


def encoder_for(path: Path) -> Callable[[pd.DataFrame], bytes]:
    """The format that a file's ending asks for; CSV if it names none."""
    suffix = path.suffix.lower()
    if suffix in _NOT_WRITTEN:
        raise GCBError(f"GCB writes no {suffix} files; end the name in .csv, .parquet or .xlsx.")
    if suffix == ".xlsx":
        return to_xlsx
    return to_parquet if suffix in (".parquet", ".pq") else to_csv


def write_parts(frames: Iterable[pd.DataFrame], path: Path, file: BinaryIO) -> None:
    """One table from its parts, in the format of `path`. Only a workbook is held whole."""
    encode = encoder_for(path)
    if encode is to_csv:
        for number, frame in enumerate(frames):
            file.write(to_csv(frame, with_header=not number))
    elif encode is to_parquet:
        import pyarrow as pa
        import pyarrow.parquet as pq

        tables = (pa.Table.from_pandas(_named(frame), preserve_index=False) for frame in frames)
        first = next(tables)
        with pq.ParquetWriter(file, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
    else:
        file.write(encode(pd.concat(frames)))


def to_csv(frame: pd.DataFrame, *, for_excel: bool = False, with_header: bool = True) -> bytes:
    """UTF-8; `for_excel` adds the byte-order mark without which Excel garbles accents."""
    header = escaped(pd.Series(frame.columns, dtype=str)).tolist()
    columns = (frame.iloc[:, at] for at in range(len(header)))
    safe = [cells if pd.api.types.is_numeric_dtype(cells) else escaped(cells) for cells in columns]
    text: str = pd.DataFrame(dict(enumerate(safe))).to_csv(
        index=False, header=with_header and header, lineterminator="\r\n"
    )
    return text.encode("utf-8-sig" if for_excel else "utf-8")


def to_parquet(frame: pd.DataFrame) -> bytes:
    """With a number added to a repeated column name, which Parquet does not allow."""
    content: bytes = _named(frame).to_parquet(index=False)
    return content


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(column_names(frame.columns), axis="columns")


def to_xlsx(frame: pd.DataFrame) -> bytes:
    """One sheet, whose text cells are typed as text, so that `=A1` and `007` stay as they are."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    texts = frame.select_dtypes(exclude=["number", "bool"])
    longest = max((cells.astype("str").str.len().max() for _, cells in texts.items()), default=0)
    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS or longest > _CELL_LENGTH:
        raise GCBError(
            f"A sheet holds {_SHEET_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} cells of "
            f"{_CELL_LENGTH:,} characters, and this table is larger. Write .parquet or .csv."
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, _NEEDS_CODE.sub(lambda m: f"_x{ord(m[0]):04X}_", value))
        text.data_type, text.number_format = "s", "@"
        return text

    sheet.append(list(map(cell, frame.columns)))
    for row in frame.itertuples(index=False, name=None):
        sheet.append(list(map(cell, row)))
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def leakage_csv(checks: list[tuple[Leakage, bool]]) -> bytes:
    """Each check comes with whether it is from before the model's latest edits."""
    rows = [(one.recipe, *astuple(mean), stale) for one, stale in checks for mean in one.means]
    columns = ["recipe", *(field.name for field in fields(Mean)), "stale"]
    return to_csv(pd.DataFrame(rows, columns=columns).round(2))
