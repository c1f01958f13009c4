"""What speaks against a calibration, which is then refused."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim_power.battery.settings import make_battery
from sim_power.config.robot import Robot
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.fit.consumers.samples import STANDING, Judged
from sim_power.logs.profile import Profile

ODD = 0.1  # of the energy; real flights of one drone seldom differ by more
ODD_SPREADS = 4.5  # times the others' median difference: three standard deviations
POOR = 0.05  # of the energy, by which like missions differ anyway
UNEXPLAINED = 0.9  # of the power's variance
STEADY = 0.15  # a power that varies by less has nothing to explain
FEWEST_WINDOWS = 20
LEVEL, OPPOSED = 0.005, 0.5  # m/s of climb, and its correlation with the power
LONGEST_DELAY, BETTER = 10, 0.6  # windows, and the share of the error that a shift leaves
GOOD = 0.2  # of the power's variance, which the shifted fit may leave
CLOSE = 0.02  # of the mean power; a fit this good has no fault to look for
STANDING_OFF, LANDED_OFF = 0.02, 0.05  # of the mean power; a drone's sensor is coarse near zero
LAST_SECONDS = 10.0
FLAT, OTHER_PACK = 0.99, 0.9  # as ratios of voltages


def refuse_shedding(robot: Robot, log: Profile, warn: Warn) -> None:
    """Refuse a log whose voltage shows that a consumer was shed, as the fit has them all on."""
    levels = {rule.low: name for name, rule in robot.switch_rules().items() if not rule.is_source}
    if not levels:
        return
    level = max(levels)
    empty, at_level, full = (
        make_battery(robot.settings.changed({'initial_percentage': charge}))
        for charge in (0.0, level, 1.0)
    )
    volts, watts = log.filled(log.voltage_v), log.measured_watts()
    if volts is not None and watts is not None and at_level.voltage < FLAT * full.voltage:
        last = log.time_s >= log.time_s[-1] - LAST_SECONDS
        at_level.step(LAST_SECONDS, max(float(watts[last].mean()), 0.0))
        if (final := volts[last].mean()) > at_level.voltage:
            return
        if final > OTHER_PACK * empty.voltage:
            raise InputError(
                f'{log.source}: ends at {final:.4g} V, under the {level:.0%} of charge at which '
                f'{levels[level]} is shed; give the part of it in which {levels[level]} was on'
            )
    text = f'{", ".join(levels.values())} is taken to have stayed on in the logs'
    warn(Notice('calibrated_without_shedding', '', text))


def refuse_misfits(logs: Sequence[Judged], has_constant: bool, flies: bool) -> None:
    for log in logs:
        if problem := _upside_down(log) or _unrelated(log) or _delayed(log):
            raise InputError(f'{log.sample.log.source}: {problem}')
    if problem := _odd_log(logs) or _standing(logs, has_constant, flies):
        raise InputError(problem)
    if len(logs) == 1 and abs(logs[0].error) > POOR:
        raise InputError(
            f'{logs[0].sample.log.source}: the best fit is {logs[0].error:+.0%} off in energy; '
            'check the masses and sizes, or give more logs, which show how far to trust it'
        )


def _odd_log(logs: Sequence[Judged]) -> str | None:
    if len(logs) < 3:
        return None
    ratios = 1.0 + np.array([log.excess for log in logs])
    apart = np.abs(np.log(ratios / np.median(ratios)))
    if apart.max() <= max(ODD, ODD_SPREADS * np.median(apart)):
        return None
    log = logs[apart.argmax()]
    return (
        f'{log.sample.log.source}: disagrees with the other logs, as it uses {abs(log.excess):.0%} '
        f'{"more" if log.excess > 0 else "less"} energy than they predict; check its payload, '
        'units and ground, or leave it out'
    )


def _standing(logs: Sequence[Judged], has_constant: bool, flies: bool) -> str | None:
    seconds = np.concatenate([log.sample.seconds for log in logs])
    still = seconds * np.concatenate([log.sample.is_still for log in logs])
    if still.sum() < STANDING:
        return None
    measured = np.concatenate([log.sample.measured for log in logs])
    drawn = np.average(measured, weights=still)
    fitted = np.average(np.concatenate([log.watts for log in logs]), weights=still)
    allowed = LANDED_OFF if flies else STANDING_OFF
    if abs(drawn - fitted) <= allowed * np.average(measured, weights=seconds):
        return None
    fix = "check the consumers' constant and idle power"
    if drawn > fitted and not has_constant:
        fix = 'add a constant_consumer, which is fitted too'
    return f'the robot draws {drawn:.3g} W while it stands, but the consumers {fitted:.3g} W; {fix}'


def _upside_down(log: Judged) -> str | None:
    """Find a power that falls as the robot climbs, at one speed and rate of turn."""
    sample, track = log.sample, log.sample.track
    climb = sample.means(np.diff(track.position[:, 2]) / np.diff(track.time))
    speeds = np.c_[np.linalg.norm(track.velocity, axis=1), np.abs(track.yaw_rate), track.flying].T
    others = np.column_stack([np.ones(len(climb)), *(sample.means(s[:-1]) for s in speeds)])
    both = np.c_[climb, sample.measured]
    both -= others @ np.linalg.lstsq(others, both, rcond=None)[0]
    if len(climb) < FEWEST_WINDOWS or both[:, 0].std() < LEVEL or not both[:, 1].std() > 1e-6:
        return None
    if np.corrcoef(both.T)[0, 1] > -OPPOSED:
        return None
    return (
        'draws less as it climbs; make slope_rad and velocity_z_mps positive upwards, which '
        "ROS's pitch and a NED frame are not"
    )


def _delayed(log: Judged) -> str | None:
    measured, edge = log.sample.measured, LONGEST_DELAY
    if len(measured) < FEWEST_WINDOWS + 2 * edge:
        return None
    # Each shift gets a fit of its own, as the parameters may have bent to the delay.
    shifts = np.arange(-edge, edge + 1)
    shifted = np.column_stack([np.roll(measured, -shift)[edge:-edge] for shift in shifts])
    basis = np.c_[log.watts, log.slopes][edge:-edge]
    misses = (shifted - basis @ np.linalg.lstsq(basis, shifted, rcond=None)[0]).var(axis=0)
    best = int(shifts[misses.argmin()])
    is_clear = misses.min() < min(BETTER * misses[edge], GOOD * shifted.var(axis=0).min())
    if abs(best) < 2 or not is_clear or misses[edge] < (CLOSE * measured.mean()) ** 2:
        return None
    when = 'after' if best > 0 else 'before'
    return f'its power comes about {abs(best)} s {when} its motion; put both on one clock'


def _unrelated(log: Judged) -> str | None:
    """Find a power and a motion that both vary, but not together, as on two clocks."""
    if len(log.watts) < FEWEST_WINDOWS:
        return None
    both = np.array([log.sample.measured, log.watts])
    if (both.std(axis=1) <= STEADY * np.abs(both.mean(axis=1))).any():
        return None
    if np.corrcoef(both)[0, 1] > np.sqrt(1.0 - UNEXPLAINED):
        return None
    return 'its power does not follow its motion; check that both are of one robot and one clock'
