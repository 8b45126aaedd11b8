"""Nodes that a program sends as JSON, read as the same nodes in a file would be."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from gcb.errors import GraphError
from gcb.graph.cells import Cells
from gcb.graph.graph import UNLABELLED, Graph
from gcb.graph.limits import MAX_TEXT_LENGTH
from gcb.readers.cleaning import NO_VALUE, clean
from gcb.readers.columns import matching
from gcb.readers.listed_links import MAX_WEIGHT, Details, Listed, Way, links_from
from gcb.readers.options import Direction

_WAYS = {None: Way.UNSAID, "out": Way.FORWARD, "in": Way.BACKWARD}


def _as_id(given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise PydanticCustomError("id_type", "An id is a string or a whole number")
    if not (tidy := clean(str(given)).strip()):
        raise PydanticCustomError("id_empty", "An id cannot be empty")
    return tidy


Id = Annotated[str, BeforeValidator(_as_id, json_schema_input_type=str | int)]


def _as_cell(given: object) -> object:
    items = given if isinstance(given, list) else [given]
    if any(isinstance(item, list | dict) for item in items):
        raise PydanticCustomError("fact_type", "A fact is one value, a list of values, or null")
    return given


_Single = str | int | float | bool | None
Cell = Annotated[object, BeforeValidator(_as_cell, json_schema_input_type=_Single | list[_Single])]


class Link(BaseModel):
    """A link that says more than its other end. One with a type runs out, unless it says "in"."""

    model_config = ConfigDict(extra="forbid")  # a misspelt field would quietly change the answer

    id: Id
    type: str | None = Field(None, max_length=1000)
    direction: Literal["out", "in"] | None = None
    weight: float | None = Field(None, ge=0, le=MAX_WEIGHT, strict=True, allow_inf_nan=False)


def _as_link(given: object) -> object:
    return given if isinstance(given, dict | Link) else {"id": _as_id(given)}


AnyLink = Annotated[Link, BeforeValidator(_as_link, json_schema_input_type=str | int | Link)]


class Node(BaseModel):
    """One row to classify. It needs a title or a text; other fields are ignored."""

    id: Id | None = Field(None, description="Comes back with the answer; by default row-1, row-2…")
    title: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    links: list[AnyLink] | None = Field(
        None, fail_fast=True, description="Ids of nodes in this request, or in the model's graph"
    )
    facts: dict[str, Cell] | None = Field(
        None, description="A value, or null, for each column that the model reads"
    )

    @model_validator(mode="after")
    def _require_words(self) -> Self:
        if not self.model_fields_set & {"title", "text"}:
            raise PydanticCustomError("missing", 'A node needs the field "text" or "title"')
        return self


def graph_of(
    nodes: Sequence[Node], facts: Sequence[str] = (), direction: Direction | None = None
) -> Graph:
    """With the columns `facts`. Links to ids that no node has become `outside_links`."""
    row_of: dict[str, int] = {}
    for row, node in enumerate(nodes):
        if (first := row_of.setdefault(node.id or f"row-{row + 1}", row)) != row:
            raise GraphError(
                f"nodes[{row}].id: it is also the id of nodes[{first}]. Give each node its own id."
            )
    links = links_from(_listed(nodes, row_of), len(nodes), direction)
    return Graph(
        ids=list(row_of),
        titles=[_prose(node.title) for node in nodes],
        texts=[_prose(node.text) for node in nodes],
        labels=np.full(len(nodes), UNLABELLED),
        classes=(),
        edges=links.edges,
        arcs=links.arcs,
        outside_links=links.outside,
        columns={column: _cells(nodes, column) for column in facts},
        facts=tuple(facts),
        name="the request",
    )


def _listed(nodes: Sequence[Node], row_of: dict[str, int]) -> list[Listed]:
    links = [link for node in nodes for link in node.links or ()]
    if not links:
        return []
    ends = [(row, row_of.get(to.id, -1)) for row, n in enumerate(nodes) for to in n.links or ()]
    details = None
    if any(link.model_fields_set != {"id"} for link in links):
        names = Cells.of([clean(link.type or "").strip() for link in links])
        details = Details(
            names.codes.astype(np.int64),
            np.array([_WAYS[link.direction] for link in links], np.int8),
            np.array([1 if link.weight is None else link.weight for link in links], np.float32),
            names.values,
        )
    strangers = [link.id for link in links if link.id not in row_of]
    return [Listed(np.array(ends, np.int64), strangers, details)]


def _cells(nodes: Sequence[Node], column: str) -> Cells:
    from gcb.readers.cell_values import cells_of  # loads pandas, which other models do without
    from gcb.readers.table import cell_text

    written = []
    for row, node in enumerate(nodes):
        facts = node.facts or {}
        if len(keys := matching(column, facts)) != 1:
            raise GraphError(
                f"nodes[{row}].facts.{column}: this model reads that column. Send it with each "
                "node, as null where it is not known."
            )
        written.append(clean(cell_text(facts[keys[0]])).strip())
    return cells_of(written)


def _prose(given: str | None) -> str:
    text = clean(given or "").strip()
    return "" if text in NO_VALUE else text
