"""Which phrases count as saying a name. No label is read, so none joins for its class."""

import numpy as np
from scipy.sparse import csr_array, vstack

from gcb.arrays import Floats, Indices, Mask, blocks, largest_first, unit
from gcb.training.vocabulary import Vocabulary

_SAME_SENSE = 0.3  # cosine of meanings
_SYNONYM = 0.8  # cosine of plain vectors
_TELLING_PART = 0.6  # "black" does not stand for "black holes", whatever a small graph suggests
_SAME_WORD = 0.25  # cosine; under it, two words only share a stem
_SIBLING = 0.4
_RELATED_SENSE = 0.4
_SHORT_FOR = 0.75  # "Markov" stands for "Markov chains" if this share of its texts says so
_ALIKE, _ALIKE_NAME = 0.45, 0.35  # centred cosine between a phrase and the middle of its kind
_ROUNDS, _SMALLEST_MEAN_KIND = 8, 10
_NAMES_AT_ONCE = 256
# A phrase implies a name if enough of its texts say the name too. The nearer the two wordings, the
# fewer are enough: these are cosines of plain vectors, and the shares that they need.
_COSINES, _SHARES = (0.3, 0.33, 0.5, 0.7, 0.8), (2.0, 0.6, 0.45, 0.15, 0.0)
_DOUBT = 1.5  # texts added to each phrase's, so that two or three prove little
_NARROWER = 1.5  # the name has this many times the phrase's texts; or else they may be siblings


def kin(vocabulary: Vocabulary, names: Indices, slack: float = 0.0) -> csr_array:
    """(names, phrases): 1 for the phrases that contain a name, are its synonyms, or imply it.

    `slack` is added to every cosine, to find phrases that are only worth a look.
    """
    parts = [_kin(vocabulary, names[block], slack) for block in blocks(len(names), _NAMES_AT_ONCE)]
    return csr_array(vstack(parts, format="csr"))


def _kin(vocabulary: Vocabulary, names: Indices, slack: float) -> csr_array:
    content, users, itself = vocabulary.content, vocabulary.users, (np.arange(len(names)), names)
    cosines = vocabulary.vectors[names] @ vocabulary.vectors.T
    sizes, shared = content.sum(axis=1), (content[names] @ content.T).tocoo()
    contains, is_part = np.zeros((2, *cosines.shape), bool)
    contains[shared.coords] = shared.data >= sizes[names][shared.row]
    is_part[shared.coords] = shared.data >= sizes[shared.col]
    is_part &= ~contains  # and so broader than the name
    # "16th century" is as near to "18th century" as a synonym would be, so it must prove itself.
    is_sibling = ~(contains | is_part)[shared.coords]
    siblings = shared.row[is_sibling], shared.col[is_sibling]
    cosines[siblings] = cosines[siblings].clip(max=_SIBLING)
    same_polarity = vocabulary.denies[names, None] == vocabulary.denies
    # "Can I" goes with many things, and says none of them.
    may_join = same_polarity & (vocabulary.is_small[names, None] == vocabulary.is_small)

    def in_sense(pairs: Mask, least: float) -> Mask:
        rows, phrases = np.nonzero(pairs & may_join)
        meanings, passed = vocabulary.meanings, np.zeros_like(pairs)
        for block in blocks(len(rows)):
            at = rows[block], phrases[block]
            passed[at] = np.einsum("ij,ij->i", meanings[names[at[0]]], meanings[at[1]]) >= least
        return passed

    says = in_sense(
        (contains & (cosines >= _SAME_WORD)) | ((cosines >= _SYNONYM) & ~is_part), _SAME_SENSE
    )
    says[itself] = True
    saying = (users @ csr_array(says.T, dtype=np.float32)).sign()
    together = (saying.T @ users).tocoo()
    at, counts = together.coords, vocabulary.counts[together.col]
    share, near = together.data / (counts + _DOUBT), cosines[at] + slack
    is_narrower = saying.sum(axis=0)[together.row] >= _NARROWER * counts
    implies = cosines + slack >= _SYNONYM
    implies[at] = (share >= np.interp(near, _COSINES, _SHARES)) & (
        is_narrower | (near >= _COSINES[-2])
    )
    implies &= ~is_part
    implies[at] |= (share >= _SHORT_FOR) & (~is_part[at] | (near >= _TELLING_PART))
    implies &= cosines + slack >= _COSINES[1]
    return csr_array(says | in_sense(implies & ~says, _RELATED_SENSE), dtype=np.float32)


def kinds(vocabulary: Vocabulary, weights: Floats, count: int) -> tuple[csr_array, Indices]:
    """Families whose members share no word, such as brands or places, by k-means on meanings.

    weights: (phrases,), 0 for those that no text needs. Returns (kinds, phrases) members, and
    (kinds, 2) typical and common examples of each.
    """
    may_join = ~vocabulary.denies & ~vocabulary.is_small
    pool = np.flatnonzero((weights > 0) & may_join)
    count = min(count, len(pool) // _SMALLEST_MEAN_KIND)
    if not count:
        return csr_array((0, len(vocabulary)), dtype=np.float32), np.empty((0, 2), np.int64)
    meanings, plain = vocabulary.meanings[pool], unit(vocabulary.vectors - vocabulary.centre)
    centres = meanings[np.random.default_rng(0).choice(len(pool), count, replace=False)]
    for _ in range(_ROUNDS):
        nearest = (meanings @ centres.T).argmax(axis=1)
        entries = np.ones(len(pool), np.float32), (nearest, np.arange(len(pool)))
        groups = csr_array(entries, shape=(count, len(pool)))
        centres = unit(groups @ meanings)
    likeness = unit(groups @ plain[pool]) @ plain.T
    members = (likeness >= (_ALIKE_NAME if vocabulary.has_long_tail else _ALIKE)) & may_join
    examples = np.array(
        [_examples(vocabulary, weights, *row) for row in zip(likeness, members, strict=True)]
    )
    is_named = examples[:, 1] >= 0
    return csr_array(members[is_named], dtype=np.float32), examples[is_named]


def _examples(
    vocabulary: Vocabulary, weights: Floats, likeness: Floats, members: Mask
) -> list[int]:
    """The best two that have no word in common; -1 where there is none."""
    used = np.flatnonzero(members & (weights > 0))
    used = used[largest_first(likeness[used] * vocabulary.counts[used] ** 0.15)[:20]]
    if not len(used):
        return [-1, -1]
    quality = vocabulary.name_quality(used)
    used = used[largest_first(likeness[used] * (vocabulary.counts[used] * quality) ** 0.15)]
    content, vectors = vocabulary.content[used], vocabulary.vectors[used]
    openings = np.array([vocabulary.phrases[at][:4].lower() for at in used])
    differs = (
        (openings != openings[0])
        & ((content @ content[:1].T).toarray()[:, 0] == 0)
        & (vectors @ vectors[0] < _SYNONYM)
    )
    return [int(used[0]), int(used[differs][0]) if differs.any() else -1]
