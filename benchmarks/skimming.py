"""What skimming long texts costs the default recipe: python -m benchmarks.skimming"""

from argparse import ArgumentParser
from collections.abc import Callable
from statistics import fmean
from time import process_time
from timeit import timeit

import numpy as np
from tokenizers import Tokenizer

from benchmarks.graphs import graph_named
from gcb import Graph, progress
from gcb.experiments.evaluation import measure
from gcb.experiments.methods import BottleneckMethod
from gcb.experiments.protocols import make_trial
from gcb.text.encoder import ENGLISH, TextEncoder
from gcb.text.skimming import Skimmer

LONG_TEXTS = ("cora", "citeseer", "debian", "wikispeedia", "goodreads")


def macro_f1(graph: Graph, encoder: TextEncoder, seeds: list[int]) -> float:
    features, method = encoder.embed(graph.documents), BottleneckMethod("gcb")
    return fmean(
        measure(method, make_trial(graph, "regular", seed), features, encoder, seed, [None])[0].f1
        for seed in seeds
    )


def embedding_times(texts: list[str], encoder: TextEncoder) -> dict[str, float]:
    """CPU-seconds, which tell what less work gains apart from what int8 does."""
    from sentence_transformers import SentenceTransformer

    peer, runtime = SentenceTransformer(encoder.name, device="cpu"), encoder.load()
    tokenizer = Tokenizer.from_str(peer.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    skim, encodings = Skimmer(tokenizer), tokenizer.encode_batch(texts, add_special_tokens=False)
    skimmed = [tokenizer.decode(skim(encoding.ids)) for encoding in encodings]
    calls: dict[str, Callable[[], object]] = {
        "sentence-transformers": lambda: peer.encode(texts),
        "sentence-transformers, skimmed": lambda: peer.encode(skimmed),
        "int8": lambda: runtime.embed(texts),
        "int8, skimmed": lambda: encoder.skimming().embed_typed(texts),
    }
    return {name: timeit(call, timer=process_time, number=1) for name, call in calls.items()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=LONG_TEXTS, help="names or paths")
    parser.add_argument("--text-encoder", default=ENGLISH)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--nodes", type=int, help="a random sample of each graph; by default all")
    parser.add_argument("--timing", action="store_true", help="time the embedding instead")
    options = parser.parse_args()
    encoder, changes = TextEncoder.named(options.text_encoder), []
    with progress.reporting_to(progress.Silence()):
        for name in options.graphs:
            graph = graph_named(name)
            if options.nodes:
                rows = np.random.default_rng(0).permutation(len(graph))[: options.nodes]
                graph = graph.subgraph(np.sort(rows))
            if options.timing:
                for way, seconds in embedding_times(list(graph.documents), encoder).items():
                    print(f"{name}, {way}: {seconds:.1f} CPU-seconds", flush=True)
                continue
            full, skimmed = (
                macro_f1(graph, reading, options.seeds) for reading in (encoder, encoder.skimming())
            )
            changes.append(skimmed - full)
            print(f"{name}: {full:.1f} from every word, {skimmed:.1f} skimmed", flush=True)
    if changes:
        print(f"Mean change: {fmean(changes):+.2f}")


if __name__ == "__main__":
    main()
