"""Finding the plugins of an SDF, URDF or world file that concern power, and joining them up."""

from __future__ import annotations

import re
from collections import defaultdict

from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import Param
from sim_power.importers import ros_battery, space_ros
from sim_power.importers.description.loading import Description
from sim_power.importers.draft import Draft, DraftFile, check_count, ros_name, sentence, unique
from sim_power.importers.linear_battery import compare_run_times, linear_battery, system_load
from sim_power.importers.motor_model import is_rotor, rotor_consumers, stand_in_battery
from sim_power.importers.plugins import is_like, library_of, models_of, name_of
from sim_power.importers.rmf import is_slotcar, slotcar
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

_CONSUMER = re.compile(r'(gazebo_ros_)?(cmd_vel_|motor_|mechanical_energy_)?(battery_)?consumer')
_INPUT_TOPICS = ('cmd_vel_topic', 'joint_states_topic')

_FLATTEN = "import the output of 'gz sdf -p FILE'"


def import_gazebo(root: Element, source: str, open_includes: bool) -> DraftFile:
    """`root` is the file's tree, into which the includes are put."""
    found = DraftFile()
    description = Description(source, root, open_includes)
    _PluginReader(description, found).read()
    batteries = found.batteries
    if not batteries:
        raise InputError(f'{description.path}: {_why_no_battery(description, found)}')
    _name_robots(batteries)
    for consumer in found.drafts:
        if consumer.kind != 'battery':
            _join(consumer, batteries)
    for battery in batteries:
        if _is_gz_battery(battery.tags.element):
            loads = (draft.values for draft in found.drafts if draft.battery is battery)
            compare_run_times(battery, sum(load.get('power_load', 0.0) for load in loads))
    found.notices += _about_includes(description, batteries)
    return found


