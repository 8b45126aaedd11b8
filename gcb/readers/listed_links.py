"""From links as they are listed to those of a Graph. Importing this loads no table library."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats, Mask
from gcb.graph.arcs import Arcs, LinkType, OutsideLink
from gcb.graph.graph import Rows, undirected
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.options import Direction
from gcb.wording import counted, listed

MAX_TYPES = 50
MAX_WEIGHT = 1e30  # sums of them still fit single precision
_BOTH_WAYS = 0.9  # the share of a type's links that have a reverse, from which it is undirected
_NO_TYPE = {*map(str.casefold, NO_VALUE), "edge", "link", "links", "relationship"}
_PLAIN = LinkType("", False)


class Way(IntEnum):
    """What a file says of one link's direction."""

    UNSAID = 0
    NONE = 1
    FORWARD = 2
    BACKWARD = 3


@dataclass(frozen=True, eq=False)
class Details:
    """What is said of each listed link beside its ends."""

    of_name: Rows  # index into `names`
    ways: NDArray[np.int8]
    weights: Floats
    names: tuple[str, ...]  # of types, as written

    @classmethod
    def alike(cls, size: int, name: str = "") -> Self:
        """Of links that have one type, and no direction or weight of their own."""
        ones = np.ones(size, np.float32)
        return cls(np.zeros(size, np.int64), np.zeros(size, np.int8), ones, (name,))

    @classmethod
    def joined(cls, parts: Sequence["Details"]) -> Self:
        """One list after another."""
        starts = np.cumsum([0, *(len(part.names) for part in parts)])
        return cls(
            np.concatenate([p.of_name + at for p, at in zip(parts, starts, strict=False)]),
            np.concatenate([part.ways for part in parts]),
            np.concatenate([part.weights for part in parts]),
            tuple(name for part in parts for name in part.names),
        )

    def take(self, which: Rows | Mask) -> Self:
        """Of some of the links."""
        return type(self)(self.of_name[which], self.ways[which], self.weights[which], self.names)


@dataclass(frozen=True, eq=False)
class Listed:
    """The links of one table that have a node at one end at least, repeats and all."""

    ends: Rows  # (links, 2) source and target rows; negative for an id that no node has
    strangers: list[str]  # those ids, in the order of their links
    details: Details | None = None
    notes: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()
    half_empty: int = 0  # how many more were listed with one end only


@dataclass(frozen=True, eq=False)
class Links:
    """What `Graph` keeps of the links, and sentences for the data report."""

    edges: Rows = field(default_factory=lambda: undirected([]))
    arcs: Arcs | None = None
    outside: list[OutsideLink] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Typed:
    """Links among rows and strangers, who are numbered after the rows."""

    ends: Rows
    kinds: Rows  # twice the position of the type's name, plus 1 if it is directed
    weights: Floats

    def take(self, which: Rows | Mask) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))


def type_name(written: str) -> str:
    """As lower-case words, so that `DEPENDS_ON` in one file is `dependsOn` in the next."""
    if written.casefold() in _NO_TYPE:
        return ""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<=[^\W\d])-(?=[^\W\d])", " ", written)
    name = " ".join(unicodedata.normalize("NFKC", spaced).lower().split()).strip(":.")
    number = re.fullmatch(r"(\d+)(\.0)?", name)
    return f"type {number[1]}" if number else name


def direction_for(kinds: Sequence[tuple[str, str]]) -> Direction | None:
    """How to read new links for a model that knows these (type, "out" | "in" | "both").

    Nothing in a plain list says that it is directed, so a model that was told so must say it.
    """
    is_told = ("", "out") in kinds and all(way != "both" for _, way in kinds)
    return "directed" if is_told else None


