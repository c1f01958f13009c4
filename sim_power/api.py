"""`simulate` and `size`, as the commands and Python programs call them, and their `Result`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.settings import battery_spec, mode_of, with_every_pack
from sim_power.battery.shared_settings import StoreSettings
from sim_power.config.robot import Params, load_robot
from sim_power.core.caller import option
from sim_power.core.errors import InputError
from sim_power.core.marks import PICTURE, RESULT_HEADINGS, RESULT_TABLE, Format
from sim_power.core.notices import Notice, as_json, refuse_faults
from sim_power.core.outputs import Output, claimed
from sim_power.core.params.declaration import Param
from sim_power.core.progress import Progress
from sim_power.logs.options import Columns, LogOptions
from sim_power.logs.profile import Profile
from sim_power.planning.mission import Mission, Request, read_mission
from sim_power.planning.predictions import (
    add_interval,
    add_measured,
    add_route,
    add_whole,
    check_closed,
    needs_of,
)
from sim_power.planning.results import ProfileRun
from sim_power.planning.simulation import check_signs, run_profile, without_changes
from sim_power.planning.sizing import size_pack
from sim_power.plots.result import plot_result

RESERVE = Param('reserve', 0.0, float, '', minimum=0, maximum=1)
COLD = Param('cold', 0.0, float, '', unit='°C', minimum=COLDEST, maximum=HOTTEST)
SIZED_BY = Param('drive', 'auto', str, '', choices=('auto', 'motion'))
ROWS_AT_ONCE = 20_000


@dataclass
class Result(ProfileRun):
    """A run, which can be written to a file or drawn."""

    inputs: list[Path] = field(default_factory=list, repr=False)  # never to be written over

    def write_csv(self, path: str | Path) -> None:
        columns = [getattr(self, name) for name in RESULT_HEADINGS]
        form = '%.15g' + ',%.9g' * (len(columns) - 1) + '\n'
        with (
            self._writing(path, RESULT_TABLE) as scratch,
            open(scratch, 'w', encoding='ascii', newline='') as file,
        ):
            file.write(RESULT_TABLE.heading_row)
            for start in range(0, len(self.time_s), ROWS_AT_ONCE):
                parts = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns)
                text = ''.join([form % row for row in zip(*parts, strict=True)])
                file.write(text.replace('nan', ''))

    def plot(self, path: str | Path) -> None:
        with self._writing(path, PICTURE) as scratch:
            plot_result(self, scratch)

    @contextmanager
    def _writing(self, path: str | Path, form: Format) -> Iterator[Path]:
        with claimed('simulate', [Output(path, form)], self.inputs, force=True) as (scratch,):
            yield scratch


def simulate(
    params: Params,
    profile: str | Path | Profile,
    *,
    overrides: Mapping[str, Any] | None = None,
    rows: str | None = None,
    drive: str = 'auto',
    repeat: bool = False,
    reserve: float | None = None,
    robot: str | None = None,
    battery: str | None = None,
    progress: Progress | None = None,
    columns: Columns | None = None,
    sheet: str | None = None,
    instance: int | None = None,
    gaps: str | None = None,
    run: int | None = None,
    speed: float | None = None,
    topic: str | None = None,
    start_from_voltage: bool = False,
) -> Result:
    """Run a parameter file's battery over a mission, until that ends or the robot stops.

    The options are those of `sim-power simulate`, with `overrides` for `--set` and `columns` for
    `--column`. Bad input raises InputError.
    """
    reserve = None if reserve is None else RESERVE.parse(reserve)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance, machine.source_names, rows, gaps, run, speed)
    keeps_floor = reserve is None and not repeat
    settings = machine.settings if keeps_floor else machine.without_floor()
    request = Request(
        rows or 'start', drive, options, topic, progress, reserve is not None, start_from_voltage
    )
    mission = read_mission(machine, profile, request)
    settings, notices = (
        _in_real_time(mission.started(settings), mission, keeps_floor),
        mission.notices,
    )
    refuse_faults(notices)
    machine.require_pack(in_amps=_is_in_amps(mission, drive), judges=reserve is not None)
    if reserve is not None:
        _check_follows_load(settings, mission)
    if repeat and mission.route:
        check_closed(mission.route)
    run_over = partial(
        run_profile,
        settings,
        drive='auto' if mission.is_predicted else drive,
        repeat=repeat,
        reserve=reserve,
        progress=progress,
        wiring=mission.wiring,
        needs=needs_of(machine, mission),
    )
    files = [
        Path(each).absolute() for each in (params, profile) if isinstance(each, str | os.PathLike)
    ]
    result = Result(**vars(run_over(mission.profile)), inputs=files)
    result.notices[:0] = notices
    if mission.start is not None:
        result.summary['initial_percentage'] = mission.start
    if mission.is_predicted:
        add_measured(result, mission.log)
        add_route(result, mission.route)
        add_whole(result, mission)
        add_interval(result, mission, settings.energy_uncertainty, run_over)
    else:
        check_signs(result)
    refuse_faults(result.notices)
    return result


def size(
    params: Params,
    profile: str | Path | Profile,
    reserve: float,
    *,
    overrides: Mapping[str, Any] | None = None,
    rows: str | None = None,
    cold: float | None = None,
    robot: str | None = None,
    battery: str | None = None,
    progress: Progress | None = None,
    columns: Columns | None = None,
    sheet: str | None = None,
    instance: int | None = None,
    gaps: str | None = None,
    run: int | None = None,
    speed: float | None = None,
    topic: str | None = None,
    drive: str = 'auto',
) -> dict[str, Any]:
    """Find the smallest pack that keeps a reserve, and return what `size --json` prints."""
    reserve, drive = RESERVE.parse(reserve), SIZED_BY.parse(drive)
    cold = None if cold is None else COLD.parse(cold)
    machine = load_robot(params, overrides, robot, battery)
    options = LogOptions(columns, sheet, instance, machine.source_names, rows, gaps, run, speed)
    settings = machine.without_floor()
    request = Request(rows or 'start', drive, options, topic, progress, True, is_resized=True)
    mission = read_mission(machine, profile, request)
    settings = _in_real_time(mission.started(settings), mission, keeps_floor=False)
    refuse_faults(mission.notices)
    machine.require_pack(sizes=True, in_amps=_is_in_amps(mission, drive))
    _check_follows_load(settings, mission)
    states_charger = any(
        'charge_current' in node.stated for node in (machine.battery, *machine.packs)
    )
    needs = needs_of(machine, mission)
    found = size_pack(settings, mission, needs, reserve, cold, states_charger, progress)
    refuse_faults(mission.notices)
    if mission.start is not None:
        found['initial_percentage'] = mission.start
    return found | as_json(mission.notices)


def _in_real_time(settings: StoreSettings, mission: Mission, keeps_floor: bool) -> StoreSettings:
    """Take what only hurries or prolongs a live test out of a battery, and out of a bag."""
    aids = ('time_scale',) if keeps_floor else ('time_scale', 'floor_percentage')
    mission.wiring = without_changes(mission.wiring, aids)
    if (scale := battery_spec(settings).time_scale) == 1.0:
        return settings
    text = f'time_scale ({scale:g}) is left out, as a mission runs in real time'
    mission.notices.add(Notice('time_scale_left_out', '', text))
    return with_every_pack(settings, {'time_scale': 1.0})


def _is_in_amps(mission: Mission, drive: str) -> bool:
    return not mission.is_predicted and (drive == 'current' or mission.profile.watts() is None)


def _check_follows_load(settings: StoreSettings, mission: Mission) -> None:
    mode, profile = mode_of(settings), mission.profile
    loads = (profile.watts(), profile.current_a, *mission.wiring.constant_w.values())
    if not mode.follows_load and any(np.any(each) for each in loads):
        raise InputError(
            f'mode {mode.name} ignores the load of {profile.source}, so it cannot judge '
            f'{option("reserve")}; describe the real pack, with mode: open_circuit and its '
            'capacity and voltage, or mode: energy and its total_capacity'
        )
