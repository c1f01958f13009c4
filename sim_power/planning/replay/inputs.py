"""Telling whether a bag gives a robot's loads their input, without which a replay says nothing."""

from __future__ import annotations

from collections.abc import Sequence

from sim_power.battery.settings import mode_of
from sim_power.config.robot import Robot
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices, Warn
from sim_power.core.timing import Stream
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.battery_states import BATTERY_STATE
from sim_power.system.power_system import SILENCE, PowerSystem

ADD_ONE = 'add or enable a consumer that reads it, such as cmd_vel_consumer'


def check_topics(bag: Bag, streams: Sequence[Stream], namespace: str, warn: Warn) -> None:
    """Before a replay, name the topics that the robot reads and the bag lacks."""
    absent = [s for s in streams if bag.types.get(s.name, set()).isdisjoint(s.source.type_names)]
    missing = [_missing(bag, stream, namespace) for stream in absent if stream.source.required]
    if len(absent) == len(streams):
        if missing:
            raise InputError(
                f'{bag.source}: has nothing that the robot reads: {missing[0]}{_or_measured(bag)}'
            )
        fix = f'add consumers that do, such as cmd_vel_consumer{_or_measured(bag)}'
        warn(Notice('bag_not_read', '', 'the robot reads none of its topics', fix))
    for notice in (*bag.notices, *missing):
        warn(notice)


def _or_measured(bag: Bag) -> str:
    """Return the other way to run a bag that feeds no consumer, to end a message with."""
    if not any(map(bag.count, bag.topics_of(BATTERY_STATE))):
        return ''
    drive = option('drive', 'current')
    return f'; or to run the current in its BatteryState messages, use simulate {drive}'


def _missing(bag: Bag, stream: Stream, namespace: str) -> Notice:
    types = stream.source.type_names
    wanted = ' or '.join(name.rpartition('/')[2] for name in types)
    others = [topic for name in types for topic in bag.topics_of(name)]
    own = stream.name.removeprefix(namespace)
    fix = 'record it, or check its name in the parameter file'
    if spaces := [topic.removesuffix(own) for topic in others if topic.endswith(own)]:
        fix = f'for {spaces[0]}{own}, give {option("robot", spaces[0].strip("/") or "/")}'
    elif others:
        fix = f'name one of {", ".join(others[:5])} in the parameter file, or with {override()}'
    return Notice('topic_not_in_bag', stream.name, f'no {wanted} on {stream.name}', fix)


def check_loads(
    bag: Bag, robot: Robot, system: PowerSystem, notices: Notices, needs_input: bool
) -> None:
    """After a replay, name the loads that got no input, and refuse if that is all of them."""
    bus, consumers = system.part.bus, {name: system.devices[name] for name in robot.consumers}
    plain = [robot.battery.resolve(topic) for topic in robot.settings.load_topics]
    unfed = {topic: topic for topic in plain if topic not in bus.fixed}
    for name, part in consumers.items():
        if not part.metered.inputs:
            continue
        first, was_on = part.metered.inputs[0], robot.consumers[name].settings.enabled
        topic, silence = part.host.resolve(first.topic), part.metered.silence(bus.time)
        if (was_on or part.settings.enabled) and first.required and not part.is_fed:
            unfed[name] = topic
        if part.is_fed and part.settings.abilities().needs_stream and silence > SILENCE:
            text = (
                f'{topic} stops {silence:.0f} s before the end, while {name} is drawing, and only '
                'its idle power is counted from there'
            )
            notices.add(Notice('topic_stops_early', topic, text, 'record that topic to the end'))
    for name, topic in unfed.items():
        if count := bag.count(topic):
            text = f'{name} used none of the {count:,} messages on {topic}'
            fix = (
                'check that they concern it, as by the names in joints, and follow any reset of '
                'the clock'
            )
            notices.add(Notice('messages_unused', topic, text, fix))
    is_fed = bool(bus.fixed) or any(part.is_fed for part in consumers.values())
    is_constant = not unfed and any(part.metered.joules(bus.time) for part in consumers.values())
    if is_fed or is_constant or not mode_of(robot.settings).follows_load:
        return
    # Only idle power was counted.
    hint = _or_measured(bag)
    reason = next((each for each in notices if each.subject in unfed.values()), None)
    if needs_input:
        raise InputError(
            f'{bag.source}: gives no consumer any input, so no reserve can be judged: '
            f'{reason or ADD_ONE}{hint}'
        )
    if reason:
        notices[notices.index(reason)] = Notice(
            reason.code, reason.subject, reason.text, reason.fix + hint
        )
    elif hint and not any(each.code == 'bag_not_read' for each in notices):
        notices.add(Notice('bag_not_read', '', 'gives no consumer any input', ADD_ONE + hint))
