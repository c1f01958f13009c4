"""Adding what a Gazebo file has of Open-RMF, Space ROS and rotors to the batteries found in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sim_power.core.errors import InputError, quoted
from sim_power.importers import space_ros
from sim_power.importers.description.loading import Description
from sim_power.importers.draft import Draft, Findings, Tags, check_count
from sim_power.importers.motor_model import is_rotor, rotor_consumers, stand_in_battery
from sim_power.importers.plugins import is_like, library_of, models_of
from sim_power.importers.slotcar import is_slotcar, slotcar
from sim_power.importers.tree import Element

Models = tuple[Element, ...]


class Extras:
    def __init__(self, description: Description, found: Findings) -> None:
        self.description, self.found = description, found
        self._has_battery = bool(found.batteries)

    def add(self, plugins: list[Element]) -> None:
        sources = [plugin for plugin in plugins if is_like(plugin, *space_ros.SOURCES)]
        check_count(len(sources), self.description.path)
        for plugin in plugins:
            if is_slotcar(plugin):
                with self._part('the slotcar plugin'):
                    self.found.drafts += slotcar(self._tags(plugin))
            elif is_like(plugin, space_ros.BATTERY):
                with self._part('RechargeableBatteryPlugin'):
                    own = [self._tags(s) for s in sources if models_of(s) == models_of(plugin)]
                    self.found.drafts += space_ros.rechargeable_battery(self._tags(plugin), own)
        meters = {models_of(p)[:1]: p for p in plugins if is_like(p, space_ros.SENSOR_POWER)}
        for plugin in meters.values():
            with self._part("the sensors' power"):
                sensors = space_ros.sensor_loads(plugin, self._tags)
                self.found.drafts += sensors.drafts
                self.found.remarks += sensors.remarks
        self._add_rotors()
        self._list_unused(sources, bool(meters))

    def _tags(self, element: Element) -> Tags:
        return Tags(element, self.description.file_of(element))

    @contextmanager
    def _part(self, what: str) -> Iterator[None]:
        """Let a faulty part stop the import only if there is no other battery to be had."""
        try:
            yield
        except InputError as error:
            if not self._has_battery:
                raise
            self.found.remarks.append(f'warning: {what} could not be carried over: {error}.')
        check_count(len(self.found.drafts) + len(self.found.remarks), self.description.path)

    def _add_rotors(self) -> None:
        drones: dict[Models, list[Element]] = defaultdict(list)
        for plugin in self.description.root.below('plugin'):
            if is_rotor(plugin) and 'element_id' not in plugin.attributes:
                drones[models_of(plugin)].append(plugin)
        needs_packs = not self.found.drafts
        for models, motors in drones.items():
            with self._part('the rotors'):
                if battery := self._battery_of(models):
                    self._add_drone(motors, battery)
                elif needs_packs:
                    self.found.drafts.append(battery := stand_in_battery(self._tags(motors[0])))
                    self._add_drone(motors, battery)
                else:
                    self.found.remarks.append(
                        f'warning: the rotors at {self.description.where(motors[0])} are not '
                        'carried over, as their model has no battery; import it on its own.'
                    )

    def _battery_of(self, models: Models) -> Draft | None:
        """Return the first battery of the innermost model that has one."""
        for depth in range(len(models), 0, -1) if models else [0]:
            for battery in self.found.batteries:
                own = models_of(battery.tags.element)
                if own[:depth] == models[:depth]:
                    return battery
        return None

    def _add_drone(self, motors: list[Element], battery: Draft) -> None:
        check_count(len(motors), self.description.path)
        consumers = rotor_consumers([self._tags(motor) for motor in motors], battery)
        said = consumers[0].remarks
        models = models_of(battery.tags.element)
        neighbours = [b for b in self.found.batteries if models_of(b.tags.element) == models]
        if neighbours[1:] or models != models_of(motors[0]):
            place = self.description.where(battery.tags.element)
            said.append(f'The motors name no battery: they draw from the one at {place}.')
        if battery.tags.element.text_at('power_load'):
            said.append("This adds to the battery's power_load: lower that if it stood for flight.")
        self.found.drafts += consumers

    def _list_unused(self, sources: list[Element], has_sensor_power: bool) -> None:
        used = {draft.tags.element for draft in self.found.drafts}
        root, where = self.description.root, self.description.where
        unused = [(s, 'no power_source of a battery names it') for s in sources if s not in used]
        unused += [
            (plugin, 'it is not a rotor that is driven by speed')
            for plugin in root.below('plugin')
            if is_like(plugin, 'motormodel') and not is_rotor(plugin)
        ]
        places = defaultdict(list)
        for plugin, reason in unused:
            places[library_of(plugin), reason].append(where(plugin))
        self.found.remarks += [
            f'The plugin {quoted(library)} ({", ".join(own[:8])}) is not carried over: {reason}.'
            for (library, reason), own in places.items()
        ]
        sensors = [sensor for sensor in root.below('sensor') if sensor.text_at('power_load')]
        if sensors and not has_sensor_power:
            self.found.remarks.append(
                f'The power_load of sensors, as at {where(sensors[0])}, is not carried over: '
                'without SensorPowerSystemPlugin nothing draws it.'
            )
