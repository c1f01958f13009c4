"""A node of a first parameter file, whose figures each say where they come from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Figure(NamedTuple):
    value: Any
    note: str  # its source, or what a guess rests on
    is_guess: bool = False


def guess(value: Any, note: str) -> Figure:
    return Figure(value, note, is_guess=True)


def rounded(number: float, digits: int = 4) -> float:
    return float(f'{number:.{digits}g}')


@dataclass
class Sketch:
    name: str
    kind: str
    figures: dict[str, Figure] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, Any]:
        return {name: figure.value for name, figure in self.figures.items()}


def constant(name: str, watts: Figure) -> Sketch:
    return Sketch(name, 'constant_consumer', {'power_load': watts})
