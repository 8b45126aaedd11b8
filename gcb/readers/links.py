"""From the ids that an edge table or a column of links names, to edges between rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.ids import UNKNOWN, near_miss, refuse_rounded, rows_of, without_point_zero
from gcb.readers.listed_links import Details, Listed
from gcb.readers.lists import id_splitter
from gcb.readers.table import Table, batches
from gcb.wording import counted, listed

_THOUSANDS = r"\d{1,3}(,\d{3})+"

Ends = tuple[pd.Series, pd.Series]  # the ids at either end of each link, indexed like their table


def ends_in_column(cells: pd.Series, own_ids: pd.Series, ids: pd.Series) -> Ends:
    """Every link of a column of lists, from the id in `own_ids` on the same row to one of `ids`."""
    cells = cells.mask(cells.isin(NO_VALUE) & ~cells.isin(ids[ids.isin(NO_VALUE)]), "")
    with_comma = cells[cells.str.contains(",", regex=False)]
    if len(with_comma) and with_comma.str.fullmatch(_THOUSANDS).all():
        numbers = with_comma.str.replace(",", "")  # 1,204 is one id if every such number is one
        if (rows_of(numbers, ids) != UNKNOWN).all():
            cells = cells.str.replace(",", "")
    items = id_splitter(cells, ids)
    kind = pa.large_list(pa.large_string())
    lists = pa.chunked_array([pa.array(map(items, batch), kind) for batch in batches(cells)], kind)
    sources = own_ids.iloc[np.asarray(pc.list_parent_indices(lists))]
    return sources, pd.Series(pc.list_flatten(lists), sources.index, dtype="str")


def joined_ends(several: Sequence[Ends]) -> Ends:
    """The links of several columns as one list."""
    sources, targets = zip(*several, strict=True)
    return pd.concat(sources), pd.concat(targets)


def resolve(
    ends: Ends, details: Details | None, ids: pd.Series, table: Table, remedy: str
) -> Listed:
    """Links between the positions of `ids`. `remedy` is said if most ends are unknown."""
    sources, targets = ends
    if len(sources) > limits.MAX_EDGES:
        raise GraphError(limits.too_many(table.name, limits.MAX_EDGES, "edges"))
    source_rows, target_rows = rows_of(sources, ids), rows_of(targets, ids)
    has_source, has_target = (sources != "").to_numpy(), (targets != "").to_numpy()
    complete = has_source & has_target
    known = (source_rows != UNKNOWN) & (target_rows != UNKNOWN)
    rows = np.column_stack([source_rows, target_rows])
    kept = complete & ((source_rows != UNKNOWN) | (target_rows != UNKNOWN))
    if not kept.all():
        rows, details = rows[kept], details and details.take(kept)

    half_empty, stray = int((has_source ^ has_target).sum()), complete & ~known
    obstacles = []
    if half_empty > complete.sum():
        obstacles.append(f"{table.name}: most edges have an empty end. {remedy}")
    if not stray.any():
        return Listed(rows, [], details, (), tuple(obstacles), half_empty)

    lost_source, lost_target = stray & (source_rows == UNKNOWN), stray & (target_rows == UNKNOWN)
    unknown = pd.concat([sources[lost_source], targets[lost_target]])
    refuse_rounded(unknown, table)
    links = np.concatenate([np.flatnonzero(lost_source), np.flatnonzero(lost_target)])
    order = np.argsort(links)
    strangers = without_point_zero(unknown).iloc[order[kept[links[order]]]].tolist()

    summary = (
        f"{table.name}: {stray.sum():,} of {counted(complete.sum(), 'edge')} "
        f"{'names' if stray.sum() == 1 else 'name'} an id that is not among these nodes, such as "
        f"{listed(unknown.head(100).unique()[:3])}"
    )
    hint = near_miss(unknown, ids)
    fate = "Training leaves such edges out; predicting uses those that reach the model's nodes."
    note = f"{summary}. {fate}{hint}"
    if 2 * stray.sum() > complete.sum():
        known_ids = listed(ids.head(3))
        obstacles.append(f"{summary}, while the nodes' ids look like {known_ids}.{hint} {remedy}")
    return Listed(rows, strangers, details, (note,), tuple(obstacles), half_empty)
