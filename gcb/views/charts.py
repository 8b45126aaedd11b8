"""The Overview and Leakage charts."""

from typing import Any

from gcb.experiments.leakage_curves import Leakage, Mean, Series
from gcb.explain.overview import CoveragePoint
from gcb.views.ego_figure import Figure
from gcb.views.palette import HUES

_GRID, _GREY = "rgba(130,130,140,0.18)", "#858585"
CURVES: dict[Series, tuple[str, str, str]] = {
    "gcb": ("real concepts (GCB)", HUES[0], "circle"),
    "words": ("random words", HUES[1], "diamond"),
    "phrases": ("random phrases", HUES[3], "triangle-up"),
    "unrelated": ("unrelated phrases", HUES[1], "diamond"),
    "numbers": ("random numbers (GCB-RC)", HUES[3], "square"),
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
    y = {"title": {"text": "right"}, "tickformat": ".0%"}
    return {"data": [trace], "layout": _layout(x, y, hovermode="x")}


def leakage_figure(leakage: Leakage, setting: str, beside: Leakage | None = None) -> Figure:
    """F1 against K with bands over seeds. Another recipe's curves, `beside`, are dotted."""
    real = leakage.curve(setting, "gcb")
    gaps = [
        (mean.concepts, mean.f1 - control.f1)
        for mean in real
        if (control := leakage.strongest_control(setting, mean.concepts))
    ]
    counts = sorted({mean.concepts for mean in real} | {leakage.concepts})
    near = counts[-1] / 25
    ticks = [k for k in counts if k == leakage.concepts or abs(k - leakage.concepts) > near]
    span = [0, counts[-1] * 1.08]
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": "gap to the best stand-in",
            "x": [count for count, _ in gaps],
            "y": [gap for _, gap in gaps],
            "width": span[1] / 28,
            "marker": {"color": "rgba(130,130,140,0.35)"},
            "hovertemplate": "%{y:.1f}",
        }
    ]
    for series, (name, colour, symbol) in CURVES.items():
        curve = leakage.curve(setting, series)
        traces += [_band(curve, colour), _line(curve, name, colour, symbol, "solid")]
        if beside is not None:
            other = beside.curve(setting, series)
            traces.append(
                _line(other, f"{name}, {beside.recipe} recipe", colour, f"{symbol}-open", "dot")
            )
    levels = {
        "best black box": (leakage.black_box(setting), HUES[2], "dash"),
        "guessing": (leakage.at(setting, "chance"), _GREY, "dashdot"),
    }
    for name, (level, colour, dash) in levels.items():
        if level is not None:
            line = {"color": colour, "dash": dash, "width": 1.5}
            flat = {"x": span, "y": [level.f1] * 2, "line": line, "hoverinfo": "skip"}
            traces.append(
                {"type": "scatter", "mode": "lines", "name": f"{name} ({level.f1:.0f})"} | flat
            )
    if own := leakage.curve(setting, "model"):
        star = _line(own, "this model's concepts", HUES[5], "star", "solid")
        traces.append(star | {"mode": "markers", "marker": star["marker"] | {"size": 13}})

    at_k = {"x0": leakage.concepts, "x1": leakage.concepts, "y0": 0, "y1": 100}
    label = {"x": leakage.concepts, "y": 100, "yanchor": "bottom", "showarrow": False}
    layout = _layout(
        {"title": {"text": "number of concepts"}, "range": span, "tickvals": ticks},
        {"title": {"text": "score out of 100 (macro-F1)"}, "range": [0, 106]},
        hovermode="x unified",
        hoverlabel={"bgcolor": "white", "font": {"color": "black"}, "namelength": -1},
        legend={"orientation": "h", "y": -0.2, "yanchor": "top"},
        shapes=[{"type": "line", "line": {"color": _GREY, "width": 1, "dash": "dot"}} | at_k],
        annotations=[{"text": "this model"} | label],
    )
    return {"data": traces, "layout": layout}


def _line(curve: list[Mean], name: str, colour: str, symbol: str, dash: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": [mean.concepts for mean in curve],
        "y": [mean.f1 for mean in curve],
        "line": {"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 1.5},
        "marker": {"symbol": symbol, "size": 7, "color": colour},
        "hovertemplate": "%{y:.1f}",
    }


def _band(curve: list[Mean], colour: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "none",
        "x": [mean.concepts for mean in curve + curve[::-1]],
        "y": [m.f1 + m.f1_std for m in curve] + [m.f1 - m.f1_std for m in reversed(curve)],
        "fill": "toself",
        "fillcolor": f"{colour}30",
        "hoverinfo": "skip",
        "showlegend": False,
    }
