"""Which nodes to ask about next: unsure, varied, covering every class, and a random share."""

from collections.abc import Collection, Iterator
from itertools import chain, count, islice

import numpy as np

from gcb.arrays import Floats, Indices, Mask, as_sets, largest_first
from gcb.graph.graph import UNLABELLED, Part, Rows
from gcb.training.labelling.answers import ONE_IN, random_line
from gcb.training.labelling.positions import Positions, clusters
from gcb.training.labelling.trainer import GuidedTrainer
from gcb.training.quoted import QuotedTrainer
from gcb.training.targets import Targets

_UNSURE_SHARE = 0.35
_FIRST_PER_CLASS = 2  # until then, typical nodes teach more than unsure ones
_MOST_CLUSTERS, _MOST_COMPARED = 400, 2000


def next_rows(trainer: QuotedTrainer, wanted: int, skipped: Collection[int] = ()) -> list[int]:
    """Up to `wanted` unlabelled rows. Test nodes are never asked about."""
    graph = trainer.embedded.graph
    is_open = (graph.labels == UNLABELLED) & (np.asarray(graph.split) != Part.TEST)
    is_open[list(skipped)] = False
    if not (wanted := min(wanted, int(is_open.sum()))):
        return []
    line = random_line(graph, trainer.seed)
    line = line[is_open[line]]
    is_open[line] = False
    telling, drawn = _telling(trainer, is_open, wanted), iter(line.tolist())

    def in_turn() -> Iterator[int]:
        for turn in count(int(np.count_nonzero(graph.labels != UNLABELLED)) + 1):
            yield next(chain(drawn, telling) if turn % ONE_IN == 0 else chain(telling, drawn))

    return list(islice(in_turn(), wanted))


def _telling(trainer: QuotedTrainer, is_open: Mask, wanted: int) -> Iterator[int]:
    """Every open row, the most instructive first. Blank texts and copies come last."""
    graph, examples = trainer.embedded.graph, trainer.examples
    rows: Rows = trainer.visible[examples.rows]
    seen = {"", *(graph.documents[row] for row in rows[: examples.validation.stop].tolist())}
    is_left = is_open.copy()
    for row in rows[_ranked(trainer, np.flatnonzero(is_open[rows]), wanted)].tolist():
        if (text := graph.documents[row]) not in seen:
            seen.add(text)
            is_left[row] = False
            yield row
    yield from np.flatnonzero(is_left).tolist()


def _ranked(trainer: QuotedTrainer, pool: Indices, wanted: int) -> Indices:
    """Positions among the examples, from those in `pool`; some come twice."""
    if not len(pool):
        return pool
    examples, points = trainer.examples, _positions(trainer).mixed(trainer.own_weight)
    labelled, classes = len(examples.train_labels), examples.classes
    random = np.random.default_rng([trainer.seed, labelled])
    unsure_first = pool[np.argsort(_sureness(trainer.targets, pool), kind="stable")]

    groups = min(max(wanted, _FIRST_PER_CLASS * classes), _MOST_CLUSTERS, len(pool))
    share = 1 if labelled < _FIRST_PER_CLASS * classes else _UNSURE_SHARE
    unsure = unsure_first[: max(groups, int(share * len(pool)))]
    known = points[examples.train][:_MOST_COMPARED]
    varied = unsure[_central(points[unsure], groups, known, random)]

    # A class without a label gets its most typical claim, at every second place at most.
    is_taught = as_sets(examples.train_answers, classes).any(axis=0)
    missing = random.permutation(np.flatnonzero(~is_taught))
    centres = trainer.targets.hits[:, missing].T @ points
    typical = pool[(centres @ points[pool].T).argmax(axis=1)][: len(varied)]
    leading = np.insert(varied, np.arange(len(typical)) + labelled % 2, typical)
    return np.concatenate([leading, unsure_first])


def _sureness(targets: Targets, pool: Indices) -> Floats:
    """The margin between a node's two likeliest classes; or the least to any class's threshold."""
    logs = np.log(targets.hits[pool].clip(min=1e-30))
    if targets.misses is None:
        second, first = np.partition(logs, -2, axis=1)[:, -2:].T
        margins: Floats = first - second
    else:
        margins = np.abs(logs - np.log(targets.misses[pool].clip(min=1e-30))).min(axis=1)
    return margins


def _central(points: Floats, groups: int, known: Floats, random: np.random.Generator) -> Indices:
    """The middle point of each cluster. Large clusters far from the `known` points come first."""
    centres, nearest = clusters(points, groups, random)
    middles = (centres @ points.T).argmax(axis=1)
    novelty = 1 - (centres @ known.T).max(axis=1, initial=0)
    ordered: Indices = middles[largest_first(np.bincount(nearest, minlength=groups) * novelty**2)]
    return ordered


def _positions(trainer: QuotedTrainer) -> Positions:
    if isinstance(trainer, GuidedTrainer):
        return trainer.positions
    return Positions.of(trainer.features, trainer.links, trainer.examples.rows)
