"""Turn another simulator's configuration into a parameter file.

It reads SDF, URDF and world files with LinearBatteryPlugin, gazebo_ros_battery, Space ROS's
battery, Open-RMF's slotcar or a multicopter's motors; Open-RMF fleet configs; Project AirSim robot
configs; and the .ini files of YARP's gazebo_contactloadcellarray.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from typing import cast

from sim_power.cli.output import say
from sim_power.errors import InputError, printable
from sim_power.files import whole_file
from sim_power.importers.document import import_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('file', metavar='FILE', help="the other simulator's file")
    parser.add_argument('-o', '--output', metavar='PARAMS', help='write here, not to stdout')


def run(args: argparse.Namespace) -> int:
    imported = import_file(args.file)
    report = [printable(line) for line in imported.report]
    if args.output is None:
        cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding='utf-8')  # as YAML is in any locale
        say(imported.text.removesuffix('\n'))
        if not sys.stdout.isatty():  # a terminal has just shown the same in the comments
            for line in report:
                say(line, sys.stderr)
        return 0
    if os.path.exists(args.output) and os.path.samefile(args.file, args.output):
        raise InputError(f'{args.output}: is the file being imported; give -o another name')
    with whole_file(args.output) as scratch:
        scratch.write_text(imported.text, encoding='utf-8')
    names = ', '.join(node.full_name for node in imported.system.nodes)
    say('\n'.join([f'Wrote {printable(args.output)} with {names}.', *report]))
    return 0
