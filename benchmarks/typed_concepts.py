"""How well a typed concept finds the texts on its subject."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.graphs import graph_named
from benchmarks.timing import DATA
from gcb import Columns, Graph, read_graph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.explain.measures import keyword_alignment
from gcb.graph.graph import Part
from gcb.graph.splits import ready_to_train
from gcb.text.choice import text_encoder_for
from gcb.training.quoted import QuotedTrainer

_MOST_MARKS, _FEWEST_MARKED = 100, 20
# Model-written subjects, and patterns for the titles that are on them.
_SUBJECTS = {
    "eye tracking": r"eye[- ]?(track|movement|gaze)|\bgaze",
    "federated learning": r"federated",
    "autonomous driving": r"autonomous (driv|vehic|car)|self-driving|automated (driv|vehic)",
    "speech recognition": r"speech[- ](recogni|to-text)|\bASR\b",
    "recommender systems": r"recommend",
    "drones": r"\bdrone|\bUAV|aerial (vehic|robot)|quadrotor|quadcopter",
    "machine translation": r"(?<!image )translation|\bNMT\b",
    "blockchain": r"blockchain|bitcoin|ethereum|smart contract|distributed ledger|cryptocurrenc",
    "differential privacy": r"differential(ly)?[- ]priva",
    "point clouds": r"point[- ]?cloud",
    "question answering": r"question[- ]answer|\bV?QA\b",
    "anomaly detection": r"anomal|outlier|novelty detection",
}


def _marked_graphs() -> Iterator[tuple[str, Graph]]:
    """Each with its marks as `keywords`."""
    arxiv = graph_named("arxiv_cs")
    patterns = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _SUBJECTS.items()}
    on = [tuple(n for n, p in patterns.items() if p.search(title)) for title in arxiv.titles]
    yield "arxiv_cs, by pattern", replace(arxiv, keywords=on)
    nlupp = read_graph(DATA / "nlupp", columns=Columns(label="domain"))
    intents = pd.read_csv(DATA / "nlupp" / "nodes.csv", keep_default_na=False)["label"]
    yield "nlupp", replace(nlupp, keywords=[tuple(filter(None, c.split("; "))) for c in intents])
    yield "goodreads", graph_named("goodreads")
    yield "debian", graph_named("debian")


def _figures(graph: Graph) -> list[float]:
    graph = ready_to_train(graph, 0)
    embedded = EmbeddedGraph.of(graph, text_encoder_for(graph))
    assert graph.keywords is not None
    rows = graph.labelled_rows(Part.TEST)
    marks = [set(graph.keywords[row]) for row in rows]
    counts = Counter(mark for own in graph.keywords for mark in own).most_common(_MOST_MARKS)
    common = [
        m for m, count in counts if count >= _FEWEST_MARKED and any(m in own for own in marks)
    ]
    names = [re.sub("[_:-]", " ", mark) for mark in common]
    trainer = QuotedTrainer(recipe=QuotedRecipe(), embedded=embedded, seed=0)
    presence = trainer.unfitted(trainer.concepts_named(names), None).presence(embedded)
    truth = np.array([[mark in own for mark in common] for own in marks])
    found = presence.alone(rows) > 0
    hits, vectors = (found & truth).sum(axis=0), embedded.text_encoder.embed_typed(names)
    cosines = embedded.features[rows].astype(np.float32) @ vectors.astype(np.float32).T
    shares = (
        (hits / found.sum(axis=0).clip(min=1))[found.any(axis=0)].mean(),
        (hits / truth.sum(axis=0)).mean(),
        keyword_alignment(presence.activations(rows), truth),
        keyword_alignment(cosines, truth),
    )
    return [len(names), *(100 * float(share) for share in shares)]


def main() -> None:
    """On test nodes. Precision and recall are of the texts that use a phrase themselves."""
    print("| marks | concepts | precision | recall | average precision | of text cosine |")
    print("|---" * 6 + "|")
    for name, graph in _marked_graphs():
        print(
            f"| {name} | {' | '.join(f'{figure:.0f}' for figure in _figures(graph))} |", flush=True
        )
