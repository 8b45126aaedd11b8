"""Which column holds the nodes' ids."""

import re
from collections.abc import Sequence

import pandas as pd

from gcb.readers.columns import SURE_RANKS, best_named, name_key, ranked
from gcb.readers.link_columns import link_columns, share_of_ids
from gcb.readers.profiles import Profile, Profiles
from gcb.readers.table import Table

_NUMBER_WORD = re.compile(r"\b(number|num|nr|no|code|ref)\b|id$")
_EDGE_ROWS = 200


def id_columns(
    names: Sequence[str], profiles: Profiles, words: str | None, edges: Table | None
) -> list[str]:
    """The columns among `names` that fit best; several only if links cannot tell them apart.

    words: the column of texts or titles, which tells a repeated row from another node.
    """
    names = [name for name in names if "." not in name or profiles[name].share(r"\[.*") < 0.5]
    ranks = ranked(names, "id")
    sure = next(filter(None, ranks[:SURE_RANKS]), [])
    usable = [name for name in sure if not _is_plainly_no_id(name, profiles, words)]
    if len(usable) == 1 and (
        edges is None or len(names) == 1 or _named_by(edges, usable[0], profiles)
    ):
        return usable

    named = [name for rank in ranks for name in rank]
    unique = [name for name in names if name not in named and _is_unique(profiles[name])]
    codes = [name for name in unique if _is_code(name, profiles[name])]
    groups = [
        usable,
        *ranks[SURE_RANKS:-1],
        [name for name in codes if profiles[name].share(r"\d+|https?://.*") < 0.8],
        [name for name in codes if profiles[name].share(r"\d+|https?://.*") >= 0.8],
        # A table with a row for each link, which repeats the node that it starts from.
        best_named(names, "source")
        if any(profiles[n].is_whole for n in best_named(names, "target"))
        else [],
        ranks[-1],
    ]
    groups[1:] = [[n for n in group if _tells_apart(n, profiles, words)] for group in groups[1:]]
    fitting = [name for group in groups for name in group]
    if edges is not None:
        shares = {name: _named_by(edges, name, profiles) for name in [*fitting, *unique]}
        if (most := max(shares.values(), default=0)) > (0.5 if usable else 0):
            best = [name for name, share in shares.items() if share == most]
            return next(filter(None, ([n for n in group if n in best] for group in groups)), best)
        return next(filter(None, groups), sure)
    if len(fitting) > 1:
        others = [name for name in names if name not in named]
        linked = (name for name in fitting if link_columns(others, profiles, name))
        return [next(linked, fitting[0])]
    return fitting or sure


def _is_plainly_no_id(name: str, profiles: Profiles, words: str | None) -> bool:
    """As where ID is a code for "index terms"."""
    profile = profiles[name]
    nodes = profiles[words].distinct if words else len(profile.cells)
    return profile.distinct < 0.5 * nodes


def _is_unique(profile: Profile) -> bool:
    is_complete = len(profile.values) > 1 and profile.filled >= 0.8
    return is_complete and profile.variety >= 0.5 and not (profile.is_measure or profile.is_prose)


def _is_code(name: str, profile: Profile) -> bool:
    """Numbers that all differ may be amounts, unless they are in order or called a number."""
    if profile.share(r"\S*\d\S*") < 0.8:
        return False
    if not profile.is_whole or _NUMBER_WORD.search(name_key(name)):
        return True
    numbers = pd.to_numeric(profile.values, errors="coerce").dropna()
    return len(numbers) > 2 and numbers.is_monotonic_increasing and numbers.is_unique


def _tells_apart(name: str, profiles: Profiles, words: str | None) -> bool:
    """On all rows, since ids of authors or customers also differ throughout a sample."""
    if profiles[name].filled < 0.8 and (profiles[name].cells != "").mean() < 0.8:
        return False
    ids = profiles.table.brief(name)
    if (distinct := ids.nunique()) == len(ids):
        return True
    nodes = pd.DataFrame({"id": ids, "words": profiles.table.brief(words)}).drop_duplicates()
    if nodes["words"].nunique() < distinct / 2:  # too alike to show that rows repeat one node
        nodes = ids
    # A few clashes in a column that is called an id are mistakes, which reading names.
    return bool(distinct >= (0.9 if any(ranked([name], "id")[:-2]) else 1) * len(nodes))


def _named_by(edges: Table, name: str, profiles: Profiles) -> float:
    """The share of ids in the two columns of the edge table that have most."""
    ids, first = profiles.table.names(name), edges.rows(slice(_EDGE_ROWS))
    shares = sorted(share_of_ids(first.names(column), ids) for column in edges.columns)
    return sum(shares[-2:]) / 2
