"""HTML comes from templates that escape every value, so users' text stays text."""

import json
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gcb.explain.classes import classes_given
from gcb.explain.verdict import percent
from gcb.folders import ASSETS
from gcb.graph.graph import Graph
from gcb.views.clouds import HEIGHT, WIDTH
from gcb.views.palette import class_mark

NUMBERED = 3  # neighbours whose titles stand below the ego-net


def heading(graph: Graph, row: int, width: int = 110) -> str:
    """What to call a node: its title, or else the start of its text, or else its id."""
    words = " ".join((graph.titles[row] or graph.texts[row])[: 2 * width].split()) or graph.ids[row]
    if len(words) <= width:
        return words
    whole_words = words[:width].rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > width // 2 else words[:width]}…"


def share(part: float) -> str:
    """A hub's sources are all small, so small shares keep a decimal."""
    return f"{part:.1%}" if 0 < abs(part) < 0.0195 else f"{part:.0%}"


def portion(part: float) -> str:
    """A signed share of a whole, which unlike a probability may be all or nothing."""
    return "<1%" if 0 < abs(part) < 0.005 else f"{part:.0%}".replace("-", "−")


@lru_cache(maxsize=4096)
def _action(*name_and_arguments: object) -> Markup:
    """The attribute through which a control tells its page what to do."""
    return Markup('data-act="{}"').format(json.dumps(name_and_arguments, ensure_ascii=False))


_environment = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(
    act=_action, class_mark=class_mark, heading=heading, classes_given=classes_given
)
_environment.globals.update(NUMBERED=NUMBERED, CLOUD_WIDTH=WIDTH, CLOUD_HEIGHT=HEIGHT)
_environment.filters.update(percent=percent, share=share, portion=portion, count="{:,}".format)


def macros(template: str) -> Any:
    """The macros of assets/templates/`template`.html, as attributes."""
    return _environment.get_template(f"{template}.html").module


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
