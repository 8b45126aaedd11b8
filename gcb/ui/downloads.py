"""Files that visitors take away. Each says, in name and content, if it includes unsaved edits."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from gcb.ui.open_model import OpenModel

if TYPE_CHECKING:
    import pandas as pd


def file_name(opened: OpenModel, stem: str, ending: str) -> str:
    """Such as "nodes.csv", or "nodes with unsaved edits.csv"."""
    return f"{stem}{' with unsaved edits' * opened.is_draft}.{ending}"


def caveat(opened: OpenModel) -> str:
    """A sentence for an exported page; empty for a saved model."""
    if not (edits := opened.unsaved_edits):
        return ""
    actions = "; ".join(edit.action for edit in opened.model.history[-edits:])
    return f"This includes unsaved edits of the model “{opened.name}”: {actions}."


def table_button(
    label: str, stem: str, opened: OpenModel, table: Callable[[], "pd.DataFrame"]
) -> None:
    """Offer a table as CSV. It is made on the click, so it follows what the page then shows."""

    def content() -> bytes:
        from gcb.views.spreadsheet import to_csv

        marks = {"unsaved_edits": opened.unsaved_edits} if opened.is_draft else {}
        return to_csv(table().assign(**marks), for_excel=True)

    name = file_name(opened, stem, "csv")
    st.download_button(label, content, name, "text/csv", on_click="ignore")
