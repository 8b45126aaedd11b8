"""The two ways of running a text encoder: int8 ONNX on the CPU, or sentence-transformers."""

import copy
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby, pairwise
from math import ceil
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from gcb.text.device import has_gpu
from gcb.text.skimming import Skimmer

RuntimeName = Literal["onnx", "torch"]

ONNX_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_ONNX_TOKENS = 256
_MARKERS = 2  # the start and end tokens around every chunk
_LEAST_LIMIT = 16  # tokens in a chunk, where skimming leaves little of a repetitive text
_BATCH_TOKENS = 256  # of phrases in one ONNX call; more is no faster


class Runtime(Protocol):
    """A loaded text encoder."""

    width: int
    block: int  # the most texts per call: the step of the progress bar and of the cache
    block_characters: int  # the most in a call of several texts: each takes 100 bytes to tokenise

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width): for each text, the sum of its chunks' unit vectors."""

    def embed_batched(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """As `embed`, faster for short texts, but a vector may vary a little with its company."""


def chunk_bounds(tokens: int, limit: int) -> Iterator[tuple[int, int]]:
    """The fewest runs of at most `limit` tokens, of even length so that a plain sum is fair."""
    chunks = max(1, -(-tokens // limit))
    return pairwise(tokens * chunk // chunks for chunk in range(chunks + 1))


class OnnxRuntime:
    """One chunk per call, on a pool of single-threaded calls.

    Int8 scales are set per call, so a batch makes a text's vector depend on the texts beside it.
    That is worth it only for phrases, where the cost of a call outweighs its arithmetic.
    """

    block = 256
    block_characters = 1_000_000

    def __init__(self, folder: Path) -> None:
        self._start(str(folder / ONNX_FILES[0]), folder, _ONNX_TOKENS)

    def _start(self, model: str | bytes, folder: Path, most_tokens: int) -> None:
        import onnxruntime

        self._limit = most_tokens - _MARKERS
        onnxruntime.disable_telemetry_events()  # in case it was imported before gcb
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.width = int(self._session.get_outputs()[0].shape[-1])
        self._tokenizer = Tokenizer.from_file(str(folder / ONNX_FILES[1]))
        # The published file pads and cuts every text to 128 tokens.
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._skim = Skimmer(self._tokenizer)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._pool = ThreadPoolExecutor(cores)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width). Each text runs alone, so no other can change its vector."""
        return self._embed_groups(self._tokenize(texts), [[row] for row in range(len(texts))])

    def embed_skimmed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """As `embed`, from only the words that `Skimmer` keeps of a long text."""
        tokens, limits = [], []
        for first, *whole, last in self._tokenize(texts):
            kept = self._skim(whole)
            tokens.append([first, *kept, last])
            limits.append(self._skimmed_limit(len(kept), len(whole)))
        return self._embed_groups(tokens, [[row] for row in range(len(texts))], limits)

    def embed_batched(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """(phrases, width), in batches of equal length, which is faster."""
        tokens = self._tokenize(phrases)
        lengths = [len(ids) for ids in tokens]
        by_length = sorted(range(len(tokens)), key=lengths.__getitem__)
        groups = []
        for length, equals in groupby(by_length, lengths.__getitem__):  # so nothing is padded
            rows, size = list(equals), max(1, _BATCH_TOKENS // length)
            groups += [rows[start : start + size] for start in range(0, len(rows), size)]
        return self._embed_groups(tokens, groups)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def _skimmed_limit(self, kept: int, whole: int) -> int:
        """The most tokens in a chunk of a skimmed text."""
        return self._limit

    def _embed_groups(
        self, tokens: list[list[int]], groups: list[list[int]], limits: list[int] | None = None
    ) -> NDArray[np.float32]:
        """Each group lists the rows, of equal length, that share their calls. Limits are by row."""
        owners, chunks = [], []
        for rows in groups:
            ids = np.array([tokens[row] for row in rows], np.int64)
            opening, body, closing = ids[:, :1], ids[:, 1:-1], ids[:, -1:]
            limit = limits[rows[0]] if limits else self._limit
            for start, end in chunk_bounds(body.shape[1], limit):
                owners.append(rows)
                chunks.append(np.hstack([opening, body[:, start:end], closing]))
        totals = np.zeros((len(tokens), self.width), np.float32)
        for rows, units in zip(owners, self._pool.map(self._run, chunks), strict=True):
            totals[rows] += units
        return totals

    def _run(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        pooled = self._session.run(None, self._inputs(ids))[0].sum(axis=1)
        return np.stack([vector / np.linalg.norm(vector) for vector in pooled])

    def _inputs(self, ids: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
        return {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }


class QuantisingRuntime(OnnxRuntime):
    """A mean-pooled BERT in sentence-transformers' own files, turned into int8 as it loads."""

    def __init__(self, folder: Path) -> None:
        from gcb.text.quantised_bert import quantised_bert

        settings = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._start(quantised_bert(folder), folder, settings["max_seq_length"])
        # Read from the file a row at a time: a graph uses few of a multilingual table's rows.
        self._weights = safe_open(folder / "model.safetensors", "np")
        self._table = self._weights.get_slice("embeddings.word_embeddings.weight")

    def _skimmed_limit(self, kept: int, whole: int) -> int:
        """As many chunks as the whole text has: in one, this encoder classifies worse."""
        chunks = max(1, ceil(whole / self._limit))
        return max(ceil(kept / chunks), _LEAST_LIMIT)

    def _inputs(self, ids: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
        rows = [self._table[token : token + 1] for token in ids.ravel().tolist()]
        return {"words": np.concatenate(rows).reshape(*ids.shape, -1)}


class TorchRuntime:
    """Any sentence-transformers model, on the GPU when there is one."""

    def __init__(self, folder: Path) -> None:
        from sentence_transformers import SentenceTransformer

        device = "cuda" if has_gpu() else "cpu"
        self._model = SentenceTransformer(str(folder), device=device, local_files_only=True)
        self.block, self._batch = (8192, 256) if device == "cuda" else (256, 32)
        self.block_characters = 4_000_000 if device == "cuda" else 1_000_000
        self.width = len(self._model.encode("width"))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width)."""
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

    def embed_batched(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """The same as `embed`."""
        return self.embed(phrases)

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
