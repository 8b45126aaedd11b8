"""What an English word can be, from a dictionary and from how common its inflections are."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from gcb.text.mining.wordlists import general_frequencies, word_classes

_CLOSED = (
    "determiners", "pointers", "prepositions", "subjects", "objects", "auxiliaries", "function",
    "praise", "vague",
)  # fmt: skip
_ADJECTIVE_ENDINGS = ("al", "ic", "ive", "ous", "able", "ible", "less", "ful", "ian", "ar", "ish")
_PREFIXES = ("Anti", "Co", "Inter", "Meta", "Multi", "Non", "Pre", "Re", "Semi", "Sub")
_JARGON = re.compile(
    r"^(Bi|Hyper|Multi|Non|Semi|Sub|Un)....|(ing|ion|ed|er|al|ar|ic|ive|ble|ity|ogy|nce|ent|s)$"
)


class Kind(IntEnum):
    """A part of speech, as far as noun phrases need it."""

    OTHER = 0
    ADJECTIVE = 1
    PARTICIPLE = 2
    GERUND = 3
    NOUN = 4
    PLURAL = 5


class Entry(NamedTuple):
    """What the lexicon says of one word."""

    kind: Kind  # what the word is wherever it is not a verb
    lemma: str
    verb_prior: float = 0.0
    known: bool = False
    also_adjective: bool = False


@lru_cache(maxsize=2**16)
def look_up(word: str) -> Entry:
    """`word` is in lower case."""
    if len(word) == 1 or word in _closed_words():
        return Entry(Kind.OTHER, word)
    if "-" in word:
        return _compound(word)
    import lemminflect

    lemmas = lemminflect.getAllLemmas(word)
    if not lemmas:
        return _guess(word)
    prior = _verb_prior(word, lemmas["VERB"][0]) if "VERB" in lemmas else 0.0
    inflected = "VERB" in lemmas and word not in lemmas["VERB"]
    if inflected and word.endswith("ing"):
        frequencies = general_frequencies("en")
        if frequencies.get(word + "ly", 0) > 0.01 * frequencies.get(word, 1):  # "startling"
            return Entry(Kind.OTHER, word)
        return Entry(Kind.GERUND, word, 0.3 if "NOUN" in lemmas else 0.6, known=True)
    if inflected and not word.endswith("s") and ("NOUN" not in lemmas or word.endswith("ed")):
        regular = word.endswith(("ed", "en"))
        return Entry(Kind.PARTICIPLE if regular else Kind.OTHER, word)
    if "NOUN" not in lemmas or ("ADJ" in lemmas and _rarely_plural(word)):
        return Entry(Kind.ADJECTIVE if "ADJ" in lemmas else Kind.OTHER, word, prior)
    lemma = lemmas["NOUN"][0]
    kind = Kind.NOUN if lemma == word else Kind.PLURAL
    return Entry(kind, lemma, prior, True, "ADJ" in lemmas)


def is_ordinary(word: str) -> bool:
    """Whether the dictionary has the word, other than as a name."""
    import lemminflect

    return bool(lemminflect.getAllLemmas(word))


def is_proper(word: str) -> bool:
    """Whether the dictionary has the word with a capital, perhaps as well as without."""
    import lemminflect

    return bool(lemminflect.getAllLemmas(word, "PROPN"))


def dictionary_spelling(form: str) -> str:
    """For a word seen only in headings: "SQL" and "Markov" keep their capitals, not "Graph"."""

    def spelled(part: str) -> str:
        ordinary = is_ordinary(part) or part.lower() in _closed_words() or part in _PREFIXES
        if ordinary and not (part.isupper() and len(part) <= 3):
            return part.lower()
        jargon = part[1:].islower() and _JARGON.search(part) and not is_proper(part)
        return part.lower() if jargon else part

    parts = [spelled(part) for part in form.split("-")]
    if parts[-1].istitle():  # "Reed-Solomon"
        return form if len(parts) > 1 else parts[0]
    # "Spatio-temporal", but "Markov-based"
    return "-".join(
        part.lower() if part[1:].islower() and not is_proper(part) else part for part in parts
    )


@cache
def _closed_words() -> frozenset[str]:
    return frozenset().union(*(word_classes("en")[name] for name in _CLOSED))


def _compound(word: str) -> Entry:
    """Most hyphenated words modify a noun; those that are nouns end in a plural or a gerund."""
    first, _, last = word.rpartition("-")
    entry = look_up(last)
    if entry.kind == Kind.PLURAL or (entry.kind == Kind.GERUND and entry.verb_prior < 0.5):
        kind = Kind.PLURAL if entry.kind == Kind.PLURAL else Kind.NOUN
        return Entry(kind, f"{first}-{entry.lemma}", known=entry.known)
    if entry.kind != Kind.NOUN and last.endswith(
        ("old", "est")
    ):  # "twelve-year-old", "second-longest"
        return Entry(Kind.OTHER, word)
    return Entry(Kind.NOUN if entry.kind == Kind.NOUN else Kind.ADJECTIVE, word)


def _guess(word: str) -> Entry:
    """Jargon and names, by their endings."""
    if word.endswith("ly") and word[:-2] in general_frequencies("en") and len(word) > 5:
        return Entry(Kind.OTHER, word)
    if len(word) > 5 and word.endswith("ed"):
        return Entry(Kind.PARTICIPLE, word)
    if len(word) > 7 and word.endswith("ing"):
        return Entry(Kind.GERUND, word)
    if len(word) > 5 and word.endswith(_ADJECTIVE_ENDINGS):
        return Entry(Kind.ADJECTIVE, word)
    frequencies = general_frequencies("en")
    plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "ics"))
    if plural and 3 * frequencies.get(word[:-1], 0) >= frequencies.get(word, 0):  # not "Bayes"
        return Entry(Kind.PLURAL, word[:-1])
    return Entry(Kind.NOUN, word)


def _verb_prior(word: str, lemma: str) -> float:
    """Words that are mostly verbs have common -ed and -ing forms: "propose", but not "network"."""
    frequencies = general_frequencies("en")
    stems = {lemma, lemma.removesuffix("e"), lemma + lemma[-1], lemma.removesuffix("y") + "i"}
    verbal = sum(frequencies.get(stem + end, 0) for stem in sorted(stems) for end in ("ed", "ing"))
    either = frequencies.get(lemma, 0) + (frequencies.get(word, 0) if word != lemma else 0)
    return max(0.01, verbal / (verbal + either + 1e-9))


def _rarely_plural(word: str) -> bool:
    """Dictionaries list "the poor" and "a linear" as nouns; real nouns have a plural in use."""
    frequencies = general_frequencies("en")
    return frequencies.get(word + "s", 0) < 0.08 * frequencies.get(word, 0)
