"""One log made ready to calibrate on: its track, and the power that it measured in windows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.logs.profile import MOTION_GAP, Floats, Profile, Switches
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.planning.motion.playback import Player
from sim_power.planning.motion.track import Indices, Track
from sim_power.planning.motion_loads import track_for

WINDOW = 1.0  # s; a mean over this long hardly sees a lag between the power and the motion
STILL = 0.02  # m/s or rad/s
STANDING = 10.0  # s in all; less may be only the pauses between moves
HOLE = 20.0  # times the usual time between rows
CHARGING = 0.1  # of the mean power: less of it into a resting pack is the sensor's offset


@dataclass(frozen=True)
class Sample:
    log: Profile
    track: Track
    window: Indices  # of each moment but the last
    counted: Floats  # the seconds of each such moment, or 0 where it is left out
    seconds: Floats  # of each window
    measured: Floats  # its mean watts
    is_still: Switches
    follows: Switches  # whether it begins where the one before ends

    @property
    def name(self) -> str:
        return self.log.file_name

    def means(self, watts: Floats) -> Floats:
        """Return each window's mean, of watts that last from each moment to the next."""
        return _means(watts, self.window, self.counted)

    def wh(self, means: Floats) -> float:
        return float(means @ self.seconds) / 3600.0


@dataclass(frozen=True)
class Judged:
    """A log, with the watts that were fitted to it and those that the other logs predict."""

    sample: Sample
    watts: Floats
    slopes: Floats  # of those watts, a column for each fitted parameter
    left_out: Floats | None

    @property
    def measured_wh(self) -> float:
        return self.sample.wh(self.sample.measured)

    @property
    def predicted_wh(self) -> float:
        return self.sample.wh(self.watts if self.left_out is None else self.left_out)

    @property
    def error(self) -> float:
        return self.predicted_wh / self.measured_wh - 1.0

    @property
    def excess(self) -> float:
        """What was used beyond the prediction, as a share of that."""
        return 1.0 / max(1.0 + self.error, 0.01) - 1.0


def make_sample(log: Profile, players: Mapping[str, Player], notices: Notices) -> Sample:
    track = track_for(players, log, notices.add)
    if (measured := log.measured_watts()) is None:
        why = ', as its current has no voltage beside it' if log.has_load else ''
        raise InputError(
            f'{log.source}: has no measured power{why}; log power_w, or current_a and voltage_v'
        )
    rows, seconds = track.row[:-1], np.diff(track.time)
    watts = measured[rows]
    moves = (np.abs(np.c_[track.velocity, track.yaw_rate]) > STILL).any(axis=1)[:-1]
    if not (moves | track.flying[:-1]).any():
        raise InputError(
            f'{log.source}: has no motion, as its speeds are zero throughout; give a log in '
            'which the robot moves'
        )
    # Just after a gap the speed seems to jump, which the consumers would charge for.
    gap_ends = np.where((log.motion_gaps() | _holes(log))[rows], track.time[1:], -np.inf)
    is_used = track.time[:-1] >= np.maximum.accumulate(gap_ends) + WINDOW
    if log.docked is not None:
        is_used &= ~log.docked[rows]
    usual = np.maximum(watts, 0.0) @ seconds / seconds.sum()
    charges = is_used & ~moves & (watts < -CHARGING * usual)
    if seconds @ charges > WINDOW:
        is_used &= ~charges
        text = f'charges for {seconds @ charges:.0f} s while it stands, which is left out'
        notices.append(Notice('charging_left_out', log.source, text))
    counted = seconds * is_used
    if not watts @ counted > 0.0:
        raise InputError(
            f'{log.source}: has no measured power, as it draws none where its motion is known; '
            'check the signs: power_w is positive and current_a negative while discharging'
        )
    used = np.flatnonzero(is_used)
    numbers, window = np.zeros(len(rows), dtype=np.intp), track.time[used] // WINDOW
    ticks, numbers[used] = np.unique(window, return_inverse=True)
    is_still = np.bincount(numbers, counted * (moves | track.flying[:-1])) == 0
    lengths, means = np.bincount(numbers, counted).astype(float), _means(watts, numbers, counted)
    follows = np.diff(ticks, prepend=-np.inf) * WINDOW <= MOTION_GAP
    return Sample(log, track, numbers, counted, lengths, means, is_still, follows)


def _holes(log: Profile) -> Switches:
    """Mark the rows that are held across what a logger missed."""
    spans = log.spans()
    if len(spans) < LOGGED_ROWS:
        return np.zeros(len(spans), dtype=bool)
    holes: Switches = spans > max(MOTION_GAP, HOLE * np.median(spans[spans > 0]))
    return holes


def _means(watts: Floats, window: Indices, counted: Floats) -> Floats:
    means: Floats = np.bincount(window, watts * counted) / np.bincount(window, counted)
    return means
