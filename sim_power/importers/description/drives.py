"""A robot's wheels, rotors or thrusters, from their plugins or else from their joints."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import Param, SettingError
from sim_power.core.rounding import rounded
from sim_power.devices.consumers.mechanics import GRAVITY
from sim_power.devices.consumers.thruster import GAZEBO_DIAMETER
from sim_power.importers.description.model import Frames, RobotModel, Spinner, stated
from sim_power.importers.draft import Draft, Figure, guess, ros_name
from sim_power.importers.plugins import MOTOR_PLUGINS, is_true, name_of
from sim_power.importers.tree import Element

SKIDDING = ('skidsteer', 'trackedvehicle')
ROLLING = ('ackermann', 'mecanum', 'tricycle', 'planarmove')
WHEEL_PLUGINS = ('diffdrive', *SKIDDING, *ROLLING)
TRACK_TAGS = ('wheel_separation', 'wheelSeparation', 'tracks_separation')
WITHOUT_INIT = (
    'convert its motors with sim-power import, or run init with no description and edit the drive'
)
SCRUB = guess(0.3, 'it turns by skidding')
NARROWEST_TRACK, WIDEST_TRACK = 0.01, 10.0  # m

# N of weight on each m² of the rotors' discs.
USUAL_LOADING, HIGH_LOADING, HIGHEST_LOADING = 100.0, 250.0, 1000.0
WIDEST_ROTOR = 20.0  # m

THRUSTER_TAGS = ('fluid_density', 'max_thrust_cmd', 'min_thrust_cmd', 'deadband')
# The parameter, its usual topic, and the unit.
THRUST_COMMAND = ('thrust_topic', 'cmd_thrust', 'N')
SPEED_COMMAND = ('propeller_speed_topic', 'propeller_speed', 'rad/s')
DIAMETER = guess(0.1, 'a small thruster')
EFFICIENCY = guess(0.5, 'motor and propeller together')

USUAL_ODOMETRY = guess('odom', 'the usual name')
_TOPIC = Param('topic', '', str, '', topic=True)
_REMAP = re.compile(r'(?:\S*/)?odom(?:etry)?\s*:=\s*(\S+)')


def wheeled_drive(model: RobotModel, frames: Frames) -> list[Draft]:
    plugins = model.plugins_like(*WHEEL_PLUGINS)
    wheels = _wheels(model, frames)
    measured = _measured_track(model, wheels)
    if not (plugins or measured):
        return []
    figures = {'odometry_topic': _odometry_topic(model, plugins)}
    if track := _stated_track(model, plugins) or measured:
        figures['track_width'] = track
    if _skids(model, frames, plugins, wheels):
        figures['scrub_resistance'] = SCRUB
    return [Draft('drive_consumer', 'drive', figures=figures)]


def _wheels(model: RobotModel, frames: Frames) -> list[Spinner]:
    """Return the wheels but for casters; only the driven ones, if ros2_control names them."""
    wheels = [
        spinner
        for spinner in frames.spinners.values()
        if abs(spinner.axis[2]) < 0.3
        and not spinner.is_called('cast[eo]r|roller')
        and (spinner.is_called('wheel|tire|tyre') or _is_round_end(frames, spinner.link))
    ]
    commanded = {name_of(joint) for joint in model.at('ros2_control', 'joint') if _is_driven(joint)}
    driven = [wheel for wheel in wheels if name_of(wheel.joint) in commanded]
    return driven if len(driven) > 1 else wheels


def _is_round_end(frames: Frames, link: Element) -> bool:
    shapes = (shape for geometry in link.at('collision', 'geometry') for shape in geometry.children)
    return frames.is_leaf(link) and any(shape.name in ('cylinder', 'sphere') for shape in shapes)


def _is_driven(joint: Element) -> bool:
    return any(name_of(command) != 'position' for command in joint.all('command_interface'))


def _stated_track(model: RobotModel, plugins: list[Element]) -> Figure | None:
    for plugin in plugins:
        if track := model.figure(plugin, *TRACK_TAGS):
            if NARROWEST_TRACK <= track.value <= WIDEST_TRACK:
                return track
            text = f'The track of {track.value:g} m, {track.note}, is not used.'
            model.notices.add(Notice('description_figure_not_used', '', text))
    return None


def _measured_track(model: RobotModel, wheels: list[Spinner]) -> Figure | None:
    """Return how far the wheels spread along the first one's axle."""
    if not wheels:
        return None
    x, y, _ = wheels[0].axis
    across = [x * wheel.position[0] + y * wheel.position[1] for wheel in wheels]
    track = rounded(max(across) - min(across))
    if not NARROWEST_TRACK <= track <= WIDEST_TRACK:
        return None
    source = f'from the joints of {len(wheels)} wheels, {model.where(wheels[0].joint)}'
    if any(abs(x * wheel.axis[0] + y * wheel.axis[1]) < 0.9 for wheel in wheels):
        return guess(track, f'{source}, whose axles are not parallel')
    return Figure(track, source)


