"""The notices that speak against a calibration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from sim_power.core.notices import Notice
from sim_power.fit.consumers.samples import STANDING, Judged

ODD = 0.1  # of the energy; real flights of one drone seldom differ by more
ODD_SPREADS = 4.5  # times the others' median difference: three standard deviations
WIDE = 0.25
POOR = 0.1  # of the energy
UNEXPLAINED = 0.9  # of the power's variance
STEADY = 0.15  # a power that varies by less has nothing to explain
FEWEST_WINDOWS = 20
LEVEL, OPPOSED = 0.005, 0.5  # m/s of climb, and its correlation with the power
LONGEST_DELAY, BETTER = 10, 0.6  # windows, and the share of the error that a shift leaves
GOOD = 0.2  # of the power's variance, which the shifted fit may leave
CLOSE = 0.02  # of the mean power; a fit this good has no fault to look for
STANDING_OFF = 0.05  # of the mean power


def faults(logs: Sequence[Judged], uncertainty: float, has_constant: bool) -> Iterator[Notice]:
    yield from filter(None, (_upside_down(log) or _unrelated(log) or _delayed(log) for log in logs))
    yield from (odd := _odd_logs(logs))
    if len(logs) == 1:
        fix = 'give two or more, and five for a narrow one'
        yield Notice('no_interval', '', 'one log gives no interval', fix)
        if abs(logs[0].error) > POOR:
            text = f'the best fit is {logs[0].error:+.0%} off in energy'
            yield Notice('energy_fitted_poorly', '', text, 'check the masses and sizes')
    elif uncertainty > WIDE and not odd:
        text = f'the logs predict each other badly, so the interval is ±{uncertainty:.0%}'
        fix = 'give more logs, and calibrate each terrain or robot on its own'
        yield Notice('wide_interval', '', text, fix)
    yield from _standing(logs, has_constant)


def _odd_logs(logs: Sequence[Judged]) -> list[Notice]:
    if len(logs) < 3:
        return []
    ratios = 1.0 + np.array([log.excess for log in logs])
    apart = np.abs(np.log(ratios / np.median(ratios)))
    # A log that is far off spoils what is predicted for the others, which is no fault of theirs.
    limit = max(ODD, ODD_SPREADS * np.median(apart), apart.max() / 3.0)
    return [
        Notice(
            'log_disagrees',
            log.sample.log.source,
            f'disagrees with the other logs, as it uses {abs(log.excess):.0%} '
            f'{"more" if log.excess > 0 else "less"} energy than they predict',
            'check its payload, units and ground, or leave it out',
        )
        for log, share in zip(logs, apart, strict=True)
        if share > limit
    ]


def _standing(logs: Sequence[Judged], has_constant: bool) -> list[Notice]:
    seconds = np.concatenate([log.sample.seconds for log in logs])
    still = seconds * np.concatenate([log.sample.is_still for log in logs])
    if still.sum() < STANDING:
        return []
    measured = np.concatenate([log.sample.measured for log in logs])
    drawn = np.average(measured, weights=still)
    fitted = np.average(np.concatenate([log.watts for log in logs]), weights=still)
    if abs(drawn - fitted) <= STANDING_OFF * np.average(measured, weights=seconds):
        return []
    fix = "check the consumers' constant and idle power"
    if drawn > fitted and not has_constant:
        fix = 'add a constant_consumer, which is fitted too'
    text = (
        f'the robot draws {drawn:.3g} W while it stands, but the consumers {fitted:.3g} W, so '
        'waits and other speeds will be off'
    )
    return [Notice('standing_power_differs', '', text, fix)]


def _upside_down(log: Judged) -> Notice | None:
    """Notice a power that falls as the robot climbs, at one speed and rate of turn."""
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
    text = 'draws less as it climbs, so the fit is not to be trusted'
    fix = (
        "make slope_rad and velocity_z_mps positive upwards, which ROS's pitch and a NED frame "
        'are not'
    )
    return Notice('climb_reversed', sample.log.source, text, fix)


def _delayed(log: Judged) -> Notice | None:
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
    text = f'its power comes seconds {when} its motion, which spoils the fit'
    return Notice('power_out_of_step', log.sample.log.source, text, 'put both on one clock')


def _unrelated(log: Judged) -> Notice | None:
    """Notice a power and a motion that both vary, but not together, as on two clocks."""
    if len(log.watts) < FEWEST_WINDOWS:
        return None
    both = np.array([log.sample.measured, log.watts])
    if (both.std(axis=1) <= STEADY * np.abs(both.mean(axis=1))).any():
        return None
    if np.corrcoef(both)[0, 1] > np.sqrt(1.0 - UNEXPLAINED):
        return None
    text = 'its power does not follow its motion'
    fix = 'check that both are of one robot and on one clock'
    return Notice('power_unrelated_to_motion', log.sample.log.source, text, fix)
