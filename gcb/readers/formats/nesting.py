"""Objects inside records, as columns of their own."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gcb.readers.columns import EDGE_ROLES, best_named, has_link_word, name_key, ranked
from gcb.readers.table import cell_text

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
        if name == "facts" and isinstance(value, dict):  # as the endpoint takes columns
            flat = flattened(value) | flat
        elif isinstance(value, dict) and prefix.count(".") < _DEEPEST:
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
    items = cell if isinstance(cell, list) else cell[:1] if isinstance(cell, np.ndarray) else ()
    return any(isinstance(item, dict) for item in items)


def _listed_fields(name: str, items: Any) -> dict[str, object]:
    """Links that say more than an id stay objects, in the text that `link_objects` reads."""
    fields: defaultdict[str, list[object]] = defaultdict(list)
    are_links = has_link_word(name.rpartition(".")[2])
    for item in items:
        flat = flattened(item) if isinstance(item, dict) else {"id" if are_links else "name": item}
        details = _without_details(flat) if are_links else {}
        for field, value in flat.items():
            key = ".".join(map(name_key, field.split(".")))
            if value is not None and _LISTED_FIELD.fullmatch(key):
                way = {"direction": "in"} if key.startswith(("inward", "incoming")) else {}
                link = {"id": cell_text(value)} | way | details if details else value
                fields[f"{name}.{field}"].append(link)
    return {
        field: json.dumps(own, default=cell_text) if holds_objects(own) else own
        for field, own in fields.items()
    }


def _without_details(link: dict[str, object]) -> dict[str, str]:
    """Takes a link's type, direction and weight out of its fields, and returns them."""
    details = {}
    for field in list(link):
        key, _, inner = field.partition(".")
        is_type = name_key(key) in ("type", "kind", "rel") or any(ranked([key], "link_type")[0])
        if is_type or name_key(key) in ("direction", "weight"):
            value = cell_text(link.pop(field))
            if value and name_key(inner) in ("", *_NAME_FIELDS):
                details["type" if is_type else name_key(key)] = value
    return details
