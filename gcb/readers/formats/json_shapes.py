"""The ways in which one JSON object holds tables: wrapped, by column, by id, or as a network."""

from collections.abc import Iterable
from typing import Any

from gcb.readers.columns import EDGE_ROLES, Columns, best_named, known_names, name_key
from gcb.readers.formats.nesting import flattened
from gcb.readers.table import DECLARED_DIRECTION

Record = dict[str, Any]
_DEEPEST = 4
_EDGE_TITLES = ("edges", "links")


def tables_in(document: object, *, is_line: bool) -> dict[str, list[Record]]:
    """The object's tables by their keys; none if it is itself a record.

    is_line: whether the file's ending promises a record on each line.
    """
    if not isinstance(document, dict):
        return {}
    if records := _as_records(document, is_line):
        return {"": records}
    tables = _tables_under({key: value for key, value in document.items() if key != "schema"}, 0)
    fields = flattened({key: value for key, value in document.items() if value is not None})
    own = [name for name, value in fields.items() if isinstance(value, str)]
    holds_nodes = "nodes" in tables or any(_has_words(flattened(t[0])) for t in tables.values())
    if (_has_words(own) and (is_line or not holds_nodes)) or (is_line and not holds_nodes):
        return {}
    return _with_direction(_as_network(tables, document), document) if "nodes" in tables else tables


def edge_record(cells: list[Any]) -> Record:
    """Of an edge that is a list: its ends, and then an object of attributes or further cells."""
    record = dict(zip(EDGE_ROLES, cells, strict=False))
    for at, cell in enumerate(cells[2:], 3):
        record = (cell if isinstance(cell, dict) else {f"column {at}": cell}) | record
    return record


def adjacency_records(document: object) -> list[Record]:
    """The edges of an object that gives each node its neighbours; none for any other."""
    if not isinstance(document, dict) or any(best_named(list(document)[:9], r) for r in EDGE_ROLES):
        return []
    edges = []
    for node, ends in document.items():
        if isinstance(ends, list) and all(isinstance(end, str) for end in ends):
            edges += [edge_record([node, end]) for end in ends]
        elif ends == {} or (isinstance(ends, dict) and _all_are(ends, dict)):
            edges += [edge_record([node, *end]) for end in ends.items()]
        else:
            return []
    # A few lists of one length are more likely the columns of a table.
    is_table = len(document) < 5 and len(set(map(len, document.values()))) == 1
    return [] if is_table and not any(edge["target"] in document for edge in edges) else edges


def _has_words(fields: Iterable[str]) -> bool:
    names = [field.rpartition(".")[2] for field in fields]
    return bool(best_named(names, "text")) or "title" in map(name_key, names)


def _tables_under(holder: Record, depth: int) -> dict[str, list[Record]]:
    tables: dict[str, list[Record]] = {}
    for key, value in holder.items():
        found: dict[str, list[Record]] = {}
        if _all_are(value, dict) and isinstance(value, list):
            found = {} if "href" in value[0] else {key: value}  # an API's links to its other pages
        elif key in _EDGE_TITLES and _all_are(value, list) and isinstance(value, list):
            found = {key: list(map(edge_record, value))}
        elif isinstance(value, dict) and depth < _DEEPEST:
            records = _as_records(value, is_line=False)
            is_table = records and (key in ("nodes", *_EDGE_TITLES) or _has_words(records[0]))
            found = {key: records} if is_table else _tables_under(value, depth + 1)
        tables |= {f"{key}.{t}" if t in tables else t: rows for t, rows in found.items()}
    return tables


def _all_are(values: Any, kind: type) -> bool:
    items = values.values() if isinstance(values, dict) else values
    return (
        isinstance(values, dict | list) and bool(items) and all(isinstance(v, kind) for v in items)
    )


def _as_records(holder: Record, is_line: bool) -> list[Record]:
    """The shapes that `DataFrame.to_json` and dictionaries of lists have."""
    if isinstance(holder.get("columns"), list) and _all_are(holder.get("data"), list):
        names = [c.get("name") if isinstance(c, dict) else c for c in holder["columns"]]
        rows = [dict(zip(map(str, names), row, strict=True)) for row in holder["data"]]
        return _indexed(holder["index"], rows) if "index" in holder else rows
    if is_line:
        return []
    values = list(holder.values())
    if _all_are(holder, list) and len(set(map(len, values))) == 1:
        if not any(column and isinstance(column[0], dict) for column in values[:1]):
            return [dict(zip(holder, row, strict=True)) for row in zip(*values, strict=True)]
    elif _all_are(holder, dict):
        inner = list(dict.fromkeys(key for value in values for key in value))
        outer_known, inner_known = (known_names(k[:200], Columns()) for k in (list(holder), inner))
        same_keys = all(len(value) == len(inner) for value in values)
        if same_keys and len(holder) > 1 and (outer_known, len(inner)) > (inner_known, len(holder)):
            rows = [{name: column[row] for name, column in holder.items()} for row in inner]
            return _indexed(inner, rows)
        if len(holder) > 1 and (same_keys or len(inner) < sum(map(len, values)) / 1.5):
            return _indexed(list(holder), values, name="id")
    return []


def _indexed(index: list[Any], rows: list[Record], name: str = "index") -> list[Record]:
    if name == "index" and index == list(map(str, range(len(rows)))):
        return rows
    name = "index" if name in map(name_key, rows[0]) else name
    return [{name: key} | row for key, row in zip(index, rows, strict=True)]


def _with_direction(tables: dict[str, list[Record]], document: Record) -> dict[str, list[Record]]:
    """A network says once whether its edges are directed."""
    inner = document.get("graph")
    directed = document.get("directed", inner.get("directed") if isinstance(inner, dict) else None)
    if isinstance(directed, bool):
        for title in tables.keys() & _EDGE_TITLES:
            if directed or any(len(edge) != 2 for edge in tables[title]):
                for edge in tables[title]:
                    edge[DECLARED_DIRECTION] = str(directed)
    return tables


def _as_network(tables: dict[str, list[Record]], document: Record) -> dict[str, list[Record]]:
    nodes = tables["nodes"]
    if _all_are(document.get("adjacency"), list):  # as networkx's adjacency_data writes it
        pairs = zip(nodes, document["adjacency"], strict=True)
        edges = [
            {key: value for key, value in end.items() if key != "id"}
            | {"source": node["id"], "target": end["id"]}
            for node, ends in pairs
            for end in ends
        ]
        return tables | ({"edges": edges} if edges else {})
    # D3 counts nodes from 0 where they have no ids.
    edges = next((tables[title] for title in _EDGE_TITLES if title in tables), [])
    if edges and best_named(flattened(nodes[0]), "id") in ([], ["name"]):
        positions = {str(position) for position in range(len(nodes))}
        ends = {str(edge.get(end)) for edge in edges for end in ("source", "target")}
        if ends <= positions and not ends <= {str(node.get("name")) for node in nodes}:
            return tables | {"nodes": [{"id": n} | node for n, node in enumerate(nodes)]}
    return tables
