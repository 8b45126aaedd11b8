"""What the server remembers of each browser, under a random cookie: it outlives a reload."""

import re
import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st

from gcb.explain.overview import Selection
from gcb.ui import drafts, long_links, visitor_files
from gcb.ui.drafts import Draft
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

    token: str
    model: str | None = None  # the name of the one last opened
    # By the model's file. A draft lives while a tab shows it, or while it has edits.
    drafts: WeakValueDictionary[Path, Draft] = field(default_factory=WeakValueDictionary)
    edited: set[Draft] = field(default_factory=set)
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
        if not _visitors:  # the server has just started
            for folder in (drafts.FOLDER, long_links.FOLDER):
                visitor_files.remove_expired(folder)
        visitor = _visitors.pop(token, None) or Visitor(token)
        if len(_visitors) >= _MOST_VISITORS:
            # Drafts come back from the disk, but a training run would be lost from sight.
            del _visitors[min(_visitors, key=lambda other: bool(_visitors[other].training))]
        _visitors[token] = visitor
    return visitor


def move_drafts(old: Path, new: Path | None) -> None:
    """Let everyone's unsaved edits follow a renamed model, or go with a deleted one."""
    with _lock:
        for visitor in _visitors.values():
            if (draft := visitor.drafts.pop(old, None)) is None:
                continue
            if new is None:
                visitor.edited.discard(draft)
            else:
                draft.path, visitor.drafts[new] = new, draft
        drafts.move_files(old, new)


def set_cookie() -> None:
    """Give the browser its token, or renew it."""
    setter = st.components.v2.component("gcb_cookie", js=_SET_COOKIE)
    setter(key="cookie", data=f"{_COOKIE}={st.session_state.token}")
