"""What is known about a language's words before any corpus is read."""

from functools import cache

from gcb.folders import ASSETS


@cache
def word_classes(language: str) -> dict[str, frozenset[str]]:
    """The sections of assets/words/<language>.txt."""
    text = (ASSETS / "words" / f"{language}.txt").read_text(encoding="utf-8")
    sections = (section.split("\n", 1) for section in text.split("\n[")[1:])
    return {heading.split("]")[0]: frozenset(words.split()) for heading, words in sections}


@cache
def general_frequencies(language: str) -> dict[str, float]:
    """Each word's share of everyday text."""
    import wordfreq

    frequencies: dict[str, float] = wordfreq.get_frequency_dict(language)
    return frequencies


def stop_words(language: str) -> frozenset[str]:
    """Empty for a language that has no list."""
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))
