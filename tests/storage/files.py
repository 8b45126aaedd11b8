"""Model files, as they were written and with one member changed."""

import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np

# Each was written by the release of its format, with its predictions beside it.
FORMATS = Path(__file__).parent / "formats"


def rewritten(source, target, name, content):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return target


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
