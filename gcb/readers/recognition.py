"""Settling which column plays each role, with the tables' contents in view."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import EDGE_ROLES, NODE_ROLES, Columns, candidates, name_key
from gcb.readers.links import is_headerless
from gcb.readers.table import Table, Tables
from gcb.wording import listed

_ENOUGH_TO_TELL = 20  # rows; in fewer, values may differ or repeat by chance


@dataclass(frozen=True)
class Roles:
    tables: Tables
    found: dict[str, list[str]]  # the columns that fit each role

    @property
    def columns(self) -> Columns:
        """None where no column fits, or several do."""
        return Columns(**{role: own[0] for role, own in self.found.items() if len(own) == 1})

    def doubt(self, role: str) -> str:
        """Why the role has no column, and what to do about it."""
        edges = self.tables.edges
        table = edges if edges is not None and role in EDGE_ROLES else self.tables.nodes
        if self.found[role]:
            cause = f"{table.name}: any of {listed(self.found[role], 10)} could be the {role}"
        else:
            cause = f"{table.name} has no {role} column"
        return f"{cause}; {table.columns_found}. Name the right one with --{role}-column."

    def require(self, role: str) -> str:
        if len(self.found[role]) != 1:
            raise GraphError(self.doubt(role))
        return self.found[role][0]


def recognise(tables: Tables, chosen: Columns) -> Roles:
    nodes, edges = tables.nodes, tables.edges
    if edges is not None and chosen.links is None:
        chosen = replace(chosen, links="")
    found = candidates(nodes.columns, NODE_ROLES, chosen, nodes.name)
    if chosen.id is None and _index_is_id(nodes, found):
        found["id"] = [nodes.index_column or ""]
    if chosen.title is None and _is_class_like(nodes, found["title"]):
        # A subject is an e-mail's title but a paper's class, and then it must not be model input.
        subject = (
            found["title"] if chosen.label is None and _keys(found["title"]) == ["subject"] else []
        )
        found |= {"label": found["label"] or subject, "title": []}
    if chosen.label is None and _keys(found["label"]) == ["label"]:
        # Gephi and yEd call a node's name its label, and keep the class in another column.
        others = [name for name in nodes.columns if name not in found["label"]]
        other = candidates(others, ["label"], Columns(), nodes.name)["label"]
        if other and _variety(nodes, found["label"][0]) > 0.9:
            title = found["title"] or (found["label"] if chosen.title is None else [])
            found |= {"label": other, "title": title}
    if chosen.links is None and _may_be_counts(nodes, found["links"]):
        found["links"] = []
    if edges is not None:
        ids = nodes.text(found["id"][0] if found["id"] else None)
        found |= _edge_columns(edges, chosen, ids)
    return Roles(tables, found)


def _keys(names: list[str]) -> list[str]:
    return list(map(name_key, names))


def _index_is_id(nodes: Table, found: dict[str, list[str]]) -> bool:
    is_free = nodes.index_column not in (None, *found["label"], *found["text"])
    return is_free and "id" not in _keys(found["id"])


def _variety(nodes: Table, column: str) -> float:
    """The share of a column's values that are distinct; NaN if there are too few to tell."""
    values = nodes.text(column)
    values = values[values != ""]
    return values.nunique() / len(values) if len(values) >= _ENOUGH_TO_TELL else math.nan


def _is_class_like(nodes: Table, title: list[str]) -> bool:
    return _keys(title) in (["subject"], ["name"]) and _variety(nodes, title[0]) < 0.25


def _may_be_counts(nodes: Table, links: list[str]) -> bool:
    """Bibliographic exports have columns of these names that count papers instead of listing."""
    if len(links) != 1 or name_key(links[0]) not in ("cites", "references"):
        return False
    return len(nodes) >= _ENOUGH_TO_TELL and nodes.text(links[0]).str.fullmatch(r"\d*").all()


def _edge_columns(edges: Table, chosen: Columns, ids: pd.Series) -> dict[str, list[str]]:
    if chosen.source is None and chosen.target is None and is_headerless(edges, ids):
        return {"source": edges.columns[:1], "target": edges.columns[1:2]}
    found = candidates(edges.columns, EDGE_ROLES, chosen, edges.name)
    # Edges have no direction, so two columns are the two ends whatever they are called.
    pair = edges.named_columns
    spare = [name for name in pair if name not in found["source"] + found["target"]]
    if len(pair) == 2:
        for role, name in zip(
            [role for role in EDGE_ROLES if not found[role]], spare, strict=False
        ):
            found[role] = [name]
    return found
