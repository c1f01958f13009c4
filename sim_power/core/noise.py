"""Randomness for injected faults that repeats from a seed, however a run is scheduled."""

from __future__ import annotations

import math
import random


def draws_at(seed: int, name: str, time: float, period: float) -> random.Random:
    """Return a generator that depends only on the seed, the name and the period `time` is in."""
    return random.Random(f'{seed} {name} {math.floor(time / period + 1e-6)}')
