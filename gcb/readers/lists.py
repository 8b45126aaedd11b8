"""Cells that hold several values: keywords, labels, or the ids that a node links to."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress

import pandas as pd

from gcb.readers.cleaning import NO_VALUE
from gcb.readers.table import cell_text

_SEPARATORS = ";|\n,"
_QUOTED_ITEMS = re.compile(r"""[\[{]\s*['"].*['"]\s*[\]}]""", re.DOTALL)


def keywords_in(cells: pd.Series) -> list[tuple[str, ...]]:
    """A keyword may hold a comma where semicolons separate them, so one separator is used."""
    items = _splitter(_occurring(_SEPARATORS, cells)[:1] or ";")
    shared: dict[str, str] = {}
    return [
        () if cell in NO_VALUE else tuple(shared.setdefault(word, word) for word in items(cell))
        for cell in cells
    ]


def id_splitter(cells: pd.Series, ids: pd.Series) -> Callable[[str], list[str]]:
    """Split at the marks that `cells` use and no id contains; at spaces only if there is none."""
    used = _occurring(_SEPARATORS, cells) or " "
    in_ids = _occurring(used, ids)
    return _splitter("".join(mark for mark in used if mark not in in_ids) or ";")


def list_items(cell: str) -> list[str] | None:
    """The items of a cell that is a list as JSON, Python or SQL prints it; None for any other."""
    if re.fullmatch(r"(<[^<>]+>)+", cell):  # tags, as Stack Exchange writes them
        return cell[1:-1].split("><")
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    if (items := _quoted_items(cell)) is not None:
        return [item.strip() for item in items if item.strip()]
    inside = cell[1:-1]
    if re.search(r"[\[\]{}]", inside):  # as in "[UI] menus [old]"
        return None
    parts = inside.split() if re.fullmatch(r"[-\d.\s]*", inside) else inside.split(",")
    return [item for part in parts if (item := re.sub(r"(?<=\d)\.$", "", part.strip(' "')))]


def link_objects(cell: str) -> list[dict[str, str]] | None:
    """The items of a JSON list such as `["a", {"id": "b", "type": "cites"}]`, as objects."""
    if cell[:1] != "[" or '"id"' not in cell:
        return None
    with suppress(ValueError, RecursionError):
        items = (item if isinstance(item, dict) else {"id": item} for item in json.loads(cell))
        texts = ({key: cell_text(value).strip() for key, value in item.items()} for item in items)
        return [item for item in texts if item.get("id")]
    return None


def _occurring(marks: str, cells: pd.Series) -> str:
    return "".join(mark for mark in marks if cells.str.contains(mark, regex=False).any())


def _splitter(separators: str) -> Callable[[str], list[str]]:
    at_separators = re.compile(f"[{re.escape(separators)}]").split

    def items(cell: str) -> list[str]:
        if (links := link_objects(cell)) is not None:
            return [link["id"] for link in links]
        parts = _quoted_items(cell)
        if parts is None:
            bracketed = cell[:1] + cell[-1:] in ("[]", "{}")  # as Python, NumPy or SQL print lists
            parts = [p.strip(' "') for p in at_separators(cell[1:-1])] if bracketed else None
        return [item for part in parts or at_separators(cell) if (item := part.strip())]

    return items


def _quoted_items(cell: str) -> list[str] | None:
    if not _QUOTED_ITEMS.fullmatch(cell):
        return None
    cell = f"[{cell[1:-1]}]"
    with suppress(ValueError, RecursionError):
        return list(map(cell_text, json.loads(cell)))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # NumPy prints no commas, and Python would join such neighbours into one string.
        return list(map(cell_text, ast.literal_eval(re.sub(r"'\s+'", "', '", cell))))
    return None
