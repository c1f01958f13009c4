"""Figures short enough to write in a file, and to copy from one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, overload


@overload
def rounded(value: float, digits: int = 4) -> float: ...
@overload
def rounded(value: Iterable[Any], digits: int = 4) -> list[float]: ...
def rounded(value: Any, digits: int = 4) -> Any:
    """Round a number, or each of a list's or an array's, to significant digits."""
    if isinstance(value, Iterable) and getattr(value, 'shape', None) != ():
        return [rounded(item, digits) for item in value]
    return float(f'{value:.{digits}g}')
