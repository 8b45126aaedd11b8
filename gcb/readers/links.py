"""From the ids that an edge table or a column of links names, to edges between rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import Rows, undirected
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.ids import UNKNOWN, near_miss, refuse_rounded, rows_of, without_point_zero
from gcb.readers.lists import id_splitter
from gcb.readers.table import Table, batches
from gcb.wording import counted, listed

_THOUSANDS = r"\d{1,3}(,\d{3})+"

Ends = tuple[pd.Series, pd.Series]  # the ids at either end of each link, indexed like their table


@dataclass(frozen=True, eq=False)
class Links:
    """What `Graph` keeps of the links, and sentences for the data report."""

    edges: Rows = field(default_factory=lambda: undirected([]))
    outside: list[OutsideLink] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()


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


def resolve(ends: Ends, ids: pd.Series, table: Table, remedy: str) -> Links:
    """Edges between the positions of `ids`. `remedy` is said if most ends are unknown."""
    sources, targets = ends
    if len(sources) > limits.MAX_EDGES:
        raise GraphError(limits.too_many(table.name, limits.MAX_EDGES, "edges"))
    source_rows, target_rows = rows_of(sources, ids), rows_of(targets, ids)
    has_source, has_target = (sources != "").to_numpy(), (targets != "").to_numpy()
    complete = has_source & has_target
    known = (source_rows != UNKNOWN) & (target_rows != UNKNOWN)
    edges = undirected(np.column_stack([source_rows[known], target_rows[known]]))

    loops = int((known & (source_rows == target_rows)).sum())
    dropped = {
        "repeated edge": int(known.sum()) - loops - len(edges),
        "self-loop": loops,
        "half-empty edge": int((has_source ^ has_target).sum()),
    }
    found = ", ".join(counted(number, kind) for kind, number in dropped.items() if number)
    notes = [f"Dropped {found}; edges have no direction."] if found else []
    stray = complete & ~known
    obstacles = []
    if dropped["half-empty edge"] > complete.sum():
        obstacles.append(f"{table.name}: most edges have an empty end. {remedy}")
    if not stray.any():
        return Links(edges, [], tuple(notes), tuple(obstacles))

    lost_source, lost_target = stray & (source_rows == UNKNOWN), stray & (target_rows == UNKNOWN)
    unknown = pd.concat([sources[lost_source], targets[lost_target]])
    refuse_rounded(unknown, table)
    other_rows = np.concatenate([target_rows[lost_source], source_rows[lost_target]])
    outside = pd.DataFrame({"row": other_rows, "id": without_point_zero(unknown).array})
    outside = outside[outside["row"] != UNKNOWN].drop_duplicates().sort_values(["row", "id"])

    summary = (
        f"{table.name}: {stray.sum():,} of {counted(complete.sum(), 'edge')} "
        f"{'names' if stray.sum() == 1 else 'name'} an id that is not among these nodes, such as "
        f"{listed(unknown.head(100).unique()[:3])}"
    )
    hint = near_miss(unknown, ids)
    fate = "Training leaves such edges out; predicting uses those that reach the model's nodes."
    notes.append(f"{summary}. {fate}{hint}")
    if 2 * stray.sum() > complete.sum():
        known_ids = listed(ids.head(3))
        obstacles.append(f"{summary}, while the nodes' ids look like {known_ids}.{hint} {remedy}")
    return Links(
        edges,
        list(map(OutsideLink, outside["row"].tolist(), outside["id"].tolist())),
        tuple(notes),
        tuple(obstacles),
    )
