"""One text, whichever system saved or sent it. Importing this loads no table library."""

import re
import unicodedata

# How databases, R, pandas and spreadsheets write "no value". As an id, each is just an id.
NO_VALUE = ("NULL", "null", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f\xa0\u202f]")


def clean(text: str) -> str:
    """With one kind of line break, space and accent, and nothing invisible."""
    if not text.isprintable():
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", re.sub("\r+\n?", "\n", text)))
    return unicodedata.normalize("NFC", text)
