"""The demo graph: SciPy's public functions and classes, linked by their cross-references."""

import importlib
import inspect
import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd
import scipy

from gcb.graph.graph import undirected
from gcb.readers.table import Tables, table_of

SUBJECTS = {
    "Fourier transforms": ["fft"],
    "Image processing": ["ndimage"],
    "Integration": ["integrate"],
    "Interpolation": ["interpolate"],
    "Linear algebra": ["linalg"],
    "Optimization": ["optimize"],
    "Signal processing": ["signal", "signal.windows"],
    "Sparse matrices": ["sparse", "sparse.linalg", "sparse.csgraph"],
    "Spatial geometry": ["spatial", "spatial.distance", "spatial.transform"],
    "Special functions": ["special"],
    "Statistics": ["stats"],
}
_TEXT_LENGTH = 1_000  # about what the text encoder reads at once
_BOILERPLATE_COPIES = 8  # a sentence in this many docstrings describes none of them

_HEADING = re.compile(r"^ *(\w[\w ]*)\n *-{3,} *$", re.MULTILINE)
_SIGNATURE = re.compile(r"\A\s*[\w.]+\((.*,\n)*.*\)( *->.*)?\n")
_NOT_PROSE = re.compile(r"\s|\.\. |>>>|[-*+=|#:]|\d+[.)] |\w+ : |Array API|Deprecated")
_CITATION = re.compile(r"[ ,]*(\((see )?(\[[\w.-]+\]_[ ,]*)+\)|\[[\w.-]+\]_)")
_QUOTED = re.compile(r"(?::[\w:]+:)?`+([^`]+?)(?: *<[^`<>]+>)?`+_{0,2}")
_FORMULA = re.compile(r"[\\{}^=<>|\[\]*@`$]|://|\w\(| \+ ")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<! [A-Z]\.)(?<! al\.)(?<=[.?!]) +(?=[A-Z`:])")
_ABOUT_THE_DOCS = re.compile(
    r"\b(see|refer to|below|above|following|section|documentation|deprecated|legacy|version|"
    r"added in|scipy|numpy|ufunc|backends?|wrapper|wraps|boost)\b| - ",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Entry:
    module: str
    name: str
    subject: str
    sections: dict[str, str]  # by lower-case heading; the opening is under ""

    @property
    def id(self) -> str:
        return f"{self.module}.{self.name}"


def demo_tables() -> Tables:
    """The demo's nodes and links, made from the installed SciPy's documentation."""
    entries, rows = _public_api()
    sentences = [_sentences(entry) for entry in entries]
    copies = Counter(
        _template(sentence, entry)
        for entry, own in zip(entries, sentences, strict=True)
        for sentence in set(own[1:])
    )
    texts = []
    for entry, (text, *rest) in zip(entries, sentences, strict=True):
        for sentence in rest:
            if len(text) + len(sentence) > _TEXT_LENGTH:
                break
            if copies[_template(sentence, entry)] < _BOILERPLATE_COPIES and sentence not in text:
                text += f" {sentence}"
        texts.append(text)

    nodes = pd.DataFrame(
        {
            "id": [entry.id for entry in entries],
            "title": [entry.name for entry in entries],  # the module would give the label away
            "text": texts,
            "label": [entry.subject for entry in entries],
        }
    )
    pairs = undirected(
        [(row, other) for row, entry in enumerate(entries) for other in _references(entry, rows)]
    )
    edges = pd.DataFrame(nodes["id"].to_numpy()[pairs], columns=["source", "target"])
    credit = f"Built from the documentation of SciPy {scipy.__version__}, by the SciPy developers."
    return Tables(table_of("demo", nodes), table_of("demo", edges), (credit,))


def _public_api() -> tuple[list[_Entry], dict[str, int]]:
    """Each documented object once, and the row of every dotted name, aliases included."""
    entries: list[_Entry] = []
    rows: dict[str, int] = {}
    row_of_doc: dict[str, int] = {}
    for subject, modules in SUBJECTS.items():
        for module_name in modules:
            module = importlib.import_module(f"scipy.{module_name}")
            for name in sorted(module.__all__):
                member = getattr(module, name)
                is_error = isinstance(member, type) and issubclass(member, Exception)
                if is_error or not callable(member) or not member.__doc__:
                    continue
                doc = _SIGNATURE.sub("", member.__doc__, count=1)
                if ".. versionremoved::" in doc:
                    continue
                if doc not in row_of_doc:
                    entry = _Entry(module_name, name, subject, _sections(doc))
                    if not _sentences(entry):
                        continue
                    row_of_doc[doc] = len(entries)
                    entries.append(entry)
                rows[f"{module_name}.{name}"] = row_of_doc[doc]
    return entries, rows


def _sections(doc: str) -> dict[str, str]:
    doc = inspect.cleandoc(doc)
    while _SIGNATURE.match(doc):  # compiled functions state theirs once or twice
        doc = inspect.cleandoc(_SIGNATURE.sub("", doc, count=1))
    opening, *rest = _HEADING.split(doc)
    return {"": opening} | dict(zip(map(str.lower, rest[::2]), rest[1::2], strict=True))


def _sentences(entry: _Entry) -> list[str]:
    """The summary, then every whole sentence of the description and notes that is plain prose."""
    found: list[str] = []
    prose = f"{entry.sections['']}\n\n{entry.sections.get('notes', '')}"
    prose = prose.partition("**Array API")[0]
    for paragraph in re.split(r"\n\s*\n", prose):
        paragraph = paragraph.strip("\n")
        if not paragraph or _NOT_PROSE.match(paragraph):
            continue
        for sentence in _SENTENCE_END.split(" ".join(paragraph.split())):
            plain = _QUOTED.sub(_unquoted, _CITATION.sub("", sentence))
            plain = re.sub(r"\*+([A-Za-z][\w -]*\w)\*+", r"\1", plain)
            if not found:
                found.append(_summary(plain, sentence))
            elif (
                re.fullmatch(r"[A-Za-z]\S*( \S+){3,}[.?!]", plain)
                and plain[0] == sentence[0].upper()
                and not (_FORMULA.search(plain) or _ABOUT_THE_DOCS.search(plain))
                and not re.search(r"\b(in|on|of|by|from|to|and) ?[.,]", plain)  # led to a citation
            ):
                found.append(plain)
    return found if found and found[0] != "." else []


def _unquoted(match: re.Match[str]) -> str:
    """A name without its markup or its module; a formula stays quoted, to be dropped."""
    inner = match[1].lstrip("~")
    if re.fullmatch(r"[A-Za-z_][\w.]*", inner):
        return inner.rpartition(".")[2]
    return inner if re.fullmatch(r"[\w .,'\"-]+", inner) else "`formula`"


def _summary(plain: str, marked_up: str) -> str:
    """The first sentence is always kept: less its formulas, unless they are all that it says."""
    plain = re.sub(r"( (of|in|on|to|for|is|as))? `formula`", "", plain).replace("(s)", "s")
    words = " ".join(word for word in plain.split() if not _FORMULA.search(word))
    if len(words.split()) < 3:
        words = _QUOTED.sub(r"\1", marked_up)
    return re.sub(r"( (of|in|to|for|is|as|and|where|with))*[ .,:;]*$", "", words, count=1) + "."


def _template(sentence: str, entry: _Entry) -> str:
    return " ".join("it" if word == entry.name else word for word in sentence.split())


def _references(entry: _Entry, rows: dict[str, int]) -> list[int]:
    """The objects listed under "See Also", and those that the prose links to."""
    listed = re.sub(r"(?m)^ +.*|(?<=[\w`]) ?:( .*|$)", "", entry.sections.get("see also", ""))
    parameters = re.findall(r"(?m)^[\w, ]+(?= :)", entry.sections.get("parameters", ""))
    prose = "".join(entry.sections.values())
    linked = set(re.findall(r"(?<!`)(?<!:math:)`~?([\w.]+)`(?!`)", prose))
    names = set(re.findall(r"[\w.]+", listed)) | linked - set(re.findall(r"\w+", str(parameters)))
    package = entry.module.partition(".")[0]
    found = []
    for name in names:
        spellings = (f"{entry.module}.{name}", f"{package}.{name}", name.removeprefix("scipy."))
        found += [rows[spelling] for spelling in spellings if spelling in rows][:1]
    return found
