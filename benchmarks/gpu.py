"""The CUDA path, timed and checked against the CPU's: python -m benchmarks.gpu GRAPH [ENCODER]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from sentence_transformers import SentenceTransformer

import gcb
from benchmarks import GCB
from benchmarks.timing import HEADER, of_call, of_process, report
from gcb.text.encoder import ENGLISH, TextEncoder


def main(source: str, name: str = ENGLISH) -> None:
    if not torch.cuda.is_available():
        raise SystemExit("This benchmark needs a CUDA device.")
    graph = gcb.read_graph(source)
    print(torch.cuda.get_device_name(), HEADER, sep="\n")
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.environ["GCB_HOME"] = str(home / "warm")
        ours, theirs = TextEncoder.named(name), SentenceTransformer(name)
        ours.embed_typed(graph.documents[:500])
        theirs.encode(graph.documents[:500])
        costs = (
            of_call(lambda: ours.embed(graph.documents)),
            of_call(lambda: theirs.encode(graph.documents)),
        )
        report("embed (peer: sentence-transformers' defaults)", graph.name, *costs)

        for recipe in (["default"], ["paper", "--pretraining", "own"]):
            times, models = [], []
            for device, visible in (("gpu", "0"), ("cpu", "")):
                os.environ["CUDA_VISIBLE_DEVICES"] = visible
                path = home / f"{device}.gcb"
                train = ["train", source, "-o", str(path), "--overwrite", "--text-encoder", name]
                times.append(of_process([*GCB, *train, "--recipe", *recipe], home / device))
                models.append(gcb.load(path))
            report(f"train, recipe {' '.join(recipe)} (peer: the CPU)", graph.name, *times)
            _compare(*models)


def _compare(on_gpu: gcb.Model, on_cpu: gcb.Model) -> None:
    first, second = (model.classified for model in (on_gpu, on_cpu))
    cosines = (first.embedded.features.astype(float) * second.embedded.features).sum(axis=1)
    same = (first.predictions.classes == second.predictions.classes).mean()
    shared = len(set(first.concepts) & set(second.concepts))
    print(
        f"GPU against CPU: lowest text cosine {cosines[cosines != 0].min():.4f}; {shared} of "
        f"{len(first.concepts)} concepts and {same:.1%} of predictions equal; test macro-F1 "
        f"{on_gpu.scores['test'].f1:.1f} and {on_cpu.scores['test'].f1:.1f}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
