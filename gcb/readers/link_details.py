"""The columns of an edge table that give each link a type, a direction or a weight."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.arrays import Floats
from gcb.errors import GraphError
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.columns import EDGE_ROLES, SURE_RANKS, Columns, asked_for, name_key, ranked
from gcb.readers.listed_links import MAX_TYPES, MAX_WEIGHT, Details, Way, type_name
from gcb.readers.profiles import Profile, Profiles
from gcb.readers.table import DECLARED_DIRECTION, Table
from gcb.wording import counted, listed

_WAYS = dict.fromkeys(("undirected", "mutual", "both", "false", "0"), Way.NONE)
_WAYS |= dict.fromkeys(("directed", "true", "1", "out", "outward", "outgoing"), Way.FORWARD)
_WAYS |= dict.fromkeys(("in", "inward", "incoming"), Way.BACKWARD)
_AMOUNT = r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?"
_UNSAID = (None, DECLARED_DIRECTION)  # what the report does not call a column
_THOUSANDS = r"[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class DetailColumns:
    """Which columns say what."""

    type: str | None
    direction: str | None
    weight: str | None


def detail_columns(attributes: Table, chosen: Columns) -> DetailColumns:
    """attributes: an edge table's columns other than its ends."""
    profiles = Profiles(attributes)
    type_, weight = (_asked(attributes, chosen, role) for role in ("link_type", "link_weight"))
    free = [n for n in attributes.columns if n != weight and not profiles.is_empty(n)]
    ways = [name for name in free if _holds_ways(name, profiles.values_of(name))]
    free = [name for name in free if name not in (*ways, type_)]
    of_ends = {name for role in EDGE_ROLES for rank in ranked(free, role) for name in rank}
    free = [name for name in free if name not in of_ends]
    if chosen.link_weight is None:
        weight = _weight_column(free, profiles)
    if chosen.link_type is None:
        type_ = _type_column([name for name in free if name != weight], profiles)
    # A column of the user's is more particular than the default that a format declares.
    ways.sort(key=lambda name: name == DECLARED_DIRECTION)
    is_plain = chosen.link_type == chosen.link_weight == ""
    direction = ways[0] if ways and not is_plain else None
    return DetailColumns(None if type_ in ways else type_, direction, weight)


def read_details(attributes: Table, chosen: Columns) -> tuple[Details | None, list[str]]:
    """Those of each row, if the table says any, and sentences for the data report."""
    if not attributes.columns and not (chosen.link_type or chosen.link_weight):
        return None, []
    found = detail_columns(attributes, chosen)
    notes: list[str] = []
    details = Details.alike(len(attributes))
    read = {"type": found.type, "direction": found.direction, "weight": found.weight}
    if found.type:
        codes, names = pd.factorize(attributes.names(found.type))
        details = replace(details, of_name=codes, names=tuple(names) or ("",))
    if found.direction:
        codes, words = pd.factorize(attributes.text(found.direction))
        ways = np.array([_WAYS.get(word.lower(), Way.UNSAID) for word in words], np.int8)
        details = replace(details, ways=ways[codes])
    if found.weight:
        try:
            details = replace(details, weights=_weights(attributes, found.weight, notes))
        except GraphError as error:
            if chosen.link_weight:
                raise GraphError(f'{error} Correct it, or say --link-weight-column "".') from None
            notes.append(f"{error} So no weights were read, and all links count alike.")
            read["weight"] = None
    said = [f"{n!r} as the links' {role}" for role, n in read.items() if n not in _UNSAID]
    notes[:0] = [f"Read {', '.join(said)}."] * bool(said)
    if unused := [n for n in attributes.columns if n not in (*read.values(), *_UNSAID)]:
        notes.append(
            f"Columns of the links not used: {listed(unused, 8)}; to use one, name it with "
            "--link-type-column or --link-weight-column."
        )
    return details if any(read.values()) else None, notes


