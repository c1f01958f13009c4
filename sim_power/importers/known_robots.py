"""The published figures of the robots that have a battery preset, for `init --like`."""

from __future__ import annotations

from typing import NamedTuple

from sim_power.battery.presets import preset_names
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.importers.description.thrusters import EFFICIENCY
from sim_power.importers.description.wheels import SCRUB
from sim_power.importers.sketch import Figure, guess


class KnownRobot(NamedTuple):
    title: str
    source: str  # of its run times
    speed: float  # m/s, at which it is taken to run for `hours`
    hours: float
    standing_hours: float | None  # the long end, where a range is published
    kind: str  # of its drive
    figures: dict[str, Figure]


_ROBOTIS = 'the ROBOTIS e-Manual'
_CLEARPATH = "Clearpath's manual"
_TB4 = 'the TurtleBot 4 user manual'
_GAZEBO_TETHYS = "from sim_power's worlds/underwater.sdf"

KNOWN_ROBOTS = {
    'turtlebot3_burger': KnownRobot(
        'TurtleBot3 Burger',
        _ROBOTIS,
        speed=0.22,
        hours=2.5,
        standing_hours=None,
        kind='drive_consumer',
        figures={
            'mass': Figure(1.0, f'from {_ROBOTIS}'),
            'track_width': Figure(0.16, 'from turtlebot3_bringup'),
        },
    ),
    'turtlebot3_waffle': KnownRobot(
        'TurtleBot3 Waffle',
        _ROBOTIS,
        speed=0.26,
        hours=2.0,
        standing_hours=None,
        kind='drive_consumer',
        figures={
            'mass': Figure(1.8, f'from {_ROBOTIS}'),
            'track_width': Figure(0.287, 'from nav2_minimal_tb3_sim'),
        },
    ),
    'turtlebot4': KnownRobot(
        'TurtleBot 4',
        _TB4,
        speed=0.31,
        hours=2.5,
        standing_hours=4.0,
        kind='drive_consumer',
        figures={
            'mass': Figure(3.945, f'from {_TB4}'),
            'track_width': Figure(0.233, 'from nav2_minimal_tb4_description'),
        },
    ),
    'jackal': KnownRobot(
        'Clearpath Jackal',
        _CLEARPATH,
        speed=2.0,
        hours=2.0,
        standing_hours=8.0,
        kind='drive_consumer',
        figures={
            'mass': Figure(18.4, 'from jackal_description'),
            'track_width': Figure(0.376, 'from jackal_description'),
            'scrub_resistance': SCRUB,
        },
    ),
    'husky': KnownRobot(
        'Clearpath Husky A200',
        _CLEARPATH,
        speed=1.0,
        hours=3.0,
        standing_hours=8.0,
        kind='drive_consumer',
        figures={
            'mass': Figure(50.0, f'from {_CLEARPATH}'),
            'track_width': Figure(0.555, f'from {_CLEARPATH}'),
            'scrub_resistance': SCRUB,
        },
    ),
    'tethys': KnownRobot(
        'MBARI Tethys',
        'osrf/lrauv issue 201',  # 2 A from 400 Ah
        speed=1.0,
        hours=200.0,
        standing_hours=None,
        kind='thruster_consumer',
        figures={
            'thrust_topic': guess('cmd_thrust', 'bridge its command in N to this, as Float64'),
            'propeller_diameter': Figure(0.2, _GAZEBO_TETHYS),
            'xUabsU': Figure(-6.2282, _GAZEBO_TETHYS),
            'efficiency': EFFICIENCY,
        },
    ),
}


def known_robot(name: str) -> KnownRobot:
    if name in KNOWN_ROBOTS:
        return KNOWN_ROBOTS[name]
    problem = 'is a cell, not a robot' if name in preset_names() else 'is not a known robot'
    close = None if name in preset_names() else nearest(name, KNOWN_ROBOTS)
    hint = f' (did you mean {close}?)' if close else ''
    raise InputError(
        f'--like {quoted(name)} {problem}{hint}; write one of {", ".join(KNOWN_ROBOTS)}'
    )
