"""The nodes of a first parameter file, from a description, a known robot, both or neither."""

from __future__ import annotations

from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.config.kinds import KINDS
from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice, Notices
from sim_power.core.rounding import rounded
from sim_power.devices.consumers.drive import TRACK_OF_ONE_KG
from sim_power.importers.description.drives import USUAL_ODOMETRY
from sim_power.importers.description.robot import USUAL_MASS, Described
from sim_power.importers.draft import SIZES, Draft, DraftFile, Figure, constant, guess, unique
from sim_power.importers.known_robots import KnownRobot, critical_level, fit_loads, known_robot

DRIVES = {
    'drive_consumer': ('drive', 'wheels'),
    'multirotor_consumer': ('rotors', 'rotors'),
    'thruster_consumer': ('thruster', 'thrusters'),
}  # each with its node's name, and what a robot then has
SERIES = ((0.2, 1), (1.0, 3), (10.0, 4), (100.0, 7))  # cells, for a robot of up to so many kg
MOST_SERIES, MOST_PARALLEL = 13, 100_000
DEFAULT_ODOMETRY = 'The drive reads the true pose under gazebo.launch.py, and otherwise odom.'


def plan(described: Described | None, like: str | None) -> DraftFile:
    robot = None if like is None else known_robot(like)
    drive = _drive(described, robot)
    sensors = described.sensors if described else []
    notices = Notices(described.notices if described else ())
    about = [] if described or robot else ['The power system of a small wheeled robot.']
    if described:
        about.append(f'The power system of {quoted(described.name)}, from {described.where}.')
        if not described.drive:
            taken = f'that of the {robot.title}' if robot else 'a guess'
            text = f'No wheels, rotors or thrusters were found, so the drive is {taken}.'
            notices.add(Notice('drive_not_found', '', text))
        is_unsure = any(notice.code.startswith('link_mass_') for notice in notices)
        if robot and 'mass' in robot.figures and (is_unsure or described.mass.is_guess):
            drive[0].figures['mass'] = robot.figures['mass']
            text = f'The mass is taken to be that of the {robot.title} instead.'
            notices.add(Notice('published_mass_used', '', text))
        if not sensors:
            about.append('It has no <sensor>, so the computer stands for the sensors too.')
    if like and robot:
        about += _promise(robot)
        pack = {'preset': Figure(like, f'the pack and its charger: sim-power presets {like}')}
        pack |= critical_level(like)
        computer = fit_loads(like, drive, sensors)
    else:
        mass = (described.mass if described else USUAL_MASS).value
        pack = _guessed_pack(mass, drive[0].kind == 'multirotor_consumer')
        watts = rounded(min(4.0 * mass**0.5, 50.0), 2)
        computer = constant('computer', guess(watts, 'the computer and all else that is always on'))
    if drive[0].kind != 'thruster_consumer':
        if 'odometry_topic' not in drive[0].figures:
            about.append(DEFAULT_ODOMETRY)
        if described and described.gravity:  # after the loads are set, as makers test on Earth
            drive[0].figures['gravity'] = described.gravity
            if robot:
                about.append("Those hours hold under the Earth's gravity.")
    nodes = [Draft('battery', 'battery', figures=pack), computer, *drive, *sensors]
    taken_names = set(KINDS)  # launch files add nodes by these names
    for node in nodes[1:]:
        node.name = unique(node.name, taken_names)
    for node in drive if described else ():
        node.unknown = [name for name in SIZES if node.figures.get(name, Figure(0)).is_guess]
        for name in node.unknown:
            text = f'The description does not give the {name} of {node.name}'
            notices.add(Notice('figure_left_out', '', text, 'state it, or the file is refused.'))
    return DraftFile(nodes, notices, about)


def _drive(described: Described | None, robot: KnownRobot | None) -> list[Draft]:
    """Return the drive. What was read wins over what is published, and that over a guess."""
    kind = robot.kind if robot else 'drive_consumer'
    drive = described.drive if described else []
    if robot and drive and drive[0].kind != kind:
        raise InputError(
            f'the description has {DRIVES[drive[0].kind][1]}, but the {robot.title} has '
            f'{DRIVES[kind][1]}; leave out --like'
        )
    published = robot.figures if robot else {}
    if not drive:
        drive = [
            Draft(kind, DRIVES[kind][0], figures={'odometry_topic': USUAL_ODOMETRY, **published})
        ]
    if drive[0].kind == 'thruster_consumer':
        return drive
    figures = drive[0].figures
    if figures['odometry_topic'] == USUAL_ODOMETRY:
        del figures['odometry_topic']  # the default, which leaves gazebo.launch.py the choice
    figures['mass'] = described.mass if described else USUAL_MASS
    for name, figure in published.items():
        if not figure.is_guess and (name not in figures or figures[name].is_guess):
            figures[name] = figure
    if drive[0].kind == 'drive_consumer':
        track = rounded(TRACK_OF_ONE_KG * figures['mass'].value ** (1 / 3), 2)
        figures.setdefault('track_width', guess(track, 'usual for this mass'))
        figures['rolling_resistance'] = guess(0.02, 'a hard floor')
        figures['efficiency'] = guess(0.7, 'motors and gears')
    return drive


def _promise(robot: KnownRobot) -> list[str]:
    use = 'cruising' if robot.kind == 'thruster_consumer' else 'driving on the flat'
    times = f'{robot.hours:g} h {use} at {robot.speed:g} m/s'
    if robot.standing_hours:
        times += f', or {robot.standing_hours:g} h standing'
    return [
        f'Like the {robot.title}, it lasts {times}.',
        f'The hours are from {robot.source}, and the loads are set to give them.',
    ]


def _guessed_pack(mass: float, flies: bool) -> dict[str, Figure]:
    """Return a pack of about a quarter of a drone's mass, or a tenth of another robot's."""
    preset, wh = ('generic_lipo', 35.0 * mass) if flies else ('generic_li_ion', 15.0 * mass)
    series = next((cells for heaviest, cells in SERIES if mass <= heaviest), MOST_SERIES)
    row = make_battery(BatterySettings.from_values({'preset': preset, 'series': series}))
    parallel = min(max(round(wh / row.energy_wh), 1), MOST_PARALLEL)
    size = f'{row.spec.capacity * parallel:g} Ah and {row.energy_wh * parallel:.0f} Wh'
    return {
        'preset': guess(preset, 'sim-power presets lists the cells'),
        'series': guess(series, f'{row.voltage:.3g} V when full'),
        'parallel': guess(parallel, f'{size}, for a robot of {mass:g} kg'),
        'guessed': Figure(True, 'correct the guesses and remove this, to have a reserve judged'),
    }
