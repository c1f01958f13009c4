"""Where a flight log's own numbers speak against its current."""

from __future__ import annotations

import numpy as np

from sim_power.core.notices import Notice
from sim_power.logs.flight.timeline import gaps
from sim_power.logs.profile import Floats, Profile

COUNTER_TOLERANCE, COUNTER_SLACK = 0.05, 3.0  # a share, and mAh: telemetry counts whole ones
GAP_TOLERANCE = 0.02  # of the duration
LEAST_FLIGHT, LEAST_AMPS = 5.0, 0.3  # seconds and amperes


def doubts(profile: Profile, counter: Floats, is_on_wheels: bool) -> list[Notice]:
    assert profile.current_a is not None
    amps = -profile.current_a
    found = [_gaps(profile.time_s), _counter(profile, amps, counter)]
    if (gained := -amps @ profile.spans() / 3.6) > COUNTER_SLACK:
        text = f'says that the battery gains {gained:.0f} mAh'
        fix = "unless it was charging, check the direction and the offset of the current's sensor"
        found.append(Notice('charges_in_flight', '', text, fix))
    elif not is_on_wheels:
        found.append(_too_little(profile, amps))
    return [text for text in found if text]


def _gaps(time: Floats) -> Notice | None:
    missing = np.diff(time) * gaps(time)
    if missing.sum() <= GAP_TOLERANCE * time[-1]:
        return None
    return Notice(
        'gap_in_log',
        '',
        f'has no readings for {missing.sum():.0f} of its {time[-1]:.0f} s, the longest time from '
        f'{time[missing.argmax()]:.0f} s, as when logging pauses or a link drops; one reading is '
        'held through each gap',
    )


def _counter(profile: Profile, amps: Floats, counter: Floats) -> Notice | None:
    known = np.flatnonzero(np.isfinite(counter))
    if len(known) < 2 or not counter[known].any():
        return None
    first, last = known[[0, -1]]
    held = amps[first:last] if profile.rows == 'start' else amps[first + 1 : last + 1]
    drawn = float(held @ np.diff(profile.time_s[first : last + 1])) / 3.6
    counted = counter[last] - counter[first]
    if abs(drawn - counted) <= COUNTER_TOLERANCE * abs(counted) + COUNTER_SLACK:
        return None
    return Notice(
        'counter_disagrees',
        '',
        f"its current adds up to {drawn:.0f} mAh, but the log's own counter to {counted:.0f} mAh",
        'readings may be missing or too far apart, or the counter was reset',
    )


def _too_little(profile: Profile, amps: Floats) -> Notice | None:
    """Notice an input with no sensor on it, which reads noise about zero."""
    if profile.flying is None:
        return None
    spans = profile.spans() * profile.flying
    if spans.sum() < LEAST_FLIGHT or (mean := amps @ spans / spans.sum()) >= LEAST_AMPS:
        return None
    return Notice(
        'too_little_to_fly',
        '',
        f'draws {mean:.2f} A on average while flying or armed, which is too little to fly on',
        'check its current sensor, and that this battery drives the motors',
    )
