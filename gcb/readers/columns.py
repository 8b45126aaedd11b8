"""Which column of a table holds what."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from gcb.errors import GraphError
from gcb.wording import listed


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names, for tables whose columns are not named as usual.

    None means "recognise it", and "" means "there is no such column".
    """

    id: str | None = None
    title: str | None = None
    text: str | None = None
    label: str | None = None
    split: str | None = None
    keywords: str | None = None
    links: str | None = None  # in the node table: the ids that each node links to
    source: str | None = None
    target: str | None = None


# For each role, patterns of `name_key`s, from the surest to the last resort. The first pattern
# that matches decides, and two matches of it are ambiguous. Earlier roles choose first.
_USUAL_NAMES = {
    "text": (
        "texts?",
        "raw ?texts?|abstract|description|body|contents?|document|message|(full|review) ?text",
        "summary|review|comment",
    ),
    "label": (
        "labels?",
        "(category|class|label|topic)( ?name)?|genre|classification",
        "(category|class|label) ?id|type|target",
    ),
    "id": ("ids?", "node( ?ids?)?|identifier|u?uid|key", ".+ (id|key)|pmid|doi", "name", "index"),
    "title": ("titles?", "headline|heading|.+ title", "name|subject|summary"),
    "split": ("split", "data ?split|partition|subset|set"),
    "keywords": ("key ?words?", "tags|key ?phrases|author keywords"),
    "links": ("links", "links ?to|linked ids|neighbou?rs|cites|references|related( ids)?"),
    "source": ("source", "src|from|citing", "(source|src|from|citing|start)( .+)?"),
    "target": ("target", "dst|to|cited", "(target|dst|dest|destination|to|cited|end)( .+)?"),
}
EDGE_ROLES = ("source", "target")
NODE_ROLES = tuple(role for role in _USUAL_NAMES if role not in EDGE_ROLES)
_HEADER_WORD = re.compile("|".join(p for patterns in _USUAL_NAMES.values() for p in patterns[:2]))


def name_key(name: str) -> str:
    """A name as lower-case words: `PaperID`, `paper_id` and `Paper ID (new)` give "paper id"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)\(.*\)", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def known_names(cells: Iterable[str], chosen: Columns) -> int:
    """How many different cells of a row are column names that are usual or were asked for."""
    asked = {name_key(name) for name in asdict(chosen).values() if name}
    keys = {name_key(cell) for cell in cells if len(cell) < 60}
    return sum(key in asked or bool(_HEADER_WORD.fullmatch(key)) for key in keys if key)


def candidates(
    names: Sequence[str], roles: Sequence[str], chosen: Columns, table: str
) -> dict[str, list[str]]:
    """For each role, the columns that fit it best: none, one, or several if it is ambiguous."""
    found = {
        role: _asked_for(wanted, names, role, table)
        for role in roles
        if (wanted := getattr(chosen, role)) is not None
    }
    for role in roles:
        if role not in found:
            # A name can be both the id and the title. No other column serves twice unasked.
            taken = {n for other, own in found.items() if len(own) == 1 for n in own}
            free = [n for n in names if n not in taken or _is_id_and_title(role, n, found)]
            matches = (
                [n for n in free if re.fullmatch(p, name_key(n))] for p in _USUAL_NAMES[role]
            )
            found[role] = next(filter(None, matches), [])
    return found


def _is_id_and_title(role: str, name: str, found: dict[str, list[str]]) -> bool:
    return role == "title" and [other for other, own in found.items() if name in own] == ["id"]


def _asked_for(wanted: str, names: Sequence[str], role: str, table: str) -> list[str]:
    if not wanted:
        return []
    if wanted in names:
        return [wanted]
    if matches := [name for name in names if name_key(name) == name_key(wanted)]:
        return matches
    raise GraphError(
        f"{table} has no column {wanted!r} to read the {role} from; its columns are "
        f"{listed(names, 30)}."
    )
