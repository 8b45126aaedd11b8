"""Values and counts as messages show them."""

from collections.abc import Iterable


def listed(values: Iterable[str], most: int = 3) -> str:
    """Values for a message: quoted, shortened, and only the first few."""
    shown = [repr(value if len(value) <= 40 else value[:40] + "…") for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def counted(number: int, noun: str) -> str:
    """Such as "1 node" or "1,200 classes"."""
    plural = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{plural}"
