"""The Overview and Leakage charts."""

from typing import TYPE_CHECKING, Any, NamedTuple

from gcb.experiments.leakage_curves import Leakage, Mean, Series
from gcb.explain.overview import CoveragePoint
from gcb.views.ego_figure import Figure
from gcb.views.palette import HUES

if TYPE_CHECKING:
    from gcb.training.labelling.curve import LearningCurve

_GRID, _GREY = "rgba(130,130,140,0.18)", "#858585"


class _Style(NamedTuple):
    name: str
    colour: str
    symbol: str
    size: int
    dash: str


# Controls often score alike. Hollow markers of unequal sizes and broken lines keep each in sight.
CURVES: dict[Series, _Style] = {
    "gcb": _Style("real concepts (GCB)", HUES[0], "circle", 8, "solid"),
    "phrases": _Style("random phrases", HUES[5], "triangle-up-open", 18, "dash"),
    "words": _Style("random words", HUES[1], "diamond-open", 11, "dot"),
    "unrelated": _Style("unrelated phrases", HUES[1], "diamond-open", 11, "dot"),
    "numbers": _Style("random numbers (GCB-RC)", HUES[3], "square-open", 12, "dashdot"),
}


def _layout(x: dict[str, Any], y: dict[str, Any], **more: object) -> dict[str, Any]:
    axis = {"gridcolor": _GRID, "zeroline": False, "fixedrange": True, "automargin": True}
    return {
        "xaxis": axis | x,
        "yaxis": axis | y,
        "margin": {"l": 8, "r": 14, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "dragmode": False,
        **more,
    }


def coverage_figure(curve: list[CoveragePoint]) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": [point.coverage for point in curve],
        "y": [point.accuracy for point in curve],
        "hovertext": [
            f"At {p.threshold:.0%} confidence or more:<br>{p.coverage:.0%} of nodes, "
            f"{p.accuracy:.0%} right"
            for p in curve
        ],
        "hoverinfo": "text",
        "line": {"color": HUES[0], "width": 2.5},
    }
    x = {
        "title": {"text": "nodes kept, most confident first"},
        "tickformat": ".0%",
        "range": [0, 1],
    }
    lowest = min((point.accuracy for point in curve), default=0)
    y = {"title": {"text": "right"}, "tickformat": ".0%", "range": [max(0, lowest - 0.05), 1.005]}
    return {"data": [trace], "layout": _layout(x, y, hovermode="x")}


def learning_figure(curve: "LearningCurve") -> Figure:
    """The score against the labels learned from, in a band of its 95% interval."""
    counts, scores = [p.labels for p in curve.points], [p.score for p in curve.points]
    low, high = ([score.f1_interval[end] for score in scores] for end in (0, 1))
    band = {
        "type": "scatter",
        "mode": "none",
        "x": counts + counts[::-1],
        "y": low + high[::-1],
        "fill": "toself",
        "fillcolor": "rgba(0,114,178,0.18)",
        "hoverinfo": "skip",
    }
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": counts,
        "y": [score.f1 for score in scores],
        "hovertemplate": "%{y:.0f} with %{x:,} labels<extra></extra>",
        "line": {"color": HUES[0], "width": 2.5},
    }
    x, y = {"title": {"text": "labels learned from"}}, {"title": {"text": "score"}}
    return {"data": [band, line], "layout": _layout(x, y, showlegend=False)}


def leakage_figure(leakage: Leakage, setting: str) -> Figure:
    """F1 against K with bands over seeds. The Ks stand evenly, so the small ones have room."""
    counts = sorted({mean.concepts for mean in leakage.means if mean.concepts} | {leakage.concepts})
    span = [-0.4, len(counts) - 0.6]
    gaps = {
        counts.index(mean.concepts): mean.f1 - control.f1
        for mean in leakage.curve(setting, "gcb")
        if (control := leakage.strongest_control(setting, mean.concepts))
    }
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": "lead over the best stand-in",
            "x": list(gaps),
            "y": list(gaps.values()),
            "width": 0.22,
            "marker": {"color": "rgba(130,130,140,0.35)"},
            "hovertemplate": "%{y:.1f}",
            "legendrank": 2000,
        }
    ]
    levels = {
        "best black box": (leakage.black_box(setting), HUES[2]),
        "guessing": (leakage.at(setting, "chance"), _GREY),
    }
    for name, (level, colour) in levels.items():
        if level is not None:  # wide, pale and beneath the curves, which may run along it
            line = {"color": f"{colour}66", "width": 7}
            flat = {"x": span, "y": [level.f1] * 2, "line": line, "hoverinfo": "skip"}
            named = {"name": f"{name} ({level.f1:.0f})", "legendrank": 1500}
            traces.append({"type": "scatter", "mode": "lines"} | named | flat)
    for series in ("gcb", *reversed(leakage.controls)):
        curve, style = leakage.curve(setting, series), CURVES[series]
        traces += [_band(curve, counts, style.colour), _line(curve, counts, style)]
    if own := leakage.curve(setting, "model"):
        star = _Style("this model's concepts", HUES[0], "star-open", 22, "solid")
        traces.append(_line(own, counts, star) | {"mode": "markers"})

    here = counts.index(leakage.concepts)
    at_k = {"x0": here, "x1": here, "y0": 0, "y1": 100}
    label = {"x": here, "y": 104, "yanchor": "bottom", "showarrow": False}
    ticks = {"tickvals": list(range(len(counts))), "ticktext": list(map(str, counts))}
    lowest = min([0, *gaps.values()])
    layout = _layout(
        {"title": {"text": "number of concepts"}, "range": span} | ticks,
        {
            "title": {"text": "score out of 100 (macro-F1)"},
            "range": [lowest, 111],
        },
        hovermode="x unified",
        hoverlabel={"bgcolor": "white", "font": {"color": "black"}, "namelength": -1},
        legend={"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom"},
        shapes=[{"type": "line", "line": {"color": _GREY, "width": 1, "dash": "dot"}} | at_k],
        annotations=[{"text": "this model"} | label],
    )
    return {"data": traces, "layout": layout}


def _line(curve: list[Mean], counts: list[int], style: _Style) -> dict[str, Any]:
    width = 4 if style.dash == "solid" else 1.7  # the solid line shows on both sides of the others
    marker = {"symbol": style.symbol, "size": style.size, "color": style.colour}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": style.name,
        "x": [counts.index(mean.concepts) for mean in curve],
        "y": [mean.f1 for mean in curve],
        "line": {"color": style.colour, "dash": style.dash, "width": width},
        "marker": marker | {"line": {"width": 1.5, "color": style.colour}},
        "hovertemplate": "%{y:.1f}",
    }


def _band(curve: list[Mean], counts: list[int], colour: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "none",
        "x": [counts.index(mean.concepts) for mean in curve + curve[::-1]],
        "y": [m.f1 + m.f1_std for m in curve] + [m.f1 - m.f1_std for m in reversed(curve)],
        "fill": "toself",
        "fillcolor": f"{colour}22",
        "hoverinfo": "skip",
        "showlegend": False,
    }
