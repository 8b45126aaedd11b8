"""Choosing a text encoder that can read a graph."""

from collections.abc import Sequence

from gcb import progress
from gcb.errors import EncoderError
from gcb.graph.graph import Graph
from gcb.graph.splits import visible_rows
from gcb.text.encoder import ENGLISH, MULTILINGUAL, TextEncoder
from gcb.text.language import needs_multilingual


def text_encoder_for(graph: Graph, name: TextEncoder | str | None = None) -> TextEncoder:
    """The named encoder, or else the one for the language of the nodes that training may see."""
    documents = [graph.documents[row] for row in visible_rows(graph)]
    if name is not None:
        encoder = TextEncoder.named(name) if isinstance(name, str) else name
        require_readable(encoder, documents)
        return encoder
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
