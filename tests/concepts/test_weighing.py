import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gcb.arrays import unit
from gcb.concepts.finding import Uses
from gcb.concepts.weighing import Weighing


@given(st.lists(st.integers(0, 90), min_size=1, max_size=12), st.integers(0, 99))
def test_a_texts_weights_depend_on_no_other_text_and_sum_to_1_at_most(counts, seed):
    random = np.random.default_rng(seed)
    meanings = unit(random.normal(size=(90, 48)))
    texts, centre = unit(random.normal(size=(len(counts), 48))), np.zeros(48, "f")
    phrases = np.concatenate([random.choice(90, count, replace=False) for count in counts])
    rows, spans = np.repeat(np.arange(len(counts)), counts), np.zeros((len(phrases), 2), np.int32)
    uses = Uses.of(len(counts), rows, phrases, spans)
    together = Weighing()(uses, texts, centre, meanings).matrix(90).toarray()
    assert together.sum(axis=1).max() <= 1 + 1e-6
    assert not together[uses.matrix(90).toarray() == 0].any()
    for row in range(len(counts)):
        alone = Weighing()(uses.take(np.array([row])), texts[[row]], centre, meanings)
        assert np.array_equal(alone.matrix(90).toarray()[0], together[row])
