"""A table that is found but not read yet."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gcb.readers.table import Table


@dataclass(frozen=True)
class Request:
    """How a table is to be read."""

    most: int  # rows
    header_row: int | None = None  # counted from 1; None to look for it
    of_edges: bool = False  # its rows may then differ in length, as in an adjacency list


@dataclass(frozen=True)
class Sheet:
    """A table that is not read yet: a file, a sheet of a workbook, or a list in a JSON file."""

    title: str  # what the user called it, which may say whether it holds nodes or edges
    name: str  # for messages
    read: Callable[[Request], Table]
    files: tuple[Path, ...] = ()
