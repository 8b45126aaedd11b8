"""What all file readers share: encodings, size limits and the wording of failures."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gcb.errors import GCBError, GraphError
from gcb.graph import limits
from gcb.readers.options import Options


def encoding_of(path: Path, options: Options) -> str:
    """The one that a byte-order mark declares, else the given one, else UTF-8."""
    with path.open("rb") as file:
        declared = json.detect_encoding(file.read(4))
    return options.encoding or declared if declared == "utf-8" else declared


def refuse_large(name: str, size: int) -> None:
    """Stop if `size` bytes, unpacked, are more than GCB reads."""
    if size > limits.MAX_UNPACKED_BYTES:
        raise GraphError(
            f"{name} holds {size / 2**30:,.1f} GiB of data, and the limit is "
            f"{limits.MAX_UNPACKED_BYTES / 2**30:g} GiB. Leave out unused columns or files."
        )


@contextmanager
def opening(path: Path, kind: str) -> Iterator[None]:
    """Check a file's size, and turn whatever its library raises into a sentence."""
    try:
        if path.is_file():
            if not path.stat().st_size:
                raise GraphError(f"{path.name} is empty. Export it again.")
            refuse_large(path.name, path.stat().st_size)
            if zipfile.is_zipfile(path):  # as are workbooks and .pt files
                with zipfile.ZipFile(path) as archive:
                    refuse_large(path.name, sum(item.file_size for item in archive.infolist()))
        yield
    except (GCBError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        raise GraphError(
            f'{path.name} is not {error.encoding.upper()} text. Save it as UTF-8 (in Excel, "CSV '
            'UTF-8"), or name its encoding, such as --encoding cp1252 for Western Windows.'
        ) from error
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - error.colno + 1, error.pos - 30) :][:50].partition("\n")[0]
        raise GraphError(
            f"{path.name}, line {error.lineno}: {near!r} is not valid JSON ({error.msg}). Correct "
            "or delete it; JSON has no comments and no comma before a closing brace."
        ) from error
    except PermissionError as error:
        raise GraphError(
            f"{path.name} cannot be opened: permission denied. Check its permissions, and close it "
            "in other programs."
        ) from error
    except Exception as error:  # each library has its own errors for a damaged file
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise GraphError(
            f"{path.name} cannot be read as {kind} ({cause}). Check that its ending matches its "
            "format, or export it again."
        ) from error
