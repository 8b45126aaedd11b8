"""Drift and comparisons in words: sentences for any view, and reports for a terminal."""

from collections.abc import Sequence

from gcb.explain.classes import ClassScore
from gcb.explain.comparison import Comparison, ConceptChange
from gcb.explain.drift import Drift, Triage
from gcb.explain.labelled_rows import LabelledRows
from gcb.explain.link_words import kind_title
from gcb.explain.scorecard import Scorecard, side_by_side
from gcb.explain.textless import baseline_of
from gcb.explain.verdict import percent
from gcb.views.report import for_terminal
from gcb.wording import counted, listed

_LISTED = 10
WHOLE_SETS = "With several labels, a prediction is right only if its whole set of classes is."


def unfamiliar_sentence(drift: Drift) -> str:
    """How many rows are flagged, beside what is usual."""
    count = int(drift.is_flagged.sum())
    links = " They have far fewer links than those, which by itself makes the model less sure."
    return (
        f"{count:,} of {counted(drift.new.count, 'row')} ({drift.flagged:.0%}) "
        f"{'is' if count == 1 else 'are'} unlike what the model learned from; among its own nodes, "
        f"{drift.baseline.flagged:.0%} are.{links * drift.lacks_links}"
    )


def triage_sentence(triage: Triage) -> str:
    """What can be left without review."""
    wanted = f"{100 * triage.precision:g}%"
    if triage.threshold is None:
        return (
            f"The model's validation nodes cannot vouch for {wanted} right at any confidence, so "
            "every row needs review; ask for less, or train with more labels."
        )
    sentence = (
        f"For about {wanted} right, accept the rows that are at least {percent(triage.threshold)} "
        f"sure and not unfamiliar: {counted(triage.handled, 'row')} ({triage.share:.0%}) need no "
        "review."
    )
    if triage.reached is None:
        return sentence
    short = ", which falls short" * (triage.reached < triage.precision)
    return f"{sentence} Of those with a label, {triage.reached:.1%} are right{short}."


def score_caveats(labelled: LabelledRows) -> list[str]:
    """What a reader of the new rows' scores must know."""
    caveats = [WHOLE_SETS] * labelled.home.gives_several
    if labelled.unknown_classes:
        unknown = listed(labelled.unknown_classes, 5)
        caveats.append(f"The model has no class {unknown}, so such rows count as mistakes.")
    if labelled.seen_before:
        rows = counted(labelled.seen_before, "labelled row")
        caveats.append(f"The model's own graph has the text of {rows}, which may flatter it.")
    return caveats


def changed_sentence(comparison: Comparison) -> str:
    """How many predictions differ."""
    nodes, (fixed, broken) = counted(len(comparison.graph), "node"), comparison.fixed_and_broken
    sentence = f"The prediction changed for {len(comparison.changed_rows):,} of {nodes}."
    if not comparison.is_scored.any():
        return sentence
    return (
        f"{sentence} Of the {comparison.is_scored.sum():,} labelled ones that neither model "
        f"learned from, {fixed:,} became right and {broken:,} wrong."
    )


def comparison_notes(comparison: Comparison) -> list[str]:
    """What a reader of the scores must know."""
    has_several = comparison.first.gives_several or comparison.second.gives_several
    return comparison.notes + [WHOLE_SETS] * has_several


def link_changes(comparison: Comparison) -> list[tuple[str, str, str]]:
    """Each kind of link whose weight differs, in words, with its weight in both models."""
    pair = [model.bottleneck for model in (comparison.first, comparison.second)]
    changes = []
    for kind in dict.fromkeys(kind for each in pair for kind in each.link_weights.kinds):
        old, new = (f"{each.link_weights.of(kind) * (each.own_weight != 1):.0%}" for each in pair)
        changes += [(kind_title(kind), old, new)] * (old != new)
    return changes


def scores_report(labelled: LabelledRows) -> list[str]:
    """Lines on the labelled rows beside the test nodes; none without labels."""
    if labelled.scores is None:
        return []
    cards = labelled.scores, baseline_of(labelled.home).test
    return [*_score_lines(("These rows", "Test nodes"), cards), *score_caveats(labelled)]


