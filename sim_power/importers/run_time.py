"""Setting a known robot's loads so that its pack lasts for the published time."""

from __future__ import annotations

import math

from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.core.errors import InputError
from sim_power.devices.consumers.drive import DriveSettings
from sim_power.devices.consumers.drive_physics import GroundMotion
from sim_power.devices.consumers.thruster import ThrusterSettings
from sim_power.devices.consumers.thruster_physics import hull_drag
from sim_power.importers.known_robots import KNOWN_ROBOTS, KnownRobot
from sim_power.importers.sketch import Figure, Sketch, constant, guess, rounded
from sim_power.system.constant_load import stand

SENSORS_SHARE = 0.6  # of the standing load, at most


def fit_loads(preset: str, drive: list[Sketch], sensors: list[Sketch]) -> Sketch:
    """Adjust the drive's and the sensors' guesses, and return a computer that draws the rest."""
    robot = KNOWN_ROBOTS[preset]
    moving = _watts_lasting(preset, robot.hours)
    if robot.standing_hours:
        standing = _watts_lasting(preset, robot.standing_hours)
        # On the flat at a steady speed, the watts are in proportion to this.
        drive[0].figures['rolling_resistance'] = Figure(1.0, '')
        share = (moving - standing) / _cruising_watts(robot, drive)
        note = f'all losses of the drive, set to give {robot.hours:g} h'
        drive[0].figures['rolling_resistance'] = guess(rounded(share, 3), note)
    else:
        standing = moving - _cruising_watts(robot, drive)
    if standing <= 0.0:
        raise InputError(
            f'the drive of this robot alone would empty the pack of {preset} in less than its '
            f'{robot.hours:g} h; leave out --like'
        )
    sensing = sum(sensor.values['power_load'] for sensor in sensors)
    if sensing > SENSORS_SHARE * standing:
        for sensor in sensors:
            watts, note, _ = sensor.figures['power_load']
            lowered = rounded(watts * SENSORS_SHARE * standing / sensing, 2)
            if lowered < watts:
                note += ', lowered to fit the run time'
                sensor.figures['power_load'] = guess(lowered, note)
    rest = standing - sum(sensor.values['power_load'] for sensor in sensors)
    hours = robot.standing_hours or robot.hours
    what = 'all else' if sensors else 'all but the drive'
    return constant('computer', guess(rounded(rest, 3), f'{what}, set to give {hours:g} h'))


def critical_level(preset: str) -> dict[str, Figure]:
    """Return a critical_percentage for a robot that would cut off before the default one."""
    settings = BatterySettings.from_values({'preset': preset})
    left = stand(settings, _watts_lasting(preset, KNOWN_ROBOTS[preset].hours)).percentage or 0.0
    if left < settings.critical_percentage:
        return {}
    note = f'the pack cuts off at about {left:.0%}, and CRITICAL should come first'
    return {'critical_percentage': Figure(round(left + settings.critical_percentage, 2), note)}


def _watts_lasting(preset: str, hours: float) -> float:
    """Return the steady load that takes a full pack to its cut-off in that time."""
    battery = make_battery(BatterySettings.from_values({'preset': preset}))
    low, high = 0.0, 2.0 * battery.energy_wh / hours
    while high - low > 1e-4 * high:
        watts = (low + high) / 2.0
        low, high = (
            (watts, high) if battery.time_remaining(watts) > hours * 3600.0 else (low, watts)
        )
    return low


def _cruising_watts(robot: KnownRobot, drive: list[Sketch]) -> float:
    """Return the drive's watts straight ahead, on the flat or in still water."""
    if robot.kind == 'drive_consumer':
        wheels = DriveSettings.from_values(drive[0].values).drive
        return wheels.watts(GroundMotion(velocity=(robot.speed, 0.0, 0.0)))
    thrusters = [ThrusterSettings.from_values(thruster.values) for thruster in drive]
    ahead = [t for t in thrusters if abs(t.thrust_axis[0]) > 0.5 * math.hypot(*t.thrust_axis)]
    quadratic = thrusters[0].xUabsU or robot.figures['xUabsU'].value
    drag = hull_drag(robot.speed, -quadratic, -thrusters[0].xU)
    return sum(thruster.watts(drag / len(ahead), robot.speed) for thruster in ahead)
