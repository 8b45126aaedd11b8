"""Concepts from an LLM behind any OpenAI-compatible server. Only an `LLMSource` sends text."""

from gcb.concepts.llm.chat import Estimate
from gcb.concepts.llm.source import LLMSource

__all__ = ["Estimate", "LLMSource"]
