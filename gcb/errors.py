"""Errors that users can act on. Their message names the cause and the remedy."""


class GCBError(Exception):
    """Base of every error that is shown as a sentence instead of a traceback."""


class GraphError(GCBError):
    """A graph cannot be read or trained on, or has no such node."""


class EncoderError(GCBError):
    """A text or graph encoder cannot be loaded or does not fit."""


class ConceptError(GCBError):
    """Concepts cannot be found, or a named one does not exist."""


class ModelError(GCBError):
    """A model cannot be opened, saved or used as asked."""
