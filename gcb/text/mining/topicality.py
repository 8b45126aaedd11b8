"""Whether a phrase marks a subject. It needs no labels and no list of boilerplate."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from gcb.text.mining.corpus import Corpus, Numbers

_COMPARED = 40  # documents a phrase


def topicality(
    corpus: Corpus, documents: Sequence[Sequence[int]], own_words: Sequence[Sequence[int]]
) -> Numbers:
    """How many times more alike two documents with the phrase are than any two documents.

    Likeness is the cosine of tf-idf vectors, leaving out the phrase's own words. Texts that say
    "vampires" share much else; texts that say "previous work" score about 1.
    """
    vectors = _tf_idf(corpus)
    squares = vectors.multiply(vectors)
    compared = [rows[:: -(-len(rows) // _COMPARED)] for rows in documents]
    members = _indicator(compared, corpus.size)
    sums = members @ vectors
    by_word = sums.multiply(sums) - members @ squares  # each word's part of all pairs' cosines
    own = by_word.multiply(_indicator(own_words, len(corpus.words)))
    sizes = members.sum(axis=1)
    likeness = (by_word.sum(axis=1) - own.sum(axis=1)) / np.maximum(sizes * (sizes - 1), 1)
    pairs = max(corpus.size * (corpus.size - 1), 1)
    usual = (np.square(vectors.sum(axis=0)).sum() - squares.sum()) / pairs
    lift: Numbers = np.maximum(likeness, 0) / max(usual, 1e-9)
    return lift


def _tf_idf(corpus: Corpus) -> sparse.csr_array:
    """(documents, words), with rows of unit length."""
    tokens = corpus.spread(corpus.written)
    places = (corpus.document_at[tokens], corpus.word_at[tokens])
    shape = (corpus.size, len(corpus.words))
    present = sparse.csr_array((np.ones(len(places[0])), places), shape).sign()
    spread = present.sum(axis=0)
    # Words in over a tenth of the documents are mostly grammar, and would drown the rest.
    weights = np.log(corpus.size / np.maximum(spread, 1)) * (spread <= max(0.1 * corpus.size, 20))
    vectors = present @ sparse.diags_array(weights)
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ vectors


def _indicator(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    ends = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), width))
