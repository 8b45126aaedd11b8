"""Candidate phrases from the graph's own texts."""

import re
from collections import Counter
from collections.abc import Sequence


def mine_phrases(documents: Sequence[str], limit: int = 2000) -> list[str]:
    """Phrases that recur in the documents, the most widespread first."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    counts: Counter[str] = Counter()
    for text in documents[:: max(1, len(documents) // 20_000)]:
        found = {}
        run: list[str] = []
        for word in [*re.findall(r"[a-z][a-z-]+|\S", text.lower()), "."]:
            if len(word) > 2 and word not in ENGLISH_STOP_WORDS:
                run.append(word)
                continue
            for size in (2, 3):
                found |= {" ".join(run[i : i + size]): 1 for i in range(len(run) - size + 1)}
            run = []
        counts.update(found)
    return [phrase for phrase, _ in counts.most_common(limit)]
