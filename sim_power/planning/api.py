"""`simulate` and `size`, as the commands and Python programs call them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.shared_settings import StoreSettings
from sim_power.config.robot import Robot, load_robot
from sim_power.core.params.declaration import Param
from sim_power.core.progress import Progress
from sim_power.logs.options import Columns, LogOptions
from sim_power.logs.profile import Profile
from sim_power.planning.mission import Mission, Request, read_mission
from sim_power.planning.predictions import add_interval, add_measured, add_route
from sim_power.planning.results import Result
from sim_power.planning.simulation import run_profile
from sim_power.planning.sizing import size_pack
from sim_power.planning.start_charge import start_percentage

RESERVE = Param('reserve', 0.0, float, '', minimum=0, maximum=1)
COLD = Param('cold', 0.0, float, '', unit='°C', minimum=COLDEST, maximum=HOTTEST)
SIZED_BY = Param('drive', 'auto', str, '', choices=('auto', 'motion'))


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
    start_from_voltage: bool = False,
) -> Result:
    """Run a parameter file's battery over a mission, until that ends or the pack cuts off.

    The options are those of `sim-power simulate`, with `overrides` for `--set` and `columns` for
    `--column`. Bad input raises InputError.
    """
    reserve = None if reserve is None else RESERVE.parse(reserve)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance, machine.source_names)
    request = Request(
        rows, drive, options, topic, progress, reserve is not None, start_from_voltage
    )
    mission = read_mission(machine, profile, request)
    settings = _starting(machine, mission, start_from_voltage)
    run = partial(
        run_profile,
        settings,
        standing=mission.standing,
        drive='auto' if mission.is_predicted else drive,
        repeat=repeat,
        reserve=reserve,
        progress=progress,
        wiring=mission.wiring,
    )
    result = run(mission.profile)
    result.notices[:0] = mission.notices
    result.inputs = [Path(p).absolute() for p in (params, profile) if not isinstance(p, Profile)]
    if start_from_voltage:
        result.summary['initial_percentage'] = settings.initial_percentage
    if mission.is_predicted:
        add_measured(result, mission.log)
        add_route(result, mission.journey)
        add_interval(result, mission, settings.energy_uncertainty, run)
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
    drive: str = 'auto',
) -> dict[str, Any]:
    """Find the smallest pack that keeps a reserve, and return what `size --json` prints."""
    reserve, cold, drive = RESERVE.parse(reserve), COLD.parse(cold), SIZED_BY.parse(drive)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance, machine.source_names)
    settings = machine.without_floor()
    mission = read_mission(machine, profile, Request(rows, drive, options, topic, progress, True))
    states_charger = any(
        'charge_current' in node.stated for node in (machine.battery, *machine.packs)
    )
    found = size_pack(
        settings,
        mission.profile,
        reserve,
        mission.standing,
        cold,
        states_charger,
        progress,
        mission.at_high_end(machine.settings.energy_uncertainty),
        mission.wiring,
    )
    found['warnings'][:0] = mission.notices
    return found


def _starting(robot: Robot, mission: Mission, from_voltage: bool) -> StoreSettings:
    if not from_voltage:
        return robot.settings
    start = start_percentage(robot.settings, mission.log, mission.notices)
    return robot.settings.changed({'initial_percentage': start})
