"""Finding the list of concepts in whatever a model answered."""

import re

from gcb.concepts.concept import MAX_NAME_WORDS
from gcb.concepts.sources import LIST_MARKER

_THOUGHTS = re.compile(r"<think>.*?(</think>|\Z)", re.DOTALL)
_JSON_START = re.compile(r"""\{\s*["']|\[\s*["'{]""")
_LIST_KEY = re.compile(r"concept|keyword|theme", re.IGNORECASE)
_HEADING = re.compile(r"\b(concepts|keywords|themes)\b[^:]*(:|$)", re.IGNORECASE)
_GLOSS = re.compile(r":\s|：|\s[-–—]\s|\s\(")
_SEPARATOR = re.compile(r"[,;，、；]")
_DECORATION = " \t*_`\"'“”‘’.,;:。"


def concepts_in(answer: str, *, cut_off: bool = False) -> list[str]:
    """The phrases of a JSON answer or of a written list; none for prose or a refusal.

    Of an answer that was `cut_off`, the last item is dropped, since it may be unfinished.
    """
    answer = _THOUGHTS.sub("", answer)
    start = _JSON_START.search(answer)
    items = _from_json(answer[start.start() :], cut_off) if start else _from_lines(answer, cut_off)
    phrases: dict[str, str] = {}
    for item in items:
        phrase = " ".join(_GLOSS.split(item.replace("**", ""))[0].split()).strip(_DECORATION)
        worded = any(map(str.isalpha, phrase)) and phrase.isprintable()
        if worded and len(phrase.split()) <= MAX_NAME_WORDS and len(phrase) <= 100:
            phrases.setdefault(phrase.casefold(), phrase)
    return list(phrases.values())


def _from_json(text: str, cut_off: bool) -> list[str]:
    import json_repair

    try:
        items = _strings(json_repair.loads(text.partition("```")[0]))
    except (ValueError, RecursionError):
        return []
    return items[:-1] if cut_off else items


def _strings(value: object) -> list[str]:
    if isinstance(value, list):
        # Several JSON values in a row arrive as a list of them.
        if nested := [name for item in value if _is_whole_answer(item) for name in _strings(item)]:
            return nested
        names = (_name_of(item) if isinstance(item, dict) else item for item in value)
        return [name for name in names if isinstance(name, str)]
    if not isinstance(value, dict):
        return []
    named = [part for key, part in value.items() if _LIST_KEY.search(key)]
    if named and isinstance(named[0], str):
        return _SEPARATOR.split(named[0])
    if named and isinstance(named[0], dict) and not _holds_list(named[0]):
        return list(named[0])  # {"a concept": "its explanation"}
    others = [part for key, part in value.items() if key.casefold() != "summary"]
    return [name for part in named or others for name in _strings(part)]


def _holds_list(value: object) -> bool:
    return isinstance(value, dict) and any(isinstance(part, list) for part in value.values())


def _is_whole_answer(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("concepts"), list)


def _name_of(item: dict[str, object]) -> object:
    keys = [key for key in item if key.casefold() in ("name", "concept", "keyword")] or list(item)
    return item[keys[0]] if keys else None


def _from_lines(answer: str, cut_off: bool) -> list[str]:
    lines = [line.strip() for line in answer.split("\n")]
    lines = list(filter(None, lines[:-1] if cut_off else lines))
    # Only the second step counts, so a heading that announces it discards the summary before it.
    for position, line in enumerate(lines):
        heading = _HEADING.search(line)
        if heading and _is_heading(line, heading):
            rest = line[heading.end() :].strip(_DECORATION)
            if items := _items([rest, *lines[position + 1 :]]):
                return items
    return _items(lines)


def _is_heading(line: str, found: re.Match[str]) -> bool:
    """Tells "2. Key concepts:" from an item of the list, such as "2. Musical themes"."""
    if not LIST_MARKER.match(line):
        return bool(found[2]) or len(line.split()) <= 6
    opening = LIST_MARKER.sub("", line).strip(_DECORATION).casefold()
    return opening.startswith(("key concepts", "concepts", "keywords", "list", "identify"))


def _items(lines: list[str]) -> list[str]:
    marked = [LIST_MARKER.sub("", line) for line in lines if LIST_MARKER.match(line)]
    if marked := [item for item in marked if not item.lstrip("*").casefold().startswith("summar")]:
        return marked
    # Without markers, only several short pieces in a row tell a list from a sentence.
    for pieces in [*map(_SEPARATOR.split, lines), list(filter(None, lines))]:
        if len(pieces) >= 4 and all(len(piece.split()) <= 5 for piece in pieces):
            return [piece.strip().removeprefix("and ") for piece in pieces]
    return []
