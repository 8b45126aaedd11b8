"""The frozen text encoder, which puts texts and phrases in one space."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from gcb import progress
from gcb.arrays import Halves
from gcb.errors import EncoderError
from gcb.text.cache import EmbeddingCache, Vectors
from gcb.text.device import has_gpu
from gcb.text.encoder_files import (
    Layout,
    cached_snapshot,
    download_snapshot,
    folder_revision,
    require_modules,
)
from gcb.text.runtimes import OnnxRuntime, QuantisingRuntime, Runtime, RuntimeName, TorchRuntime

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENGLISH_INT8 = "Xenova/all-MiniLM-L6-v2"
_CHUNKING = "even-chunks-1"  # part of the cache key: change it with pooling or quantising
_PHRASE_BLOCK = 4096

Reading = Literal["full", "skim"]  # every word of a long text, or those that `Skimmer` keeps


@dataclass(frozen=True)
class TextEncoder:
    """Names an encoder exactly. Its weights are loaded when a text first needs them."""

    name: str
    revision: str
    runtime: RuntimeName
    reading: Reading = "full"  # as in the model files that do not say

    def __post_init__(self) -> None:
        if self.reading == "skim" and self.runtime != "onnx":
            raise ValueError("only the int8 runtime skims")

    @classmethod
    def named(cls, name: str = ENGLISH) -> Self:
        """A sentence-transformers model on the Hugging Face hub, or in a folder."""
        if Path(name).is_dir():
            folder = Path(name).resolve()
            require_modules(folder)
            return cls(str(folder), folder_revision(folder), "torch")
        name = name if "/" in name else f"sentence-transformers/{name}"
        runtimes: list[RuntimeName] = ["torch"]
        if name in (ENGLISH, MULTILINGUAL):
            runtimes = ["torch", "onnx"] if has_gpu() else ["onnx", "torch"]
        try:
            return cls(name, _snapshot(name, None, runtimes[0], download=True).name, runtimes[0])
        except EncoderError:
            for slower in runtimes[1:]:
                repository, layout = _source(name, slower)
                if snapshot := cached_snapshot(repository, None, layout):
                    return cls(name, snapshot.name, slower)
            raise

    def skimming(self) -> Self:
        """The same encoder, made to skim long texts if it is a built-in one on the CPU."""
        return replace(self, reading="skim") if self.runtime == "onnx" else self

    def embed(self, texts: Sequence[str], stage: str = "Embedding texts") -> Halves:
        """(texts, width) unit vectors in half precision, kept on disk. A blank text gives zeros."""
        runtime = self.load()
        identity = self._identity if self.reading == "full" else f"{self._identity} {self.reading}"
        vectors = np.zeros((len(texts), runtime.width), np.float16)
        with (
            closing(EmbeddingCache(identity)) as kept,
            progress.stage(stage, len(texts)) as advance,
        ):
            for rows in _blocks(texts, runtime.block, runtime.block_characters):
                block = texts[rows]
                known = kept.get(block)
                missing = [text for text in dict.fromkeys(block) if text not in known]
                new = dict(zip(missing, _units(self._read, missing, runtime.width), strict=True))
                kept.put(new)
                known |= new
                vectors[rows] = [known[text] for text in block]
                advance(len(block))
        return vectors

    def embed_typed(self, texts: Sequence[str]) -> Halves:
        """As `embed`, but leaves nothing on disk: for the few texts of a what-if or an edit."""
        runtime = self.load()
        vectors = np.zeros((len(texts), runtime.width), np.float16)
        for rows in _blocks(texts, runtime.block, runtime.block_characters):
            vectors[rows] = _units(self._read, texts[rows], runtime.width)
        return vectors

    def embed_phrases(
        self, phrases: Sequence[str], stage: str = "Embedding phrases"
    ) -> NDArray[np.float32]:
        """(phrases, width) unit vectors of many short texts, kept on disk. Blank ones give zeros.

        Twice as fast as `embed`, at a cosine of about 0.99 to its vectors. That small difference
        depends on the set of phrases, but not on their order or on what the cache holds.
        """
        runtime = self.load()
        distinct = sorted(set(phrases), key=lambda phrase: (len(phrase), phrase))
        vectors = np.zeros((len(distinct), runtime.width), np.float32)
        with (
            closing(EmbeddingCache(f"{self._identity} phrases")) as kept,
            progress.stage(stage, len(distinct)) as advance,
        ):
            for rows in _blocks(distinct, _PHRASE_BLOCK, runtime.block_characters):
                block = distinct[rows]
                key = json.dumps(block)  # its phrases shape each other's vectors
                units = kept.get([key]).get(key)
                if units is None:
                    units = _units(runtime.embed_batched, block, runtime.width)
                    kept.put({key: units})
                vectors[rows] = units.reshape(len(block), -1)
                advance(len(block))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=0.5)  # undoes rounding
        row_of = {phrase: row for row, phrase in enumerate(distinct)}
        return vectors[[row_of[phrase] for phrase in phrases]]

    @property
    def title(self) -> str:
        """Its name, and whether it skims."""
        return f"{self.name}, skimming long texts" if self.reading == "skim" else self.name

    @property
    def is_here(self) -> bool:
        """Whether it can run without a download."""
        try:
            _folder(self, download=False)
        except EncoderError:
            return False
        return True

    def load(self) -> Runtime:
        """The running encoder, which a process loads once."""
        with _loading:
            return _runtime(replace(self, reading="full"))

    def _read(self, texts: Sequence[str]) -> NDArray[np.float32]:
        runtime = self.load()
        if self.reading == "skim" and isinstance(runtime, OnnxRuntime):
            return runtime.embed_skimmed(texts)
        return runtime.embed(texts)

    @property
    def _identity(self) -> str:
        return f"{self.name} {self.revision} {self.runtime} {_CHUNKING}"


def _blocks(texts: Sequence[str], most_texts: int, most_characters: int) -> Iterator[slice]:
    """Runs of texts within both limits. A text that is longer by itself is a run of one."""
    start = characters = 0
    for row, text in enumerate(texts):
        if row > start and (row - start == most_texts or characters + len(text) > most_characters):
            yield slice(start, row)
            start, characters = row, 0
        characters += len(text)
    if start < len(texts):
        yield slice(start, len(texts))


def _units(
    embed: Callable[[Sequence[str]], NDArray[np.float32]], texts: Sequence[str], width: int
) -> Vectors:
    vectors = np.zeros((len(texts), width), np.float16)
    if worded := [row for row, text in enumerate(texts) if text.strip()]:
        # Bytes that were not UTF-8 arrive as lone surrogates, which tokenizers refuse.
        totals = embed([texts[row].encode(errors="replace").decode() for row in worded])
        vectors[worded] = totals / np.linalg.norm(totals, axis=1, keepdims=True)
    return vectors


_loading = threading.Lock()


@cache
def _folder(encoder: TextEncoder, *, download: bool) -> Path:
    folder = Path(encoder.name)
    if not folder.is_absolute():
        return _snapshot(encoder.name, encoder.revision, encoder.runtime, download=download)
    # Merely looking at a Windows network share would contact the host that a model file names.
    is_there = not folder.drive.startswith("\\") and any(folder.glob("config*.json"))
    if not is_there or folder_revision(folder) != encoder.revision:
        raise EncoderError(
            f"The text encoder in {folder} is missing, has changed or is not on a local drive."
        )
    return folder


@cache
def _runtime(encoder: TextEncoder) -> Runtime:
    # A stranger's model file may name any repository; only our own two are fetched unasked.
    folder = _folder(encoder, download=encoder.name in (ENGLISH, MULTILINGUAL))
    try:
        if encoder.runtime == "torch":
            return TorchRuntime(folder)
        return QuantisingRuntime(folder) if encoder.name == MULTILINGUAL else OnnxRuntime(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise EncoderError(
            f"{encoder.name} cannot be loaded as a sentence-transformers model with safetensors "
            f"weights: {str(error).splitlines()[0]}"
        ) from error


def _source(name: str, runtime: RuntimeName) -> tuple[str, Layout]:
    """Only the English encoder has an int8 build to download; the other is quantised here."""
    return (_ENGLISH_INT8, "onnx") if (name, runtime) == (ENGLISH, "onnx") else (name, "torch")


def _snapshot(name: str, revision: str | None, runtime: RuntimeName, *, download: bool) -> Path:
    """The folder of a hub model. The hub is contacted only when files are missing here."""
    repository, layout = _source(name, runtime)
    if folder := cached_snapshot(repository, revision, layout):
        return folder
    if download:
        return download_snapshot(repository, revision, layout)
    raise EncoderError(
        f"This model reads text with {name!r}, which is not on this machine, or only in part. If "
        f"you trust it, fetch it with: hf download {repository} --revision {revision}"
    )
