"""The apostrophe that keeps a CSV cell from running as a formula, put on and taken off."""

import re

import pandas as pd

# A plain signed number is only a number. Apostrophes before a formula get one more, so that
# taking one off always gives the cell back.
_NEEDS_ESCAPE = re.compile(r"^(?![+-]\d+(?:\.\d+)?$)(?='*(?:\s*[=+\-@]|[\t\r]))")


def escaped(cells: pd.Series) -> pd.Series:
    """With an apostrophe before whatever a spreadsheet would run."""
    return cells.astype("string[python]").str.replace(_NEEDS_ESCAPE, "'", regex=True)


def unescaped(cells: pd.Series) -> pd.Series:
    """The reverse. A column that also has bare formulas was never escaped, and stays as it is."""
    marked = cells.str.startswith("'").to_numpy()
    if not marked.any():
        return cells
    if any(map(_NEEDS_ESCAPE.match, cells[cells.str.match(r"[=+\-@]")])):
        return cells
    cells = cells.copy()
    cells[marked] = [c[1:].strip() if _NEEDS_ESCAPE.match(c[1:]) else c for c in cells[marked]]
    return cells
