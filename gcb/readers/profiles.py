"""What a column's content looks like, judged on rows from all over the table."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from gcb.graph import limits
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.table import Table

SAMPLE_ROWS = 2_000
_NUMBER = r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?"
_WHOLE = r"[-+]?\d+([.,]0+)?"
_DATE_OR_TIME = (
    r"\d{4}-\d\d-\d\d|\d{1,4}[./-]\w{1,3}[./-]\d{2,4}(\s|$)|\d\d?:\d\d|\w{3},? \d\d?,? \w"
)
_FLAGS = {"0": False, "0.0": False, "false": False, "no": False, "": False}
_FLAGS |= {"1": True, "1.0": True, "true": True, "yes": True}
# A word, or two characters of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|\S+")
_WORDS_TO_JUDGE = 400  # characters of each value


def is_marked(cells: pd.Series) -> np.ndarray:
    """Which cells of a column of flags say yes."""
    marks: np.ndarray = cells.str.lower().isin([v for v, yes in _FLAGS.items() if yes]).to_numpy()
    return marks


class Profile:
    """One column. Each property is worked out when it is first asked for."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = cells
        self.values = cells[(cells != "") & ~cells.isin(NO_VALUE)]

    @property
    def filled(self) -> float:
        """The share of rows that have a value."""
        return len(self.values) / max(len(self.cells), 1)

    @cached_property
    def distinct(self) -> int:
        """The number of different values, whatever their letter case."""
        return int(self.values.str.lower().nunique())

    @property
    def variety(self) -> float:
        """The share of the values that are different."""
        return self.distinct / max(len(self.values), 1)

    @cached_property
    def length(self) -> float:
        """Characters in a row, on average."""
        return float(self.values.str.len().sum()) / max(len(self.cells), 1)

    @cached_property
    def words(self) -> float:
        """Words in a value, on average; of a long value only the start counts."""
        return len(self._words) / max(len(self.values), 1)

    @cached_property
    def _words(self) -> list[str]:
        return _WORD.findall(" ".join(self.values.str.slice(0, _WORDS_TO_JUDGE)))

    def share(self, pattern: str) -> float:
        """The share of the values that match a pattern in full."""
        return float(self.values.str.fullmatch(pattern).sum()) / max(len(self.values), 1)

    @cached_property
    def is_whole(self) -> bool:
        """Whole numbers."""
        return self.share(_WHOLE) >= 0.8

    @cached_property
    def is_measure(self) -> bool:
        """Decimals, dates or times: neither ids nor classes."""
        is_decimal = self.share(_NUMBER) >= 0.8 and self.share(_WHOLE) < 0.8
        return is_decimal or self.share(f"({_DATE_OR_TIME}).*") >= 0.8

    @cached_property
    def is_wordy(self) -> bool:
        """Varied values of several words: texts, titles or names."""
        if self.words < 1.9 or self.variety <= 0.5 or self.is_measure:
            return False
        return sum(word[0].isalpha() for word in self._words) > len(self._words) / 2

    @cached_property
    def is_prose(self) -> bool:
        """Sentences, unlike lists of names or references, whose words are capitalised."""
        running = sum(word[0].isalpha() and not word[0].isupper() for word in self._words)
        return self.is_wordy and self.words >= 3 and running >= 0.35 * len(self._words)

    @cached_property
    def is_flag(self) -> bool:
        """Only yes and no, with at least one yes."""
        return bool(self.values.str.lower().isin(_FLAGS).all() and is_marked(self.values).any())

    @cached_property
    def is_class_like(self) -> bool:
        """A few short values that repeat."""
        most = min(2 * limits.MAX_CLASSES, (0.6 if self.words < 2 else 0.4) * len(self.values))
        if not 2 <= self.distinct <= most or self.words > 8 or self.is_measure:
            return False
        return self.share(r"(19|20)\d\d(\.0)?|https?://.*|\S+@\S+|\[\{.*") < 0.8


class Profiles:
    """The profile of each column of a table, by its name."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._profiles: dict[str, Profile] = {}

    def __getitem__(self, column: str) -> Profile:
        if column not in self._profiles:
            self._profiles[column] = Profile(self._sample[column])
        return self._profiles[column]

    def is_empty(self, column: str) -> bool:
        """On every row."""
        return not len(self.values_of(column))

    def values_of(self, column: str) -> pd.Series:
        """Some of a column's values, even if they are so few that they escape the sample."""
        if len(self[column].values) or len(self.table) <= SAMPLE_ROWS:
            return self[column].values
        return Profile(self.table.brief(column)).values.head(SAMPLE_ROWS)

    @cached_property
    def _sample(self) -> pd.DataFrame:
        """Without empty rows, or the header where joined files repeat it."""
        size = len(self.table)
        some = self.table.rows(np.linspace(0, size - 1, min(size, SAMPLE_ROWS)).astype(np.int64))
        cells = pd.DataFrame({name: some.brief(name) for name in self.table.columns})
        return cells[((cells != "") & (cells != self.table.columns)).any(axis="columns")]
