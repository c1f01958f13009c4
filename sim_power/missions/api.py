"""`simulate` and `size`, as the commands and Python programs call them."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.logs.bag import is_bag
from sim_power.logs.formats import read_log
from sim_power.logs.options import Columns, LogOptions
from sim_power.logs.profile import Profile
from sim_power.missions.replay import replay
from sim_power.missions.results import Result
from sim_power.missions.simulation import run_profile
from sim_power.missions.sizing import size_pack
from sim_power.params.declaration import Param
from sim_power.progress import Progress
from sim_power.system.robot import Robot, load_robot

RESERVE = Param('reserve', 0.0, float, '', minimum=0, maximum=1)
COLD = Param('cold', 0.0, float, '', unit='°C', minimum=COLDEST, maximum=HOTTEST)


def simulate(
    params: str | Path,
    profile: str | Path | Profile,
    *,
    overrides: Mapping[str, Any] | None = None,
    rows: str = 'start',
    drive: str = 'auto',
    repeat: bool = False,
    reserve: float | None = None,
    robot: str | None = None,
    battery: str | None = None,
    progress: Progress | None = None,
    columns: Columns | None = None,
    sheet: str | None = None,
    instance: int | None = None,
    topic: str | None = None,
) -> Result:
    """Run a parameter file's battery over a log, a bag or a Profile, until it ends or cuts off.

    The options are those of `sim-power simulate`, with `overrides` for `--set` and `columns` for
    `--column`. Bad input raises InputError.
    """
    reserve = None if reserve is None else RESERVE.parse(reserve)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance)
    load, standing, warnings = _read(
        machine, profile, rows, drive, reserve, progress, options, topic
    )
    result = run_profile(
        machine.settings,
        load,
        standing=standing,
        drive=drive,
        repeat=repeat,
        reserve=reserve,
        progress=progress,
    )
    result.warnings[:0] = warnings
    return result


def size(
    params: str | Path,
    profile: str | Path | Profile,
    reserve: float,
    *,
    overrides: Mapping[str, Any] | None = None,
    rows: str = 'start',
    cold: float = 0.0,
    robot: str | None = None,
    battery: str | None = None,
    progress: Progress | None = None,
    columns: Columns | None = None,
    sheet: str | None = None,
    instance: int | None = None,
    topic: str | None = None,
) -> dict[str, Any]:
    """Find the smallest pack that keeps a reserve, and return what `size --json` prints."""
    reserve, cold = RESERVE.parse(reserve), COLD.parse(cold)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance)
    load, standing, warnings = _read(
        machine, profile, rows, 'auto', reserve, progress, options, topic
    )
    states_charger = 'charge_current' in machine.battery.stated
    found = size_pack(machine.settings, load, reserve, standing, cold, states_charger, progress)
    found['warnings'][:0] = warnings
    return found


def _read(
    robot: Robot,
    source: str | Path | Profile,
    rows: str,
    drive: str,
    reserve: float | None,
    progress: Progress | None,
    options: LogOptions,
    topic: str | None,
) -> tuple[Profile, dict[str, float], list[str]]:
    """Return the profile, the watts to add to it, and the warnings so far."""
    standing = robot.standing_watts()
    if isinstance(source, Profile):
        profile = source if rows == 'start' else dataclasses.replace(source, rows=rows)
    elif is_bag(source) and drive != 'current' and not topic:
        profile, standing = replay(robot, source, progress, needs_input=reserve is not None), {}
        profile.warnings += options.unused(source, 'a bag')
    else:
        profile = read_log(source, rows, topic, progress, options)
    doubts = [
        f'{name} is both a column and a constant consumer, and both are counted; '
        f'for the column alone, give --set {name}.enabled=false'
        for name, watts in standing.items()
        if watts and name in profile.loads_w
    ]
    if profile.voltage_v is not None and (added := [name for name in standing if standing[name]]):
        doubts.append(
            f'{", ".join(added)} is added to a measured log, which may hold it already; '
            f'for the log alone, give --set {added[0]}.enabled=false'
        )
    by_parts = profile.loads_w and profile.power_w is None and drive != 'current'
    if by_parts and profile.current_a is not None:
        names = ', '.join(f'{name}_w' for name in profile.loads_w)
        doubts.append(
            f'{profile.source}: the load is {names}, so current_a is not used; '
            'to go by the current, remove the columns of watts'
        )
    if (scale := robot.settings.time_scale) != 1.0:
        doubts.append(f'time_scale is {scale:g}; for real run times, give --set time_scale=1')
    return profile, standing, [*robot.warnings, *profile.warnings, *doubts]
