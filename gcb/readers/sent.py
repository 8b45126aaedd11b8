"""Nodes that a program sends as JSON, read as the same nodes in a file would be."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from gcb.errors import GraphError
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import UNLABELLED, Graph, undirected
from gcb.graph.limits import MAX_TEXT_LENGTH
from gcb.readers.cleaning import NO_VALUE, clean


def _as_id(given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise PydanticCustomError("id_type", "An id is a string or a whole number")
    if not (tidy := clean(str(given)).strip()):
        raise PydanticCustomError("id_empty", "An id cannot be empty")
    return tidy


Id = Annotated[str, BeforeValidator(_as_id, json_schema_input_type=str | int)]


class Node(BaseModel):
    """One row to classify. It needs a title or a text; other fields are ignored."""

    id: Id | None = Field(None, description="Comes back with the answer; by default row-1, row-2…")
    title: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    links: list[Id] | None = Field(
        None, fail_fast=True, description="Ids of nodes in this request, or in the model's graph"
    )

    @model_validator(mode="after")
    def _require_words(self) -> Self:
        if not self.model_fields_set & {"title", "text"}:
            raise PydanticCustomError("missing", 'A node needs the field "text" or "title"')
        return self


def graph_of(nodes: Sequence[Node]) -> Graph:
    """Links to ids that are not among the nodes become `outside_links`."""
    row_of: dict[str, int] = {}
    for row, node in enumerate(nodes):
        if (first := row_of.setdefault(node.id or f"row-{row + 1}", row)) != row:
            raise GraphError(
                f"nodes[{row}].id: it is also the id of nodes[{first}]. Give each node its own id."
            )
    links = {(row, other) for row, node in enumerate(nodes) for other in node.links or ()}
    return Graph(
        ids=list(row_of),
        titles=[_prose(node.title) for node in nodes],
        texts=[_prose(node.text) for node in nodes],
        labels=np.full(len(nodes), UNLABELLED),
        classes=(),
        edges=undirected([(row, row_of[other]) for row, other in links if other in row_of]),
        outside_links=sorted(
            OutsideLink(row, other) for row, other in links if other not in row_of
        ),
        name="the request",
    )


def _prose(given: str | None) -> str:
    text = clean(given or "").strip()
    return "" if text in NO_VALUE else text
