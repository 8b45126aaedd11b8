"""Settling which column plays each role, with the tables' contents in view."""

from dataclasses import dataclass, replace

import pandas as pd

from gcb.errors import GraphError
from gcb.graph.columns import EDGE_ROLES, NODE_ROLES, Columns, candidates, listed, name_key
from gcb.graph.links import is_headerless
from gcb.graph.table import Table, Tables

_SAMPLE_ROWS = 20  # a preview has as many, so it settles on the same columns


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
    if chosen.label is None and _are_names(nodes, found["label"]):
        # Gephi and yEd call a node's name its label, and keep the class in another column.
        others = [name for name in nodes.columns if name not in found["label"]]
        without = candidates(others, ["label"], Columns(), nodes.name)["label"]
        if without:
            title = found["title"] or (found["label"] if chosen.title is None else [])
            found |= {"label": without, "title": title}
    if chosen.links is None and _may_be_counts(nodes, found["links"]):
        found["links"] = []
    if edges is not None:
        ids = nodes.text(found["id"][0] if found["id"] else None)
        found |= _edge_columns(edges, chosen, ids)
    return Roles(tables, found)


def _sample(table: Table, column: str) -> pd.Series:
    return replace(table, frame=table.frame.head(_SAMPLE_ROWS)).text(column)


def _are_names(nodes: Table, label: list[str]) -> bool:
    return [*map(name_key, label)] == ["label"] and (
        (values := _sample(nodes, label[0])).is_unique and len(values) == _SAMPLE_ROWS
    )


def _may_be_counts(nodes: Table, links: list[str]) -> bool:
    """Bibliographic exports have columns of these names that count papers instead of listing."""
    if len(links) != 1 or name_key(links[0]) not in ("cites", "references"):
        return False
    return len(nodes) >= _SAMPLE_ROWS and nodes.text(links[0]).str.fullmatch(r"\d*").all()


def _edge_columns(edges: Table, chosen: Columns, ids: pd.Series) -> dict[str, list[str]]:
    if chosen.source is None and chosen.target is None and is_headerless(edges, ids):
        return {"source": edges.columns[:1], "target": edges.columns[1:2]}
    found = candidates(edges.columns, EDGE_ROLES, chosen, edges.name)
    # Edges have no direction, so two columns are the two ends whatever they are called.
    pair = [name for name in edges.columns if name != "index" and not name.startswith("column ")]
    spare = [name for name in pair if name not in found["source"] + found["target"]]
    if len(pair) == 2:
        found = {role: own or [spare.pop(0)] if own or spare else [] for role, own in found.items()}
    return found
