"""Finding nodes by id, title or words of their text, the most relevant first."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterator

import regex

from gcb.graph.graph import Graph

# Scripts that do not set their words apart. Each character is a token, and a word a run of them.
_UNSPACED = re.compile(
    r"[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]"
)
_OPTIONAL_VOWELS = re.compile(r"[\u05b0-\u05bd\u05c1\u05c2\u0640\u064b-\u0652]")  # Hebrew, Arabic
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_END = "\ue000"  # a token after each title, so that a query can ask for a whole one
_MOST_WORDS = 40
_MOST_RANKED = 20_000  # a word that more nodes use tells little, and ranking them all is slow
_TABLE = """CREATE VIRTUAL TABLE nodes USING fts5(id, title, text, content='',
    tokenize="unicode61 remove_diacritics 2 categories 'L* N* M* Co'")"""
_BEST = """SELECT node FROM (
    SELECT rowid AS node, bm25(nodes, 4, 4, 1) AS score FROM nodes WHERE nodes MATCH ? LIMIT ?
) ORDER BY score, node LIMIT ?"""


class SearchIndex:
    """SQLite's full-text index, ranked by BM25. It keeps no copy of the texts."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.Lock()
        try:
            # No name: a small index stays in memory, and a large one spills to a private file.
            self._database = _indexed(graph, "")
        except sqlite3.OperationalError:  # no room for that file
            self._database = _indexed(graph, ":memory:")

    def find(self, query: str, limit: int = 8) -> list[int]:
        """Rows: the exact id, then ever looser matches, each kind by relevance."""
        query, row_of = query.strip(), self._graph.row_of
        found = dict.fromkeys([row_of[query]] if query in row_of else [])
        for match in _matches(query):
            if len(found) >= limit:
                break
            with self._lock:
                best = self._database.execute(_BEST, (match, _MOST_RANKED, limit)).fetchall()
            found |= dict.fromkeys(row for (row,) in best)
        return list(found)[:limit]


def _indexed(graph: Graph, file: str) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    nodes = enumerate(zip(graph.ids, graph.titles, graph.texts, strict=True))
    with database:
        database.execute(_TABLE)
        database.executemany(
            "INSERT INTO nodes (rowid, id, title, text) VALUES (?, ?, ?, ?)",
            (
                (row, _searchable(node), f"{_searchable(title)} {_END}", _searchable(text))
                for row, (node, title, text) in nodes
            ),
        )
    return database


def _matches(query: str) -> Iterator[str]:
    """FTS5 expressions, the strictest first. Only words reach them, and never an operator."""
    typed = _WORD.findall(unicodedata.normalize("NFKC", query))[:_MOST_WORDS]
    words = [word for word in map(_searchable, typed) if word.strip()]
    if not words:
        return
    phrase, each = " ".join(words), " ".join(f'"{word}"' for word in words)
    yield f'title: ^"{phrase} {_END}"'
    yield f'{{id title}}: "{phrase}"'
    yield f'^"{phrase}"'
    yield f'"{phrase}"'
    if words[1:]:
        yield each
    yield f"{each}*"  # the last word may be half typed
    if words[1:]:  # and any may have an ending in the text
        yield " ".join(f'"{word}"*' if len(word) > 2 else f'"{word}"' for word in words)


def _searchable(text: str) -> str:
    """With one spelling for what reads the same. SQLite itself drops Latin accents."""
    if text.isascii():
        return text
    folded = _OPTIONAL_VOWELS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _UNSPACED.sub(r" \g<0> ", folded)
