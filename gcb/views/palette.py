"""One colour and shape per class, the same everywhere."""

from typing import NamedTuple

# Okabe and Ito's colour-blind safe hues, with grey for black and a darker yellow, for both themes.
HUES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#858585", "#C9B800")
# No larger set of colours stays distinct, so each further round of hues gets its own shape.
_SHAPES = ("circle", "diamond", "square", "triangle-up")
_TINTS = (0.0, -0.25, 0.3, -0.4)


class Mark(NamedTuple):
    colour: str
    shape: str  # a Plotly marker symbol


NO_CLASS = Mark("#858585", "x")


def class_mark(index: int) -> Mark:
    round_, hue = divmod(index, len(HUES))
    tint = _TINTS[round_ % len(_TINTS)]
    towards = 255 if tint > 0 else 0
    mixed = (round(part + (towards - part) * abs(tint)) for part in bytes.fromhex(HUES[hue][1:]))
    return Mark(f"#{bytes(mixed).hex()}", _SHAPES[round_ % len(_SHAPES)])
