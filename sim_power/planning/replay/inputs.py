"""Refusing a bag that does not give every enabled load its input, from its start to its end."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim_power.battery.settings import mode_of
from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import Robot
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import params_of
from sim_power.core.timing import Stream
from sim_power.devices.part import DevicePart
from sim_power.devices.sources.base import BaseSource
from sim_power.devices.true_motion import motion_type
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.battery_states import BATTERY_STATE
from sim_power.logs.profile import Floats
from sim_power.system.power_system import PowerSystem

TOLERATED = 0.015  # of a run's energy, or of its time
JITTER = 1.5  # periods that may pass between two messages
DISCOVERY = 2.0  # s that a recorder may take to find a topic
BRING_UP, BRING_UP_SHARE = (5.0, 30.0), 0.25  # s and share of a run, for a robot at rest


def check_topics(bag: Bag, robot: Robot, streams: Sequence[Stream], system: PowerSystem) -> None:
    """Refuse a bag that lacks a topic which the battery or an enabled node reads."""
    process, read = system.process, {stream.name for stream in streams}
    shared = [source for listener in process.shared.values() for source in listener.inputs()]
    for host in process.hosts:
        node, sources = host.config, list(host.part.inputs())
        if host.part in system.part.detectors:
            on_tf = shared * (node.settings.pose_source == 'tf')
            sources = [*sources, *on_tf] if node.settings.dock_powered else []
        elif host.name in system.devices:
            is_on = node.settings.enabled or host.part.settings.enabled
            sources *= bool(is_on or bag.count(node.resolve('~/enable')))
        for source in sources:
            topic, types = node.resolve(source.topic), source.type_names
            if not source.required or topic not in read:
                continue
            if host.name in robot.sources and motion_type(source):
                continue  # it may do without, as a level panel does
            is_listed = bag.types.get(topic, set()) & set(types)
            if not (is_listed and (source.is_command or bag.count(topic))):
                raise _missing(bag, robot, host.name, node, topic, types)


def _missing(
    bag: Bag, robot: Robot, name: str, node: NodeConfig, topic: str, types: Sequence[str]
) -> InputError:
    wanted = ' or '.join(kind.rpartition('/')[2] for kind in types)
    others = [other for kind in types for other in bag.topics_of(kind)]
    own, prefix, fixes = topic.removeprefix(robot.battery.namespace), f'{name}.', []
    declared = params_of(type(node.settings)).items()
    values = {key: getattr(node.settings, key) for key, each in declared if each.topic}
    named = (key for key, v in values.items() if v and type(v) is str and node.resolve(v) == topic)
    parameter = next(named, None)
    if spaces := [other.removesuffix(own) for other in others if other.endswith(own)]:
        fixes.append(f'for {spaces[0]}{own}, give {option("robot", spaces[0].strip("/") or "/")}')
    if others:
        how = f'as in {override(prefix + parameter, others[0])}' if parameter else 'in the file'
        fixes.append(f'name one of {", ".join(others[:8])} {how}')
    else:
        fixes.append('record it')
    if node in robot.detectors:
        fixes.append(f'if it never docked, give {override(prefix + "dock_powered", False)}')
    elif node is robot.battery:
        instead = 'set ambient_temperature' if parameter else 'add a constant_consumer for it'
        fixes.append(f'take it out of {parameter or "load_topics"} and {instead}')
    elif name in robot.sources:
        fixes.append(f'to run without it, give {override(prefix + "enabled", False)}')
    else:
        off = override(prefix + 'enabled', False)
        fixes.append(f'to stand a load in for it, add a constant_consumer and give {off}')
    return InputError(
        f'{bag.source}: has no {wanted} on {topic}, which {name} reads; '
        f'{"; or ".join([*fixes, *_measured(bag)])}'
    )


def _measured(bag: Bag) -> list[str]:
    """Return the other way to run a bag, if there is one."""
    topics = bag.topics_of(BATTERY_STATE)[:1]
    return [f'to run the current that it measured, give {option("topic", t)}' for t in topics]


def check_loads(
    bag: Bag,
    robot: Robot,
    system: PowerSystem,
    streams: Sequence[Stream],
    needs_load: bool,
    warn: Warn,
) -> None:
    """After a replay, refuse if a load could use none of its messages, or if there is no load."""
    check_topics(bag, robot, streams, system)  # a node may have been enabled since
    for name, node in robot.sources.items():
        _check_source(bag, name, node, system.devices[name])
    bus, devices = system.part.bus, system.devices
    plain = [robot.battery.resolve(topic) for topic in robot.settings.load_topics]
    unfed = {topic: robot.battery.name for topic in plain if topic not in bus.fixed}
    for name, part in ((name, devices[name]) for name in robot.consumers):
        first = part.inputs()[0]
        if part.settings.enabled and first.required and not (first.is_command or part.is_fed):
            unfed[part.host.resolve(first.topic)] = name
    for topic, name in unfed.items():
        raise InputError(
            f'{bag.source}: {name} can use none of the {bag.count(topic):,} messages on {topic}; '
            'check that they concern it, as by the names in joints, and come in this run'
        )
    if not mode_of(robot.settings).follows_load:
        return
    is_read = any(bag.types.get(s.name, set()) & set(s.source.type_names) for s in streams)
    has_load = bus.fixed or any(
        devices[name].metered.joules(bus.time)
        or devices[name].is_fed
        or (devices[name].settings.enabled and devices[name].metered.inputs)
        for name in robot.consumers
    )
    measured = _measured(bag)
    if (measured and not is_read) or (not has_load and (needs_load or measured)):
        fixes = ['add or enable a consumer that reads it, such as cmd_vel_consumer', *measured]
        raise InputError(f'{bag.source}: gives no consumer any input; {"; or ".join(fixes)}')
    if not is_read:
        text = 'the robot reads none of its topics, so it gives only the length of the run'
        warn(Notice('bag_not_read', '', text))


def _check_source(bag: Bag, name: str, node: NodeConfig, part: DevicePart) -> None:
    """Refuse a source whose output neither the bag nor the file tells, as a panel's light."""
    recorded = [source for source in part.metered.inputs if bag.count(node.resolve(source.topic))]
    is_told = not all(map(motion_type, recorded)) or part.settings is not node.settings
    source = part.metered.consumer
    assert isinstance(source, BaseSource)
    if (
        part.settings.enabled
        and not is_told
        and (lack := source.why_not_steady(node.stated, not recorded))
    ):
        raise InputError(f'{bag.source}: nothing in it says what {name} gives, and {lack}')


