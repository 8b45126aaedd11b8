"""Embeddings on disk, so that no text is embedded twice and a stopped run resumes."""

import hashlib
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcb import progress
from gcb.folders import home_folder

Vectors = NDArray[np.float16]

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    DROP TABLE IF EXISTS vectors;  -- up to version 0.2, unchecked
    CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER);
"""


class EmbeddingCache:
    """One SQLite file for each identity: an encoder's name, revision, runtime and reading.

    It never fails. A damaged file is started afresh, and one that cannot be written is only read.
    """

    def __init__(self, identity: str) -> None:
        self._database: sqlite3.Connection | None = None
        self._is_writable = True
        try:
            folder = home_folder("cache", "embeddings").absolute()
        except OSError as error:
            self._stop_writing(error)
            return
        self._path = folder / f"{_key(identity).hex()}.sqlite"
        try:
            self._open()
        except sqlite3.Error as error:
            self._recover(error)

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """The flat vector of each text that is kept and undamaged."""
        if self._database is None:
            return {}
        text_of = {_key(text): text for text in texts}
        query = (
            "SELECT key, CAST(vector AS BLOB), checksum FROM embeddings "
            f"WHERE key IN ({','.join('?' * len(text_of))})"
        )
        try:
            found = self._database.execute(query, list(text_of)).fetchall()
        except sqlite3.Error as error:
            self._recover(error)
            return {}
        return {
            text_of[key]: np.frombuffer(vector, np.float16)
            for key, vector, checksum in found
            if key in text_of and vector and checksum == zlib.crc32(key + vector)
        }

    def put(self, vectors: dict[str, Vectors]) -> None:
        """Keep the vectors, if the disk allows."""
        if self._database is None or not self._is_writable:
            return
        pairs = ((_key(text), vector.tobytes()) for text, vector in vectors.items())
        rows = ((key, vector, zlib.crc32(key + vector)) for key, vector in pairs)
        try:
            with self._database:
                self._database.executemany("REPLACE INTO embeddings VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            self._recover(error)

    def close(self) -> None:
        """Release the file."""
        if self._database is not None:
            self._database.close()
            self._database = None

    def _open(self) -> None:
        self._database = sqlite3.connect(self._path, timeout=20)
        self._database.executescript(_SCHEMA)

    def _recover(self, error: sqlite3.Error) -> None:
        self.close()
        if not self._is_writable:
            return
        if _is_damage(error):
            with suppress(OSError, sqlite3.Error):
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
                self._open()
                return
            self.close()
        self._stop_writing(error)
        # Without "immutable", even a reader must create files beside the database.
        with suppress(sqlite3.Error):
            self._database = sqlite3.connect(f"{self._path.as_uri()}?mode=ro&immutable=1", uri=True)

    def _stop_writing(self, error: Exception) -> None:
        self._is_writable = False
        _note_once(
            f"Embeddings are not being kept ({error}), so the next run will compute them again. "
            "Free some disk space, or set GCB_HOME to a folder that you can write to."
        )


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the high bytes only refine the code
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@cache
def _note_once(message: str) -> None:
    progress.note(message)
