"""The roles that columns play, and the names that they usually have."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from gcb.errors import GraphError
from gcb.wording import listed


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Column names, for tables whose columns are not recognised.

    None means "recognise it", and "" means "there is no such column". Labels and links may be
    spread over several columns.
    """

    id: str | None = None
    title: str | None = None
    text: str | None = None
    label: str | tuple[str, ...] | None = None
    split: str | None = None
    keywords: str | None = None
    links: str | tuple[str, ...] | None = None  # in the node table: the ids that each node links to
    source: str | None = None
    target: str | None = None
    link_type: str | None = None  # this and the next are in the edge table
    link_weight: str | None = None
    facts: str | tuple[str, ...] = ()  # whose cells become concepts; never recognised unasked
    carry: str | tuple[str, ...] = ()  # kept, but not read by a model

    def names(self, role: str) -> tuple[str, ...]:
        """The columns that are named for a role; often none."""
        given = getattr(self, role) or ()
        return tuple(filter(None, [given] if isinstance(given, str) else given))


# For each role, patterns of `name_key`s, from the surest to the last resort.
_USUAL_NAMES = {
    "text": (
        "texts?",
        "raw ?texts?|abstract|description|body|contents?|document|message|(full|review) ?text",
        "summary|review|comment",
    ),
    "label": (
        "labels?",
        "(category|class|label|topic)( ?name)?|genres?|classification|categories|classes|topics",
        "(category|class|label) ?id|type|target",
    ),
    "id": ("ids?", "node( ?ids?)?|identifier|u?uid|key", ".+ (id|key)|pmid|doi", "name", "index"),
    "title": ("titles?", "headline|heading|.+ title", "name|subject|summary|short description"),
    "split": ("split", "data ?split|partition|subset|set"),
    "keywords": ("key ?words?", "tags|key ?phrases|author keywords"),
    "links": ("links", "links ?to|linked ids|neighbou?rs|cites|references|related( ids)?"),
    "source": ("source", "src|from|citing", "(source|src|from|citing|start)( .+)?"),
    "target": ("target", "dst|to|cited", "(target|dst|dest|destination|to|cited|end)( .+)?"),
}
_DETAIL_NAMES = {
    "link_type": (
        "(edge|link|relation|relationship|rel|dependency) ?(type|kind)( id)?|relation(ship)?",
        "type|kind|rel|interaction|predicate",
        "(edge |link )?(label|category|class)|.+ (type|kind)|(link|relation|type) name",
    ),
    "link_weight": (
        "(edge |link )?weights?",
        "strength",
        "value|count|similarity|score|w|.+ weight|weight (float|double|int|long)",
    ),
}
SURE_RANKS = 2  # a name of a later rank counts only if the column's content agrees
EDGE_ROLES = ("source", "target")
NODE_ROLES = tuple(role for role in _USUAL_NAMES if role not in EDGE_ROLES)
_HEADER_WORD = re.compile(
    "|".join(p for ranks in _USUAL_NAMES.values() for p in ranks[:SURE_RANKS])
)
_LINK_WORD = re.compile(
    r"link|parent|child|relat|\bcite[sd]\b|\bref(s|erence.*)?\b|depend|block|neighbo|reply|duplicate"
    r"|sub ?task|target|\bto\b|\bepic\b|similar|adjacen|friend|follow"
)


def name_key(name: str) -> str:
    """A name as lower-case words: `PaperID`, `paper_id` and `Paper ID (new)` give "paper id"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)\(.*\)", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def has_link_word(name: str) -> bool:
    """Whether a column's name suggests links."""
    return bool(_LINK_WORD.search(name_key(name)))


def known_names(cells: Iterable[str], chosen: Columns) -> int:
    """How many different cells of a row are column names that are usual or were asked for."""
    asked = {name_key(name) for role in asdict(chosen) for name in chosen.names(role)}
    keys = {name_key(cell) for cell in cells if len(cell) < 300}
    return sum(key in asked or _is_header_word(key) for key in keys if key)


def _is_header_word(key: str) -> bool:
    return key.count(" ") < 3 and bool(_HEADER_WORD.fullmatch(key))


def ranked(names: Iterable[str], role: str) -> list[list[str]]:
    """The names that are usual for a role, rank by rank; a rank may be empty."""
    keys = {name: name_key(name) for name in names}
    patterns = _USUAL_NAMES.get(role) or _DETAIL_NAMES[role]
    return [[name for name, key in keys.items() if re.fullmatch(p, key)] for p in patterns]


def best_named(names: Iterable[str], role: str) -> list[str]:
    """The names of the surest rank that has any."""
    return next(filter(None, ranked(names, role)), [])


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """The column of this name, or else all that spell it more loosely."""
    names, key = list(names), name_key(wanted)
    return [wanted] if wanted in names else [name for name in names if name_key(name) == key]


def asked_for(wanted: str, names: Sequence[str], role: str, table: str) -> list[str]:
    """The `matching` columns that the user named."""
    if matches := matching(wanted, names):
        return matches
    raise GraphError(
        f"{table} has no column {wanted!r} to read the {role} from; its columns are "
        f"{listed(names, 30)}."
    )