def bring_up(duration: float) -> float:
    """Return the seconds of a run in which a robot at rest may be starting or shutting down."""
    return max(float(np.clip(BRING_UP_SHARE * duration, *BRING_UP)), TOLERATED * duration)


class StreamEnds:
    """When an input that should never stop began and ended, and what its device drew there."""

    def __init__(self, name: str, device: DevicePart, stream: Stream) -> None:
        self.name, self._device, self._topic = name, device, stream.name
        self._is_first_input = stream.source is device.inputs()[0]
        self._handler = stream.source.handler
        stream.source = replace(stream.source, handler=self._feed)
        self._count, self._first, self._last = 0, 0.0, 0.0
        self._first_watts = self._awaited = 0.0

    def _feed(self, message: Any, time: float) -> None:
        if self._handler(message, time) is False:
            return
        if not self._count:
            self._first, self._first_watts = time, self._over_idle()
            self._awaited = min(self._device.listens_from, time)
        self._count, self._last = self._count + 1, time

    def settle(
        self, source: str, rows: Floats, joules: Floats, total: float, gaps: str | None
    ) -> None:
        """Refuse if it starts late or stops early, unless `gaps` tells what to add to `joules`."""
        if not self._count:
            return
        device, first, last, end = self._device, self._first, self._last, rows[-1]
        period = JITTER * (last - first) / max(self._count - 1, 1)
        holds = np.nanmax([period, getattr(device.settings, 'input_timeout', 0.0)])
        start, lapsed = max(self._awaited, rows[0]), end - device.metered.silence(end)
        late, early = first - start - period, (end - last - holds) * device.settings.enabled
        for seconds, watts, since, until, problem in (
            (late, self._first_watts, start, first, f'starts {first - start:.0f} s late'),
            (early, self._over_idle(), lapsed, end, f'stops {end - last:.0f} s before the end'),
        ):
            is_drawing = seconds > DISCOVERY and abs(watts) * seconds > TOLERATED * total
            if gaps and self._is_first_input:
                joules += watts * (gaps == 'hold') * (np.clip(rows, since, until) - since)
            elif is_drawing or seconds > bring_up(end - rows[0]):
                fix = 'record it throughout, or cut the bag to it with ros2 bag convert'
                if self._is_first_input:
                    fix = (
                        f'give {option("gaps", "off")} if it was idle, or '
                        f'{option("gaps", "hold")} if it drew as at the nearest message'
                    )
                raise InputError(
                    f'{source}: {self._topic} {problem}, so what {self.name} drew then is '
                    f'unknown; {fix}'
                )

    def _over_idle(self) -> float:
        return self._device.metered.watts(-math.inf) - self._device.metered.watts(math.inf)
