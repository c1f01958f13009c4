"""What speaks against a calibration."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim_power.fit.calibration.samples import Judged

ODD = 0.1  # of the energy; real flights of one drone seldom differ by more
ODD_SPREADS = 4.5  # times the others' median difference: three standard deviations
WIDE = 0.25
POOR = 0.1  # of the energy
UNEXPLAINED = 0.9  # of the power's variance
STEADY = 0.15  # a power that varies by less has nothing to explain
STANDING, STANDING_OFF = 10.0, 0.05  # s, and a share of the mean power


def doubts(logs: Sequence[Judged], uncertainty: float) -> list[str]:
    found = _odd_logs(logs)
    if len(logs) == 1:
        found.append('one log gives no interval; give two or more, and five for a narrow one')
        if abs(logs[0].error) > POOR:
            found.append(
                f'the best fit is {logs[0].error:+.0%} off in energy; check the masses and sizes'
            )
    elif uncertainty > WIDE and not found:
        found.append(
            f'the logs predict each other badly, so the interval is ±{uncertainty:.0%}; give '
            'more logs, and calibrate each terrain or robot on its own'
        )
    return [*found, *_standing(logs), *filter(None, map(_unrelated, logs))]


def _odd_logs(logs: Sequence[Judged]) -> list[str]:
    if len(logs) < 3:
        return []
    ratios = 1.0 + np.array([log.excess for log in logs])
    apart = np.abs(np.log(ratios / np.median(ratios)))
    # A log that is far off spoils what is predicted for the others, which is no fault of theirs.
    limit = max(ODD, ODD_SPREADS * np.median(apart), apart.max() / 3.0)
    return [
        f'{log.sample.log.source}: disagrees with the other logs, as it uses {abs(log.excess):.0%} '
        f'{"more" if log.excess > 0 else "less"} energy than they predict; check its payload, '
        'units and ground, or leave it out'
        for log, share in zip(logs, apart, strict=True)
        if share > limit
    ]


def _standing(logs: Sequence[Judged]) -> list[str]:
    seconds = np.concatenate([log.sample.seconds for log in logs])
    still = seconds * np.concatenate([log.sample.is_still for log in logs])
    if still.sum() < STANDING:
        return []
    measured = np.concatenate([log.sample.measured for log in logs])
    drawn = np.average(measured, weights=still)
    fitted = np.average(np.concatenate([log.watts for log in logs]), weights=still)
    if abs(drawn - fitted) <= STANDING_OFF * np.average(measured, weights=seconds):
        return []
    fix = 'add a constant_consumer, which is fitted too'
    return [
        f'the robot draws {drawn:.3g} W while it stands, but the consumers {fitted:.3g} W, so '
        f'waits and other speeds will be off; {fix if drawn > fitted else "check their idle power"}'
    ]


def _unrelated(log: Judged) -> str | None:
    """Notice a power and a motion that both vary, but not together, as on two clocks."""
    if len(log.watts) < 20:
        return None
    both = np.array([log.sample.measured, log.watts])
    if (both.std(axis=1) <= STEADY * np.abs(both.mean(axis=1))).any():
        return None
    if np.corrcoef(both)[0, 1] > np.sqrt(1.0 - UNEXPLAINED):
        return None
    return (
        f'{log.sample.log.source}: its power does not follow its motion; check that both are of '
        'one robot and on one clock'
    )
