"""Choosing a text encoder that can read a graph."""

from collections.abc import Sequence
from typing import get_args

from gcb import progress
from gcb.errors import EncoderError
from gcb.graph.graph import Graph
from gcb.graph.splits import visible_rows
from gcb.text.encoder import ENGLISH, MULTILINGUAL, Reading, TextEncoder
from gcb.text.language import needs_multilingual


def text_encoder_for(
    graph: Graph, name: TextEncoder | str | None = None, *, skim: bool = True
) -> TextEncoder:
    """The named encoder, or else the one for the language of the nodes that training may see.

    A name may be, or end in, a reading: "full", "NAME:skim". Without one, `skim` decides.
    A `TextEncoder` stays as it is.
    """
    documents = [graph.documents[row] for row in visible_rows(graph)]
    if isinstance(name, TextEncoder):
        require_readable(name, documents)
        return name
    model, _, reading = (name or "").rpartition(":")
    if reading not in get_args(Reading):
        model, reading = name or "", ""
    if model:
        encoder = TextEncoder.named(model)
        require_readable(encoder, documents)
    else:
        encoder = _for_language(documents)
    skims = reading == "skim" if reading else skim
    return encoder.skimming() if skims else encoder


def _for_language(documents: Sequence[str]) -> TextEncoder:
    if needs_multilingual(documents):
        progress.note("Much of the text is not English, so the multilingual encoder reads it.")
        return TextEncoder.named(MULTILINGUAL)
    return TextEncoder.named(ENGLISH)


def require_readable(encoder: TextEncoder, documents: Sequence[str]) -> None:
    """Refuse to read another language with the English encoder."""
    if encoder.name == ENGLISH and needs_multilingual(documents):
        raise EncoderError(
            "The text encoder reads only English, and this text is not English; translate it, or "
            f"train with --text-encoder {MULTILINGUAL}."
        )
