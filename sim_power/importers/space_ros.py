"""Space ROS's RechargeableBatteryPlugin, with its sources and the sensors that draw from it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from sim_power.core.errors import quoted
from sim_power.core.notices import Notice
from sim_power.importers.draft import Draft, DraftFile, ros_name
from sim_power.importers.linear_battery import carry_pack, finish_pack, system_load
from sim_power.importers.plugins import is_like, models_of
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

BATTERY = 'rechargeablebatteryplugin'
SENSOR_POWER = 'sensorpowersystem'
# By plugin, the end of the topic on which it gives its watts.
SOURCES = {
    'radioisotopethermalgenerator': 'radioisotope_thermal_generator_output',
    'solarpanelplugin': 'solar_panel_output',
}
_METERED_SENSORS = ('camera', 'imu')


def rechargeable_battery(tags: Tags, sources: list[Tags]) -> list[Draft]:
    """Return the battery, its own load, and those of `sources` that it names."""
    battery = Draft('battery', 'battery', tags, 'RechargeableBatteryPlugin')
    carry_pack(battery, classic=False)
    battery.differs('The percentage is 0 to 1, not 0 to 100.')
    drafts = finish_pack(battery, classic=False)
    tags.explain({'open_circuit_voltage': 'the plugin does not read it either'})
    own = {_topic(source): source for source in sources}
    topics = tags.read_all('power_source')
    for topic in topics:
        if source := own.get(topic.strip('/')):
            drafts.append(_source(source, battery))
        else:
            text = (
                f'Not carried over: power_source {quoted(topic)}: no solar panel or generator of '
                'this model gives it'
            )
            fix = 'add a constant_consumer with a negative power_load'
            battery.notices.append(Notice('setting_not_imported', '', text, fix))
    if topics:
        battery.differs('Sources charge it to 100%; the plugin stopped at 90%.')
    return drafts


def _topic(source: Tags) -> str:
    end = next(end for word, end in SOURCES.items() if is_like(source.element, word))
    return f'{source.word("link_name")}/{end}'


def _source(tags: Tags, battery: Draft) -> Draft:
    is_solar = is_like(tags.element, 'solarpanel')
    name = ros_name(tags.text('link_name')) if is_solar else 'generator'
    origin = 'SolarPanelPlugin' if is_solar else 'RadioisotopeThermalGeneratorPlugin'
    source = Draft('constant_consumer', name, tags, origin, battery=battery)
    source.carry(power_load='nominal_power')
    source.require('power_load', 'nominal_power', 'the watts that it supplies')
    watts = tags.number('nominal_power', minimum=0, unit='W')
    source.set('power_load', -watts, tag='nominal_power')
    if is_solar:
        source.set('enabled', False)
        source.differs(
            f'The sun is not modelled, so the panel starts off. Enabled, it gives {watts:g} W, as '
            'when it faces the sun; publish other watts, negative, on its ~/power_load_cmd.'
        )
    return source


def sensor_loads(plugin: Element, tags_of: Callable[[Element], Tags]) -> DraftFile:
    """Return a load for each sensor that a SensorPowerSystemPlugin charges to a battery."""
    found = DraftFile()
    robot = next(iter(models_of(plugin)), plugin.parent or plugin)
    for sensor in robot.below('sensor'):
        if not sensor.text_at('power_load'):
            continue
        name = sensor.attributes.get('name', 'sensor')
        if sensor.attributes.get('type') in _METERED_SENSORS and sensor.text_at('battery_name'):
            power = [*sensor.all('power_load'), *sensor.all('battery_name')]
            tags = tags_of(dataclasses.replace(sensor, children=power))
            load = system_load(tags, ros_name(name), f'the sensor {quoted(name)}')
            tags.number('power_load', minimum=0, unit='W')
            load.differs("Its ~/enable takes the place of the sensor's activate topic.")
            found.drafts.append(load)
        else:
            found.leaves_out(
                f'The power_load of the sensor {quoted(name)} (line {sensor.line}) is not carried '
                'over: SensorPowerSystemPlugin counts only cameras and IMUs with a battery_name.'
            )
    return found
