"""Training and editing the models whose concepts are cosines."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch

from gcb import progress
from gcb.arrays import Floats, class_means, unit
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.recipes import PaperRecipe, Recipe, ResemblanceRecipe
from gcb.concepts.concept import MAX_NAME_WORDS, NO_PHRASES, Concept
from gcb.concepts.controls import number_tokens, unrelated_phrases
from gcb.concepts.llm import LLMSource
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import ConceptSource
from gcb.errors import ConceptError
from gcb.paper.bottleneck import CosineBottleneck
from gcb.paper.encoders.decoupled import DecoupledGCN
from gcb.paper.filters import distinct, names_a_class
from gcb.paper.gates import rank_by_gates
from gcb.paper.mlp import fit_mlp
from gcb.paper.pretrained import ready_encoders
from gcb.paper.scores import best_first, discriminative_scores
from gcb.paper.space import ConceptSpace, Positions
from gcb.text.mining import mine_phrases
from gcb.training.calibration import calibrated
from gcb.training.fitting import fit_predictor
from gcb.training.selection import rank_greedily
from gcb.training.targets import Targets
from gcb.training.teacher import Teacher
from gcb.training.trainer import Choice, Fitter, Trainer, note_dropped

_ROOM = 2  # the shortlist holds at least this many candidates for each concept
_SAME_THING = 0.65  # cosine between two concepts


@dataclass(eq=False, kw_only=True)
class CosineFitter(Fitter):
    """What both kinds of model share: a concept is its phrase's vector in a fixed space."""

    recipe: Recipe
    model: CosineBottleneck | None = None  # being edited: its space stands
    _known: dict[str, Floats] = field(default_factory=dict, init=False)  # the phrases' vectors

    @property
    def space(self) -> ConceptSpace:
        """In which every concept is matched."""
        assert self.model is not None
        return self.model.space

    @property
    def notes(self) -> tuple[str, ...]:
        """Of a model that is not an edit of another."""
        return ()

    @cached_property
    def positions(self) -> Positions:
        """Of the examples."""
        return self.space.locate(self.space.inputs(self.features), self.links).take(
            self.examples.rows
        )

    @abstractmethod
    def _predictor(self, activations: Floats) -> Predictor:
        """Calibrated, from (examples, concepts) activations."""

    def fit(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None = None
    ) -> ClassifiedGraph:
        unfitted = self.unfitted(concepts, earlier)
        predictor = self._predictor(self.positions.activations(unfitted.directions))
        fitted = replace(unfitted, predictor=predictor)
        return ClassifiedGraph(
            fitted, fitted.presence(self.embedded, earlier.presence if earlier else None)
        )

    def unfitted(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None
    ) -> CosineBottleneck:
        before = earlier.bottleneck if earlier else None
        candidates = before.candidates if before else ()
        return CosineBottleneck(
            recipe=self.recipe,
            seed=self.seed,
            text_encoder=self.embedded.text_encoder,
            classes=self.view.classes,
            concepts=tuple(concepts),
            candidates=candidates,
            notes=before.notes if before else self.notes,
            phrases=self._phrases((*concepts, *candidates), before),
            predictor=Predictor(()),
            space=self.space,
        )

    def with_candidates(
        self, model: ClassifiedGraph, candidates: Sequence[Concept]
    ) -> ClassifiedGraph:
        fitted = model.bottleneck
        phrases = self._phrases((*fitted.concepts, *candidates), fitted)
        return model.with_bottleneck(replace(fitted, candidates=tuple(candidates), phrases=phrases))

    def concepts_named(self, names: Sequence[str]) -> list[Concept]:
        return list(map(Concept.bare, names))

    def begin_editing(self, model: Bottleneck) -> None:
        assert isinstance(model, CosineBottleneck)
        self.model = model

    def warm(self) -> None:
        _ = self.positions

    def _activations(self, concepts: Sequence[Concept]) -> Floats:
        vectors = self._phrases(concepts, self.model).vectors
        return self.positions.activations(self.space.directions(vectors))

    def _phrases(self, concepts: Sequence[Concept], before: Bottleneck | None) -> Phrases:
        names = tuple(concept.phrases[0] for concept in concepts)
        if before is not None:
            self._known |= zip(before.phrases.names, before.phrases.vectors, strict=True)
        if new := [name for name in names if name not in self._known]:
            typed = self.embedded.text_encoder.embed_typed(new).astype(np.float32)
            self._known |= zip(new, typed, strict=True)
        return Phrases(names, np.array([self._known[name] for name in names]))


@dataclass(eq=False, kw_only=True)
class ResemblanceFitter(CosineFitter):
    """Edits the default models of formats 1 and 2, with the default recipe's teacher and fit."""

    recipe: ResemblanceRecipe

    @cached_property
    def targets(self) -> Targets:
        """(examples, classes): the teacher's soft labels."""
        return Teacher.of(self.examples).targets(self.positions.vectors)

    def rank(self, concepts: Sequence[Concept], count: int, kept: int = 0) -> list[Concept]:
        vectors, equal = self._phrases(concepts, self.model).vectors, np.ones(len(concepts), "f")
        repeats, activations = vectors @ vectors.T > _SAME_THING, self._activations(concepts)
        order = rank_greedily(
            activations, self.targets, count, preference=equal, repeats=repeats, kept=kept
        )
        return [concepts[at] for at in order]

    def _predictor(self, activations: Floats) -> Predictor:
        return fit_predictor(activations, self.targets, self.examples)


