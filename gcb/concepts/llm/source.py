"""Concept retrieval (section 3.2) and pretraining annotations (section 3.1) from an LLM."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from gcb import progress
from gcb.concepts.llm import prompts
from gcb.concepts.llm.answers import concepts_in
from gcb.concepts.llm.chat import Chat, Estimate
from gcb.errors import ConceptError
from gcb.graph.graph import Graph, Part
from gcb.graph.instances import CONCEPTS_PER_INSTANCE, Instance, sample_instance
from gcb.graph.splits import split_for_training, training_view


@dataclass(frozen=True)
class LLMSource:
    """A model on the server of `OPENAI_BASE_URL`. Making one sends nothing."""

    model: str
    about: str = ""  # the data set in a sentence: what its nodes and links are
    _: KW_ONLY
    instances_per_class: int = 10  # the paper's m
    answer_tokens: int = 2048
    # An `Estimate.plan`. If given, a job that would send anything else sends nothing.
    approved: frozenset[str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ConceptError("The LLM needs a name: the one by which its server knows it.")

    @property
    def description(self) -> str:
        """How results name this source."""
        return f"the LLM {self.model}"

    def estimate(self, graph: Graph, seed: int) -> Estimate:
        """What `propose` would send for this `training_view`."""
        return self._chat.estimate(self._retrieval_prompts(graph, seed))

    def estimate_training(
        self, graph: Graph, *, seed: int = 0, all_labels: bool = False
    ) -> Estimate:
        """What `gcb.train` would send with this source and the same arguments."""
        split = split_for_training(graph, seed, all_labels=all_labels)
        return self.estimate(training_view(split), seed)

    def propose(self, graph: Graph, seed: int) -> Sequence[str]:
        """Each class's proposed concepts, then those extracted from its training nodes."""
        lists = self._concept_lists(self._retrieval_prompts(graph, seed), 2 * len(graph.classes))
        spellings = {name.casefold(): name for names in reversed(lists) for name in names}
        return list(dict.fromkeys(spellings[name.casefold()] for names in lists for name in names))

    def annotate(self, samples: Sequence[tuple[Graph, Sequence[Instance]]]) -> list[list[str]]:
        """Up to 10 concepts for each instance of each graph, in order. No class is mentioned."""
        requests = [
            prompts.annotation(self.about, prompts.graphml(graph, instance))
            for graph, instances in samples
            for instance in instances
        ]
        lists = self._concept_lists(requests, CONCEPTS_PER_INSTANCE)
        return [names[:CONCEPTS_PER_INSTANCE] for names in lists]

    @property
    def _chat(self) -> Chat:
        return Chat(self.model.strip(), self.answer_tokens, self.approved)

    def _retrieval_prompts(self, view: Graph, seed: int) -> list[str]:
        requests = [prompts.global_proposal(self.about, name) for name in view.classes]
        random, train = np.random.default_rng(seed), view.labelled_rows(Part.TRAIN)
        for label in range(len(view.classes)):
            members = random.permutation(train[view.labels[train] == label])
            for row in members[: self.instances_per_class]:
                ego_net = prompts.graphml(view, sample_instance(view, row, random))
                requests.append(prompts.instance_extraction(self.about, ego_net, view.classes))
        return requests

    def _concept_lists(self, requests: list[str], fewest: int) -> list[list[str]]:
        """A list for each request; an error unless half are filled and `fewest` concepts differ."""
        answers = self._chat.answers(requests)
        lists = [concepts_in(answer.text, cut_off=answer.cut_off) for answer in answers]
        useless = [position for position, names in enumerate(lists) if not names]
        distinct = len({name.casefold() for names in lists for name in names})
        outcome = (
            f"{self.model} gave {distinct:,} distinct concepts in {len(lists) - len(useless):,} "
            f"usable answers to {len(lists):,} requests"
        )
        if cut_off := sum(answer.cut_off for answer in answers):
            outcome += f"; {cut_off:,} were cut off"
        if refusals := [answer.refusal for answer in answers if answer.refusal]:
            outcome += f"; the server rejected {len(refusals):,} ({refusals[0]})"
        if distinct < fewest or 2 * len(useless) > len(lists):
            # Kept, these would fail every later run too, even after the server is put right.
            self._chat.forget(requests[position] for position in useless)
            raise ConceptError(
                f"{outcome}. That is too little: at least {fewest} concepts and half the answers "
                "are needed. Try a stronger model, or go without an LLM to use mined phrases."
            )
        progress.note(f"{outcome}.")
        return lists
