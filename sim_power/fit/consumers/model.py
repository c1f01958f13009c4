"""The robot's consumers as a function from their fitted parameters to each window's power."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim_power.core.params.declaration import LARGEST, params_of
from sim_power.fit.consumers.samples import Sample
from sim_power.logs.profile import Floats
from sim_power.planning.motion.playback import Player, finished

NUDGE = 1e-4  # of a value, or of 0.01 where that is more
# A load under its idle power hides a small change, so one that shows nothing is tried larger.
LARGER = (1.0, 1e5, 1e8)


class Unknown(NamedTuple):
    node: str
    name: str
    start: float  # the file's value
    low: float
    high: float

    @property
    def label(self) -> str:
        return f'{self.node}.{self.name}'


def unknowns_of(players: Mapping[str, Player]) -> list[Unknown]:
    """List what may be fitted: first for the consumers that follow the motion, the largest next."""
    found = []
    enabled = [name for name, player in players.items() if player.settings.enabled]
    for node in sorted(enabled, key=lambda n: (not players[n].moves, -players[n].resting_watts)):
        settings = players[node].settings
        for name in settings.fitted_names():
            declared, start = params_of(type(settings))[name], getattr(settings, name)
            low = max(declared.minimum, -LARGEST)
            if math.isfinite(declared.above):
                low = declared.above + 1e-3 * (start - declared.above)
            if start >= 0.0:
                low = max(low, 0.0)  # a load does not turn into a source
            found.append(Unknown(node, name, start, low, min(declared.maximum, LARGEST)))
    return found


class Model:
    """Windows of all logs follow each other in one array. `on_piece` is told of all work."""

    def __init__(
        self,
        players: Mapping[str, Player],
        samples: Sequence[Sample],
        unknowns: Sequence[Unknown],
        on_piece: Callable[[float], None],
    ) -> None:
        self.players, self.samples, self.unknowns = players, samples, unknowns
        self.notices: dict[tuple[str, str], str] = {}  # the first, by log and consumer
        self._on_piece = on_piece
        self._play = lru_cache(maxsize=4 * (len(players) + len(unknowns)))(self._played)
        self._inert: set[int] = set()

    def watts(self, values: Floats) -> Floats:
        return sum((self._of(node, values) for node in self.players), np.zeros(1))

    def slopes(self, values: Floats, which: Sequence[int]) -> Floats:
        """Return a column for each of some unknowns: the watts that one more of it adds."""
        columns = [self._slope(values, index) for index in which]
        return np.reshape(columns, (len(which), len(self.watts(values)))).T

    def _slope(self, values: Floats, index: int) -> Floats:
        unknown, value = self.unknowns[index], values[index]
        before, nudged = self._of(unknown.node, values), values.copy()
        for factor in () if index in self._inert else LARGER:
            step = factor * NUDGE * max(abs(value), 0.01)
            up, down = min(value + step, unknown.high), max(value - step, unknown.low)
            nudged[index] = up if up - value >= 0.5 * (value - down) else down
            if (change := self._of(unknown.node, nudged) - before).any():
                slope: Floats = change / (nudged[index] - value)
                return slope
        self._inert.add(index)
        return np.zeros(len(before))

    def _of(self, node: str, values: Floats) -> Floats:
        pairs = zip(self.unknowns, values.tolist(), strict=True)
        return self._play(node, tuple((u.name, value) for u, value in pairs if u.node == node))

    def _played(self, node: str, values: tuple[tuple[str, float], ...]) -> Floats:
        known = self.players[node]
        player = Player(known.consumer_type, known.settings.changed(dict(values)))
        means = []
        for sample in self.samples:

            def warn(text: str, source: str = sample.log.source) -> None:
                self.notices.setdefault((source, node), f'{source}: {node}: {text}')

            means.append(sample.means(finished(player.play(sample.track, warn), self._on_piece)))
        return np.concatenate(means)
