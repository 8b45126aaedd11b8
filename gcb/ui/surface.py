"""The one component that pages draw on, and the actions that come back from it.

A click reruns only the page's fragment, and the browser patches only the slots that changed.
"""

import logging
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st

from gcb.errors import GCBError
from gcb.ui.open_model import OpenModel
from gcb.ui.remedies import for_visitors
from gcb.views.templates import asset, macros

UNEXPECTED = "Something went wrong here, and the server's log has the details. Your edits are safe."
_log = logging.getLogger("gcb")


def show(html: object) -> None:
    """Show HTML from a template. Streamlit's own text elements would read Markdown in it."""
    st.html(f'<div class="gcb">{html}</div>')


def notice(text: str, kind: str = "info") -> None:
    """Show plain text in a box; `kind` is info, warning or error."""
    show(macros("parts").notice(text, kind))


def sentence_for(error: Exception) -> str:
    """What a visitor is told about an error. An unexpected one goes to the log."""
    if isinstance(error, GCBError):
        return for_visitors(str(error))
    _log.error("Unexpected error", exc_info=error)
    return UNEXPECTED


@contextmanager
def guarded() -> Iterator[None]:
    """No traceback reaches a visitor."""
    try:
        yield
    except Exception as error:
        notice(sentence_for(error), "error")


@cache
def _component() -> tuple[Callable[..., object], str]:
    # A declared component's folder is served as it is, which gives Plotly without any CDN.
    folder = Path(plotly.__file__).parent / "package_data"
    served = st.components.v1.declare_component("plotly", path=folder)
    script = asset("patch.js") + asset("surface.js")
    mount = st.components.v2.component("gcb_surface", js=script, isolate_styles=False)
    return mount, f"component/{served.name}/plotly.min.js"


class Surface:
    """`handle` the visitor's actions, then `draw`."""

    def __init__(self, name: str, opened: OpenModel) -> None:
        self._opened = opened
        self._key = f"surface_{name}"
        self._error: str | None = None

    def handle(self, page: object, still_applies: Callable[[str, str], bool] | None = None) -> None:
        """Call `page.on_NAME(*arguments)` for each action not seen before.

        `still_applies(NAME, subject)` is asked with the subject that was on screen at the time.
        """
        state = st.session_state
        for number, subject, name, *arguments in state.pop(f"{self._key}_inbox", ()):
            if number <= state.get("seen", 0):
                continue
            state.seen = number
            if name != "refresh" and (still_applies is None or still_applies(name, subject)):
                try:
                    getattr(page, f"on_{name}")(*arguments)
                except Exception as error:
                    self._error, state.refused = sentence_for(error), number

    def draw(
        self,
        frame: object,
        slots: Mapping[str, object],
        figures: Mapping[str, Any] | None = None,
        *,
        subject: str = "",
        reveal: str | None = None,
        poll: bool = False,
    ) -> None:
        """A new `subject` scrolls lists back up; a new `reveal` scrolls to what a click opened."""
        mount, plotly_address = _component()
        message = (
            self._error
            or self._opened.draft.take_warning()
            or st.session_state.pop("message", None)
        )
        if message:
            kind = "error" if self._error else "info"
            slots = {**slots, "toast": macros("parts").notice(message, kind)}
        slots = {**slots, "draft": macros("parts").draft(self._opened.unsaved_edits)}
        data = {
            "frame": str(macros("parts").surface(frame)),
            "slots": {name: str(html) for name, html in slots.items()},
            "figures": figures or {},
            "plotly": plotly_address,
            "seen": st.session_state.get("seen", 0),
            "refused": st.session_state.get("refused"),
            "session": st.session_state.setdefault("session", secrets.token_hex(4)),
            "subject": subject,
            "reveal": reveal,
            "poll": poll,
        }
        mount(key=self._key, data=data, on_actions_change=self._receive)

    def _receive(self) -> None:
        sent = st.session_state.get(self._key, {})  # gone if the visitor has just left the page
        st.session_state[f"{self._key}_inbox"] = sent.get("actions") or ()
