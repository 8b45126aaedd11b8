"""Classes that a person names, and changes to a graph's classes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcb.arrays import Mask
from gcb.concepts.concept import nearest, position_of, same_words
from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.checks import require_graph
from gcb.graph.graph import JOINER, UNLABELLED, Graph
from gcb.wording import listed

Classes = Sequence[str] | Mapping[str, str] | Path  # names, names to descriptions, or their file
_LONGEST_NAME, _LONGEST_DESCRIPTION, _MOST_BYTES = 200, 10_000, 1_000_000


def classes_in(text: str) -> dict[str, str]:
    """From `name` or `name: description` on each line. Blank lines and `# comments` are skipped."""
    lines = [line.strip() for line in text.splitlines()]
    # Only a colon before a space ends the name, so that `topic:sport` stays whole.
    parts = (f"{line} ".partition(": ") for line in lines if line and not line.startswith("# "))
    return _checked((name, description) for name, _, description in parts)


def described(classes: Classes) -> dict[str, str]:
    """Each class's description, which may be empty; or an error if they cannot be told apart."""
    if isinstance(classes, Path):
        return classes_in(_read(classes))
    if isinstance(classes, str) or not isinstance(classes, Iterable):
        raise GraphError(
            f"The classes are a list of names, or a dict of names to descriptions, not {classes!r}."
        )
    if isinstance(classes, Mapping):
        return _checked(classes.items())
    return _checked((name, "") for name in classes)


def with_named_classes(graph: Graph, classes: Classes) -> Graph:
    """The graph with exactly these classes, in this order. It keeps the labels that it has."""
    require_graph(graph)
    descriptions = described(classes)
    names = tuple(descriptions)
    places = [position_of(name, names) for name in graph.classes]
    used = np.flatnonzero(graph.class_sizes()).tolist()
    if unnamed := [graph.classes[label] for label in used if places[label] is None]:
        raise GraphError(
            f"Nodes of {graph.name} have labels that are not among the classes: {listed(unnamed)}. "
            'Name those too, or read no labels with --label-column "".'
        )
    graph = graph.with_classes(names, [UNLABELLED if at is None else at for at in places])
    return replace(
        _unasked_about(graph, graph.class_sizes() == 0),
        class_meanings=tuple(_meaning(*pair) for pair in descriptions.items()),
        obstacles=tuple(each for each in graph.obstacles if each != graph.why_unlabelled),
    )


def class_position(graph: Graph, name: object) -> int:
    """By exact name, or else ignoring letter case and spacing."""
    if (at := position_of(str(name), graph.classes)) is None:
        raise GraphError(
            f"The model has no class {str(name)!r}; the nearest are "
            f"{nearest(str(name), graph.classes)}. Choose one that it has, or add this one first."
        )
    return at


def with_meanings(graph: Graph) -> Graph:
    """Classes that came from labels mean what their names say."""
    if graph.class_meanings:
        return graph
    return replace(graph, class_meanings=tuple(_meaning(name, "") for name in graph.classes))


def class_added(graph: Graph, name: str, description: str) -> Graph:
    """As the last class."""
    name, graph = _free_name(graph, name), with_meanings(graph)
    _require_count(len(graph.classes) + 1)
    meanings = (*graph.class_meanings, _meaning(name, description))
    count = len(graph.classes)
    graph = graph.with_classes((*graph.classes, name), range(count))
    return replace(_unasked_about(graph, np.arange(count + 1) == count), class_meanings=meanings)


def class_renamed(graph: Graph, old: str, name: str) -> Graph:
    """It keeps its meaning, so that a later refit does not depend on the name."""
    at, classes = class_position(graph, old), list(graph.classes)
    classes[at] = _free_name(graph, name, [at])
    return replace(graph, classes=tuple(classes))


def classes_merged(graph: Graph, names: Sequence[str], name: str) -> Graph:
    """In the place of the earliest, with the labels and the meanings of all."""
    places = sorted({class_position(graph, each) for each in names})
    if len(places) < 2:
        raise GraphError("Name at least two different classes to merge.")
    if len(places) == len(graph.classes):
        raise GraphError("That would leave a single class, and nothing to tell apart; merge fewer.")
    kept = [at for at in range(len(graph.classes)) if at not in places[1:]]
    classes, meanings = list(graph.classes), list(graph.class_meanings)
    classes[places[0]] = _free_name(graph, name, places)
    if meanings:
        meanings[places[0]] = "\n".join(meanings[at] for at in places)
    renumbered = [kept.index(places[0] if at in places else at) for at in range(len(classes))]
    return replace(
        graph.with_classes(tuple(classes[at] for at in kept), renumbered),
        class_meanings=tuple(meanings[at] for at in kept) if meanings else (),
    )


def _unasked_about(graph: Graph, is_new: Mask) -> Graph:
    """Where classes do not exclude each other, earlier labels say nothing about new ones."""
    unasked = np.outer(graph.labels != UNLABELLED, is_new)
    if graph.label_sets is None or not unasked.any():
        return graph
    return replace(graph, unasked=unasked if graph.unasked is None else unasked | graph.unasked)


def _checked(pairs: Iterable[tuple[object, object]]) -> dict[str, str]:
    found: dict[str, tuple[str, str]] = {}
    for typed, description in pairs:
        name = _tidy(typed)
        if same_words(name) in found:
            raise GraphError(f"Two classes are named {name!r}; give each its own name.")
        found[same_words(name)] = name, str(description or "").strip()
    _require_count(len(found))
    return dict(found.values())


def _require_count(count: int) -> None:
    if count < 2:
        found = "a single class" if count else "no class"
        raise GraphError(f"With {found} there is nothing to tell apart; name at least two.")
    if count > limits.MAX_CLASSES:
        raise GraphError(f"That makes {count:,} classes, and the limit is {limits.MAX_CLASSES}.")


def _tidy(typed: object) -> str:
    name = "" if typed is None else " ".join(str(typed).split())
    if not name or len(name) > _LONGEST_NAME:
        raise GraphError(f"A class needs a name of 1 to {_LONGEST_NAME} characters.")
    return name


def _free_name(graph: Graph, typed: str, leaving: Sequence[int] = ()) -> str:
    name = _tidy(typed)
    if graph.label_sets is not None and JOINER.strip() in name:
        raise GraphError("A semicolon parts a node's labels, so name the class without one.")
    if position_of(name, graph.classes) not in (None, *leaving):
        raise GraphError(
            f"The model already has the class {name!r}; choose another name, or merge the two."
        )
    return name


def _meaning(name: str, description: str) -> str:
    if len(description) > _LONGEST_DESCRIPTION:
        raise GraphError(f"The description of {name!r} is too long; one sentence is enough.")
    return " ".join((f"{name}: {description}" if description.strip() else name).split())


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        text = content.decode(json.detect_encoding(content))  # by its byte-order mark
    except OSError as error:
        raise GraphError(
            f"The list of classes {path} cannot be read: {error.strerror}. Check the path."
        ) from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or len(content) > _MOST_BYTES:
        raise GraphError(
            f"{path.name} is not a list of classes. Save it as UTF-8 text, with `name` or "
            "`name: description` on each line."
        )
    return text
