"""One node's labels, as a person writes them and as a history keeps them."""

from collections.abc import Iterable, Mapping

from gcb.concepts.concept import position_of, same_words
from gcb.errors import GraphError
from gcb.graph.graph import JOINER, Graph
from gcb.training.labelling.classes import class_position
from gcb.wording import listed

Given = str | Iterable[str] | None  # "a", "a; b" or ["a", "b"]; [] if no class applies
Answer = list[int] | None  # positions of classes, in order; None takes the labels away
Spelled = str | list[str] | None  # a list wherever a node may have several labels


def answer_in(graph: Graph, given: Given) -> Answer:
    """An error if the graph has no such class, or cannot give a node so many."""
    if given is None:
        return None
    answer = sorted({class_position(graph, name) for name in _names(graph, given)})
    if graph.label_sets is None and len(answer) != 1:
        named = listed([graph.classes[at] for at in answer]) if answer else "none"
        raise GraphError(
            f"This model gives each node exactly one class, so it cannot take {named}. Choose "
            "one, or train a model for several labels."
        )
    return answer


def class_sought(graph: Graph, typed: str) -> str:
    """The class of this name, or else the only one whose name holds what was typed."""
    holding = [name for name in graph.classes if same_words(typed) in same_words(name)]
    return holding[0] if len(holding) == 1 else graph.classes[class_position(graph, typed)]


def spelled(graph: Graph, answer: Answer) -> Spelled:
    """With the graph's own names. A list stays unambiguous whatever those hold."""
    if answer is None:
        return None
    names = [graph.classes[at] for at in answer]
    return names[0] if graph.label_sets is None else names


def _names(graph: Graph, given: object) -> Iterable[object]:
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        return [given]
    if not isinstance(given, str):
        return given
    if position_of(given, graph.classes) is not None:
        return [given]
    return [part.strip() for part in given.split(JOINER.strip()) if part.strip()]
