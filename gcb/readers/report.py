"""The sentences of the data report that describe the graph itself."""

import numpy as np

from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.wording import counted, listed

_FEW_EXAMPLES = 3  # fewer cannot be divided into training, validation and test


def overview(graph: Graph) -> str:
    labelled = int((graph.labels != UNLABELLED).sum())
    labels = "no labels"
    if labelled:
        share = "all" if labelled == len(graph) else f"{labelled:,} ({labelled / len(graph):.0%})"
        labels = f"{share} labelled, in {counted(len(graph.classes), 'class')}"
    return f"{counted(len(graph), 'node')} and {counted(len(graph.edges), 'edge')}; {labels}."


def findings(graph: Graph) -> list[str]:
    found = []
    if not len(graph.edges):
        found.append(
            "There are no links among these nodes, so a model trained on them is text-only: it "
            "reads each node's own text."
        )
    elif isolated := int((graph.degrees == 0).sum()):
        found.append(f"Kept {counted(isolated, 'node')} without links to the others.")

    if any(graph.texts):
        titles = [title for title, text in zip(graph.titles, graph.texts, strict=True) if not text]
        if title_only := sum(map(bool, titles)):
            found.append(f"Kept {counted(title_only, 'node')} with a title but no text.")
        blank = len(titles) - title_only
    else:
        blank = graph.titles.count("")
        found += ["There are no texts, so only the titles are read."] * (blank < len(graph))
    if blank:
        found.append(f"Kept {counted(blank, 'node')} with neither title nor text.")

    labelled = graph.labels != UNLABELLED
    sizes = np.bincount(graph.labels[labelled], minlength=len(graph.classes))
    if rare := [graph.classes[label] for label in np.flatnonzero(sizes < _FEW_EXAMPLES)]:
        found.append(
            f"Only one or two examples, too few to learn well or to score: {listed(rare, 5)}."
        )
    if graph.split is not None:
        unused, train, validation, test = np.bincount(graph.split[labelled], minlength=len(Part))
        rest = f"; the labels of {counted(unused, 'node')} in no part go unused" if unused else ""
        found.append(
            f"The given split has {train:,} training, {validation:,} validation and {test:,} test "
            f"nodes with labels{rest}."
        )
    return found
