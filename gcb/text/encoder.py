"""The frozen text encoder, which puts texts and phrases in one space."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
import torch
from torch import Tensor

from gcb import progress
from gcb.errors import EncoderError
from gcb.text.cache import EmbeddingCache, Vectors
from gcb.text.device import best_device
from gcb.text.runtimes import ONNX_FILES, OnnxRuntime, Runtime, TorchRuntime

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENGLISH_INT8 = "Xenova/all-MiniLM-L6-v2"
_CHUNKING = "even-chunks-1"  # part of the cache key: change it when the runtimes' pooling changes
_TORCH_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")  # no pickles, no code

RuntimeName = Literal["onnx", "torch"]


@dataclass(frozen=True)
class TextEncoder:
    """Names an encoder exactly. Its weights are loaded when a text first needs them."""

    name: str
    revision: str
    runtime: RuntimeName

    @classmethod
    def named(cls, name: str = ENGLISH) -> Self:
        """A sentence-transformers model on the Hugging Face hub, or in a folder."""
        if Path(name).is_dir():
            folder = Path(name).resolve()
            return cls(str(folder), _folder_revision(folder), "torch")
        name = name if "/" in name else f"sentence-transformers/{name}"
        tuned = name == ENGLISH and best_device().type == "cpu"
        runtime: RuntimeName = "onnx" if tuned else "torch"
        return cls(name, _snapshot(name, None, runtime, download=True).name, runtime)

    def embed(self, texts: Sequence[str], stage: str = "Embedding texts") -> Tensor:
        """(texts, width) unit vectors in half precision, kept on disk. A blank text gives zeros."""
        runtime = self.load()
        vectors = np.zeros((len(texts), runtime.width), np.float16)
        identity = f"{self.name} {self.revision} {self.runtime} {_CHUNKING}"
        with (
            closing(EmbeddingCache(identity)) as kept,
            progress.stage(stage, len(texts)) as advance,
        ):
            for start in range(0, len(texts), runtime.block):
                block = texts[start : start + runtime.block]
                known = kept.get(block)
                new = self._compute([text for text in dict.fromkeys(block) if text not in known])
                kept.put(new)
                known |= new
                vectors[start : start + len(block)] = [known[text] for text in block]
                advance(len(block))
        return torch.from_numpy(vectors)

    def embed_typed(self, texts: Sequence[str]) -> Tensor:
        """As `embed`, but leaves nothing on disk: for the few texts of a what-if or an edit."""
        vectors = self._compute(texts)
        return torch.from_numpy(np.stack([vectors[text] for text in texts]))

    @property
    def is_here(self) -> bool:
        """Whether it can run without a download."""
        try:
            _folder(self, download=False)
        except EncoderError:
            return False
        return True

    def load(self) -> Runtime:
        with _loading:
            return _runtime(self)

    def _compute(self, texts: Sequence[str]) -> dict[str, Vectors]:
        runtime = self.load()
        vectors = dict.fromkeys(texts, np.zeros(runtime.width, np.float16))
        if worded := [text for text in texts if text.strip()]:
            totals = runtime.embed(worded)
            units = totals / np.linalg.norm(totals, axis=1, keepdims=True)
            vectors |= zip(worded, units.astype(np.float16), strict=True)
        return vectors


_loading = threading.Lock()


@cache
def _folder(encoder: TextEncoder, *, download: bool) -> Path:
    folder = Path(encoder.name)
    if not folder.is_absolute():
        return _snapshot(encoder.name, encoder.revision, encoder.runtime, download=download)
    # Merely looking at a Windows network share would contact the host that a model file names.
    is_there = not folder.drive.startswith("\\") and any(folder.glob("config*.json"))
    if not is_there or _folder_revision(folder) != encoder.revision:
        raise EncoderError(
            f"The text encoder in {folder} is missing, has changed or is not on a local drive."
        )
    return folder


@cache
def _runtime(encoder: TextEncoder) -> Runtime:
    # A stranger's model file may name any repository; only our own two are fetched unasked.
    folder = _folder(encoder, download=encoder.name in (ENGLISH, MULTILINGUAL))
    try:
        return OnnxRuntime(folder) if encoder.runtime == "onnx" else TorchRuntime(folder)
    except (OSError, ValueError) as error:
        raise EncoderError(
            f"{encoder.name} cannot be loaded as a sentence-transformers model with safetensors "
            f"weights: {str(error).splitlines()[0]}"
        ) from error


def _folder_revision(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _TORCH_FILES for path in folder.rglob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:40]


def _snapshot(name: str, revision: str | None, runtime: RuntimeName, *, download: bool) -> Path:
    """The folder of a hub model. The hub is contacted only when files are missing here."""
    import huggingface_hub as hub

    repository = _ENGLISH_INT8 if runtime == "onnx" else name
    patterns = list(ONNX_FILES if runtime == "onnx" else _TORCH_FILES)
    try:
        listed = "tokenizer.json" if runtime == "onnx" else "config.json"
        marker = hub.try_to_load_from_cache(repository, listed, revision=revision)
        if isinstance(marker, str) and _has_weights(Path(marker).parent, runtime):
            return Path(marker).parent
        if download:
            folder = Path(
                hub.snapshot_download(repository, revision=revision, allow_patterns=patterns)
            )
            if not _has_weights(folder, runtime):
                raise EncoderError(f"{name!r} has no safetensors weights; choose another encoder.")
            return folder
    except (OSError, ValueError) as error:
        raise EncoderError(
            f"The text encoder {repository!r} could not be downloaded from huggingface.co; check "
            "its name and the connection."
        ) from error
    raise EncoderError(
        f"This model reads text with {name!r}, which is not on this machine. If you trust it, "
        f"fetch it with: hf download {name} --revision {revision}"
    )


def _has_weights(folder: Path, runtime: RuntimeName) -> bool:
    return any(folder.glob(ONNX_FILES[0] if runtime == "onnx" else "*.safetensors"))
