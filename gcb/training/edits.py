"""Edits of the whole model. Each gives a new one that shares the large arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.quoted import QuotedBottleneck
from gcb.concepts.concept import Concept, nearest, position_of, tidy_name, tidy_phrase
from gcb.errors import ConceptError
from gcb.text.words import WordRules
from gcb.training.trainer import Fitter

_RANKED_TO_GROW = 20  # more candidates than are needed, so that selection has a choice


def set_gate(model: ClassifiedGraph, concept: str, gate: float) -> ClassifiedGraph:
    """A gate multiplies the fitted model's concept; no refit makes up for it."""
    if not 0 <= gate <= 1:
        raise ConceptError(f"A gate lies between 0 and 1, not at {gate}.")
    return _restated(model, model.concept_index(concept), gate=float(gate))


def is_same(one: ClassifiedGraph, other: ClassifiedGraph) -> bool:
    """Whether the two have the same concepts, phrases, gates and weights of links."""
    first, second = (
        [replace(c, edited=False) for c in m.bottleneck.concepts] for m in (one, other)
    )
    return first == second and one.bottleneck.link_weights == other.bottleneck.link_weights


def rename_concept(model: ClassifiedGraph, concept: str, name: str) -> ClassifiedGraph:
    """The same phrases and weights under another name."""
    at = model.concept_index(concept)
    _rules_of(model)
    return _restated(model, at, name=_free_name(model, name, [at]))


@dataclass(frozen=True)
class Editor:
    """The edits that refit `model`."""

    model: ClassifiedGraph
    fitter: Fitter

    def concept_named(self, typed: str) -> Concept:
        """The model's concept or candidate of that name, or else a new one."""
        name, fitted = tidy_name(typed), self.model.bottleneck
        known = (*fitted.concepts, *fitted.candidates)
        at = position_of(name, [concept.name for concept in known])
        return self.fitter.concepts_named([name])[0] if at is None else known[at]

    def trying(self, typed: str) -> ClassifiedGraph:
        """With that concept last, and no predictor: only to see where it is present."""
        concepts = [*self._concepts, self.concept_named(typed)]
        return self.model.with_bottleneck(self.fitter.unfitted(concepts, self.model))

    def add_concept(self, typed: str) -> ClassifiedGraph:
        """As the last one, with the phrases that say its name."""
        new = self.concept_named(_free_name(self.model, typed))
        return self._refit([*self._concepts, replace(new, edited=True)])

    def remove_concept(self, concept: str) -> ClassifiedGraph:
        """It does not become a candidate, so raising K cannot bring it back."""
        at = self.model.concept_index(concept)
        if len(self._concepts) == 1:
            raise ConceptError(
                "A model needs at least one concept; add another before removing this."
            )
        return self._refit(self._replaced({at: None}))

    def reword_concept(self, concept: str, typed: str) -> ClassifiedGraph:
        """The new name gets a family of its own, and takes the old one's place and gate."""
        at = self.model.concept_index(concept)
        name = _free_name(self.model, typed, [at])
        new = replace(self.concept_named(name), name=name, gate=self._concepts[at].gate)
        return self._refit(self._replaced({at: new}))

    def add_phrase(self, concept: str, phrase: str) -> ClassifiedGraph:
        """At full strength."""
        at = self.model.concept_index(concept)
        family = self._concepts[at]
        tidy = tidy_name(phrase) if family.column else tidy_phrase(phrase)
        return self._refit(self._replaced({at: self._with(family, tidy)}))

    def remove_phrase(self, concept: str, phrase: str) -> ClassifiedGraph:
        """In any of its spellings."""
        at = self.model.concept_index(concept)
        return self._refit(self._replaced({at: self._without(self._concepts[at], [phrase])}))

    def move_phrase(self, concept: str, phrase: str, target: str) -> ClassifiedGraph:
        """It counts fully in `target`."""
        source, goal = map(self.model.concept_index, (concept, target))
        if source == goal:
            raise ConceptError(f"{phrase!r} is in {self.model.concepts[goal]!r} already.")
        family = self._concepts[source]
        _require_one_source([family, self._concepts[goal]])
        moved = family.phrases[self._member(family, phrase)]
        changes = {
            source: self._without(family, [moved]),
            goal: self._with(self._concepts[goal], moved),
        }
        return self._refit(self._replaced(changes))

    def merge_concepts(self, concepts: Sequence[str], name: str) -> ClassifiedGraph:
        """In the first one's place, with the widest gate and each phrase's greatest strength."""
        _rules_of(self.model)
        places = list(dict.fromkeys(map(self.model.concept_index, concepts)))
        if len(places) < 2:
            raise ConceptError("Name at least two different concepts to merge.")
        parts, family = [self._concepts[at] for at in places], dict[str, float]()
        _require_one_source(parts)
        for phrase, strength in (member for part in parts for member in part.family):
            family[phrase] = max(strength, family.get(phrase, 0))
        merged = replace(
            parts[0], name=_free_name(self.model, name, places), gate=max(p.gate for p in parts)
        )
        changes: dict[int, Concept | None] = dict.fromkeys(places)
        return self._refit(
            self._replaced(changes | {places[0]: merged.with_family(family.items())})
        )

    def split_concept(self, concept: str, phrases: Sequence[str], name: str) -> ClassifiedGraph:
        """These phrases leave the concept and become a new one, with the same gate."""
        at = self.model.concept_index(concept)
        whole = self._concepts[at]
        if not (leaving := {self._member(whole, phrase) for phrase in phrases}):
            raise ConceptError("Name the phrases that the new concept takes with it.")
        part = replace(whole, name=_free_name(self.model, name), edited=True)
        part = part.with_family(whole.family[member] for member in sorted(leaving))
        return self._refit([*self._replaced({at: self._without(whole, phrases)}), part])

    def resize(self, count: int) -> ClassifiedGraph:
        """Prune the concepts or add the best candidates. A concept that was edited always stays."""
        concepts, candidates = self._concepts, self.model.bottleneck.candidates
        edited = [concept for concept in concepts if concept.edited]
        fewest, most = max(1, len(edited)), len(concepts) + len(candidates)
        if not fewest <= count <= most:
            reason = (
                "; those that you edited stay until you remove them" if count < len(edited) else ""
            )
            raise ConceptError(
                f"This model can have from {fewest} to {most} concepts, not {count}{reason}."
            )
        if count == len(concepts):
            return self.model
        if count < len(concepts):
            others = [concept for concept in concepts if not concept.edited]
            chosen = self.fitter.rank([*edited, *others], count, len(edited))
        else:
            offered = candidates[: count - len(concepts) + _RANKED_TO_GROW]
            chosen = self.fitter.rank([*concepts, *offered], count, len(concepts))
        names = {concept.name for concept in chosen}
        known = (*concepts, *candidates)
        refitted = self.fitter.fit(
            [concept for concept in known if concept.name in names], self.model
        )
        return self.fitter.with_candidates(refitted, [c for c in known if c.name not in names])

    @property
    def _concepts(self) -> tuple[Concept, ...]:
        return self.model.bottleneck.concepts

    def _replaced(self, changes: Mapping[int, Concept | None]) -> list[Concept]:
        """The concepts, with some changed or, for None, taken out."""
        marked = {at: new and replace(new, edited=True) for at, new in changes.items()}
        now = (marked.get(at, concept) for at, concept in enumerate(self._concepts))
        return [concept for concept in now if concept is not None]

    def _refit(self, concepts: Sequence[Concept]) -> ClassifiedGraph:
        refitted = self.fitter.fit(concepts, self.model)
        return self.fitter.with_candidates(refitted, _spare(refitted))

    def _position(self, concept: Concept, phrase: str) -> int | None:
        if concept.column:
            return position_of(phrase, concept.phrases)
        *members, wanted = _rules_of(self.model).keys([*concept.phrases, phrase])
        return members.index(wanted) if wanted in members else None

    def _member(self, concept: Concept, phrase: str) -> int:
        at = self._position(concept, phrase)
        if at is None and (at := self._position(concept, tidy_phrase(phrase))) is None:
            raise ConceptError(
                f"{concept.name!r} has no phrase {phrase!r}; the nearest are "
                f"{nearest(phrase, concept.phrases)}."
            )
        return at

    def _with(self, concept: Concept, phrase: str) -> Concept:
        known = self._position(concept, phrase)
        others = (member for at, member in enumerate(concept.family) if at != known)
        if known is not None and concept.strengths[known] == 1:
            return concept
        return concept.with_family([(phrase, 1.0), *others])

    def _without(self, concept: Concept, phrases: Sequence[str]) -> Concept:
        gone = {self._member(concept, phrase) for phrase in phrases}
        if len(gone) == len(concept.phrases):
            raise ConceptError(
                f"That would leave {concept.name!r} with no phrase; remove, rename or merge the "
                "concept instead."
            )
        return concept.with_family(m for at, m in enumerate(concept.family) if at not in gone)