def _skids(
    model: RobotModel, frames: Frames, plugins: list[Element], wheels: list[Spinner]
) -> bool:
    if model.plugins_like(*ROLLING) or 'mecanum' in model.name.lower():
        return False
    if model.plugins_like(*SKIDDING):
        return True
    if any(len([*stated(plugin, 'left_joint')]) > 1 for plugin in plugins):
        return True
    is_free = any(frames.is_steered(wheel) or wheel.is_called('mecanum|omni') for wheel in wheels)
    return len(wheels) > 3 and not is_free


def rotor_drive(model: RobotModel, frames: Frames, mass: float) -> list[Draft]:
    plugins = model.plugins_like(*MOTOR_PLUGINS)
    if plugins:
        rotors = [frames.driven_by(plugin) for plugin in plugins]
    else:
        rotors = [joint for joint in frames.spinners.values() if joint.is_called('rotor|prop')]
    lifting = [rotor for rotor in rotors if rotor and abs(rotor.axis[2]) > 0.5]
    unseen = rotors.count(None)  # their joints are in a file that was not read
    count = unseen + len({_disc(rotor) for rotor in lifting})
    is_multirotor = count >= (1 if plugins else 3)
    wings = [] if model.plugins_like('thruster') else model.plugins_like('liftdrag')
    is_askew = any(rotor and abs(rotor.axis[2]) < 0.9 for rotor in rotors)
    if (is_askew and (plugins or is_multirotor)) or (wings and not is_multirotor):
        what = 'propellers that do not point up' if is_askew else 'wings or blades'
        raise InputError(
            f'{model.where(model.root)}: {quoted(model.name)} has {what}, whose power init cannot '
            f'work out; {WITHOUT_INIT}'
        )
    if not is_multirotor:
        return []
    if wings:
        text = f'The LiftDrag plugin at {model.where(wings[0])} is taken to be a blade, not a wing.'
        model.notices.add(Notice('flight_simplified', '', text))
    flat = [p for p in model.plugins_like('odometrypublisher') if p.text_at('dimensions') != '3']
    for publisher in flat:
        text = f'The odometry at {model.where(publisher)} has no height, so it is not used'
        fix = 'use gazebo.launch.py, or set its dimensions to 3.'
        model.notices.add(Notice('odometry_has_no_height', '', text, fix))
    first = plugins[0] if plugins else lifting[0].joint
    source = f'from the {"motor plugins" if plugins else "rotor joints"}, {model.where(first)}'
    if count < unseen + len(lifting):
        source += '; a coaxial pair counts as one'
    figures = {
        'odometry_topic': USUAL_ODOMETRY if flat else _odometry_topic(model, []),
        'rotor_count': Figure(count, source),
        'rotor_diameter': _diameter(model, lifting, mass * GRAVITY / count),
    }
    return [Draft('multirotor_consumer', 'rotors', figures=figures)]


def _disc(rotor: Spinner) -> tuple[float, ...]:
    """Return where a rotor's axis crosses z = 0, which is the same for a coaxial pair."""
    (x, y, z), (dx, dy, dz) = rotor.position, rotor.axis
    return round(x - z * dx / dz, 2), round(y - z * dy / dz, 2)


def _diameter(model: RobotModel, rotors: list[Spinner], thrust: float) -> Figure:
    def at_loading(loading: float) -> float:
        return math.sqrt(4.0 * thrust / loading / math.pi)

    widest = max((size for rotor in rotors for size in _sizes(model, rotor)), default=None)
    # A smaller shape is a hub, which is likelier where the propeller is drawn as a mesh.
    has_mesh = any(any(rotor.link.at('visual', 'geometry', 'mesh')) for rotor in rotors)
    narrowest = at_loading(HIGH_LOADING if has_mesh else HIGHEST_LOADING)
    if widest and narrowest <= widest.value <= WIDEST_ROTOR:
        return widest
    return guess(rounded(min(at_loading(USUAL_LOADING), WIDEST_ROTOR), 2), 'usual for this mass')


def _sizes(model: RobotModel, rotor: Spinner) -> Iterator[Figure]:
    for part in ('collision', 'visual'):
        for shape in rotor.link.at(part, 'geometry', 'box'):
            sides = model.numbers(shape, shape.attributes.get('size') or shape.text_at('size'), 3)
            yield Figure(rounded(max(sides)), f"from the rotor's box, {model.where(shape)}")
        for shape in rotor.link.at(part, 'geometry', 'cylinder'):
            text = shape.attributes.get('radius') or shape.text_at('radius')
            diameter = rounded(2.0 * model.numbers(shape, text, 1)[0])
            yield Figure(diameter, f"from the rotor's cylinder, {model.where(shape)}")


