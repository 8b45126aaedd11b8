"""Embeddings on disk, so that no text is embedded twice and a stopped run resumes."""

import hashlib
import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gcb.folders import home_folder

Vectors = NDArray[np.float16]


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class EmbeddingCache:
    """One SQLite file for each identity: an encoder's name, revision, runtime and chunking."""

    def __init__(self, identity: str) -> None:
        path = home_folder("cache", "embeddings") / f"{_key(identity).hex()}.sqlite"
        self._database = sqlite3.connect(path, timeout=60)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        )

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        text_of = {_key(text): text for text in texts}
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(text_of))})"
        found = self._database.execute(query, list(text_of))
        return {text_of[key]: np.frombuffer(vector, np.float16) for key, vector in found}

    def put(self, vectors: dict[str, Vectors]) -> None:
        entries = ((_key(text), vector.tobytes()) for text, vector in vectors.items())
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", entries)

    def close(self) -> None:
        self._database.close()
