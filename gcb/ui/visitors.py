"""What the server remembers of each browser, under a random cookie: it outlives a reload."""

import re
import secrets
import threading
from dataclasses import dataclass, field

import streamlit as st

from gcb.explain.overview import Selection
from gcb.model import Model
from gcb.ui.training_jobs import TrainingJob

_COOKIE = "gcb_visitor"
_SET_COOKIE = """export default ({data}) => {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data}; path=/; max-age=2592000; SameSite=Lax${secure}`;
}"""
_MOST_VISITORS = 2000


@dataclass
class Visitor:
    """One browser, in all its tabs."""

    model: str | None = None  # the name of the one last opened
    drafts: dict[str, Model] = field(default_factory=dict)
    selections: dict[str, Selection] = field(default_factory=dict)  # being stepped through
    training: TrainingJob | None = None


_visitors: dict[str, Visitor] = {}  # the longest absent first
_lock = threading.Lock()


def current_visitor() -> Visitor:
    """The visitor whose page is being drawn."""
    if "token" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE, ""))
        is_ours = re.fullmatch("[0-9a-f]{32}", sent)
        st.session_state.token = sent if is_ours else secrets.token_hex(16)
    token = st.session_state.token
    with _lock:
        visitor = _visitors.pop(token, None) or Visitor()
        if len(_visitors) >= _MOST_VISITORS:
            # Forget someone who has nothing to lose, if there is one.
            del _visitors[min(_visitors, key=lambda other: bool(_visitors[other].drafts))]
        _visitors[token] = visitor
    return visitor


def set_cookie() -> None:
    """Give the browser its token, or renew it."""
    setter = st.components.v2.component("gcb_cookie", js=_SET_COOKIE)
    setter(key="cookie", data=f"{_COOKIE}={st.session_state.token}")
