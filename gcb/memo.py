"""Caching that lasts no longer than the value it is about."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
_RECENT = 32


def kept_on_first_argument(
    function: Callable[Concatenate[Owner, Arguments], Result], recent: int = _RECENT
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Like `lru_cache`, which would keep a discarded model's large arrays alive."""
    slot = _slot(function)

    @wraps(function)
    def cached(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        caches = owner.__dict__
        if slot not in caches:  # of boxes: a cache that called on the owner would keep it alive
            caches[slot] = lru_cache(recent)(lambda *_, **__: [])
        box: list[Result] = caches[slot](*args, **kwargs)
        if not box:
            box.append(function(owner, *args, **kwargs))
        return box[0]

    return cached


def few_kept_on_first_argument(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """For results that are as large as the graph."""
    return kept_on_first_argument(function, 3)


def share_kept(source: object, target: object, *members: str | Callable[..., object]) -> None:
    """Give `target` what `source` has worked out: cached properties by name, or kept functions."""
    slots = (member if isinstance(member, str) else _slot(member) for member in members)
    vars(target).update({slot: vars(source)[slot] for slot in slots if slot in vars(source)})


def _slot(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__name__}"
