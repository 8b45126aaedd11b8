"""Text cut into words and marks."""

import unicodedata

import regex

BOUNDARY = "."

_MARKUP = r"(?:https?://|www\.)\S+|</?[a-z][^<>]{0,200}>|&#?\w+;"
_ELISION = r"(?i:(?:[cdjlmnst]|qu)'(?=\w))"  # French: l'eau, d'huile
# Inner dots, underscores and @ stay, so that a file name or an address is one unusable token.
_WORD = r"\w+(?:[-'@]\w+|\.[a-z0-9]\w*)*(?:\+\+|#)?"
_LINE_START = r"\n(?=[\s\p{Lu}])"  # a line of its own, as opposed to a wrapped one
_TOKEN = regex.compile(rf"{_MARKUP}|{_WORD}|\S|{_LINE_START}")
_FRENCH_TOKEN = regex.compile(rf"{_ELISION}|{_TOKEN.pattern}")
# Japanese writes its nouns in kanji and katakana, and its grammar in hiragana between them.
_JAPANESE_TOKEN = regex.compile(r"[\p{Han}\p{Katakana}ー]+|\p{Latin}+|\p{Hiragana}+|\S")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_CHINESE_NOUNS = ("n", "nz", "ns", "nt", "vn", "l", "eng")  # jieba's tags; nr is a person


def tokenize(text: str, language: str) -> list[str]:
    """The words and marks of a text, in order."""
    text = unicodedata.normalize("NFC", text).replace("’", "'").replace("‐", "-")
    if language in ("zh", "yue", "wuu"):
        import rjieba

        tagged = rjieba.tag(text.encode(errors="ignore").decode())
        return [word if tag in _CHINESE_NOUNS else BOUNDARY for word, tag in tagged]
    if language == "ja":
        return [BOUNDARY if _HIRAGANA.match(run) else run for run in _JAPANESE_TOKEN.findall(text)]
    return list((_FRENCH_TOKEN if language == "fr" else _TOKEN).findall(text))
