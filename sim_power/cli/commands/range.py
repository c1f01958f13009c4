"""Tabulate a marine vehicle's range and endurance against speed, and name the best speed."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from sim_power.cli.mission_flags import add_robot_arguments, robot_options
from sim_power.cli.output import duration, print_json, say, warn
from sim_power.cli.output_flags import add_plot, output_files
from sim_power.core.notices import as_json, refuse_faults
from sim_power.core.params.declaration import Param

CURRENT = Param('--current', 0.0, float, '', unit='m/s')
DRAG = Param('--drag', 0.0, float, '', unit='kg/m')
HOTEL = Param('--hotel', 0.0, float, '', unit='W', minimum=0)
RESERVE = Param('--reserve', 0.0, float, '', minimum=0, maximum=1)
SPEEDS = Param('--speeds', (), float, '', unit='m/s', minimum=0)

HEADINGS = ('Speed m/s', 'Ground m/s', 'Thrust N', 'Power W', 'Endurance', 'Range km')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('params', metavar='PARAMS', help='a ROS 2 parameter file with a thruster_consumer')
    add('--current', metavar='M/S', help='a head current; a negative one follows')
    add('--drag', metavar='K', help="drag is K × speed² newtons (default: the file's xUabsU, xU)")
    add('--hotel', metavar='W', help="the load besides thrust (default: the file's consumers)")
    add('--reserve', metavar='X', default='0', help='the charge to keep, 0 to 1')
    add('--speeds', metavar='V1,V2', default='', help='the speeds through the water to list')
    add_robot_arguments(parser)
    add_plot(parser, 'the curves')
    add('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    from sim_power.config.robot import load_robot
    from sim_power.planning.range_table import range_table, vehicle_of
    from sim_power.plots.range import plot_range

    with output_files(args, [args.params]) as files:
        robot = load_robot(args.params, robot_options(args)['overrides'], args.robot, args.battery)
        robot.require_pack()
        vehicle = vehicle_of(
            robot,
            args.params,
            drag=None if args.drag is None else DRAG.parse(args.drag),
            hotel=None if args.hotel is None else HOTEL.parse(args.hotel),
            current=None if args.current is None else CURRENT.parse(args.current),
            reserve=RESERVE.parse(args.reserve),
        )
        table = range_table(vehicle, SPEEDS.parse(args.speeds))
        refuse_faults(robot.notices)
        if files.plot:
            title = f'{Path(args.params).name}: {conditions(table)}'
            plot_range(vehicle, table['best'], title, files.plot)
    for notice in robot.notices:
        warn(notice)
    if args.json:
        print_json(table | as_json(robot.notices))
    else:
        say(in_words(table))
    return 0 if table['best'] else 1


def conditions(table: dict[str, Any]) -> str:
    current = table['current_m_s']
    water = f'a {"head" if current > 0 else "following"} current of {abs(current):g} m/s'
    end = f'{table["reserve"] * 100:.4g}%' if table['reserve'] else 'cut-off'
    return (
        f'{table["initial_percentage"] * 100:.4g}% to {end}, '
        f'{table["hotel_w"]:.4g} W of hotel load, {water if current else "still water"}'
    )


def in_words(table: dict[str, Any]) -> str:
    cells = [HEADINGS, *map(_cells, table['rows'])]
    if not table['current_m_s']:
        cells = [(row[0], *row[2:]) for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [f'From {conditions(table)}:']
    lines += ['  ' + '  '.join(map(str.rjust, row, widths)) for row in cells]
    if best := table['best']:
        speed, _, thrust, watts, endurance, km = _cells(best)
        lines.append(
            f'Best cruising speed: {speed} m/s through the water, '
            f'for {km} km in {endurance} ({thrust} N, {watts} W).'
        )
    else:
        lines.append(f'No best cruising speed: {table["why_no_best"]}.')
    return '\n'.join(lines)


def _cells(row: dict[str, float]) -> tuple[str, ...]:
    km = row['range_m'] / 1000.0
    return (
        f'{row["speed_m_s"]:.2f}',
        f'{row["ground_speed_m_s"]:.2f}',
        f'{row["thrust_n"]:.2f}',
        f'{row["power_w"]:.1f}',
        duration(row['endurance_s']),
        f'{km:.2f}'.replace('inf', 'unlimited'),
    )
