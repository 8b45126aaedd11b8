"""Finding nodes by id, title or words of their text."""

import re
import sqlite3
import threading
from itertools import islice

from gcb.graph.graph import Graph

# Scripts written without spaces, in which a word index finds only whole clauses.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_MOST_RANKED = 300  # a common word matches much of a large graph; ranking all of that is slow


class SearchIndex:
    """SQLite's full-text index, in memory."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE nodes USING fts5(id, title, text, content='', detail=column)"
        )
        self._database.executemany(
            "INSERT INTO nodes (rowid, id, title, text) VALUES (?, ?, ?, ?)",
            zip(range(len(graph)), graph.ids, graph.titles, graph.texts, strict=True),
        )

    def find(self, query: str, limit: int = 8) -> list[int]:
        """Rows: the exact id, then matches in ids and titles (shortest first), then in texts."""
        graph, query = self._graph, query.strip()
        found = [graph.row_of[query]] if query in graph.row_of else []
        if _UNSPACED.search(query):
            holding = (row for row, text in enumerate(graph.documents) if query in text)
            found += islice(holding, limit)
        elif words := re.findall(r"[^\W_]+", query)[:20]:
            whole = " AND ".join(f'"{word}"' for word in words)
            # The last word may be half typed.
            for match in (
                f"{{id title}}: ({whole})",
                f"{{id title}}: ({whole}*)",
                whole,
                f"{whole}*",
            ):
                if len(set(found)) < limit:
                    found += sorted(self._rows(match), key=lambda row: len(graph.titles[row]))
        return list(dict.fromkeys(found))[:limit]

    def _rows(self, match: str) -> list[int]:
        with self._lock:
            query = "SELECT rowid FROM nodes WHERE nodes MATCH ? LIMIT ?"
            return [row for (row,) in self._database.execute(query, (match, _MOST_RANKED))]