class _PluginReader:
    """Adds a draft to `found` for each plugin that it knows, and a notice for those like them."""

    def __init__(self, description: Description, found: DraftFile) -> None:
        self.description, self.found = description, found

    def read(self) -> None:
        plugins = self._plugins()
        for plugin in plugins:
            self._add_gazebos_own(plugin)
            self._check_count()
        sources = [plugin for plugin in plugins if is_like(plugin, *space_ros.SOURCES)]
        check_count(len(sources), self.description.path)
        for plugin in plugins:
            if is_slotcar(plugin):
                self.found.drafts += slotcar(self._tags(plugin))
            elif is_like(plugin, space_ros.BATTERY):
                own = [self._tags(s) for s in sources if models_of(s) == models_of(plugin)]
                self.found.drafts += space_ros.rechargeable_battery(self._tags(plugin), own)
            self._check_count()
        meters = {models_of(p)[:1]: p for p in plugins if is_like(p, space_ros.SENSOR_POWER)}
        for plugin in meters.values():
            sensors = space_ros.sensor_loads(plugin, self._tags)
            self.found.drafts += sensors.drafts
            self.found.notices += sensors.notices
            self._check_count()
        self._add_rotors()
        self._list_unused(sources, bool(meters))

    def _plugins(self) -> list[Element]:
        """Return all plugins; or if the file has a battery of its own, only its own robots'."""
        description = self.description
        plugins = list(description.root.below('plugin'))
        own = {plugin for plugin in plugins if description.file_of(plugin) == description.path}
        if not any(map(_is_battery, own)):
            return plugins
        robots = {models_of(plugin)[:1] for plugin in own if _is_battery(plugin)}
        is_own = {p: p in own or models_of(p)[:1] in robots for p in plugins}
        included = (plugin for plugin in plugins if not is_own[plugin])
        if places := list(dict.fromkeys(map(description.where, filter(_is_about_power, included)))):
            text = (
                'This file has a battery of its own, so the batteries and loads of the other '
                f'robots that it includes are not carried over ({", ".join(places[:5])})'
            )
            fix = f'to have them all, {_FLATTEN}.'
            self.found.notices.add(Notice('included_battery_not_imported', '', text, fix))
        return [plugin for plugin in plugins if is_own[plugin]]

    def _add_gazebos_own(self, plugin: Element) -> None:
        """Add LinearBatteryPlugin, gazebo_ros_battery, or what draws from one of them."""
        found, library, name = self.found, library_of(plugin), name_of(plugin)
        if 'LinearBatteryPlugin' in plugin.attributes.get('element_id', ''):
            raise InputError(
                f'{self.description.file_of(plugin)}:{plugin.line}: this only alters the battery '
                "of an included model; import that model, or the output of 'gz sdf -p FILE'"
            )
        if library == 'LinearBatteryPlugin' or _is_gz_battery(plugin):
            found.drafts += linear_battery(self._tags(plugin), classic=not _is_gz_battery(plugin))
        elif library.endswith('battery_discharge'):
            step = _time_step(self.description.root, self.description.path)
            found.drafts.append(ros_battery.ros_battery(self._tags(plugin), library, step))
        elif _is_battery(plugin):
            return  # Open-RMF's and Space ROS's come later
        elif kind := _consumer_kind(library):
            found.drafts.append(ros_battery.ros_consumer(self._tags(plugin), library, kind))
        elif plugin.text_at('power_load') and plugin.text_at('battery_name'):
            short = ros_name(name.rpartition(':')[2].lower())
            found.drafts.append(system_load(self._tags(plugin), short, library[:60]))
        elif 'contactloadcellarray' in library:
            found.leaves_out(f'Line {plugin.line} has load cells: import their .ini file.')
        elif library.endswith('gazebo_ros_battery'):
            found.leaves_out(
                f'The plugin on line {plugin.line} is not carried over: the gazebo_ros_battery '
                "that import reads is ctu-vras's, whose library ends in battery_discharge."
            )
        elif re.search('consumer', library + name, re.I):
            raise InputError(
                f'{self.description.file_of(plugin)}:{plugin.line}: import does not know the '
                f'consumer {quoted(library or name)}, so its load would be missing; take it out '
                'of a copy of the file, and add a consumer for it to the result'
            )
        elif re.search('battery', library + name, re.I):
            found.leaves_out(
                f'The plugin {quoted(library or name)} (line {plugin.line}) is not one that '
                'import knows, and is not carried over.'
            )

    def _add_rotors(self) -> None:
        drones: dict[tuple[Element, ...], list[Element]] = defaultdict(list)
        for plugin in self.description.root.below('plugin'):
            if is_rotor(plugin) and 'element_id' not in plugin.attributes:
                drones[models_of(plugin)].append(plugin)
        needs_packs = not self.found.drafts
        for models, motors in drones.items():
            battery = _battery_of(models, self.found.batteries)
            if needs_packs and not battery:
                self.found.drafts.append(battery := stand_in_battery(self._tags(motors[0])))
            if battery:
                self._add_drone(motors, battery)
            else:
                text = (
                    f'The rotors at {self.description.where(motors[0])} are not carried over, '
                    'as their model has no battery'
                )
                fix = 'import it on its own.'
                self.found.notices.append(Notice('rotors_without_battery', '', text, fix))
            self._check_count()

    def _add_drone(self, motors: list[Element], battery: Draft) -> None:
        check_count(len(motors), self.description.path)
        consumers = rotor_consumers([self._tags(motor) for motor in motors], battery)
        first, models = consumers[0], _models(battery)
        neighbours = [other for other in self.found.batteries if _models(other) == models]
        if neighbours[1:] or models != models_of(motors[0]):
            place = self.description.where(battery.tags.element)
            first.assumes(f'The motors name no battery: they draw from the one at {place}.')
        if battery.tags.element.text_at('power_load'):
            first.needs("This adds to the battery's power_load: lower that if it stood for flight.")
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
        for (library, reason), own in places.items():
            named = f'{quoted(library)} ({", ".join(own[:8])})'
            self.found.leaves_out(f'The plugin {named} is not carried over: {reason}.')
        sensors = [sensor for sensor in root.below('sensor') if sensor.text_at('power_load')]
        if sensors and not has_sensor_power:
            self.found.leaves_out(
                f'The power_load of sensors, as at {where(sensors[0])}, is not carried over: '
                'without SensorPowerSystemPlugin nothing draws it.'
            )

    def _tags(self, element: Element) -> Tags:
        return Tags(element, self.description.file_of(element))

    def _check_count(self) -> None:
        check_count(len(self.found.drafts) + len(self.found.notices), self.description.path)


def _is_gz_battery(plugin: Element) -> bool:
    library, name = library_of(plugin), name_of(plugin)
    if library == 'LinearBatteryPlugin':  # Gazebo Classic's
        return False
    return 'linearbatteryplugin' in library.lower() or name.endswith('::LinearBatteryPlugin')


def _is_battery(plugin: Element) -> bool:
    return (
        library_of(plugin) == 'LinearBatteryPlugin'
        or _is_gz_battery(plugin)
        or is_like(plugin, space_ros.BATTERY)
        or library_of(plugin).endswith('battery_discharge')
        or is_slotcar(plugin)
    )


def _is_about_power(plugin: Element) -> bool:
    is_load = is_like(plugin, 'consumer', space_ros.SENSOR_POWER, *space_ros.SOURCES)
    return is_load or _is_battery(plugin) or bool(plugin.text_at('power_load'))