def thruster_drive(model: RobotModel, frames: Frames) -> list[Draft]:
    plugins = model.plugins_like('thruster')
    joints = [joint for joint in frames.spinners.values() if joint.is_called('thruster')]
    if not (plugins or joints):
        return []
    if plugins:
        found = [
            _thruster_of_plugin(model, frames, plugin, len(plugins) == 1) for plugin in plugins
        ]
    else:
        found = [_thruster_of_joint(model, joint) for joint in joints]
        text = "It has no Thruster plugin. Publish each thruster's newtons on its thrust_topic."
        model.notices.add(Notice('setup_needed', '', text))
    odometry = _odometry_topic(model, [])
    for thruster in found:
        thruster.figures |= {'odometry_topic': odometry, 'efficiency': EFFICIENCY}
    hulls = model.plugins_like('hydrodynamics') if len(found) == 1 else []
    for hull in hulls:
        for name, tags in (('xUabsU', ('xUabsU', 'xUU')), ('xU', ('xU',))):
            if (drag := model.figure(hull, *tags)) and drag.value < 0.0:
                found[0].figures[name] = drag
    return found


def _thruster_of_plugin(
    model: RobotModel, frames: Frames, plugin: Element, is_alone: bool
) -> Draft:
    joint = plugin.text_at('joint_name') or plugin.text_at('jointName') or 'thruster'
    name = 'thruster' if is_alone else ros_name(joint.removesuffix('_joint'))
    is_speed = is_true(plugin.text_at('use_angvel_cmd'))
    key, usual, unit = SPEED_COMMAND if is_speed else THRUST_COMMAND
    topic = _relative_topic(model, plugin, text) if (text := plugin.text_at('topic')) else None
    usual = usual if is_alone else f'{name}/{usual}'
    figures = {key: topic or guess(usual, f'bridge its command in {unit} to this, as Float64')}
    for tag in (
        'propeller_diameter',
        *THRUSTER_TAGS,
        *(['thrust_coefficient'] if is_speed else []),
    ):
        if figure := model.figure(plugin, tag):
            figures[tag] = figure
    diameter = figures.get('propeller_diameter')
    if not diameter or diameter.value == GAZEBO_DIAMETER:
        figures['propeller_diameter'] = DIAMETER
        if is_speed:  # the thrust must stay what Gazebo makes of that speed
            stated = figures.get('thrust_coefficient', Figure(1.0, '')).value
            scaled = rounded(stated * (GAZEBO_DIAMETER / DIAMETER.value) ** 4, 6)
            figures['thrust_coefficient'] = guess(scaled, "the plugin's, scaled to that diameter")
    if spinner := frames.driven_by(plugin):
        figures |= _axis(model, spinner)
    return Draft('thruster_consumer', name, figures=figures)


def _thruster_of_joint(model: RobotModel, spinner: Spinner) -> Draft:
    name = ros_name(name_of(spinner.joint).removesuffix('_joint'))
    figures = {
        'thrust_topic': guess(f'{name}/cmd_thrust', 'publish its newtons on this, as Float64'),
        'propeller_diameter': DIAMETER,
    }
    return Draft('thruster_consumer', name, figures=figures | _axis(model, spinner))


def _axis(model: RobotModel, spinner: Spinner) -> dict[str, Figure]:
    axis = [round(part, 3) + 0.0 for part in spinner.axis]  # the sum turns -0.0 into 0.0
    return {'thrust_axis': Figure(axis, f'from its joint, {model.where(spinner.joint)}')}


def _odometry_topic(model: RobotModel, drive: list[Element]) -> Figure:
    """Return the topic of the drive's plugins, or of any plugin if the drive has none."""
    for plugin in drive or model.plugins:
        space = plugin.text_at('ros', 'namespace') or plugin.text_at('robotNamespace')
        if plugin in drive[:1] and space.strip('/'):
            text = f'Run the nodes in the namespace {quoted(space)}, as at {model.where(plugin)}.'
            model.notices.add(Notice('setup_needed', '', text))
        remaps = (_REMAP.fullmatch(remap.text) for remap in plugin.at('ros', 'remapping'))
        names = [remap[1] for remap in remaps if remap]
        names += [
            tag.text for tag in stated(plugin, 'odom_topic', 'odometry_topic', 'odometryTopic')
        ]
        if names and (topic := _relative_topic(model, plugin, names[0])):
            return topic
    if model.at('ros2_control') and not drive:
        return guess('odom', "ros2_control's drive publishes on CONTROLLER/odom unless remapped")
    return USUAL_ODOMETRY


def _relative_topic(model: RobotModel, plugin: Element, name: str) -> Figure | None:
    where, relative = model.where(plugin), name.strip('/')
    try:
        _TOPIC.parse(relative)
    except SettingError:
        text = f'The topic {quoted(name)} ({where}) is no ROS name'
        model.notices.add(Notice('plugin_topic_changed', '', text, "set your bridge's."))
        return None
    if name.startswith('/') and '/' in relative:
        text = (
            f'The topic {quoted(name, 100)} ({where}) is written as a relative name. Change it if '
            'your bridge renames it, or if the nodes run in a namespace.'
        )
        model.notices.add(Notice('plugin_topic_changed', '', text))
        return guess(relative, f'the plugin at {where}, but see the warning above')
    return Figure(relative, f'from the plugin at {where}') if relative else None
