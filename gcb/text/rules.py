"""The word rules for a graph's languages."""

from collections.abc import Sequence

from gcb.text.language import ENGLISH, main_languages
from gcb.text.mining.wordlists import stop_words, word_classes
from gcb.text.words import WordRules, is_unspaced

_FUNCTION_CLASSES = (
    "determiners", "pointers", "prepositions", "subjects", "objects", "auxiliaries", "function",
)  # fmt: skip


def rules_for(documents: Sequence[str]) -> WordRules:
    """Stems follow the commonest language; the word lists are those of all the main ones."""
    languages, negation = main_languages(documents), word_classes("negation")

    def gathered(kind: str) -> tuple[str, ...]:
        lists = (negation.get(f"{language} {kind}", ()) for language in languages)
        return tuple(sorted(frozenset().union(*lists)))

    return WordRules(
        language=languages[0],
        function_words=tuple(sorted(frozenset().union(*map(_function_words, languages)))),
        denials=gathered("denials"),
        trailing_denials=gathered("trailing"),
        between=gathered("between"),
        affirming=gathered("affirming"),
        joints=gathered("joints"),
    )


def _function_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        return frozenset().union(*(word_classes(ENGLISH)[name] for name in _FUNCTION_CLASSES))
    # One character of an unspaced script is a function word here and part of a noun there.
    return frozenset(word for word in stop_words(language) if not is_unspaced(word))
