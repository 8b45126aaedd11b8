"""Columns whose values are ids of nodes."""

import re
from collections.abc import Sequence

import pandas as pd

from gcb.readers.columns import has_link_word, name_key
from gcb.readers.ids import are_among, shapes_of
from gcb.readers.lists import id_splitter
from gcb.readers.profiles import SAMPLE_ROWS, Profile, Profiles

_COUNT_WORD = re.compile(r"count|\bnum|\btotal|\btimes\b|^n ")
_ENOUGH_TO_TELL = 20  # rows


def link_columns(names: Sequence[str], profiles: Profiles, id_column: str) -> list[str]:
    """Those among `names` that hold links. Small numbers are ids by chance, so need a name too."""
    own = profiles[id_column]
    possible = [
        name
        for name in names
        if (len(profiles[name].values) or has_link_word(name))
        and (has_link_word(name) or not own.is_whole)
        and (has_link_word(name) or not profiles[name].is_prose)
        and not _is_count(name, profiles[name])
        and (profiles[name].cells == own.cells).mean() < 0.5
    ]
    ids = profiles.table.names(id_column) if possible else None
    return [name for name in possible if _holds_ids(name, profiles.values_of(name), ids)]


def may_be_counts(name: str, profile: Profile) -> bool:
    """Bibliographic exports have columns of these names that count papers instead of listing."""
    is_usual = name_key(name) in ("cites", "references")
    return is_usual and len(profile.cells) >= _ENOUGH_TO_TELL and profile.share(r"\d+") == 1


def share_of_ids(cells: pd.Series, ids: pd.Series) -> float:
    """The share of the items in `cells` that are among `ids`."""
    items = _items(cells, ids)
    return float(are_among(items, ids).mean()) if len(items) else 0.0


def _is_count(name: str, profile: Profile) -> bool:
    key = name_key(name)
    if not profile.is_whole:
        return False
    # A plural, such as "links" or "followers", over single numbers says how many there are.
    is_plural = key.endswith(("s", "children")) and profile.share(r"\d+(\.0)?") == 1
    return bool(_COUNT_WORD.search(key)) or is_plural or key.endswith(" by")


def _items(cells: pd.Series, ids: pd.Series) -> pd.Series:
    split = id_splitter(cells, ids.head(SAMPLE_ROWS))
    return pd.Series([item for cell in cells for item in split(cell)[:20]], dtype="str")


def _holds_ids(name: str, cells: pd.Series, ids: pd.Series) -> bool:
    items = _items(cells, ids)
    if items.empty:
        return False
    found = are_among(items, ids)
    if not has_link_word(name):
        return bool(found.mean() >= 0.8 and items[found].nunique() > 1)
    # An export's links often lead out of it, and those of new nodes lead to a model's.
    shapes = shapes_of(ids.head(SAMPLE_ROWS))
    coded = shapes[shapes.str.contains("0") & (shapes != "0")]
    return bool((found | shapes_of(items).isin(coded).to_numpy()).mean() >= 0.5)
