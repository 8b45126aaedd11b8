"""Word clouds on one scale. `wordcloud` places the words and the browser draws them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

WIDTH, HEIGHT = 380, 150
FEWEST_WORDS, _MOST_WORDS = 4, 12
_WISHED_WORDS, _STILL_LARGE = 7, 24  # so many words are worth shrinking the largest to this size
# The style sheet draws a cloud at three quarters of this size or more, so no word is under 12 px.
_SMALLEST, _LARGEST = 16, 32
_WIDEST_EMS = 20  # a longer name is cut short
_SHRINK = 0.92
_MONOSPACE_EM = 0.6  # the advance of wordcloud's own font
_NARROW, _WIDE = set("fijlrtI .,'-()"), set("mwMW")


@dataclass(frozen=True)
class Word:
    concept: int
    text: str
    activation: float
    size: int
    x: float  # of the word's middle
    y: float
    is_added: bool = False  # absent from the first cloud's activations


def cloud_pair(
    names: Sequence[str], first: Sequence[float], second: Sequence[float]
) -> tuple[list[Word], list[Word]]:
    """Two clouds in which equal activations get equal sizes."""
    return _cloud_pair(tuple(names), tuple(first), tuple(second))


@lru_cache(maxsize=256)
def _cloud_pair(
    names: tuple[str, ...], first: tuple[float, ...], second: tuple[float, ...]
) -> tuple[list[Word], list[Word]]:
    strongest = [
        sorted(((a, at) for at, a in enumerate(values) if a > 0), reverse=True)[:_MOST_WORDS]
        for values in (first, second)
    ]
    added = {at for _, at in strongest[1] if first[at] <= 0}
    texts = {at: "+ " * (at in added) + _cut(names[at]) for words in strongest for _, at in words}
    top = max(*first, *second, 1e-9)
    largest = float(_LARGEST)

    def size(activation: float) -> int:
        return round(_SMALLEST + max(0, largest - _SMALLEST) * activation / top)

    def needed(words: list[tuple[float, int]]) -> list[tuple[float, int]]:
        return words[: _WISHED_WORDS if largest > _STILL_LARGE else FEWEST_WORDS]

    def is_roomy(words: list[tuple[float, int]]) -> bool:
        boxes = [(_ems(texts[at]) * size(a), 1.25 * size(a)) for a, at in needed(words)]
        area = sum(width * height for width, height in boxes)
        return area < 0.42 * WIDTH * HEIGHT and all(width < 0.9 * WIDTH for width, _ in boxes)

    def fitting(words: list[tuple[float, int]]) -> list[Word]:
        # wordcloud shrinks a word that finds no room, which would bend the scale; stop before it.
        placed = _place(texts, [(a, at, size(a)) for a, at in words])
        return _centred(list(takewhile(lambda word: word.size == size(word.activation), placed)))

    while True:
        is_last = largest <= _SMALLEST
        if is_last or all(map(is_roomy, strongest)):
            left, right = map(fitting, strongest)
            pairs = zip((left, right), strongest, strict=True)
            if is_last or all(len(got) >= len(needed(words)) for got, words in pairs):
                return left, [replace(word, is_added=word.concept in added) for word in right]
        largest *= _SHRINK


def _centred(words: list[Word]) -> list[Word]:
    """A few words would otherwise lie wherever they fell."""
    if not words:
        return []
    xs = [word.x + side * _ems(word.text) * word.size / 2 for word in words for side in (-1, 1)]
    ys = [word.y + side * word.size / 2 for word in words for side in (-1, 1)]
    right, down = (WIDTH - min(xs) - max(xs)) / 2, (HEIGHT - min(ys) - max(ys)) / 2
    return [replace(word, x=word.x + right, y=word.y + down) for word in words]


def _cut(name: str) -> str:
    kept = name
    while _ems(kept) > _WIDEST_EMS - 2:
        kept = kept[:-1]
    return name if _ems(name) <= _WIDEST_EMS - 1 else f"{kept.rstrip()}…"


def _ems(text: str) -> float:
    """A text's width in a proportional font, in any script."""

    def advance(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF":
            return 1.0
        if character in _NARROW or character in _WIDE:
            return 0.34 if character in _NARROW else 0.88
        return 0.0 if unicodedata.combining(character) else 0.7 if character.isupper() else 0.58

    return sum(map(advance, text))


def _place(names: Mapping[int, str], words: list[tuple[float, int, int]]) -> list[Word]:
    """words: (activation, concept, size), largest first."""
    if not words:
        return []
    from wordcloud import WordCloud

    # Its font lacks most scripts, so it lays out stand-ins of the same width and of full height.
    stand_ins = {}
    for rank, word in enumerate(words):
        length = max(3, round(_ems(names[word[1]]) / _MONOSPACE_EM + 0.8))
        stand_ins[(f"j{rank}" + "Äj" * length)[:length]] = word
    cloud = WordCloud(
        width=WIDTH,
        height=HEIGHT,
        margin=2,
        prefer_horizontal=1,
        relative_scaling=1,
        max_font_size=words[0][2],
        random_state=0,
        color_func=lambda *_, **__: "black",
    ).generate_from_frequencies({stand_in: word[2] for stand_in, word in stand_ins.items()})
    placed = []
    for (stand_in, _), size, (top, left), _, _ in cloud.layout_:
        activation, at, _ = stand_ins[stand_in]
        x, y = left + len(stand_in) * _MONOSPACE_EM * size / 2, top + 0.58 * size
        placed.append(Word(at, names[at], activation, size, float(x), float(y)))
    return placed
