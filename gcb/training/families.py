"""Candidate concepts: names, their kin, and how strongly each phrase counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from gcb.arrays import Floats, Indices, largest_first, unit
from gcb.concepts.concept import same_words
from gcb.training.kinship import kin, kinds
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets
from gcb.training.vocabulary import Vocabulary

_NAMES, _NAMES_PER_CONCEPT = 1200, 3
_KINDS_PER_CONCEPT = 2
_KIND_QUALITY, _KIND_AMONG_NAMES = 0.2, 0.6  # of a name by examples
_USUAL_FORM = 5  # a name has at least a fifth of the texts of its word's commonest form
_AGREEING, _AGREEING_OF_SEVERAL = 0.3, 0.6  # cosine between the classes that two phrases lean to
_TYPICAL, _WEAKEST = 0.75, 0.15  # strengths
_PENALTY, _STEPS = 2e-5, 40
_BAND = 50  # phrases of about one frequency


@dataclass(frozen=True, eq=False)
class Offer:
    """Candidates as selection reads them."""

    names: list[str]
    members: (
        csr_array  # (candidates, the vocabulary's phrases): 1 for kin, before any label is read
    )
    strengths: csr_array  # of the same shape
    quality: Floats  # (candidates,) from 0 to 1: how well each name reads

    def __len__(self) -> int:
        return len(self.names)

    def take(self, positions: Indices | list[int]) -> "Offer":
        """The candidates at these positions, in that order."""
        names = [self.names[at] for at in positions]
        return Offer(
            names, self.members[positions], self.strengths[positions], self.quality[positions]
        )


@dataclass(frozen=True, eq=False)
class Families:
    """Makes candidates from a vocabulary. Labels can weaken or drop a member, never add one."""

    vocabulary: Vocabulary
    weights: csr_array  # (examples, phrases): u
    mass: Floats  # (phrases,) each one's weight over all examples
    student: Floats  # (width, classes): which classes a meaning points to
    agreeing: float = _AGREEING

    @classmethod
    def taught(cls, vocabulary: Vocabulary, targets: Targets) -> "Families":
        """With a student that learns the examples' `targets`."""
        weights = vocabulary.weights()
        fitted = fit_linear(weights @ vocabulary.meanings, targets, _PENALTY, steps=_STEPS)
        student = fitted.layers[0][0]
        mass = weights.T @ targets.hits.sum(axis=1)
        if targets.misses is not None:
            return cls(vocabulary, weights, mass, student, _AGREEING_OF_SEVERAL)
        return cls(vocabulary, weights, mass, student - student.mean(axis=1, keepdims=True))

    def mined(self, count: int) -> Offer:
        """Enough candidates to choose `count` concepts from."""
        vocabulary = self.vocabulary
        positions, quality = self._promising_names(max(_NAMES, _NAMES_PER_CONCEPT * count))
        alike, examples = kinds(vocabulary, self.mass, _KINDS_PER_CONCEPT * count)
        names = [vocabulary.name(at) for at in positions]
        names += [_by_examples([vocabulary.name(at) for at in pair]) for pair in examples]
        members = csr_array(vstack([kin(vocabulary, positions), alike], format="csr"))
        anchors = np.vstack([self._leanings[positions], unit(self._leanings[examples].sum(axis=1))])
        worth = _KIND_AMONG_NAMES if vocabulary.has_long_tail else _KIND_QUALITY
        quality = np.append(quality, np.full(len(examples), worth, np.float32))
        offer = Offer(names, members, self._strengths(members, anchors), quality)
        first_of_name = {same_words(name): at for at, name in reversed(list(enumerate(names)))}
        return offer.take(sorted(first_of_name.values()))

    def scrambled(self, real: Offer, pool: Indices, seed: int) -> Offer:
        """With each member swapped for a random one of `pool` that about as many texts use.

        Labels then weaken and drop members as they do in real families.
        """
        vocabulary, random, members = self.vocabulary, np.random.default_rng(seed), real.members
        pool = pool[np.argsort(vocabulary.counts[pool], kind="stable")]
        counts, wanted = vocabulary.counts[pool], vocabulary.counts[members.indices]
        low = (np.searchsorted(counts, wanted) - _BAND // 2).clip(0, max(0, len(pool) - _BAND))
        high = (np.searchsorted(counts, wanted, side="right") + _BAND // 2).clip(max=len(pool))
        entries = (
            np.ones(members.nnz, np.float32),
            (members.tocoo().row, pool[random.integers(low, high)]),
        )
        drawn = csr_array(entries, shape=members.shape).sign()
        anchors = unit(drawn @ (self._leanings * self.mass[:, None]))
        names = [f"random family {number}" for number in range(len(real))]
        return Offer(names, drawn, self._strengths(drawn, anchors), np.ones_like(real.quality))

    @cached_property
    def _pushes(self) -> Floats:
        """(phrases, classes)."""
        pushes: Floats = self.vocabulary.meanings @ self.student
        return pushes

    @cached_property
    def _leanings(self) -> Floats:
        return unit(np.square(self._pushes.clip(min=0)))

    def _promising_names(self, limit: int) -> tuple[Indices, Floats]:
        """Those that gather the most class evidence and read best, and how well they read."""
        vocabulary, content = self.vocabulary, self.vocabulary.content
        sizes = content.sum(axis=1).clip(min=1)
        gathered = self.mass + content @ (content.T @ (self.mass / sizes)) / sizes**2
        evidence = gathered * np.linalg.norm(self._pushes, axis=1) * (vocabulary.counts > 0)
        evidence[vocabulary.mined :] *= 0.5
        evidence[vocabulary.counts < 2] *= 0.01
        positions = largest_first(evidence)[: min(3 * limit, np.count_nonzero(evidence))]
        # A name that is far from the texts that use it, such as "truth", is said in passing.
        users = vocabulary.sample.summed(vocabulary.users[:, positions])
        plain = unit(vocabulary.vectors[positions] - vocabulary.centre)
        aptness = np.einsum("ij,ij->i", unit(users), plain)
        usual = max(float(np.median(aptness)), 1e-3) if len(positions) else 1
        quality = vocabulary.name_quality(positions) * (aptness / usual).clip(0.1, 1) ** 2
        # Nor is a family named after a rare form of its word, as "magics" is of "magic".
        is_word = np.diff(vocabulary.words.first) == 2
        commonest = content.multiply((vocabulary.counts * is_word)[:, None]).max(axis=0).toarray()
        rarity = _USUAL_FORM * vocabulary.counts / (content @ commonest).clip(min=1)
        quality *= np.where(is_word, rarity.clip(max=1), 1)[positions]
        best = largest_first(evidence[positions] * quality)[:limit]
        return positions[best], quality[best]

    def _strengths(self, members: csr_array, anchors: Floats) -> csr_array:
        """How strongly each member points its family's way; one that points elsewhere is dropped.

        anchors: (families, classes), the classes that each name leans to.
        """
        rows, phrases = members.nonzero()
        agrees = np.einsum("ij,ij->i", anchors[rows], self._leanings[phrases]) >= self.agreeing
        rows, phrases = rows[agrees], phrases[agrees]
        weighted = csr_array((self.mass[phrases] + 1e-12, (rows, phrases)), shape=members.shape)
        means = weighted @ self._pushes / weighted.sum(axis=1)[:, None].clip(min=1e-30)
        along = np.einsum("ij,ij->i", self._pushes[phrases], unit(means)[rows])
        strengths = _TYPICAL * along / np.linalg.norm(means, axis=1)[rows].clip(min=1e-9)
        kept = strengths >= _WEAKEST
        entries = strengths[kept].clip(max=1).astype(np.float32), (rows[kept], phrases[kept])
        return csr_array(entries, shape=members.shape)


def _by_examples(examples: list[str]) -> str:
    is_name = not any(example.islower() for example in examples)
    kind = "names" if is_name else "phrases" if " " in "".join(examples) else "words"
    return f"{kind} like {', '.join(examples)}"
