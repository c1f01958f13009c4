"""Turn another simulator's configuration into a parameter file.

It reads SDF, URDF and world files with LinearBatteryPlugin, gazebo_ros_battery, Space ROS's
battery, Open-RMF's slotcar or a multicopter's motors; Open-RMF fleet configs; Project AirSim robot
configs; and the .ini files of YARP's gazebo_contactloadcellarray.
"""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import cast

from sim_power.cli.output import say
from sim_power.cli.output_flags import add_output, output_files
from sim_power.core.errors import printable
from sim_power.core.files import listing_reads
from sim_power.core.marks import PARAMETER_FILE
from sim_power.importers.draft import sentence
from sim_power.importers.formats import import_file
from sim_power.importers.writing import Written


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('file', metavar='FILE', help="the other simulator's file")
    add_output(
        parser, PARAMETER_FILE, '-o', '--output', metavar='PARAMS', help='write here, not to stdout'
    )


def run(args: argparse.Namespace) -> int:
    with listing_reads() as inputs:
        imported = import_file(args.file)
    report = [printable(line) for line in _report(imported)]
    if args.output is None:
        cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding='utf-8')  # as YAML is in any locale
        say(PARAMETER_FILE.marked(imported.text, args.command).removesuffix('\n'))
        if not sys.stdout.isatty():  # a terminal has just shown the same in the comments
            for line in report:
                say(line, sys.stderr)
        return 0
    with output_files(args, inputs) as files:
        files.output.write_text(imported.text, encoding='utf-8')
    names = ', '.join(node.full_name for node in imported.system.nodes)
    say('\n'.join([f'Wrote {printable(args.output)} with {names}.', *report]))
    return 0


def _report(imported: Written) -> Iterator[str]:
    """Say what differs and what is left out, node by node, as the file's comments do."""
    for node, notices in groupby(imported.notices, lambda notice: notice.subject):
        if node:
            yield f'{node}:'
        for notice in notices:
            yield f'  - {sentence(notice)}' if node else sentence(notice)
    yield from (f'warning: {notice} [{notice.code}]' for notice in imported.system.notices)
