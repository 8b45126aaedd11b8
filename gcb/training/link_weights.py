"""Learning from validation nodes how much each type and direction of link counts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gcb.arrays import Floats, Halves, unit
from gcb.bottleneck.link_weights import LinkWeights, kinds_of
from gcb.graph.graph import Graph, Rows
from gcb.training.examples import Examples
from gcb.training.targets import surprises
from gcb.training.teacher import Teacher, blend

_WEIGHTS, _POWERS, _ROUNDS = (0.0, 0.25, 0.5, 1.0), (0.0, 0.5, 1.0), 2
_OWN_WEIGHT = 0.25
_CLEAR = 1.5  # standard errors, by which a change must lower the loss of the validation nodes
_FEWEST_MOVED = 10
_MOST_LINKS = 30_000  # of the validation nodes that are asked


def even_weights(view: Graph) -> LinkWeights:
    """Every kind of link at 1, and the links' own weights as the file gives them."""
    if (arcs := view.arcs) is None or not len(arcs):
        return LinkWeights()
    used = np.unique(arcs.of_type).tolist()
    kinds = tuple(dict.fromkeys(kinds_of(tuple(arcs.types[at] for at in used))))
    even = LinkWeights(kinds, (1.0,) * len(kinds))
    if arcs.weights is None:
        return even
    return replace(even, unit=float(np.median(arcs.weights)), power=1.0)


def learned_weights(
    view: Graph, features: Halves, examples: Examples, teacher: Teacher
) -> LinkWeights:
    """One kind at a time is moved, if that clearly helps a probe that was fitted with all at 1."""
    weights = even_weights(view)
    if not weights.kinds or not len(examples.validation_labels):
        return weights
    losses = _validation_losses(view, features, examples, teacher)
    if weights.power:
        weights = min((replace(weights, power=p) for p in _POWERS), key=lambda w: losses(w).sum())
    now = losses(weights)
    for _ in range(_ROUNDS if len(weights.kinds) > 1 else 0):
        before = weights
        for kind in weights.kinds:
            options = [weights.with_value(kind, w) for w in _WEIGHTS if w != weights.of(kind)]
            then, best = min(((losses(each), each) for each in options), key=lambda p: p[0].sum())
            if _is_clear(now - then):
                now, weights = then, best
        if weights == before:
            break
    assert view.arcs is not None
    of_type = np.array([*map(weights.of, kinds_of(view.arcs.types))]).reshape(-1, 2).mean(axis=1)
    return replace(weights, usual=round(float(of_type[view.arcs.of_type].mean()), 2))


def _is_clear(gains: Floats) -> bool:
    moved = gains[np.abs(gains) > 1e-5]
    return len(moved) >= _FEWEST_MOVED and moved.mean() > _CLEAR * moved.std() / len(moved) ** 0.5


def _validation_losses(
    view: Graph, features: Halves, examples: Examples, teacher: Teacher
) -> Callable[[LinkWeights], Floats]:
    """On a large graph, of some validation nodes among their direct neighbours alone."""
    rows = examples.rows[: examples.validation.stop]
    around = unit(LinkWeights().links(view).mean(features, rows))
    own = features[rows].astype(np.float32)
    probe = teacher.usual_probe(teacher.inputs(blend(own, around, _OWN_WEIGHT)))

    asked = examples.rows[examples.validation]
    asked = asked[: max(1, int(view.degrees[asked].cumsum().searchsorted(_MOST_LINKS)))]
    near = _with_neighbours(view, asked)
    if len(view.edges) <= _MOST_LINKS:
        near = _with_neighbours(view, _with_neighbours(view, near))
    graph, vectors = view.subgraph(near), features[near].astype(np.float32)
    places, labels = near.searchsorted(asked), examples.validation_answers[: len(asked)]

    def losses(weights: LinkWeights) -> Floats:
        around = unit(weights.links(graph).mean(vectors, places))
        inputs = teacher.inputs(blend(vectors[places], around, _OWN_WEIGHT), examples.train.stop)
        return surprises(probe.logits(inputs), labels)

    return losses


def _with_neighbours(graph: Graph, rows: Rows) -> Rows:
    return np.union1d(rows, graph.adjacency[rows].indices)
