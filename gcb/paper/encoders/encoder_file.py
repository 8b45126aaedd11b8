"""A pretrained graph encoder with a record of what it has seen, and its safetensors file."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from gcb.atomic import replacing
from gcb.errors import EncoderError
from gcb.graph.graph import Graph
from gcb.paper.encoders.graph_encoder import GraphEncoder
from gcb.paper.encoders.registry import restore_encoder
from gcb.text.encoder import TextEncoder

Marks = NDArray[np.int64]

_FORMAT = "gcb-encoder-1"
_SEEN = "provenance.seen"
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_TELLING_LENGTH = 60  # a shorter text, like "No description", names a node only with its title


def _mark(text: str) -> int:
    letters = text.casefold().encode().translate(None, _ASCII_NON_LETTERS)
    if not letters.isascii():  # the pattern alone would do, at ten times the cost
        letters = _NOT_A_LETTER.sub("", letters.decode()).encode()
    digest = hashlib.blake2b(letters, digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if letters else 0


def text_marks(graph: Graph) -> Marks:
    """(nodes, 2) hashes of the words, with and without the title; 0 where there is nothing to know.

    They recognise a node under another id or title, and in another case or punctuation.
    """
    texts = (text if len(text) >= _TELLING_LENGTH else "" for text in graph.texts)
    columns: tuple[Iterable[str], ...] = (graph.documents, texts)
    return np.column_stack([np.fromiter(map(_mark, column), np.int64) for column in columns])


def space_of(text_encoder: TextEncoder) -> str:
    """Names the space that vectors lie in. A model's two runtimes share it; a folder may move."""
    in_folder = Path(text_encoder.name).is_absolute()
    return f"a local model (revision {text_encoder.revision})" if in_folder else text_encoder.name


@dataclass(frozen=True, eq=False)
class PretrainedEncoder:
    """A frozen graph encoder, and a record of what it was trained on."""

    encoder: GraphEncoder
    space: str  # see `space_of`
    graphs: tuple[str, ...]
    annotations: str  # where the instances' concepts came from, such as "mined phrases"
    instances: int
    seed: int
    seen: Marks  # the `text_marks` of every node that pretraining could read

    def __str__(self) -> str:
        return (
            f"{self.encoder.title} pretrained on {self.instances:,} ego-nets of "
            f"{' and '.join(self.graphs)}, annotated with {self.annotations}"
        )

    def saw(self, marks: Marks) -> NDArray[np.bool_]:
        """For each node of `text_marks`, whether pretraining could read its text."""
        return np.asarray(np.isin(marks, self.seen).any(axis=1))

    def save(self, path: str | Path) -> None:
        """As safetensors; whole, or not at all."""
        record = {
            "kind": self.encoder.kind,
            "space": self.space,
            "graphs": self.graphs,
            "annotations": self.annotations,
            "instances": self.instances,
            "seed": self.seed,
            "width": self.encoder.width,
        }
        tensors = {**self.encoder.state_dict(), _SEEN: torch.from_numpy(self.seen)}
        with replacing(Path(path)) as file:
            file.write(save(tensors, {_FORMAT: json.dumps(record)}))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a file that `save` wrote."""
        try:
            with safe_open(path, "pt") as file:
                record = json.loads(file.metadata()[_FORMAT])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            seen, width = tensors.pop(_SEEN).numpy(), record["width"]
            # Checked before anything is built, so that a header cannot ask for gigabytes.
            if not any(width in tensor.shape and tensor.numel() for tensor in tensors.values()):
                raise ValueError("the width is not that of the weights")
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise ValueError("the weights are not finite")
            return cls(
                encoder=restore_encoder(record["kind"], width, tensors),
                space=str(record["space"]),
                graphs=tuple(map(str, record["graphs"])),
                annotations=str(record["annotations"]),
                instances=int(record["instances"]),
                seed=int(record["seed"]),
                seen=seen,
            )
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise EncoderError(
                f"{path} is not an encoder file, or is damaged; make one with `gcb pretrain`."
            ) from error
