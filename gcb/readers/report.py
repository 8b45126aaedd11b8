"""The sentences of the data report on the graph and its columns."""

import numpy as np

from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.readers.columns import NODE_ROLES
from gcb.readers.recognition import Roles
from gcb.wording import counted, listed

_FEW_EXAMPLES = 3  # fewer cannot be divided into training, validation and test


def overview(graph: Graph) -> str:
    """The report's first sentence."""
    labelled = int((graph.labels != UNLABELLED).sum())
    labels = "no labels"
    if labelled:
        share = "all" if labelled == len(graph) else f"{labelled:,} ({labelled / len(graph):.0%})"
        labels = f"{share} labelled, in {counted(len(graph.classes), 'class')}"
    if graph.label_sets is not None:
        several = int((graph.label_sets.sum(axis=1) > 1).sum())
        labels += f"; {several:,} with several labels"
    return f"{counted(len(graph), 'node')} and {counted(len(graph.edges), 'edge')}; {labels}."


def column_notes(roles: Roles) -> list[str]:
    """Which columns were read as what, unless their names say so, and which were not read."""
    nodes = roles.tables.nodes
    read = {role: names for role in NODE_ROLES if (names := roles.every(role))}
    renamed = [
        f"{listed(names, 5)} as the {role}"
        for role, names in read.items()
        if [name.lower() for name in names] != [role]
    ]
    notes = [f"Read {', '.join(renamed)}."] if renamed else []
    if guessed := [role for role in read if role in roles.guessed]:
        options = " or ".join(f"--{role}-column" for role in guessed)
        notes.append(
            f"The values decided the {' and the '.join(guessed)}; {options} overrides that."
        )
    if "id" not in read:
        notes.append("There is no id column, so the nodes are called row-1, row-2 and so on.")
    facts, carried = roles.kept.facts.values(), roles.kept.carried.values()
    notes += [f"Read {listed(facts, 8)} as facts, which a model may use."] * bool(facts)
    notes += [f"Kept {listed(carried, 8)} to carry along."] * bool(carried)
    kept = {name for column in (*facts, *carried) for name in nodes.repeats_of(column)}
    if unused := [name for name in roles.spare if name not in kept]:
        notes.append(f"Columns not used: {listed(unused, 8)}.")
    return notes


def findings(graph: Graph) -> list[str]:
    """What is worth knowing before training: missing links and texts, rare classes, the split."""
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

    labelled, sizes = graph.labels != UNLABELLED, graph.class_sizes()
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
