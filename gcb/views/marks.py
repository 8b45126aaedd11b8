"""Texts cut into stretches, of which those that stand for a concept are marked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gcb.bottleneck.interface import Use
from gcb.text.words import BREAK

_AROUND = 60  # characters kept on each side of a mark


@dataclass(frozen=True)
class Stretch:
    """Plain where it has no concepts."""

    text: str
    concepts: tuple[int, ...] = ()  # positions; the weightiest first


@dataclass(frozen=True)
class MarkedText:
    """The stretches of each part join to give it back."""

    title: tuple[Stretch, ...]
    text: tuple[Stretch, ...]

    @property
    def has_marks(self) -> bool:
        return any(stretch.concepts for stretch in (*self.title, *self.text))

    def abridged(self) -> "MarkedText":
        """With every mark, but only the words near them."""
        last = len(self.text) - 1
        text = (
            part if part.concepts else replace(part, text=_shortened(part.text, at == last))
            for at, part in enumerate(self.text)
        )
        return replace(self, text=tuple(text))


def overlapping(uses: Iterable[tuple[int, Use]]) -> list[list[tuple[int, Use]]]:
    """One text's (concept, use) pairs in runs that overlap, in the order of the text."""
    runs: list[list[tuple[int, Use]]] = []
    end = 0
    for pair in sorted(uses, key=lambda pair: pair[1].start):
        if not runs or pair[1].start >= end:
            runs.append([])
        runs[-1].append(pair)
        end = max(end, pair[1].end)
    return runs


def span_of(run: Sequence[tuple[int, Use]]) -> tuple[int, int]:
    """Where one of the `overlapping` runs starts and ends."""
    return run[0][1].start, max(use.end for _, use in run)


def marked(title: str, passage: str, uses: Sequence[tuple[int, Use]]) -> MarkedText:
    """`uses` point into the node's `passage`, and come with the weightiest first."""
    rank = {pair: at for at, pair in enumerate(uses)}
    marks = [
        (*span_of(run), tuple(dict.fromkeys(at for at, _ in sorted(run, key=rank.__getitem__))))
        for run in overlapping(uses)
    ]

    def cut(at: int, stop: int) -> tuple[Stretch, ...]:
        parts = []
        for start, end, concepts in (mark for mark in marks if at <= mark[0] < stop):
            parts += [Stretch(passage[at:start]), Stretch(passage[start:end], concepts)]
            at = end
        return tuple(part for part in (*parts, Stretch(passage[at:stop])) if part.text)

    return MarkedText(cut(0, len(title)), cut(len(title) + len(BREAK), len(passage)))


def _shortened(text: str, is_last: bool) -> str:
    if len(text) <= 3 * _AROUND:
        return text
    head, tail = text[:_AROUND], text[-_AROUND:]
    ending = "" if is_last else tail.partition(" ")[2] or tail
    return f"{head.rpartition(' ')[0] or head} … {ending}"