def drift_report(drift: Drift, precision: float) -> str:
    """What `gcb drift` prints."""
    lines = [unfamiliar_sentence(drift), triage_sentence(drift.triage(precision))]
    if drift.scores:
        lines += ["", *scores_report(drift.labelled)]
    elif drift.new.gives_several:
        lines.append(WHOLE_SETS)
    for title, shifts in (("Predicted classes", drift.classes), ("Concepts", drift.concepts)):
        rows = [f"{s.before:>6.1%} → {s.now:>6.1%}  {s.name}" for s in shifts]
        lines += _section(f"{title} whose share of the rows moved", rows)
    phrases = [f"{phrase.rows:>6,} rows  {phrase.phrase}" for phrase in drift.phrases]
    lines += _section("Frequent new phrases that no concept covers", phrases)
    return for_terminal([*lines, *drift.new.bottleneck.notes])


def comparison_report(comparison: Comparison, names: tuple[str, str]) -> str:
    """What `gcb compare` prints."""
    lines = [f"From A, {names[0]}, to B, {names[1]}.", changed_sentence(comparison)]
    lines += comparison_notes(comparison)
    if comparison.is_scored.any():
        lines += ["", *_score_lines(("A", "B"), comparison.scores)]
    for title, concepts in (("added", comparison.added), ("dropped", comparison.dropped)):
        rows = [f"{concept.name}: {listed(concept.phrases, 4)}" for concept in concepts]
        lines += _section(f"Concepts {title}", rows)
    lines += _section("Concepts changed", list(map(_change_line, comparison.edited)))
    if links := [f"{old:>4} → {new:>4}  {title}" for title, old, new in link_changes(comparison)]:
        lines += ["", "Weights of links changed:", *(f"  {line}" for line in links)]
    nodes = comparison.changed(0, _LISTED)
    if nodes:
        lines += ["", f"{len(nodes)} of the changed predictions (--json lists all):"]
    for node in nodes:
        label = "" if node.label is None else f" (labelled {node.label or 'no class'})"
        lines += [f"  {node.id}{label}", f"    A: {node.reasons[0]}", f"    B: {node.reasons[1]}"]
    return for_terminal(lines)


def _section(title: str, rows: list[str]) -> list[str]:
    if not rows:
        return ["", f"{title}: none."]
    more = [f"and {len(rows) - _LISTED:,} more (--json lists all)"] * (len(rows) > _LISTED)
    return ["", f"{title}:", *(f"  {row}" for row in (*rows[:_LISTED], *more))]


def _change_line(change: ConceptChange) -> str:
    said = [f"was {change.name_before!r}"] * (change.name != change.name_before)
    said += [f"added {listed(change.phrases_added)}"] * bool(change.phrases_added)
    said += [f"dropped {listed(change.phrases_dropped)}"] * bool(change.phrases_dropped)
    said += ["gate from {:.0%} to {:.0%}".format(*change.gates)] * (len({*change.gates}) > 1)
    return f"{change.name}: {'; '.join(said)}"


def _score_lines(titles: Sequence[str], cards: Sequence[Scorecard | None]) -> list[str]:
    def cells(score: ClassScore | None) -> str:
        if score is None:
            return f"{'–':>7}{'':26}"
        figures = score.precision, score.recall, score.f1
        shares = ("–" if share is None else f"{100 * share:.1f}" for share in figures)
        return "{:>7,}{:>11}{:>8}{:>7}".format(score.nodes, *shares)

    named = zip(titles, cards, strict=True)
    lines = [f"{title}: {card.overall}." for title, card in named if card]
    if cards[1] is None:
        titles, cards = titles[:1], cards[:1]
    lines.append("".join(f"{title:>33}" for title in titles))
    lines.append(f"{'nodes':>7}{'precision':>11}{'recall':>8}{'F1':>7}" * len(cards) + "  class")
    rows = side_by_side(*cards).items()
    return lines + [f"{''.join(map(cells, scores))}  {name}" for name, scores in rows]
