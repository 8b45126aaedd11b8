"""Comparing fitted values field by field."""

from dataclasses import fields, is_dataclass


def contents(value):
    """Every field at every depth as plain values, so that a new one cannot be overlooked."""
    if is_dataclass(value):
        return {field.name: contents(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "state_dict"):
        return contents(tuple(value.state_dict().items()))
    if isinstance(value, tuple):
        return [contents(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
