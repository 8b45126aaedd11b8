"""A study's robustness curves and encoder bars, as images that a page can hold inline."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcb.experiments.study import Entry, Study
from gcb.views.study_tables import distinct, grouped, setting_title

_AXES = {"ood": "Label shift γ", "perturb": "Share of training edges perturbed, ρ"}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a method's name may hold dollar signs
    "svg.hashsalt": "gcb",
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_OTHERS = [mpl.colormaps["tab10"](index) for index in (0, 1, 2, 4, 5, 6, 7, 8, 9)]
_OURS = {"gcb": "black", "gcb-paper": "tab:red"}


@dataclass(frozen=True)
class Chart:
    title: str
    address: str  # a data: URL


def robustness_charts(study: Study) -> list[Chart]:
    """For each graph, macro-F1 as each setting grows stronger, starting from the regular split."""
    entries = (entry for entry in study.entries if entry.part == entry.setting.kind)
    charts = []
    for graph, group in grouped(entries, lambda entry: entry.graph).items():
        if kinds := distinct(entry.part for entry in group if entry.part in _AXES):
            with mpl.rc_context(_STYLE):
                figure = Figure((2.5 + 4.2 * len(kinds), 4.8), layout="constrained")
                for number, kind in enumerate(kinds, 1):
                    axes = figure.add_subplot(1, len(kinds), number)
                    _curves(axes, [entry for entry in group if entry.part in ("regular", kind)])
                    axes.set(xlabel=_AXES[kind], ylabel="Macro-F1 (%)")
                charts.append(_chart(f"Robustness on {graph}", figure, axes))
    return charts


def encoder_charts(study: Study) -> list[Chart]:
    entries = (entry for entry in study.entries if entry.part == "encoders")
    charts = []
    for graph, group in grouped(entries, lambda entry: entry.graph).items():
        settings = distinct(setting_title(entry.setting) for entry in group)
        with mpl.rc_context(_STYLE):
            figure = Figure((10, 3), layout="constrained")
            axes = figure.add_subplot()
            for number, (name, own) in enumerate(grouped(group, lambda e: e.result.method).items()):
                places = np.array([settings.index(setting_title(entry.setting)) for entry in own])
                means, deviations = np.array([(e.result.f1, e.result.f1_std) for e in own]).T
                axes.bar(places + 0.2 * number - 0.3, means, 0.18, yerr=deviations, label=name)
            axes.set(xticks=range(len(settings)), xticklabels=settings, ylabel="Macro-F1 (%)")
            charts.append(_chart(f"Graph encoders on {graph}", figure, axes))
    return charts


def _curves(axes: Axes, entries: Sequence[Entry]) -> None:
    steps = distinct(_step(entry) for entry in entries)
    by_method = grouped(entries, lambda entry: entry.result.method)
    families = distinct(name.removesuffix(":unbalanced") for name in by_method if name not in _OURS)
    for name, own in by_method.items():
        family = name.removesuffix(":unbalanced")
        colour = _OURS.get(name) or _OTHERS[families.index(family) % len(_OTHERS)]
        axes.plot(
            [steps.index(_step(entry)) for entry in own],
            [entry.result.f1 for entry in own],
            "o-" if family == name else ".:",
            color=colour,
            linewidth=2.5 if name in _OURS else 1.2,
            markersize=4,
            label=name,
        )
    axes.set_xticks(range(len(steps)), steps)
    axes.grid(axis="y", alpha=0.3)


def _step(entry: Entry) -> str:
    return "regular" if entry.part == "regular" else f"{entry.setting.strength:g}"


def _chart(title: str, figure: Figure, labelled: Axes) -> Chart:
    figure.legend(*labelled.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return Chart(title, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}")
