"""The list of saved models, and what each of its controls does."""

from dataclasses import dataclass

import streamlit as st

from gcb.storage.summary import ModelSummary, summarise
from gcb.ui import saved_models, visitors
from gcb.ui.compared import Compared
from gcb.ui.open_model import OpenModel, switch_model


@dataclass(frozen=True)
class ModelsState:
    """The saved models, as one visitor may see and change them."""

    opened: OpenModel

    @property
    def summaries(self) -> list[tuple[str, ModelSummary]]:
        """With their names, the newest first."""
        paths = saved_models.paths().items()
        found = [(name, summary) for name, path in paths if (summary := summarise(path))]
        return sorted(found, key=lambda pair: pair[1].saved_at, reverse=True)

    @property
    def compared(self) -> Compared | None:
        """What the visitor last compared, unless one of the two has gone."""
        found: Compared | None = st.session_state.get("compared")
        return found if found and set(found.names) <= saved_models.paths().keys() else None

    @property
    def pair(self) -> tuple[str, str]:
        """The names that the two menus show: at first, the newest other model and the open one."""
        if self.compared is not None:
            return self.compared.names
        others = (name for name, _ in self.summaries if name != self.opened.name)
        return next(others, self.opened.name), self.opened.name

    def on_compare(self, form: dict[str, str]) -> None:
        st.session_state.compared = Compared.of(form["first"], form["second"])

    def on_turn(self, direction: int) -> None:
        if self.compared is not None:
            st.session_state.compared = self.compared.turned(direction)

    def on_open(self, name: str) -> None:
        switch_model(name)
        st.rerun()

    def on_rename(self, name: str, form: dict[str, str]) -> None:
        if form["name"].strip() == name:
            return
        old, new = saved_models.rename(name, form["name"])
        visitors.move_drafts(old, new)
        if name == self.opened.name:
            switch_model(new.stem, keep_view=True)
        st.session_state.message = f"“{name}” is now called “{new.stem}”."
        st.rerun()

    def on_delete(self, name: str) -> None:
        visitors.move_drafts(saved_models.delete(name), None)
        if name == self.opened.name:
            st.query_params.clear()
        st.session_state.message = f"“{name}” is deleted."
        st.rerun()