def links_from(lists: Sequence[Listed], size: int, direction: Direction | None) -> Links:
    """The links among `size` nodes, each once and in an order that the listing does not affect."""
    if not lists:
        return Links()
    ends = np.concatenate([each.ends for each in lists])
    met = [node for each in lists for node in each.strangers]
    strangers = sorted(set(met))
    number = {node: size + at for at, node in enumerate(strangers)}
    ends[ends < 0] = [number[node] for node in met]
    is_link = ends[:, 0] != ends[:, 1]
    dropped = {"repeated edge": 0, "self-loop": len(ends) - int(is_link.sum())}
    dropped["half-empty edge"] = sum(each.half_empty for each in lists)

    notes: list[str] = []
    if direction != "directed" and all(each.details is None for each in lists):
        edges, arcs, outside = undirected(ends), None, []
        if strangers:
            leaves = edges[:, 1] >= size
            outside = [OutsideLink(row, strangers[to - size]) for row, to in edges[leaves].tolist()]
            edges = edges[~leaves]
    else:
        details = Details.joined([each.details or Details.alike(len(each.ends)) for each in lists])
        if weightless := int((is_link & (details.weights == 0)).sum()):
            notes.append(f"Dropped {counted(weightless, 'edge')} whose weight is 0.")
        is_link &= details.weights > 0
        ends, details = ends[is_link], details.take(is_link)
        is_link = is_link[is_link]
        names, links = _typed(ends, details, direction, size, notes)
        arcs, outside = _apart(links, names, size, strangers)
        edges = undirected(links.ends[links.ends.max(axis=1) < size])
        notes[:0] = _described(arcs)

    inside = int(is_link.sum()) - (int((ends >= size).sum()) if strangers else 0)
    dropped["repeated edge"] = inside - len(edges if arcs is None else arcs)
    if found := ", ".join(counted(count, kind) for kind, count in dropped.items() if count):
        notes.append(f"Dropped {found}{'; edges have no direction' * (arcs is None)}.")
    notes += [note for each in lists for note in each.notes]
    obstacles = tuple(obstacle for each in lists for obstacle in each.obstacles)
    return Links(edges, arcs, outside, tuple(notes), obstacles)


