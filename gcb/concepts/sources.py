"""Where candidate concepts come from, when they are not mined."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from gcb.errors import ConceptError
from gcb.graph.graph import Graph

LIST_MARKER = re.compile(r"^(?:[-*•–+]\s+|•|\**\(?\d{1,4}[.)]\**\s+)")
_COMMENT = re.compile(r"#+(\s|$)")
_HEADING = re.compile(r'"?(concept|phrase|keyword|name)s?:?"?', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*"|“[^”]*”')
_SEPARATOR = re.compile(r"[,;\t，、]")
_MOST_BYTES = 1_000_000


class ConceptSource(Protocol):
    """Anything that proposes names for concepts."""

    @property
    def description(self) -> str:
        """How results name this source, such as "a list of 40 phrases"."""

    def propose(self, graph: Graph, seed: int) -> Sequence[str]:
        """Candidate phrases. `graph` holds only what training may see."""


@dataclass(frozen=True)
class Listed:
    """The user's own phrases."""

    phrases: Sequence[str]

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        """One phrase a line, as an editor or a spreadsheet saves it."""
        path = Path(path)
        try:
            with path.open("rb") as file:
                content = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise ConceptError(
                f"The concept list {path} cannot be read: {error.strerror}. Check the path."
            ) from error
        return cls.from_bytes(content, path.name)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        """From a file's content in UTF-8 or UTF-16. Errors call it `name`."""
        if len(content) > _MOST_BYTES:
            raise ConceptError(f"{name} is over 1 MB; a concept list has one short phrase a line.")
        try:
            text = content.decode(json.detect_encoding(content))  # by its byte-order mark
        except UnicodeDecodeError:
            raise ConceptError(
                f"{name} is not UTF-8 text. Save it as text or CSV in UTF-8, one phrase a line."
            ) from None
        return cls.from_text(text, name)

    @classmethod
    def from_text(cls, text: str, name: str = "The list") -> Self:
        """Drops blank lines, `# comments`, a column heading, bullets, numbering and quotes."""
        if text.startswith("{\\rtf") or "\0" in text:
            raise ConceptError(f"{name} is not plain text. Save it as .txt, one phrase a line.")
        lines = [line.strip(" ,;\t") for line in unicodedata.normalize("NFC", text).splitlines()]
        lines = [line for line in lines if line and not _COMMENT.match(line)]
        lines = [LIST_MARKER.sub("", line).strip() for line in lines]
        if lines and _HEADING.fullmatch(lines[0]):
            del lines[0]
        several = [line for line in lines if _SEPARATOR.search(_QUOTED.sub("", line))]
        if 2 * len(several) > len(lines):
            raise ConceptError(
                f"{name} has several entries on a line, as in {several[0][:60]!r}. Put one phrase "
                "on each line, in double quotes if the comma belongs to it."
            )
        listed = cls([_unquoted(line) for line in lines])
        if not listed.propose_all():
            raise ConceptError(f"{name} holds no phrases; write one on each line.")
        return listed

    @property
    def description(self) -> str:
        """See `ConceptSource`."""
        return f"a list of {len(self.propose_all())} phrases"

    def propose_all(self) -> list[str]:
        """The distinct phrases, with single spaces."""
        tidy = (" ".join(phrase.split()) for phrase in self.phrases)
        return list(dict.fromkeys(filter(None, tidy)))

    def propose(self, graph: Graph, seed: int) -> Sequence[str]:
        """The same for every graph and seed."""
        return self.propose_all()


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if _QUOTED.fullmatch(line) else line
