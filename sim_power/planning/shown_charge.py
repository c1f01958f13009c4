"""Refusing a measured load that is far from what the log's own percentage or voltage shows."""

from __future__ import annotations

import math

import numpy as np

from sim_power.battery.settings import battery_spec
from sim_power.config.robot import Robot
from sim_power.core.caller import column, option
from sim_power.core.errors import InputError
from sim_power.logs.profile import Floats, Profile
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.planning.overrides import overridden
from sim_power.planning.start_charge import Voltages, has_voltage

LEAST = 0.05  # of the charge; a smaller difference may be a gauge's rounding or drift
# By these factors the log may show more than it draws.
AGED, CLIPPED, WRONG_UNIT = 1.2, 1.05, 10.0
PINNED = 0.1  # the share of the load that is at its very highest reading, if that is clipped
RESIZING = {'capacity', 'parallel', 'series', 'preset'}


def refuse_another_charge(robot: Robot, log: Profile, is_resized: bool) -> None:
    """Compare the share of the file's pack that a log draws with the share that it shows.

    A pack that `is_resized` is not the log's, so only a wrong unit or clipping can be told.
    """
    load = log.watts() if log.current_a is None else -log.current_a
    assert load is not None
    is_bare = any(notice.code == 'unit_assumed' for notice in log.notices)
    is_clipped = _is_clipped(load)
    is_resized |= any(RESIZING.intersection(overridden(n)) for n in (robot.battery, *robot.packs))
    spec = battery_spec(robot.settings)
    has_gauge = not math.isnan(log.gauge_fall) and spec.time_scale == 1.0
    has_gauge &= is_bare or is_clipped or not is_resized
    if not (has_gauge or is_bare or is_clipped) or (log.docked is not None and log.docked.any()):
        return
    pack = Voltages(robot.settings, log, log) if has_voltage(log) else None
    if pack.is_foreign() if pack else log.current_a is None:
        return
    drawn = pack.share_drawn() if pack else float(load @ log.spans()) / 3600.0 / spec.capacity
    if has_gauge:
        witness, least, most = 'percentage', log.gauge_fall, log.gauge_fall
        factor = CLIPPED if is_clipped else WRONG_UNIT if is_resized else AGED
    elif pack and not pack.is_flat:
        witness, (least, most) = 'voltage', pack.share_shown(is_clipped)
        factor = CLIPPED if is_clipped else WRONG_UNIT
    else:
        return
    is_off = drawn > 0.0 and least > max(factor * drawn, drawn + LEAST)
    if not is_off and not (is_bare and drawn > WRONG_UNIT * max(most, LEAST)):
        return
    fix = "check the pack's capacity and the scale of the sensor"
    if is_clipped:
        fix = f'its load stops at {load.max():.4g}, so log it with a sensor of a wider range'
    elif is_bare:
        unit = column('time_min' if is_off else 'time_ms', 'HEADING')
        fix = (
            f'state the units that its headings lack, as in {unit}, or check those that were given'
        )
    shown = f'at least {least:.0%}' if is_off else f'at most {most:.0%}'
    drive = option('drive', 'power' if log.current_a is None else 'current')
    raise InputError(
        f'{log.source}: draws {drawn:.1%} of this pack, but its own {witness} shows {shown}; '
        f'{fix}, or if it was logged on another pack, give simulate {drive}'
    )


def _is_clipped(load: Floats) -> bool:
    """Tell a noisy load that often rests at exactly its highest value, with no noise."""
    is_top = load == load.max()
    if len(load) < LOGGED_ROWS or load[is_top].sum() <= PINNED * np.abs(load).sum():
        return False
    steps = np.diff(load[~is_top & (load > 0.0)])
    turns = np.count_nonzero(steps[1:] * steps[:-1] < 0.0)
    return bool(turns > max(len(steps), LOGGED_ROWS) / 4)
