"""Finding all the files of a text encoder, in the Hugging Face cache or in a folder."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from gcb.errors import EncoderError
from gcb.text.runtimes import ONNX_FILES

Layout = Literal["onnx", "torch"]  # a published int8 build, or sentence-transformers' files

_TORCH_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")  # no pickles, no code
# Without one of these, sentence-transformers falls back on defaults and gives other vectors.
_SETTINGS = (
    "modules.json",
    "config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def cached_snapshot(repository: str, revision: str | None, layout: Layout) -> Path | None:
    """The folder of a hub model that is wholly on this machine. The hub is not contacted.

    With no revision, any will do: the main branch's, or else the one fetched last.
    """
    from huggingface_hub import constants

    try:
        home = Path(constants.HF_HUB_CACHE, "models--" + re.sub(r"[/\\]", "--", repository))
        ref = home / "refs" / "main"  # a download by revision leaves none
        main = ref.read_text().strip() if ref.is_file() else None
        snapshots = sorted(
            (
                folder
                for folder in (home / "snapshots").iterdir()
                if revision in (None, folder.name)
            ),
            key=lambda folder: (folder.name != main, -folder.stat().st_mtime),
        )
    except (OSError, ValueError):
        return None
    return next((folder for folder in snapshots if _is_whole(repository, folder, layout)), None)


def download_snapshot(repository: str, revision: str | None, layout: Layout) -> Path:
    """Fetch the files of a hub model that this machine lacks, and return their folder."""
    import huggingface_hub as hub
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # the variable is not read again after an import
    patterns = list(ONNX_FILES if layout == "onnx" else _TORCH_FILES)
    problem = EncoderError(
        f"The text encoder {repository!r} is not on this machine, or only in part, and could not "
        "be downloaded from huggingface.co; check its name, the connection and the disk space."
    )
    try:
        folder = Path(hub.snapshot_download(repository, revision=revision, allow_patterns=patterns))
    except Exception as error:  # the hub lets the errors of its HTTP and Xet clients through
        raise problem from error
    if _is_whole(repository, folder, layout):
        return folder
    if layout == "torch" and _has_all_listed(repository, folder):
        raise EncoderError(f"{repository!r} has no safetensors weights; choose another encoder.")
    raise problem  # offline, the hub hands back whatever it has


def require_modules(folder: Path) -> None:
    """Refuse a sentence-transformers folder that lacks a step, such as its pooling."""
    has_steps = (folder / "modules.json").exists() or any(folder.glob("[0-9]_*/config.json"))
    if has_steps and (missing := _missing_modules(folder)):
        raise EncoderError(
            f"The text encoder in {folder} lacks {', '.join(missing)}, and would give wrong "
            "vectors. Copy or download the whole model again."
        )


def folder_revision(folder: Path) -> str:
    """A digest of the files that decide a local encoder's vectors."""
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _TORCH_FILES for path in folder.rglob(pattern)):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:40]


def _is_whole(repository: str, folder: Path, layout: Layout) -> bool:
    if layout == "onnx":
        return _has_files(folder, ONNX_FILES)
    if not any(path.is_file() for path in folder.glob("*.safetensors")):
        return False
    has_usual_files = _has_files(folder, _SETTINGS) and not _missing_modules(folder)
    return has_usual_files or _has_all_listed(repository, folder)


def _has_files(folder: Path, names: Sequence[str]) -> bool:
    return all((folder / name).is_file() for name in names)


def _has_all_listed(repository: str, folder: Path) -> bool:
    """Whether the hub's list of files, kept from a download, shows that none is missing."""
    import huggingface_hub as hub
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    with suppress(CachedRepoTreeNotFoundError):
        listed = [file.path for file in hub.get_cached_repo_tree(repository, revision=folder.name)]
        return _has_files(
            folder, [name for name in listed if any(map(Path(name).match, _TORCH_FILES))]
        )
    return False


def _missing_modules(folder: Path) -> list[str]:
    try:
        modules = json.loads((folder / "modules.json").read_bytes())
        # Normalising is the one step that has no files.
        paths = [module["path"] for module in modules if not module["type"].endswith("Normalize")]
        return [
            path for path in paths if not any(map(Path.is_file, (folder / path).glob("*.json")))
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return ["modules.json"]
