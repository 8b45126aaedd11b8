"""Choosing a text encoder that can read a graph."""

from collections.abc import Sequence

from gcb import progress
from gcb.errors import EncoderError
from gcb.graph.graph import Graph
from gcb.graph.splits import visible_rows
from gcb.text.encoder import ENGLISH, MULTILINGUAL, TextEncoder
from gcb.text.language import needs_multilingual

FULL = "full"


def text_encoder_for(
    graph: Graph, name: TextEncoder | str | None = None, *, skim: bool = True
) -> TextEncoder:
    """The named encoder, or else the one for the language of the nodes that training may see.

    A built-in one skims long texts, unless `skim` is off or the name is "full" or "NAME:full".
    A `TextEncoder` stays as it is.
    """
    documents = [graph.documents[row] for row in visible_rows(graph)]
    if isinstance(name, TextEncoder):
        require_readable(name, documents)
        return name
    if name is None or name == FULL:
        encoder = _for_language(documents)
    else:
        encoder = TextEncoder.named(name.removesuffix(f":{FULL}"))
        require_readable(encoder, documents)
    asks_for_full = name is not None and name.rpartition(":")[2] == FULL
    return encoder.skimming() if skim and not asks_for_full else encoder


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
