"""Project AirSim's battery sensor."""

from __future__ import annotations

import math

from sim_power.core.errors import InputError, quoted
from sim_power.core.params.declaration import Param
from sim_power.importers.draft import Draft, Findings, Tags, check_count, ros_name, unique
from sim_power.importers.json_reader import ITEM
from sim_power.importers.tree import Element

SIMPLE, ROTOR_POWER = 'simple-discharge-mode', 'rotor-power-discharge-mode'
AIR_DENSITY = 1.225  # kg/m³, at which AirSim works out the power at any height


def import_airsim(root: Element, source: str) -> Findings:
    found = Findings()
    robots: dict[Element, list[Tags]] = {}
    for number, sensor in enumerate(_batteries(root)):
        check_count(number, source)
        robot = (sensor.above(ITEM, 'robot-config') or [root])[-1]
        robots.setdefault(robot, []).append(Tags(sensor, source, last_wins=True))
    if not robots:
        named = [config.text for config in root.below('robot-config') if config.text]
        fix = f'import its robot, {quoted(named[0])}' if named else 'import a robot config with one'
        raise InputError(f'{source}: has no Project AirSim sensor of "type": "battery"; {fix}')
    taken: set[str] = set()
    for robot, sensors in robots.items():
        drafts = [draft for tags in sensors for draft in _battery(tags, robot)]
        if len(robots) > 1:
            name = robot.parent.text_at('name') if robot.parent else ''
            namespace = unique('/' + ros_name(name or robot.text_at('name') or 'robot'), taken)
            for draft in drafts:
                draft.namespace = namespace
        found.drafts += drafts
        check_count(len(found.drafts), source)
    return found


def _batteries(root: Element) -> list[Element]:
    kinds = (kind for kind in root.below('type') if kind.text.lower() == 'battery')
    return list(dict.fromkeys(kind.parent for kind in kinds if kind.parent))


def _battery(tags: Tags, robot: Element) -> list[Draft]:
    battery = Draft('battery', 'battery', tags, 'the battery sensor')
    tags.word('type')
    tags.explain({'id': 'the node has a name of its own'})
    modes = Param('', '', str, '', choices=(SIMPLE, ROTOR_POWER))
    simple = tags.read('battery-mode', modes) == SIMPLE
    battery.set('mode', 'simple_discharge' if simple else 'energy')
    battery.carry(total_capacity='total-battery-capacity')
    battery.default('total_capacity', 100.0)
    battery.carry(capacity_on_start='battery-capacity-on-start')
    battery.default('capacity_on_start', 100.0)
    battery.limit_start('capacity_on_start', 'total_capacity')
    battery.carry(frame_id='parent-link')
    if tags.switch('enabled') is False:
        battery.set('time_scale', 0.0, 'The sensor was not enabled. Remove this to let it drain.')
        battery.remarks.append('It was not enabled, so time_scale: 0.0 freezes its charge.')
    battery.remarks.append(
        "Capacities are joules. AirSim has no voltage: set nominal_voltage to the pack's, for true "
        'volts, amps and Ah. The percentage is 0 to 1, not 0 to 100.'
    )
    if simple:
        battery.carry(drain_rate='battery-drain-rate-on-start')
        battery.default('drain_rate', 0.02)
        tags.explain({'rotor-power-coefficient': f'only {ROTOR_POWER} uses it'})
        return [battery]
    tags.explain({'battery-drain-rate-on-start': f'only {SIMPLE} uses it'})
    return [battery, *_rotors(battery, robot)]


def _rotors(battery: Draft, robot: Element) -> list[Draft]:
    """Return a consumer for each kind of propeller."""
    groups: dict[float, list[str]] = {}
    source = battery.tags.source
    for number, actuator in enumerate(robot.at('actuators', ITEM)):
        check_count(number, source)
        tags = Tags(actuator, source, last_wins=True)
        if tags.text('type') == 'rotor' and tags.switch('enabled') is not False:
            for settings in actuator.all('rotor-settings')[-1:]:
                torque = _torque_coefficient(Tags(settings, source, last_wins=True))
                groups.setdefault(torque, []).append(tags.word('name'))
    consumers = []
    for torque, names in (groups or {0.0: []}).items():
        rotors = Draft('rotor_consumer', 'rotors', battery.tags, 'its rotors', battery=battery)
        rotors.carry(rotor_power_coefficient='rotor-power-coefficient')
        if torque:
            rotors.set('torque_coefficient', torque, 'coeff-of-torque × ρ × diameter⁵ / (2π)³.')
        else:
            rotors.remarks.append('The file gives no propeller: set torque_coefficient.')
        if names and all(names):
            rotors.set('joints', names, "The actuators' names.")
        rotors.remarks.append("It needs the rotors' speeds, in rad/s, on joint_states.")
        consumers.append(rotors)
    return consumers


def _torque_coefficient(rotor: Tags) -> float:
    """Return N·m per (rad/s)². AirSim's torque is C ρ n² D⁵ / 2π, with n in turns a second."""
    coefficient = rotor.number('coeff-of-torque', 0.0, minimum=0)
    diameter = rotor.number('propeller-diameter', 0.0, minimum=0)
    return float(f'{coefficient * AIR_DENSITY * diameter**5 / math.tau**3:.6g}')
