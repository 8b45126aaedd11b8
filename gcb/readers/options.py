"""What a user may say about how to read a graph."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gcb.errors import GraphError
from gcb.readers.columns import Columns

LabelMode = Literal["one", "several"]
Direction = Literal["directed", "undirected"]
NO_HEADER = 0


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read_graph`, which describes them, checked."""

    columns: Columns = field(default_factory=Columns)
    class_names: Mapping[str, str] = field(default_factory=dict)
    labels: LabelMode | None = None
    direction: Direction | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    model_facts: tuple[str, ...] = ()  # the columns of a model that the rows are read for

    def __post_init__(self) -> None:
        if self.labels not in (None, "one", "several"):
            raise GraphError(f"labels is 'one' or 'several', not {self.labels!r}.")
        if self.direction not in (None, "directed", "undirected"):
            raise GraphError(f"direction is 'directed' or 'undirected', not {self.direction!r}.")
        if self.header_row is not None and self.header_row < NO_HEADER:
            raise GraphError(f"The header row counts from 1, or is 0 for none: {self.header_row}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise GraphError(
                f"{self.encoding!r} is not an encoding. Usual ones are utf-8, utf-16, cp1252 and "
                "shift_jis."
            ) from None
