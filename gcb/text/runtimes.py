"""The two ways of running a text encoder: int8 ONNX on the CPU, or sentence-transformers."""

import copy
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

ONNX_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_ONNX_TOKENS = 256
_MARKERS = 2  # the start and end tokens around every chunk


class Runtime(Protocol):
    width: int
    block: int  # texts per call: the step of the progress bar and of the cache

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, the sum of its chunks' unit vectors."""


def chunk_bounds(tokens: int, limit: int) -> Iterator[tuple[int, int]]:
    """The fewest runs of at most `limit` tokens, of even length so that a plain sum is fair."""
    chunks = max(1, -(-tokens // limit))
    return pairwise(tokens * chunk // chunks for chunk in range(chunks + 1))


class OnnxRuntime:
    """One chunk per call, on a pool of single-threaded calls.

    Batches are no faster, and int8 scales are set per call, so a batch would make a text's vector
    depend on the texts beside it.
    """

    block = 256

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        weights, tokenizer = (str(folder / name) for name in ONNX_FILES)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self.width = int(self._session.get_outputs()[0].shape[-1])
        self._tokenizer = Tokenizer.from_file(tokenizer)
        # The published file pads and cuts every text to 128 tokens.
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._pool = ThreadPoolExecutor(cores)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        return np.stack(list(self._pool.map(self._embed_tokens, tokens)))

    def _embed_tokens(self, tokens: list[int]) -> NDArray[np.float32]:
        opening, *body, closing = tokens
        total = np.zeros(self.width, np.float32)
        for start, end in chunk_bounds(len(body), _ONNX_TOKENS - _MARKERS):
            ids = np.array([[opening, *body[start:end], closing]], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            pooled = self._session.run(None, inputs)[0][0].sum(axis=0)
            total += pooled / np.linalg.norm(pooled)
        return total


class TorchRuntime:
    """Any sentence-transformers model, on the GPU when there is one."""

    def __init__(self, folder: Path) -> None:
        from sentence_transformers import SentenceTransformer

        from gcb.text.device import best_device

        device = best_device().type
        self._model = SentenceTransformer(str(folder), device=device, local_files_only=True)
        self.block, self._batch = (8192, 256) if device == "cuda" else (256, 32)
        self.width = len(self._model.encode("width"))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        owners, chunks = zip(*self._chunks(texts), strict=True)
        vectors = self._model.encode(
            list(chunks),
            batch_size=self._batch,
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        totals: NDArray[np.float32] = np.add.reduceat(np.asarray(vectors, np.float32), firsts)
        return totals

    @cached_property
    def _splitter(self) -> Tokenizer:
        """A copy of the model's tokenizer that neither pads nor cuts."""
        splitter: Tokenizer = copy.deepcopy(self._model.tokenizer.backend_tokenizer)
        splitter.no_padding()
        splitter.no_truncation()
        return splitter

    def _chunks(self, texts: Sequence[str]) -> Iterator[tuple[int, str]]:
        """(position of the text, chunk). A text of few bytes cannot have too many tokens."""
        limit = (self._model.max_seq_length or _ONNX_TOKENS) - _MARKERS
        long = [text for text in texts if len(text.encode()) > limit]
        encoded = self._splitter.encode_batch(long, add_special_tokens=False) if long else []
        encodings = dict(zip(long, encoded, strict=True))
        for owner, text in enumerate(texts):
            if len(tokens := encodings.get(text, ())) <= limit:
                yield owner, text
                continue
            spans = encodings[text].offsets
            for start, end in chunk_bounds(len(tokens), limit):
                yield owner, text[spans[start][0] : spans[end - 1][1]]
