"""Which column of a table holds what."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names, for tables whose columns are not named as usual. None means "recognise it"."""

    id: str | None = None
    title: str | None = None
    text: str | None = None
    label: str | None = None
    split: str | None = None
    keywords: str | None = None
    links: str | None = None  # in the node table: the ids that each node links to
    source: str | None = None
    target: str | None = None
