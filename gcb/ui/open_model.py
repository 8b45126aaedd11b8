"""The model that one visitor has open, with their unsaved edits."""

from dataclasses import dataclass

import streamlit as st

from gcb.model import Model
from gcb.ui import saved_models, settings
from gcb.ui.visitors import Visitor


@dataclass(frozen=True)
class OpenModel:
    """A saved model as one visitor sees it. Every page is given one."""

    visitor: Visitor
    name: str
    saved: Model

    @property
    def model(self) -> Model:
        """What the pages show: the saved model with the visitor's edits."""
        draft = self.visitor.drafts.get(self.name, self.saved)
        # Once all is undone, a file that was replaced meanwhile takes over.
        is_outdated = draft.classifier.placed is not self.saved.classifier.placed
        return self.saved if is_outdated and draft.previous is None else draft

    @property
    def is_draft(self) -> bool:
        return self.model.history != self.saved.history

    @property
    def unsaved_edits(self) -> int:
        return max(int(self.is_draft), len(self.model.history) - len(self.saved.history))

    @property
    def may_write(self) -> bool:
        return settings.may_write()

    @property
    def suggested_name(self) -> str:
        return saved_models.free_name(f"{self.name} edited")

    def keep(self, edited: Model) -> None:
        self.visitor.drafts[self.name] = edited

    def discard(self) -> None:
        """Undo every unsaved edit; Redo brings them back."""
        while self.model.previous is not None:
            self.keep(self.model.undo())

    def save_as(self, name: str) -> None:
        saved_name = saved_models.save(self.model, name)
        self.visitor.drafts.pop(self.name, None)
        st.session_state.message = f"Saved as “{saved_name}”, which is now open."
        switch_model(saved_name, keep_view=True)


def switch_model(name: str, *, keep_view: bool = False) -> None:
    """Open another saved model; `keep_view` stays on the same node and interventions."""
    st.session_state.pop("overview", None)
    st.session_state.pop("concepts", None)
    if not keep_view:
        st.query_params.clear()
        st.session_state.pop("explore", None)
    if st.query_params.get("model") != name:
        st.query_params["model"] = name
    st.session_state.model = name
