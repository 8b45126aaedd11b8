"""`gcb pretrain`."""

from argparse import Namespace

from gcb.commands.arguments import graph_from
from gcb.concepts.llm import LLMSource
from gcb.paper.pretrain import pretrain
from gcb.storage.file import require_free
from gcb.text.choice import text_encoder_for


def run(options: Namespace) -> None:
    """Pretrain a graph encoder and save it."""
    require_free(options.output, overwrite=options.overwrite)
    graphs = [graph_from(options, source) for source in options.graphs]
    pretrained = pretrain(
        graphs,
        text_encoder_for(max(graphs, key=len), options.text_encoder, skim=False),
        kind=options.kind,
        annotations=LLMSource(options.llm, options.about) if options.llm else options.annotations,
        seed=options.seed,
    )
    pretrained.save(options.output)
    print(f"Saved as {options.output}: {pretrained}.")
