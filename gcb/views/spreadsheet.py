"""CSV in which users' text stays text."""

from dataclasses import astuple, fields

import pandas as pd

from gcb.experiments.leakage_curves import Leakage, Mean

# What a spreadsheet would run as a formula. A plain signed number is only a number.
_FORMULA = r"^(?![+-]\d+(?:\.\d+)?$)(?=\s*[=+\-@]|[\t\r])"


def _as_text(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    return cells.astype("string[python]").str.replace(_FORMULA, "'", regex=True)


def to_csv(frame: pd.DataFrame, *, for_excel: bool = False) -> bytes:
    """UTF-8; `for_excel` adds the byte-order mark without which Excel garbles accents."""
    header = _as_text(pd.Series(frame.columns, dtype=str)).tolist()
    safe = pd.DataFrame({at: _as_text(frame.iloc[:, at]) for at in range(len(header))})
    text: str = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8")


def leakage_csv(checks: list[tuple[Leakage, bool]]) -> bytes:
    """Each check comes with whether it is from before the model's latest edits."""
    rows = [(one.recipe, *astuple(mean), stale) for one, stale in checks for mean in one.means]
    columns = ["recipe", *(field.name for field in fields(Mean)), "stale"]
    return to_csv(pd.DataFrame(rows, columns=columns).round(2))
