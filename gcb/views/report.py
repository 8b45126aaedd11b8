"""An explanation as one self-contained file, or as plain text."""

import json

from markupsafe import Markup

from gcb.explain.explanation import Explanation
from gcb.explain.verdict import percent
from gcb.views.explanation_view import ExplanationView
from gcb.views.templates import asset, macros

_CLASSES_LISTED, _CONCEPTS_LISTED, _SOURCES_LISTED = 5, 10, 3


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
    label = "" if explanation.label is None else f"  (labelled {explanation.label})"
    lines = [f"{explanation.node}: {(title or text)[:100]}{label}", str(explanation.verdict), ""]
    before = explanation.before
    for at in explanation.ranking[:_CLASSES_LISTED]:
        name = explanation.classified.classes[at]
        was = f"  (was {percent(before.probabilities[name])})" if before else ""
        lines.append(f"{percent(explanation.probabilities[name]):>6}  {name}{was}")

    active = [concept for concept in explanation.concepts if concept.activation]
    listed = active[:_CONCEPTS_LISTED] + [c for c in explanation.concepts if c.off]
    width = max([7, *(len(concept.name) for concept in listed)])
    lines += ["", f"{'concept':<{width}}  activation  contribution  main sources"]
    for concept in listed:
        quotes = explanation.quotes(concept.name, _SOURCES_LISTED)
        sources = [(f"“{quote}” in {node}", share) for node, quote, share in quotes]
        sources = sources or [*explanation.sources(concept.name, _SOURCES_LISTED)]
        origin = ", ".join(f"{where} {share:.0%}" for where, share in sources)
        numbers = f"{concept.activation:>10.3f}  {concept.contribution:>+12.2f}"
        lines.append(
            f"{concept.name:<{width}}  {numbers}  {'switched off' if concept.off else origin}"
        )

    rival, flip = explanation.runner_up, explanation.flip
    if flip:
        lines += ["", f"Switching off {', '.join(f'“{name}”' for name in flip)} gives {rival}."]
    elif explanation.classified.predictor.is_linear:
        lines += ["", f"No set of concepts gives {rival} when switched off."]
    else:
        lines += ["", f"No set of concepts was found that gives {rival} when switched off."]
    if not explanation.is_exact:
        lines.append("Contributions and sources are leave-one-out effects, and do not add up.")
    lines += explanation.classified.bottleneck.notes
    return for_terminal(lines)


def for_terminal(lines: list[str]) -> str:
    """Users' text must not reach a terminal as control codes."""
    return "\n".join(
        "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else " " for c in line)
        for line in lines
    )