def _typed(
    ends: Rows, details: Details, direction: Direction | None, size: int, notes: list[str]
) -> tuple[list[str], _Typed]:
    names, of_name = _type_names(details, notes)
    ends = np.where((details.ways == Way.BACKWARD)[:, None], ends[:, ::-1], ends)
    is_named = np.array([*map(bool, names)], bool)[of_name]
    is_directed = np.where(details.ways == Way.UNSAID, is_named, details.ways != Way.NONE)
    if direction is not None:
        is_directed[:] = direction == "directed"
    links, differing = _each_once(_Typed(ends, 2 * of_name + is_directed, details.weights))
    if direction is None and len(mutual := _given_both_ways(links, size)):
        kinds = links.kinds - np.isin(links.kinds, mutual)
        links, more = _each_once(_Typed(links.ends, kinds, links.weights))
        differing += more
        which = listed(filter(None, (names[kind // 2] for kind in mutual)), 5)
        notes += [f"Links of type {which} are given both ways, so are undirected."] * bool(which)
    if differing:
        notes.append(f"Kept the largest weight of {counted(differing, 'edge')} given with several.")
    return names, links


def _type_names(details: Details, notes: list[str]) -> tuple[list[str], Rows]:
    """The types in alphabetical order, and each link's position among them."""
    tidy = list(map(type_name, details.names))
    uses: Counter[str] = Counter()
    counts = np.bincount(details.of_name, minlength=len(tidy)).tolist()
    for name, count in zip(tidy, counts, strict=True):
        uses[name] += count
    usual: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for name in sorted(uses, key=lambda name: (-uses[name], name)):
        merged[usual.setdefault(name.replace(" ", ""), name)] += uses[name]
    ranked = sorted(filter(None, +merged), key=lambda name: (-merged[name], name))
    rare = set(ranked[MAX_TYPES - 1 :] if len(ranked) > MAX_TYPES else ())
    if rare:
        notes.append(
            f"Of {len(ranked):,} types of link, the {len(rare):,} rarest, such as "
            f"{listed(ranked[MAX_TYPES - 1 :][:2])}, were read as one, 'other'."
        )
    final = ["other" if (n := usual[name.replace(" ", "")]) in rare else n for name in tidy]
    names = sorted(set(final))
    position = {name: at for at, name in enumerate(names)}
    return names, np.array([position[name] for name in final], np.int64)[details.of_name]


def _keys(ends: Rows, kinds: Rows) -> Rows:
    """Equal for equal links. The limits on nodes and edges keep both ends below 2²⁶."""
    return kinds << 52 | ends[:, 0] << 26 | ends[:, 1]


def _each_once(links: _Typed) -> tuple[_Typed, int]:
    """Sorted, with the largest weight of each link; and how many had several weights."""
    ends = np.where((links.kinds % 2 == 1)[:, None], links.ends, np.sort(links.ends, axis=1))
    # Names that no link uses still have a position, which could be too large for a key.
    keys = _keys(ends, np.sign(np.bincount(links.kinds)).cumsum()[links.kinds])
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    most, least = (f.reduceat(links.weights[order], starts) for f in (np.maximum, np.minimum))
    first = order[starts]
    return _Typed(ends[first], links.kinds[first], most), int((most != least).sum())


def _given_both_ways(links: _Typed, size: int) -> Rows:
    """The directed kinds whose links nearly all have a reverse. Those to strangers cannot show
    it, so a kind that mostly leads to them keeps its direction."""
    mutual = []
    for kind in np.unique(links.kinds[links.kinds % 2 == 1]):
        every = links.ends[links.kinds == kind]
        ends = every[every.max(axis=1) < size]
        both_ways = 2 * (len(ends) - len(undirected(ends)))
        if 2 * len(ends) > len(every) and both_ways >= _BOTH_WAYS * len(ends):
            mutual.append(kind)
    return np.array(mutual, np.int64)


def _apart(
    links: _Typed, names: list[str], size: int, strangers: list[str]
) -> tuple[Arcs | None, list[OutsideLink]]:
    def type_of(kind: int) -> LinkType:
        return LinkType(names[kind // 2], bool(kind % 2))

    leaves = links.ends.max(axis=1) >= size
    inside, out = links.take(~leaves), links.take(leaves)
    outside = sorted(
        OutsideLink(min(pair), strangers[max(pair) - size], type_of(kind), pair[0] < size, weight)
        for pair, kind, weight in zip(
            out.ends.tolist(), out.kinds.tolist(), out.weights.tolist(), strict=True
        )
    )
    if not len(inside.ends):
        return None, outside
    # Equal weights say nothing, unless the links lead to a model's nodes, whose links have others.
    are_equal = (inside.weights == (1 if outside else inside.weights[0])).all()
    kinds, of_type = np.unique(inside.kinds, return_inverse=True)
    types = tuple(map(type_of, kinds.tolist()))
    if are_equal and types == (_PLAIN,):
        return None, outside
    weights = None if are_equal else inside.weights
    return Arcs(inside.ends.astype(np.int32), of_type.astype(np.int16), types, weights), outside


def _described(arcs: Arcs | None) -> list[str]:
    if arcs is None:
        return []
    said, counts = [], np.bincount(arcs.of_type)
    are_directed = {each.directed for each in arcs.types}
    if any(each.name for each in arcs.types) or len(are_directed) > 1:
        shown = []
        for at in np.argsort(-counts, kind="stable")[:8]:
            name, directed = arcs.types[at]
            remark = ", undirected" * (len(are_directed) > 1 and not directed)
            shown.append(f"{listed([name]) if name else 'unnamed'} ({counts[at]:,}{remark})")
        more = f" and {len(counts) - len(shown)} more" * (len(counts) > len(shown))
        said.append(f"The links have {counted(len(counts), 'type')}: {', '.join(shown)}{more}.")
    if True in are_directed:
        said.append("Links run from source to target; --direction undirected ignores that.")
    if arcs.weights is not None:
        said.append(f"The links weigh from {arcs.weights.min():g} to {arcs.weights.max():g}.")
    return said
