"""Calibrating a robot: the fitted values, how far to trust them, and what to warn of."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, zip_longest

import numpy as np
from scipy.special import stdtrit

from sim_power.config.robot import Robot
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.progress import Progress
from sim_power.core.rounding import rounded
from sim_power.fit.consumers.doubts import doubts
from sim_power.fit.consumers.model import Model, Unknown, unknowns_of
from sim_power.fit.consumers.samples import Judged, Sample, make_sample
from sim_power.fit.consumers.solver import Solver
from sim_power.logs.profile import Profile
from sim_power.planning.motion.playback import PIECE, Player
from sim_power.planning.motion_loads import players_of
from sim_power.planning.wiring import measured_load

CONFIDENCE = 0.9
USUAL_ROUNDS = 4


@dataclass(frozen=True)
class Calibration:
    fitted: dict[Unknown, float]
    undetermined: dict[Unknown, str]  # with the reason
    logs: list[Judged]
    uncertainty: float  # NaN with one log
    notices: list[str]

    @property
    def energy_error(self) -> float:
        return float(np.mean([abs(log.error) for log in self.logs]))


def calibrate(
    robot: Robot,
    logs: Sequence[Profile],
    keep: Collection[str] = (),
    progress: Progress | None = None,
) -> Calibration:
    """Fit the robot's consumers, but for the parameters that `keep` names as NODE.NAME."""
    notices = [*robot.notices, *(text for log in logs for text in log.notices)]
    players = players_of(robot, notices)
    logs = [measured_load(robot, log, notices) for log in logs]
    if shed := ', '.join(name for name, terms in robot.terms().items() if not terms.is_source):
        notices.append(f'no shedding is counted; use logs in which {shed} stayed on')
    unknowns = _without(unknowns_of(players), keep)
    unset = {
        u: 'it is unset; give it a value to start from' for u in unknowns if math.isnan(u.start)
    }
    unknowns = [unknown for unknown in unknowns if unknown not in unset]
    if not unknowns:
        raise InputError(
            'the consumers have nothing to fit; declare a parameter with param(..., fitted=True), '
            'give it a value, and leave it out of --keep'
        )
    samples = _distinct([make_sample(log, players, notices) for log in logs], notices)
    model = Model(players, samples, unknowns, _reporter(players, samples, unknowns, progress))
    found = Solver(model).solve()

    by_log = zip_longest(samples, found.watts, found.slopes, found.left_out)
    judged = [Judged(*each) for each in by_log]
    fitted = {unknowns[i]: _rounded(found.values[i], unknowns[i]) for i in found.free}
    undetermined = unset | {
        unknown: 'it changes nothing in these logs'
        if index in found.inert
        else 'the logs cannot tell its effect from noise, or from the others'
        for index, unknown in enumerate(unknowns)
        if index not in found.free
    }
    uncertainty = _uncertainty(judged)
    has_constant = any(p.settings.enabled and not p.has_inputs for p in players.values())
    notices += [*model.notices.values(), *doubts(judged, uncertainty, has_constant)]
    notices += [
        f'{unknown.label} came out at its limit of {value:g}, so it stands in for something that '
        f'the file lacks; if that is not plausible, give --keep {unknown.label}'
        for unknown, value in fitted.items()
        if unknown.start != value == unknown.high
    ]
    if not found.has_settled:
        notices.append('the fit had not settled when it stopped; calibrate again from its file')
    return Calibration(fitted, undetermined, judged, uncertainty, _gathered(notices, logs))


def _gathered(notices: list[str], logs: Sequence[Profile]) -> list[str]:
    """Say once what is said of several logs, as those of one logger have the same faults."""
    sources: dict[str, list[str]] = {}
    for text in dict.fromkeys(notices):
        source = next((log.source for log in logs if text.startswith(f'{log.source}: ')), '')
        sources.setdefault(text.removeprefix(source), []).append(source)
    return [
        first + (f' and {len(more)} more' if more else '') + text
        for text, (first, *more) in sources.items()
    ]


def _without(unknowns: list[Unknown], keep: Collection[str]) -> list[Unknown]:
    names = [name for unknown in unknowns for name in (unknown.label, unknown.node)]
    for name in keep:
        if name not in names:
            guess = next((u.label for u in unknowns if u.name == name), nearest(name, names))
            fix = f'did you mean {guess}?' if guess else f'name one of {", ".join(names[::2])}'
            raise InputError(f'--keep {quoted(name)}: is not a fitted parameter; {fix}')
    return [u for u in unknowns if u.label not in keep and u.node not in keep]


def _distinct(samples: list[Sample], notices: list[str]) -> list[Sample]:
    """A log that is given twice would confirm itself."""
    first: dict[bytes, Sample] = {}
    for sample in samples:
        twin = first.setdefault(sample.measured.tobytes() + sample.track.velocity.tobytes(), sample)
        if twin is not sample:
            notices.append(f'{sample.log.source}: is the same as {twin.log.source}; it counts once')
    return list(first.values())


def _reporter(
    players: Mapping[str, Player],
    samples: Sequence[Sample],
    unknowns: Sequence[Unknown],
    progress: Progress | None,
) -> Callable[[float], None]:
    """The number of trials is not known in advance, so the share only nears 1."""
    trials = USUAL_ROUNDS * (1 + sum(players[unknown.node].moves for unknown in unknowns))
    usual = trials * sum(math.ceil(len(sample.track.time) / PIECE) for sample in samples)
    pieces = count(1)

    def report(share: float) -> None:
        if progress:
            progress('Calibrating', -math.expm1(-1.5 * next(pieces) / usual))

    return report


def _rounded(value: float, unknown: Unknown) -> float:
    return min(max(rounded(value) if abs(value) > 1e-9 else 0.0, unknown.low), unknown.high)


def _uncertainty(logs: Sequence[Judged]) -> float:
    """Student's t times the RMS of the left-out errors. Their own quantiles are too narrow."""
    if len(logs) < 2:
        return math.nan
    spread = math.sqrt(np.mean([log.excess**2 for log in logs]))
    return rounded(float(stdtrit(len(logs) - 1, 0.5 + CONFIDENCE / 2.0) * spread), 3)
