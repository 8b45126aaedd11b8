"""The most that GCB reads. Past a limit it refuses before doing the work."""

from collections.abc import Sequence

from gcb.wording import listed

# The upload limit is Streamlit's: `maxUploadSize` in .streamlit/config.toml.
MAX_UNPACKED_BYTES = 8 * 2**30  # of one file on disk, or of all that a zip holds
MAX_NODES = 5_000_000
MAX_EDGES = 50_000_000  # as listed, repeats included
MAX_CLASSES = 500
MAX_TEXT_LENGTH = 1_000_000  # characters in one node's text: a long book


def too_many(name: str, limit: int, things: str) -> str:
    """The message for an input past one of these limits."""
    return f"{name} has more than {limit:,} {things}, the most that GCB reads. Use a part of it."


def too_many_classes(names: Sequence[str]) -> str:
    """The message for labels that cannot all be classes."""
    return (
        f"There are {len(names):,} classes, such as {listed(names[:3])}, and the limit is "
        f"{MAX_CLASSES}. Merge classes so that there are fewer, or use --label-column."
    )
