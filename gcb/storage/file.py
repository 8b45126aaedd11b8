"""Saving and opening a model file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

import numpy as np
from numpy.lib.format import write_array

from gcb.atomic import replacing
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.history import Provenance
from gcb.errors import ModelError
from gcb.graph.limits import MAX_UNPACKED_BYTES
from gcb.storage import graph_parts
from gcb.storage.earlier import upgraded
from gcb.storage.manifest import CONTENTS, FORMAT, MANIFEST
from gcb.storage.members import DAMAGE, Members
from gcb.storage.parts import put_together, taken_apart

_BASELINE = "baseline.json"  # only a model without texts has it
# Formats 1 and 2 put a fingerprint before the name.
_RESULT = re.compile(r"results/(?:[0-9a-f]+\.)?(black-boxes|leakage-default|leakage-paper)\.json")


@dataclass(frozen=True, eq=False)
class Saved:
    """All that a file holds."""

    classified: ClassifiedGraph
    provenance: Provenance
    results: Mapping[str, bytes]  # curves and black-box scores as JSON, by name


def require_free(path: Path, *, overwrite: bool) -> None:
    """Refuse a place where saving would fail or lose something, before any work is done."""
    if path.is_dir():
        raise ModelError(f"{path} is a folder; name a file, such as {path / 'model.gcb'}.")
    if not path.parent.is_dir():
        raise ModelError(f"The folder {path.parent} does not exist; create it or choose another.")
    if path.exists() and not overwrite:
        raise ModelError(
            f"{path} already exists; choose another name, or ask to replace it (--overwrite)."
        )


def save(saved: Saved, path: Path, *, overwrite: bool) -> None:
    """Whole, or not at all."""
    require_free(path, overwrite=overwrite)
    try:
        with replacing(path) as file:
            write(saved, file)
            require_free(path, overwrite=overwrite)  # someone may have been quicker
    except OSError as error:
        raise ModelError(
            f"The model could not be saved as {path} ({error.strerror}); nothing was changed."
        ) from error


def write(saved: Saved, file: IO[bytes]) -> None:
    """To an open file."""
    model = saved.classified
    if model.has_texts:
        manifest, contents, arrays = taken_apart(model, saved.provenance)
    else:
        from gcb.storage import textless

        manifest, contents, arrays, remembered = textless.taken_apart(model)
    with ZipFile(file, "w") as archive:

        def put(name: str, content: bytes | str) -> None:
            # A ZipInfo carries no clock time, so equal models are equal files.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 1)

        put("model.json", MANIFEST.dump_json(manifest, indent=1))
        put("bottleneck.json", CONTENTS.dump_json(contents))
        if model.has_texts:
            for column in ("ids", "titles", "texts", "keywords"):
                put(f"nodes/{column}.json", json.dumps(getattr(model.graph, column)))
            for name, strings in graph_parts.strings_of(model.graph).items():
                put(name, json.dumps(strings))
        else:
            put(_BASELINE, remembered)
        for name, array in sorted(arrays.items()):
            with archive.open(ZipInfo(f"arrays/{name}.npy"), "w", force_zip64=True) as member:
                write_array(member, np.asarray(array), allow_pickle=False)
        for name, content in sorted(saved.results.items()):
            put(f"results/{name}.json", content)


def is_model_file(path: Path) -> bool:
    """Tells a model from a zipped graph."""
    if path.suffix == ".gcb" or not is_zipfile(path):
        return path.suffix == ".gcb"
    with ZipFile(path) as archive:
        return "model.json" in archive.namelist()


def load(path: Path) -> Saved:
    """Of any format so far. Nothing outside the returned value is changed."""
    if not path.is_file():
        raise ModelError(f"There is no model file {path}; make one with `gcb train`.")
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**30
                raise ModelError(f"{path.name} unpacks to more than the limit of {limit} GiB.")
            members = Members(archive)
            described = members.description("model.json")
            if (version := json.loads(described)["format"]) > FORMAT:
                raise ModelError(
                    f"{path.name} is in format {version}, and this GCB reads up to format "
                    f"{FORMAT}; upgrade GCB to open it."
                )
            return _saved(members, described, version)
    except PermissionError as error:
        raise ModelError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    except DAMAGE as error:
        raise ModelError(
            f"{path.name} is damaged or is not a GCB model; copy it again, or train it anew."
        ) from error


def _saved(members: Members, described: bytes, version: int) -> Saved:
    if version < FORMAT:
        manifest, contents, arrays = upgraded(json.loads(described), members)
    else:
        manifest, arrays = MANIFEST.validate_json(described), members
        contents = CONTENTS.validate_json(members.description("bottleneck.json"))
    if _BASELINE in members.archive.namelist():
        from gcb.storage import textless

        remembered = members.description(_BASELINE)
        model = textless.put_together(manifest, contents, arrays, remembered)
        return Saved(model, manifest.provenance, {})
    classified = put_together(manifest, contents, arrays, members.strings)
    matches = filter(None, map(_RESULT.fullmatch, members.archive.namelist()))
    named = {match[1]: match[0] for match in matches}
    results = {name: members.description(member) for name, member in named.items()}
    return Saved(classified, manifest.provenance, results)
