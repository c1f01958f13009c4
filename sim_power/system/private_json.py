"""Reading the JSON of the package's private topics, on which anything may be published."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict


def decode(kind: Any, text: str) -> Any:
    """Raise ValueError unless `text` is a `kind`, with the right type in every place."""
    try:
        return _decoder(kind)(json.loads(text))
    except (TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    """Return what turns a JSON value into a type, or raises because it is of another."""
    if kind is float:
        return lambda value: float(_checked(value, float, int))
    if kind in (int, str, bool):
        return lambda value: _checked(value, kind)
    if is_typeddict(kind):
        keys = {key: _decoder(hint) for key, hint in get_type_hints(kind).items()}
        required = kind.__required_keys__
        return lambda value: {k: keys[k](value[k]) for k in (*_checked(value, dict), *required)}
    origin, hints = get_origin(kind), get_args(kind) or get_type_hints(kind).values()
    parts = [_decoder(hint) for hint in hints if hint not in (..., type(None))]
    if type(None) in hints:
        return lambda value: None if value is None else parts[0](value)
    if origin is dict:
        return lambda value: {key: parts[1](each) for key, each in _checked(value, dict).items()}
    if origin is list or ... in hints:
        return lambda value: origin(map(parts[0], _checked(value, list)))
    make = origin or (lambda fields: kind(*fields))
    return lambda value: make([f(x) for f, x in zip(parts, _checked(value, list), strict=True)])


def _checked(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f'a {type(value).__name__} is in the place of a {kinds[0].__name__}')
    return value