@dataclass(eq=False, kw_only=True)
class PaperTrainer(CosineFitter, Trainer):
    """Sections 3.1 to 3.4 of the paper."""

    recipe: PaperRecipe

    @cached_property
    def mined(self) -> Phrases:
        """The noun phrases of the texts that training may see."""
        with progress.stage("Mining phrases"):
            names = mine_phrases(self.view.documents)
        if not names:
            raise ConceptError(NO_PHRASES)
        return Phrases.embed(names, self.embedded.text_encoder)

    @property
    def space(self) -> ConceptSpace:
        return self.model.space if self.model else self._pretrained[0]

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.model else self._pretrained[1]

    def choose(self, proposed: Sequence[str] | None, count: int | None) -> Choice:
        count = count or self.recipe.most_concepts(self.examples.classes)
        encoder = self.embedded.text_encoder
        phrases = self.mined if proposed is None else Phrases.embed(proposed, encoder)
        _ = self.space  # it shows its own progress
        with progress.stage("Choosing concepts"):
            shortlist, dropped = self._shortlist(phrases, count)
            ranked = self.rank(shortlist, len(shortlist))
        if proposed is not None:
            for reason, names in dropped.items():
                note_dropped(f"Left out, as {reason}", names)
            left = [concept.name for concept in ranked[count:]]
            note_dropped(f"Only candidates, as {count} others have wider gates", left)
        return ranked[:count], ranked[count:]

    def rank(self, concepts: Sequence[Concept], count: int, kept: int = 0) -> list[Concept]:
        order = rank_by_gates(
            torch.from_numpy(self._activations(concepts)), self.examples, self.seed
        )
        return [concepts[at] for at in sorted(order, key=lambda at: at >= kept)[:count]]

    def rankings(
        self, count: int, offered: Sequence[Concept] | None
    ) -> Iterator[tuple[str, list[Concept]]]:
        encoder = self.embedded.text_encoder
        offers = {
            "gcb": self.mined
            if offered is None
            else Phrases.embed([c.name for c in offered], encoder),
            "unrelated": self._unrelated[1],
            "numbers": Phrases.embed(number_tokens(self.seed), encoder),
        }
        for name, phrases in offers.items():
            yield name, self.rank(self._shortlist(phrases, count)[0], count)

    def control_fields(self) -> tuple[str, ...]:
        return tuple(self._unrelated[0])

    def source_notes(self, source: ConceptSource | None) -> tuple[str, ...]:
        if isinstance(source, LLMSource):
            return super().source_notes(source)
        origin = "phrases mined from the texts" if source is None else source.description
        return (f"The candidate concepts came from {origin}; the paper asks an LLM for them.",)

    def _predictor(self, activations: Floats) -> Predictor:
        mlp = fit_mlp(torch.from_numpy(activations), self.examples, self.seed)
        return calibrated(mlp, activations, self.examples)

    @cached_property
    def _unrelated(self) -> tuple[list[str], Phrases]:
        return unrelated_phrases(self.embedded.text_encoder, self.mined.vectors)

    @cached_property
    def _pretrained(self) -> tuple[ConceptSpace, tuple[str, ...]]:
        features, mined, embedded = torch.from_numpy(self.features), self.mined, self.embedded
        with progress.stage("Reading the neighbours"):
            ready = ready_encoders(
                self.recipe,
                self.view,
                features,
                mined,
                embedded.text_encoder,
                self.seed,
                graph=embedded.graph,
            )
            encoder = ready.encoder
            if isinstance(encoder, DecoupledGCN):
                own, rows = encoder.per_node(features).numpy(), self.examples.rows
                parts = unit(own[rows]), unit(self.links.mean(own, rows))
                encoder = encoder.with_own_weight(Teacher.of(self.examples).own_weight(*parts))
        return ConceptSpace(encoder, ready.text_only), ready.notes

    def _shortlist(
        self, proposed: Phrases, count: int
    ) -> tuple[list[Concept], dict[str, list[str]]]:
        """The candidates that enter selection (section 3.2), and the others by why they do not."""
        classes = Phrases.embed(self.view.classes, self.embedded.text_encoder)
        is_long = np.array([len(name.split()) > MAX_NAME_WORDS for name in proposed.names], bool)
        is_class = names_a_class(proposed, classes) & ~is_long
        allowed = proposed.take(np.flatnonzero(~is_long & ~is_class))
        if not len(allowed):
            raise ConceptError(
                "No candidate concept is left: each is over 10 words long or only names a class. "
                "Give short phrases that say what the classes are about."
            )
        examples = self.examples
        train = self.positions.take(np.arange(examples.train.stop))
        means = class_means(train.activations(allowed.vectors), examples.train_labels, len(classes))
        limit = max(self.recipe.shortlist, _ROOM * count)
        kept = allowed.take(distinct(allowed, best_first(discriminative_scores(means)), limit))
        self._known |= zip(kept.names, kept.vectors, strict=True)
        dropped = {
            f"a concept has at most {MAX_NAME_WORDS} words": proposed.take(
                np.flatnonzero(is_long)
            ).names,
            "the paper's recipe allows no class name": proposed.take(
                np.flatnonzero(is_class)
            ).names,
            f"too like another, or not among the best {limit}": sorted(
                {*allowed.names} - {*kept.names}
            ),
        }
        return self.concepts_named(kept.names), {why: list(names) for why, names in dropped.items()}
