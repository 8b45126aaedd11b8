"""Columns that nearly give the label away."""

import numpy as np
from scipy.sparse import csr_array

from gcb.graph.graph import UNLABELLED, Graph, Part

_FEWEST_NODES, _WORTH_TELLING = 10, 0.1  # of the labelled nodes
_MOST_READ = 100_000
_SURE, _FEWER_MISTAKES = 0.85, 0.5  # of those that guessing the commonest class makes


def giveaways(graph: Graph) -> list[str]:
    """A sentence for each of `graph.facts` that predicts the label alone. It reads no test node."""
    is_open = np.ones(len(graph), bool) if graph.split is None else graph.split != Part.TEST
    labelled = np.flatnonzero(is_open & (graph.labels != UNLABELLED))
    labelled, found = labelled[:: 1 + len(labelled) // _MOST_READ], []
    for name in graph.facts:
        cells = graph.columns[name]
        codes = cells.codes[labelled]
        is_told = np.array(list(map(bool, cells.values)))[codes] & (np.bincount(codes)[codes] > 1)
        rows, codes = labelled[is_told], codes[is_told]
        if len(rows) < max(_FEWEST_NODES, _WORTH_TELLING * len(labelled)):
            continue
        members, places = graph.members(rows), np.arange(len(rows))
        counts = csr_array((np.ones(len(rows), np.float32), (codes, places))) @ members
        # Each node is guessed from the others that have its value.
        right = members[places, (counts[codes] - members).argmax(axis=1)].mean()
        if right >= _SURE and 1 - right < _FEWER_MISTAKES * (1 - members.mean(axis=0).max()):
            found.append(
                f"The column {name!r} nearly gives the label away: alone, it names a right class "
                f"for {right:.0%} of the {len(rows):,} labelled nodes that share a value in it. "
                "Leave it out unless new rows will have it before they are labelled."
            )
    return found
