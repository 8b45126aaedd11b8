"""The frame around every page: navigation, style and the model picker."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from gcb.folders import ASSETS
from gcb.ui import saved_models
from gcb.ui.open_model import OpenModel, switch_model
from gcb.ui.run_banner import run_banner
from gcb.ui.sitting import finish_labelling
from gcb.ui.surface import guarded, notice
from gcb.ui.visitors import Visitor, current_visitor, set_cookie
from gcb.ui.welcome import welcome
from gcb.views.templates import asset

_STYLE_SHEETS = ("gcb.css", "app.css", "label.css", "predict.css")
_COMPLETE_ADDRESS = """export default ({data}) => {
  const address = new URL(location.href), lacks = (key) => !address.searchParams.has(key);
  for (const key of Object.keys(data.query).filter(lacks)) {
    data.query[key].forEach((value) => address.searchParams.append(key, value));
  }
  history.replaceState(history.state, "", address);
}"""


@dataclass(frozen=True)
class Page:
    """An entry of the navigation."""

    title: str  # in lower case, also its address and the name of its file
    icon: str
    render: Callable[[OpenModel], None]


def run(pages: list[Page]) -> None:
    """Draw the frame, and in it the page that the address names."""
    st.set_page_config(layout="wide", page_icon=str(ASSETS / "icon.svg"))
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(f"<style>{''.join(map(asset, _STYLE_SHEETS))}</style>")
    visitor = current_visitor()

    entries = st.session_state.pages = {
        page.title: st.Page(
            partial(_with_model, page, visitor),
            title=page.title,
            icon=f":material/{page.icon}:",
            url_path="home" if page is pages[0] else page.title.lower(),
            default=page is pages[0],
        )
        for page in pages
    }
    # The first page lives at the root; its own address leads there.
    first = pages[0].title
    alias = st.Page(
        lambda: open_page(first, address()),
        title=first,
        url_path=first.lower(),
        visibility="hidden",
    )
    chosen = st.navigation([*entries.values(), alias], position="top")
    set_cookie()
    with guarded():
        chosen.run()


def address() -> dict[str, list[str]]:
    """The query of the browser's address."""
    return {key: st.query_params.get_all(key) for key in st.query_params}


def complete_address(query: Mapping[str, list[str]], key: str = "address") -> None:
    """Add what the address lacks. Streamlit's own way would add a step that traps Back."""
    completer = st.components.v2.component("gcb_address", js=_COMPLETE_ADDRESS)
    with st.container(key=f"unseen_{key}"):
        completer(key=key, data={"query": query, "run": secrets.token_hex(4)})


def open_page(title: str, query: Mapping[str, str | list[str]]) -> None:
    """Leave this page for another; nothing after the call runs."""
    st.switch_page(st.session_state.pages[title], query_params=dict(query))


def _with_model(page: Page, visitor: Visitor) -> None:
    paths = saved_models.paths()
    if not paths:
        welcome()
        return
    asked = st.query_params.get("model")
    if asked is not None and asked not in paths:  # the same model, served from a file or not
        twins = (name for name in paths if name.removesuffix(".gcb") == asked.removesuffix(".gcb"))
        asked = next(twins, asked)
    wishes = (asked, st.session_state.get("model"), visitor.model, *paths)
    name = next(wish for wish in wishes if wish in paths)
    if asked not in (None, name) or name != st.session_state.get("model", name):
        switch_model(name, keep_view=asked == name)
    visitor.model = st.session_state.model = name

    with st.container(key="banner"):  # always there, so that the page keeps its place below it
        if asked not in (None, name):
            notice(f"This server has no model named “{asked}”, so “{name}” is shown.", "warning")
        if page.title != "Train" and visitor.training is not None:
            run_banner(visitor)
    with st.container(key="picker"):
        complete_address({"model": [name]})
        st.session_state.picked = name
        st.selectbox(
            "Model",
            list(paths),
            key="picked",
            on_change=lambda: switch_model(st.session_state.picked),
            label_visibility="collapsed",
            width=240,
        )
    with st.spinner("Opening the model"):
        opened = OpenModel.of(visitor, name, paths[name])
        _ = opened.saved.has_texts and opened.saved.cases
        if page.title != "Label":
            finish_labelling(opened.draft)
    with st.container(key="page"):
        page.render(opened)
