"""Objects inside records, as columns of their own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gcb.readers.columns import EDGE_ROLES, best_named, name_key

_DEEPEST = 4  # deeper objects stay whole
_NAME_FIELDS = ("name", "display name", "label", "value", "term", "tag")
_LISTED_FIELD = re.compile(rf"(.*\.)?({'|'.join(_NAME_FIELDS)}|title|.*id|key|number)")


def holds_objects(cells: Iterable[object]) -> bool:
    """Whether any cell is an object or a list of objects."""
    return any(isinstance(cell, dict) or _is_object_list(cell) for cell in cells)


def flattened(record: Mapping[Any, object], prefix: str = "") -> dict[str, object]:
    """`{"user": {"id": 1}}` as `{"user.id": 1}`; of a list of objects, their names and ids."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST:
            flat |= flattened(value, f"{name}.")
        elif _is_object_list(value):
            flat |= _listed_fields(name, value)
        else:
            flat[name] = value
    return flat


def plain_names(columns: list[str]) -> dict[str, str]:
    """Shorter names for flattened columns: `fields.summary` is `summary`, `topic.name` `topic`.

    The columns that are given one name are to be merged.
    """
    inside: defaultdict[str, list[str]] = defaultdict(list)
    for column in columns:
        parent, _, field = column.rpartition(".")
        inside[parent].append(field)
    wrappers = [] if _is_record(inside[""]) else [p for p in inside if _is_record(inside[p])]
    wrapper = min(
        wrappers, key=lambda parent: (parent.count("."), -len(inside[parent])), default=""
    )

    names = {}
    for column in columns:
        parent, _, field = column.rpartition(".")
        name = (
            parent
            if parent not in ("", wrapper) and field == _name_field(inside[parent])
            else column
        )
        short = name.removeprefix(f"{wrapper}.") if wrapper else name
        names[column] = name if short in inside[""] else short
    return names


def _is_record(fields: list[str]) -> bool:
    fields = [field for field in fields if name_key(field) != "name"]
    has_words = best_named(fields, "text") or best_named(fields, "title")
    return bool(has_words) or all(best_named(fields, role) for role in EDGE_ROLES)


def _name_field(fields: list[str]) -> str | None:
    """The field that stands for an object."""
    by_key = {name_key(field): field for field in fields}
    found = (by_key[key] for key in _NAME_FIELDS if key in by_key)
    return next(found, fields[0] if len(fields) == 1 else None)


def _is_object_list(cell: object) -> bool:
    return isinstance(cell, list | np.ndarray) and len(cell) > 0 and isinstance(cell[0], dict)


def _listed_fields(name: str, items: Any) -> dict[str, list[object]]:
    fields: defaultdict[str, list[object]] = defaultdict(list)
    for item in items:
        flat = flattened(item) if isinstance(item, dict) else {"name": item}
        for field, value in flat.items():
            key = ".".join(map(name_key, field.split(".")))
            if value is not None and _LISTED_FIELD.fullmatch(key):
                fields[f"{name}.{field}"].append(value)
    return fields
