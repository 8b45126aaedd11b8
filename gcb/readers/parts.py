"""One table that is kept as several: a file or sheet for each split, shards, or partitions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import best_named, name_key
from gcb.readers.headers import with_header_settled
from gcb.readers.options import Options
from gcb.readers.sheets import Request, Sheet
from gcb.readers.splits import SPLIT_WORDS
from gcb.readers.table import Table, as_text
from gcb.wording import counted, listed

Values = Mapping[str, str]  # what a part's name says about all its rows, by column

_SHARD = re.compile(r"\b\d+ of \d+\b.*|\bpart \d+\b.*")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def folder_values(name: str) -> Values:
    """What a folder such as `year=2024` or `train` says; nothing for any other."""
    column, equals, value = name.partition("=")
    if equals and column:
        return {unquote(column): "" if value == _NO_PARTITION else unquote(value)}
    return {"split": name} if name.lower() in SPLIT_WORDS else {}


def with_parts_joined(sheets: list[Sheet], options: Options) -> list[Sheet]:
    """Sheets whose titles differ only in a split's word or a shard's number become one."""
    groups: defaultdict[str | int, list[tuple[Sheet, Values]]] = defaultdict(list)
    for position, sheet in enumerate(sheets):
        words = _SHARD.sub("", name_key(sheet.title)).split()
        splits = [word for word in words if word in SPLIT_WORDS]
        rest = " ".join(word for word in words if word not in (*splits, "set"))
        is_part = len(splits) == 1 or _SHARD.search(name_key(sheet.title))
        groups[rest if is_part else position].append(
            (sheet, {"split": splits[0]} if splits else {})
        )

    found = []
    for shared, parts in groups.items():
        if len({sheet.title for sheet, _ in parts}) < max(len(parts), 2):
            found += [sheet for sheet, _ in parts]  # alone, or one table saved in two formats
            continue
        if len({values.get("split") for _, values in parts}) == 1:
            parts = [(sheet, {}) for sheet, _ in parts]
        titles = " + ".join(dict.fromkeys(values.get("split", "parts") for _, values in parts))
        name = " + ".join(sheet.name for sheet, _ in parts[:3]) + " + …" * (len(parts) > 3)
        found.append(joined(f"{shared} {titles}".strip(), name, parts, options))
    return found


def joined(title: str, name: str, parts: Sequence[tuple[Sheet, Values]], options: Options) -> Sheet:
    """The parts as one table, with a column for each thing that their names say."""
    files = tuple(file for sheet, _ in parts for file in sheet.files)
    return Sheet(title, name, partial(_read, name, parts, options), files)


def _read(
    name: str, parts: Sequence[tuple[Sheet, Values]], options: Options, request: Request
) -> Table:
    tables: list[Table] = []
    left = request.most
    for sheet, values in parts:
        table = sheet.read(replace(request, most=max(left, 1)))
        if not request.of_edges:
            table = with_header_settled(table, options.columns, request.header_row)
        left -= len(table)
        if len(table) or not tables:
            tables.append(_with_values(table, values))
    frames = _aligned(tables)

    starts = [0]
    for frame in frames[:-1]:
        starts.append(starts[-1] + (int(frame.index[-1]) if len(frame) else 0))
    shifted = [frame.set_axis(frame.index + n) for frame, n in zip(frames, starts, strict=True)]
    said = sorted({column for _, values in parts for column in values})
    note = f"Read {counted(len(parts), 'part')} as one table"
    note += f"; their names give {listed(said)}." if said else "."
    return replace(
        tables[0],
        name=name,
        frame=pd.concat(shifted),
        header=tables[0].header if request.of_edges else (),
        notes=(note, *(note for table in tables for note in table.notes)),
        parts=tuple(zip(starts, (table.name for table in tables), strict=True)),
        doubt=next(filter(None, (table.doubt for table in tables)), None),
    )


def _with_values(table: Table, values: Values) -> Table:
    """A table's own column wins over what its name says."""
    own = {*table.columns, *(["split"] if "split" in map(name_key, table.columns) else [])}
    added = {column: value for column, value in values.items() if column not in own}
    return replace(table, frame=table.frame.assign(**added))


def _aligned(tables: list[Table]) -> list[pd.DataFrame]:
    """The same columns in each. A part may lack some, as a test file lacks labels, but no text."""
    widest = max(tables, key=lambda table: len(table.columns))
    spelling = {column.lower(): column for column in widest.columns}
    frames = []
    for table in tables:
        frame = table.frame
        if table.columns != widest.columns:
            frame = frame.rename(columns=lambda column: spelling.get(column.lower(), column))
        lacking = [column for column in widest.columns if column not in frame]
        is_renamed = not set(frame.columns) <= set(widest.columns)
        if lacking and (is_renamed or best_named(lacking, "text") or table.header_row == 0):
            raise GraphError(
                f"{table.name} and {widest.name} are parts of one table, but the first has the "
                f"columns {listed(table.columns, 10)} and the second {listed(widest.columns, 10)}. "
                "Give them the same columns, or name one file."
            )
        frames.append(frame)

    for column in dict.fromkeys(column for frame in frames for column in frame):
        cells = [frame.get(column, pd.Series("", frame.index, "str")) for frame in frames]
        if any(isinstance(part.dtype, pd.CategoricalDtype) for part in cells):
            cells = [part.astype("category") for part in cells]
            kind = pd.CategoricalDtype(list({v: 0 for part in cells for v in part.cat.categories}))
            cells = [part.cat.set_categories(kind.categories) for part in cells]
        elif len({part.dtype for part in cells}) > 1:  # pandas would turn long numbers to floats
            cells = list(map(as_text, cells))
        frames = [frame.assign(**{column: part}) for frame, part in zip(frames, cells, strict=True)]
    return frames
