"""Saying in plain words how two nodes are linked. A type's name reads from source to target."""

from gcb.bottleneck.link_weights import LinkKind

_PREPOSITIONS = ("of", "by", "to", "from", "with", "on", "for", "in")
_NEEDS = {"depends": "on", "relates": "to", "refers": "to", "belongs": "to", "links": "to"}


def predicate(link_type: str) -> str | None:
    """As in "A depends on B", if the name can be read so."""
    words = link_type.replace("_", " ").lower().split() or ["links"]
    if not all(word.isalpha() and word.isascii() for word in words):
        return None
    if words[0].endswith("s") and not words[0].endswith(("ss", "us", "sis")):
        return " ".join(
            words + ([_NEEDS[words[0]]] if words[0] in _NEEDS and not words[1:] else [])
        )
    if not words[1:] or words[-1] not in _PREPOSITIONS:
        return None
    is_noun = words[-1] in ("of", "for") and not words[0].endswith("ed") and words[0] != "part"
    article = ("an " if words[0][0] in "aeiou" else "a ") * is_noun
    return f"is {article}{' '.join(words)}"


def linked(kind: LinkKind, count: int) -> str:
    """Such as "2 neighbours that it duplicates", or "a neighbour that depends on it"."""
    nodes, verb = f"{count:,} neighbours" if count > 1 else "a neighbour", predicate(kind.type)
    if verb is None:
        way = {"out": "its link", "in": "a link to it", "both": "a link"}[kind.direction]
        return f"{nodes}{', each' * (count > 1)} by {way} of the type “{kind.type}”"
    if kind.direction != "in":
        return f"{nodes} that it {verb}"
    return f"{nodes}, each of which {verb} it" if count > 1 else f"{nodes} that {verb} it"


def kind_title(kind: LinkKind) -> str:
    """For a list of the kinds of link, as "It depends on them"."""
    if (verb := predicate(kind.type)) is None:
        return kind.type + {"out": ", from it", "in": ", to it", "both": ""}[kind.direction]
    return f"One that {verb} it" if kind.direction == "in" else f"One that it {verb}"
