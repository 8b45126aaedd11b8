"""The sentences that tell every reader of a result where its candidate concepts came from."""

from gcb.bottleneck.recipes import Recipe
from gcb.concepts.llm import LLMSource
from gcb.concepts.sources import ConceptSource


def source_notes(recipe: Recipe, source: ConceptSource | None) -> tuple[str, ...]:
    origin = "phrases mined from the texts" if source is None else source.description
    if recipe.name == "paper" and not isinstance(source, LLMSource):
        return (f"The candidate concepts came from {origin}; the paper asks an LLM for them.",)
    return () if source is None else (f"The candidate concepts came from {origin}.",)
