"""An explanation as one self-contained file, or as plain text."""

import json

from markupsafe import Markup

from gcb.explain.explanation import Explanation
from gcb.explain.verdict import percent
from gcb.views.explanation_view import ExplanationView
from gcb.views.templates import asset, macros

_CLASSES_LISTED, _CONCEPTS_LISTED, _SOURCES_LISTED, _LINKS_LISTED = 5, 10, 3, 6


def html_report(view: ExplanationView, caveat: str = "") -> str:
    """Opens offline: the style and Plotly are inside, and the page may fetch nothing."""
    from plotly.offline import get_plotlyjs

    view = view.on_deciding_concept()
    figure = json.dumps(view.figure)
    style, plotly = Markup(asset("gcb.css")), Markup(get_plotlyjs())
    return str(macros("report").page(view, style, plotly, figure, caveat))


def html_fragment(view: ExplanationView) -> str:
    """For a notebook: no script, so it shows in untrusted notebooks and stays small."""
    return str(macros("report").fragment(view.on_deciding_concept(), Markup(asset("gcb.css"))))


def text_report(explanation: Explanation) -> str:
    title, text = explanation.focus.title_and_text(explanation.focus.row)
    label = "" if explanation.label is None else f"  (labelled {explanation.label or 'no class'})"
    view = ExplanationView(explanation)
    lines = [f"{explanation.node}: {(title or text)[:100]}{label}"]
    cells = ((name, "".join(part.text for part in parts)) for name, parts in view.cells.items())
    lines += [f"  {name}: {cell[:100]}" for name, cell in cells if cell]
    lines += [str(explanation.verdict), "", *_class_lines(view)]
    lines += _of_several(view) if view.several else _of_one(explanation)
    if not explanation.is_exact:
        lines.append("Contributions and sources are leave-one-out effects, and do not add up.")
    return for_terminal([*lines, *_link_lines(view), *explanation.classified.bottleneck.notes])


def _class_lines(view: ExplanationView) -> list[str]:
    explanation, before, lines = view.explanation, view.explanation.before, []
    for place, at in enumerate(explanation.ranking):
        if place >= max(_CLASSES_LISTED, len(explanation.given) + 1) and not (
            before and view.several and at in before.given
        ):
            continue
        name = explanation.classified.classes[at]
        said = [f"was {percent(before.probabilities[name])}"] if before else []
        if view.thresholds is not None:
            given = "given" if at in explanation.given else "not given"
            said.insert(0, f"{given}; it needs {percent(view.thresholds[at])}")
        more = f"  ({'; '.join(said)})" if said else ""
        lines.append(f"{percent(explanation.probabilities[name]):>6}  {name}{more}")
    return lines


def _of_one(explanation: Explanation) -> list[str]:
    lines = ["", *_concept_lines(explanation, explanation.ranking[0], _CONCEPTS_LISTED), ""]
    rival, flip = explanation.runner_up, explanation.flip
    if flip:
        return [*lines, f"Switching off {_quoted(flip)} gives {rival}."]
    if explanation.classified.predictor.is_linear:
        return [*lines, f"No set of concepts gives {rival} when switched off."]
    return [*lines, f"No set of concepts was found that gives {rival} when switched off."]


def _of_several(view: ExplanationView) -> list[str]:
    explanation, lines = view.explanation, []
    for at in () if explanation.lacks_evidence else explanation.given or explanation.ranking[:1]:
        name = explanation.classified.classes[at]
        lines += ["", f"For {name}:", *_concept_lines(explanation, at, _CONCEPTS_LISTED // 2)]
        if at in explanation.given and (flip := explanation.toggling(name)):
            lines.append(f"Switching off {_quoted(flip)} takes {name} away.")
    rival, flip = view.why_not
    if rival and explanation.given:  # otherwise the first sentence has said it
        lines += ["", str(explanation.why(rival))]
    return [*lines, f"Switching off {_quoted(flip)} gives {rival}."] if flip else lines


def _concept_lines(explanation: Explanation, label: int, most: int) -> list[str]:
    """A table of what the concepts add to one class."""
    pushes = explanation.class_contributions[:, label].tolist()
    push_of = dict(zip(explanation.classified.concepts, pushes, strict=True))
    concepts = sorted(explanation.concepts, key=lambda concept: -push_of[concept.name])
    listed = [c for c in concepts if c.activation][:most] + [c for c in concepts if c.off]
    width = max([7, *(len(concept.name) for concept in listed)])
    lines = [f"{'concept':<{width}}  activation  contribution  main sources"]
    for concept in listed:
        quotes = explanation.quotes(concept.name, _SOURCES_LISTED)
        cell = f"the column “{concept.column}”" if concept.column else ""
        sources = [(f"“{quote}” in {cell or node}", share) for node, quote, share in quotes]
        sources = sources or [*explanation.sources(concept.name, _SOURCES_LISTED)]
        origin = ", ".join(f"{where} {share:.0%}" for where, share in sources)
        numbers = f"{concept.activation:>10.3f}  {push_of[concept.name]:>+12.2f}"
        lines.append(
            f"{concept.name:<{width}}  {numbers}  {'switched off' if concept.off else origin}"
        )
    return lines


def _link_lines(view: ExplanationView) -> list[str]:
    if not view.classified.bottleneck.link_weights.kinds:
        return []
    ids, direct = view.classified.graph.ids, [each for each in view.neighbours if each.is_direct]
    lines = [f"  {ids[each.row]}: {each.how_linked}" for each in direct[:_LINKS_LISTED]]
    more = len(view.explanation.focus.first_hop) - len(lines)
    return ["", "Its links:", *lines, *[f"  and {more:,} more"] * bool(more)] if lines else []


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def for_terminal(lines: list[str]) -> str:
    """Users' text must not reach a terminal as control codes."""
    return "\n".join(
        "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else " " for c in line)
        for line in lines
    )
