"""The model that one visitor has open, with their unsaved edits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import streamlit as st

from gcb.model import Model
from gcb.ui import saved_models, settings
from gcb.ui.drafts import Draft
from gcb.ui.visitors import Visitor


@dataclass(frozen=True)
class OpenModel:
    """A saved model as one visitor sees it. Every page is given one."""

    visitor: Visitor
    name: str
    draft: Draft

    @classmethod
    def of(cls, visitor: Visitor, name: str, path: Path) -> Self:
        """The file as it is now, with the edits that the visitor has made to it."""
        saved = saved_models.load_shared(path)
        draft = visitor.drafts.get(path) or Draft(saved, path, visitor.token)
        draft = visitor.drafts.setdefault(path, draft)
        draft.follow(saved)
        if draft.unsaved_edits:
            visitor.edited.add(draft)
        return cls(visitor, name, draft)

    @property
    def saved(self) -> Model:
        """Without the visitor's edits."""
        return self.draft.saved

    @property
    def model(self) -> Model:
        """What the pages show: the saved model with the visitor's edits."""
        return self.draft.model

    @property
    def is_draft(self) -> bool:
        """Whether `model` differs from `saved`."""
        return self.unsaved_edits > 0

    @property
    def unsaved_edits(self) -> int:
        """How many edits lie between `saved` and `model`."""
        return self.draft.unsaved_edits

    @property
    def may_write(self) -> bool:
        """Whether this server lets visitors train, upload and save."""
        return settings.may_write()

    @property
    def suggested_name(self) -> str:
        """A free name to save the edits under; empty where nothing can be saved."""
        return saved_models.free_name(f"{self.name} edited") if self.may_write else ""

    def keep(self, edited: Model, *, replacing_last: bool = False) -> None:
        """Make an edit the visitor's next step, or put it in place of their last."""
        self.draft.add(edited, replacing_last=replacing_last)
        self.visitor.edited.add(self.draft)

    def save_as(self, name: str) -> None:
        """Save `model` as a new one, and open that."""
        saved_name = saved_models.save(self.model, name)
        self.draft.clear()
        self.visitor.edited.discard(self.draft)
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
