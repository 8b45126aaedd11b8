"""What the operator decided when starting the app. Visitors can change none of it."""

import os
from pathlib import Path

import streamlit as st

from gcb.addresses import is_loopback

MODEL_VARIABLE = "GCB_MODEL"
WRITING_VARIABLE = "GCB_WRITING"  # "on" or "off"; unset, it follows the address


def may_write() -> bool:
    """Whether visitors may train, upload and save."""
    if choice := os.environ.get(WRITING_VARIABLE):
        return choice == "on"
    return is_loopback(st.get_option("server.address"))


def may_name_files() -> bool:
    """Whether the visitor is the operator, at their own machine. A shared server sets writing."""
    return not os.environ.get(WRITING_VARIABLE) and may_write()


def given_model() -> Path | None:
    """The model file named on the command line."""
    path = os.environ.get(MODEL_VARIABLE)
    return Path(path) if path else None