def _asked(attributes: Table, chosen: Columns, role: str) -> str | None:
    if not (wanted := getattr(chosen, role)):
        return None
    names = [name for name in attributes.columns if name != DECLARED_DIRECTION]
    what = role.replace("_", " ")
    if not names:
        raise GraphError(
            f"{attributes.name} has no column {wanted!r} to read the {what} from, only the links' "
            "ends."
        )
    return asked_for(wanted, names, what, f"Beside the links' ends, {attributes.name}")[0]


def _holds_ways(name: str, values: pd.Series) -> bool:
    """Gephi's `Type` is such a column."""
    words = set(values.str.lower().unique())
    if name == DECLARED_DIRECTION or re.fullmatch(r"(is )?directed", name_key(name)):
        return words <= _WAYS.keys()
    if name_key(name).endswith("direction"):
        return words <= _WAYS.keys() - {"0", "1"}
    return words <= {"directed", "undirected", "mutual"} and words != {"mutual"}


def _weight_column(names: list[str], profiles: Profiles) -> str | None:
    ranks = ranked(names, "link_weight")
    sure = [name for rank in ranks[:SURE_RANKS] for name in rank]
    likely = [name for name in ranks[SURE_RANKS] if profiles[name].share(_AMOUNT) == 1]
    # Whole numbers without a name may as well be years or the codes of types.
    unnamed = [n for n in _unnamed(names) if profiles[n].share(r"\d{1,3}(\.\d+)?(e-\d+)?") == 1]
    decimal = [name for name in unnamed if profiles[name].share(r"\d+") < 0.5]
    return next(iter(sure + likely + decimal * (len(decimal) == 1)), None)


def _type_column(names: list[str], profiles: Profiles) -> str | None:
    names = [name for name in names if any(map(type_name, profiles.values_of(name)))]
    ranks = ranked(names, "link_type")
    sure = [name for rank in ranks[:SURE_RANKS] for name in rank]
    likely = [name for name in ranks[SURE_RANKS] if _are_few_words(profiles[name])]
    # Among named columns, a few words could be anything: who made the link, or its colour.
    unnamed = [name for name in _unnamed(names) if _are_few_words(profiles[name])]
    return next(iter(sure + likely + unnamed * (len(unnamed) == 1)), None)


def _unnamed(names: list[str]) -> list[str]:
    return [name for name in names if re.fullmatch(r"column \d+", name)]


def _are_few_words(profile: Profile) -> bool:
    is_worded = profile.share(r"[:_]?[^\W\d].{0,59}") == 1 and not profile.is_measure
    repeats = profile.variety <= 0.5 or len(profile.values) < 20
    return is_worded and repeats and profile.distinct <= 2 * MAX_TYPES and not profile.is_flag


def _weights(table: Table, column: str, notes: list[str]) -> Floats:
    written = table.text(column)
    is_blank = ((written == "") | written.isin(NO_VALUE)).to_numpy()
    cells = written.mask(is_blank, "1")
    with_comma = cells[cells.str.contains(",", regex=False)]
    if len(with_comma) and with_comma.str.fullmatch(_THOUSANDS).all():
        raise GraphError(
            f"{table.place(with_comma.index[0])}: the comma in the weight "
            f"{with_comma.iloc[0]!r} may mark thousands or decimals."
        )
    if len(with_comma):
        cells = cells.str.replace(",", ".", regex=False)
    is_amount = cells.str.fullmatch(_AMOUNT).to_numpy()
    numbers = np.asarray(pc.cast(pa.array(cells.mask(~is_amount, "inf")), pa.float64()))
    if len(wrong := written[numbers > MAX_WEIGHT]):
        raise GraphError(
            f"{table.place(wrong.index[0])}: the weight {listed(wrong.head(1))} (column "
            f"{column!r}) is not a number from 0 to {MAX_WEIGHT:g}."
        )
    if is_blank.any():
        notes.append(f"Gave the weight 1 to {counted(int(is_blank.sum()), 'edge')} without one.")
    return numbers.astype(np.float32)
