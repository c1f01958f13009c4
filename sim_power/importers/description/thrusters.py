"""A marine vehicle's thrusters, from their plugins or their joints."""

from __future__ import annotations

from sim_power.devices.consumers.thruster import GAZEBO_DIAMETER
from sim_power.importers.description.frames import Frames, Spinner
from sim_power.importers.description.model import Model, name_of
from sim_power.importers.description.topics import odometry_topic, relative_topic
from sim_power.importers.draft import ros_name
from sim_power.importers.plugins import is_true
from sim_power.importers.sketch import Figure, Sketch, guess, rounded
from sim_power.importers.tree import Element

CARRIED = ('fluid_density', 'max_thrust_cmd', 'min_thrust_cmd', 'deadband')
# The parameter, its usual topic, and the unit.
THRUST_COMMAND = ('thrust_topic', 'cmd_thrust', 'N')
SPEED_COMMAND = ('propeller_speed_topic', 'propeller_speed', 'rad/s')
DIAMETER = guess(0.1, 'a small thruster')
EFFICIENCY = guess(0.5, 'motor and propeller together')


def thruster_drive(model: Model, frames: Frames) -> list[Sketch]:
    plugins = model.plugins_like('thruster')
    joints = [joint for joint in frames.spinners.values() if joint.is_called('thruster')]
    if not (plugins or joints):
        return []
    if plugins:
        found = [_from_plugin(model, frames, plugin, len(plugins) == 1) for plugin in plugins]
    else:
        found = [_from_joint(model, joint) for joint in joints]
        model.doubts.append(
            "It has no Thruster plugin. Publish each thruster's newtons on its thrust_topic."
        )
    odometry = odometry_topic(model, [])
    for thruster in found:
        thruster.figures |= {'odometry_topic': odometry, 'efficiency': EFFICIENCY}
    hulls = model.plugins_like('hydrodynamics') if len(found) == 1 else []
    for hull in hulls:
        for name, tags in (('xUabsU', ('xUabsU', 'xUU')), ('xU', ('xU',))):
            if (drag := model.figure(hull, *tags)) and drag.value < 0.0:
                found[0].figures[name] = drag
    return found


def _from_plugin(model: Model, frames: Frames, plugin: Element, is_alone: bool) -> Sketch:
    joint = plugin.text_at('joint_name') or plugin.text_at('jointName') or 'thruster'
    name = 'thruster' if is_alone else ros_name(joint.removesuffix('_joint'))
    is_speed = is_true(plugin.text_at('use_angvel_cmd'))
    key, usual, unit = SPEED_COMMAND if is_speed else THRUST_COMMAND
    topic = relative_topic(model, plugin, text) if (text := plugin.text_at('topic')) else None
    usual = usual if is_alone else f'{name}/{usual}'
    figures = {key: topic or guess(usual, f'bridge its command in {unit} to this, as Float64')}
    for tag in ('propeller_diameter', *CARRIED, *(['thrust_coefficient'] if is_speed else [])):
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
    return Sketch(name, 'thruster_consumer', figures)


def _from_joint(model: Model, spinner: Spinner) -> Sketch:
    name = ros_name(name_of(spinner.joint).removesuffix('_joint'))
    figures = {
        'thrust_topic': guess(f'{name}/cmd_thrust', 'publish its newtons on this, as Float64'),
        'propeller_diameter': DIAMETER,
    }
    return Sketch(name, 'thruster_consumer', figures | _axis(model, spinner))


def _axis(model: Model, spinner: Spinner) -> dict[str, Figure]:
    axis = [round(part, 3) + 0.0 for part in spinner.axis]  # the sum turns -0.0 into 0.0
    return {'thrust_axis': Figure(axis, f'from its joint, {model.where(spinner.joint)}')}