def _rules_of(model: ClassifiedGraph) -> WordRules:
    if not isinstance(model.bottleneck, QuotedBottleneck):
        raise ConceptError(
            "In this model a concept is its one phrase, which you can reword. For families of "
            "phrases, train again with the default recipe and keep this model's concepts."
        )
    return model.bottleneck.rules


def _require_one_source(concepts: Sequence[Concept]) -> None:
    if len({concept.column for concept in concepts}) > 1:
        raise ConceptError(
            "A concept reads either the text or one column, so these cannot share their phrases; "
            "choose concepts of one kind."
        )


def _free_name(model: ClassifiedGraph, typed: str, leaving: Sequence[int] = ()) -> str:
    name = tidy_name(typed)
    if position_of(name, model.concepts) not in (None, *leaving):
        raise ConceptError(f"The model already has the concept {name!r}.")
    return name


def _spare(model: ClassifiedGraph) -> tuple[Concept, ...]:
    """The candidates whose name no concept has."""
    candidates = model.bottleneck.candidates
    return tuple(c for c in candidates if position_of(c.name, model.concepts) is None)


def _restated(model: ClassifiedGraph, at: int, **changes: object) -> ClassifiedGraph:
    concepts = list(model.bottleneck.concepts)
    concepts[at] = replace(concepts[at], edited=True, **changes)  # type: ignore[arg-type]
    changed = model.with_bottleneck(replace(model.bottleneck, concepts=tuple(concepts)))
    return changed.with_bottleneck(replace(changed.bottleneck, candidates=_spare(changed)))
