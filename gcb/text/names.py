"""Which phrases read well as the name of a concept."""

import numpy as np

from gcb.arrays import Floats, Mask
from gcb.text.language import ENGLISH
from gcb.text.mining.lexicon import Kind, is_ordinary, is_proper, look_up
from gcb.text.mining.wordlists import general_frequencies, word_classes
from gcb.text.words import WordRules, Words

_NOUN_PHRASE, _NOUN, _ACTION, _QUALITY, _OTHER = 1.0, 0.6, 0.3, 0.1, 0.03
_LONE_WORD = 0.7
_IN_USE = 1e-6  # share of everyday text
_EVERYDAY_WORDS = 30_000
_OBJECT_OPENERS = ("a", "an", "the", "my", "your")


def name_quality(phrases: Words, is_mined: Mask) -> Floats:
    """From 0 to 1 for each text of `phrases`: mined noun phrases first, fragments last."""
    lowered, form_at = phrases.lowered, phrases.form_at.tolist()
    qualities = []
    for start, end, mined in zip(phrases.first, phrases.first[1:], is_mined, strict=False):
        forms = form_at[start : end - 1]
        words = [lowered[form] for form in forms]
        is_english = phrases.rules.language == ENGLISH
        if mined:
            # The mined noun "highs" would be quoted wherever a text says "high".
            is_adjective = is_english and look_up(look_up(words[0]).lemma).kind == Kind.ADJECTIVE
            quality = _QUALITY if is_adjective and len(words) == 1 else _NOUN_PHRASE
        elif is_english:
            quality = _english(words, phrases.form_is_content[forms].tolist(), phrases.rules)
        else:
            quality = _ACTION if len(words) == 1 else _OTHER
        qualities.append(quality * (_LONE_WORD if len(words) == 1 else 1))
    return np.array(qualities, np.float32)


def _english(words: list[str], is_content: list[bool], rules: WordRules) -> float:
    classes = word_classes(ENGLISH)
    first, last = look_up(words[0]), look_up(words[-1])
    if words[-1].endswith("'s") or last.lemma in classes["boilerplate"]:
        return _OTHER
    if len(words) == 1:
        if last.lemma in classes["light"] or not words[0].isalpha():
            return _OTHER
        if last.kind >= Kind.NOUN and last.verb_prior < 0.5:
            return _NOUN * (0.5 if last.also_adjective or not last.known else 1)
        is_verb = last.verb_prior > 0 or last.kind in (Kind.GERUND, Kind.PARTICIPLE)
        return _ACTION if is_verb else _QUALITY
    # What a request asks for or reports: "not received", "top up", "verify my identity".
    is_verb = first.verb_prior > 0 and words[0] == first.lemma
    denied = words[0] in rules.denials and words[-1] not in classes["particles"]
    with_particle = len(words) == 2 and is_verb and words[1] in classes["particles"]
    with_object = is_verb and len(words) == 3 and words[1] in _OBJECT_OPENERS
    if (denied and len(words) == 2) or with_particle or (with_object and last.kind >= Kind.NOUN):
        return _ACTION if is_content[0] or denied else _OTHER
    return _OTHER


def plain_spelling(phrase: str, rules: WordRules) -> str:
    """In lower case if every word is an ordinary English one, written with a capital."""
    if rules.language != ENGLISH or not phrase.istitle():
        return phrase
    is_plain = all(is_ordinary(word.lower()) and not is_proper(word) for word in phrase.split())
    return phrase.lower() if is_plain else phrase


def opposites(words: Words) -> list[str]:
    """The words that put "un" or "non" before another word, of the texts or of everyday English."""
    seen = set(words.lowered)
    everyday = general_frequencies(ENGLISH) if words.rules.language == ENGLISH else {}
    bases = ((word, word.removeprefix("un").removeprefix("non")) for word in words.lowered)
    return [
        word
        for word, base in bases
        if 4 < len(base) < len(word) and (base in seen or everyday.get(base, 0) > _IN_USE)
    ]


def everyday_words(rules: WordRules) -> list[str]:
    """The commonest words and names of English; none for another language."""
    if rules.language != ENGLISH:
        return []
    closed = {*rules.function_words, *rules.denials}
    common = list(general_frequencies(ENGLISH))[:_EVERYDAY_WORDS]
    return [word for word in common if word.isalpha() and len(word) > 2 and word not in closed]
