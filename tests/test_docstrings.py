"""Ruff checks modules, classes and functions. It cannot tell that a method inherits its text."""

import inspect
import pkgutil
from functools import cached_property
from importlib import import_module

import gcb

_METHODS = (property, cached_property, classmethod, staticmethod, type(lambda: None))


def is_documented(owner, name):
    members = (vars(base)[name] for base in owner.__mro__ if name in vars(base))
    return any(member.__doc__ for member in members)


def test_every_public_method_has_a_docstring_or_overrides_one_that_has():
    names = [module.name for module in pkgutil.walk_packages(gcb.__path__, "gcb.")]
    missing = [
        f"{module}.{owner.__name__}.{name}"
        for module in names
        if not module.startswith(("gcb.ui", "gcb.views", "gcb.site", "gcb.__main__"))
        for _, owner in inspect.getmembers(import_module(module), inspect.isclass)
        if owner.__module__ == module and not owner.__name__.startswith("_")
        for name, member in vars(owner).items()
        if isinstance(member, _METHODS) and name[0] != "_" and not is_documented(owner, name)
    ]
    assert missing == []