def _battery_of(models: tuple[Element, ...], batteries: list[Draft]) -> Draft | None:
    """Return the first battery of the innermost model that has one."""
    depths = range(len(models), 0, -1) if models else [0]
    return next((b for n in depths for b in batteries if _models(b)[:n] == models[:n]), None)


def _consumer_kind(library: str) -> str | None:
    kinds = (kind for part, kind in ros_battery.CONSUMERS.items() if part in library)
    return next(kinds, None) if _CONSUMER.fullmatch(library) else None


def _time_step(root: Element, source: str) -> float:
    for step in root.below('max_step_size'):
        return float(
            Tags(step, source).parse(step.name, step.text, Param('', 0.0, float, '', above=0))
        )
    return ros_battery.DEFAULT_STEP


def _why_no_battery(description: Description, found: DraftFile) -> str:
    if found.drafts:
        return 'has consumers but no battery plugin; import a file that has both'
    fix = "import the file that has the robot's battery, slotcar or rotor plugins"
    uris = [include.text_at('uri') for include in description.root.below('include')]
    if uris and not description.failed:
        fix += f' (included files, such as {quoted(uris[-1])}, are not opened)'
    unread = description.not_read(description.failed[::-1])  # a world's scenery comes first
    said = map(sentence, [*found.notices[:3], *unread])
    return ' '.join([f'has no battery plugin outside comments; {fix}.', *said])


def _about_includes(description: Description, batteries: list[Draft]) -> list[Notice]:
    """Tell of the includes that may hide a part of these robots, or a robot like them."""
    robots = {model for battery in batteries for model in _models(battery)[:1]}
    are_included = any(battery.tags.source != description.path for battery in batteries)
    unread = [
        include
        for include in description.failed
        if are_included or robots.intersection([include, *models_of(include)])
    ]
    for change in description.root.below('experimental:params'):
        if any(change.below('plugin')):
            raise InputError(
                f'{description.where(change)}: changes to the plugins of an included model are '
                f'not applied; {_FLATTEN}'
            )
    return description.not_read(unread)


def _models(draft: Draft) -> tuple[Element, ...]:
    return models_of(draft.tags.element)


def _model_name(model: Element) -> str:
    included = model.text_at('name') or model.text_at('uri').rstrip('/').rpartition('/')[2]
    return ros_name(included or model.attributes.get('name') or 'robot')


def _stated_namespace(tags: Tags) -> str:
    parts = tags.word('robotNamespace').split('/')
    return ''.join(f'/{ros_name(part)}' for part in parts if part)


def _name_robots(batteries: list[Draft]) -> None:
    """Give each model a namespace, unless there is only one: its file then suits any robot."""
    owners = {_models(battery): '' for battery in batteries}
    taken: set[str] = set()
    if len(owners) > 1:
        for models in owners:
            owners[models] = unique('/' + ('/'.join(map(_model_name, models)) or 'world'), taken)
    for battery in batteries:
        battery.namespace = _stated_namespace(battery.tags) or owners[_models(battery)]


def _join(consumer: Draft, batteries: list[Draft]) -> None:
    """Put a consumer on the battery that it names, looking in its own model first."""
    tags = consumer.tags
    if not consumer.battery:
        name, link, models = tags.word('battery_name'), tags.text('link_name'), _models(consumer)
        batteries = [b for b in batteries if not is_slotcar(b.tags.element)] or batteries
        own = [battery for battery in batteries if _models(battery) == models]
        named = [b for b in own or batteries if b.tags.text('battery_name') == name]
        named = [b for b in named if b.tags.text('link_name') == link] or named
        if not named and len(own) == 1:
            named = own
            consumer.assumes(f"No battery is named {quoted(name)}: it uses its model's.")
        if len(named) != 1:
            raise InputError(
                f'{tags.place("battery_name")}: {len(named)} batteries are named {quoted(name)}; '
                "make this battery_name match one battery's"
            )
        consumer.battery = named[0]
    consumer.namespace = consumer.battery.namespace
    # A motor's robotNamespace is that of its commands in Gazebo.
    stated = '' if consumer.kind == 'rotor_consumer' else _stated_namespace(tags)
    if stated not in ('', consumer.namespace):
        consumer.differs(f"It runs in its battery's namespace, not in {stated}.")
        for name in _INPUT_TOPICS:
            if name in consumer.params:
                topic = consumer.values.get(name, consumer.params[name].default)
                consumer.set(name, topic if topic[0] in '/~' else f'{stated}/{topic}')
