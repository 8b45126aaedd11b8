"""An explanation as plain data."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gcb.arrays import largest_first

if TYPE_CHECKING:
    from gcb.explain.explanation import ConceptEvidence, Explanation


def as_dict(explanation: "Explanation") -> dict[str, Any]:
    """What `gcb explain --json` prints."""
    before, sources = explanation.before, _all_sources(explanation)
    record = {
        "node": explanation.node,
        "label": explanation.label,
        "prediction": explanation.prediction,
        "summary": str(explanation.verdict),
        "reasons": explanation.reasons,
        "probabilities": explanation.probabilities,
        "logits": explanation.logits,
        "bias": explanation.bias,
        "exact": explanation.is_exact,
        "runner_up": explanation.runner_up,
        "flip": explanation.flip,
        "before": before
        and {"prediction": before.prediction, "probabilities": before.probabilities},
        "concepts": [_concept(each, sources.get(each.name, [])) for each in explanation.concepts],
        "notes": list(explanation.classified.bottleneck.notes),
    }
    if not explanation.classified.gives_several:
        return record
    verdicts = map(explanation.why, explanation.probabilities)
    classes = [
        {
            "name": each.name,
            "given": each.is_given,
            "probability": each.probability,
            "threshold": each.threshold,
            "summary": str(each),
            "reasons": [reason.concept for reason in each.reasons],
            "contributions": _contributions(explanation, at),
        }
        for at, each in enumerate(verdicts)
    ]
    return record | {"classes": [classes[at] for at in explanation.ranking]}


def _contributions(explanation: "Explanation", label: int) -> dict[str, float]:
    parts, names = explanation.class_contributions[:, label], explanation.classified.concepts
    return {names[at]: float(parts[at]) for at in largest_first(parts).tolist() if parts[at]}


def _concept(concept: "ConceptEvidence", sources: list[dict[str, object]]) -> dict[str, Any]:
    return {
        "name": concept.name,
        "activation": concept.activation,
        "contribution": concept.contribution,
        "gate": concept.gate,
        "off": concept.off,
        **({"column": concept.column} if concept.column else {}),
        "sources": sources,
        "quotes": [
            {"node": node, "quote": quote, "share": share}
            for node, quote, share in (concept.quotes if concept.activation else ())
        ],
    }


def _all_sources(explanation: "Explanation") -> dict[str, list[dict[str, object]]]:
    """`sources` of every active concept, from one matrix product."""
    rows, shares = explanation.trace.shares(explanation.sourced)
    ids, found = [explanation.node_id(row) for row in rows.tolist()], {}
    for position, column in zip(explanation.sourced, shares.T, strict=True):
        order = np.flatnonzero(column)
        order = order[largest_first(column[order])]
        pairs = zip(order.tolist(), column[order].tolist(), strict=True)
        found[explanation.classified.concepts[position]] = [
            {"node": ids[at], "share": share} for at, share in pairs
        ]
    return found
