"""Telling which of the topics that a robot reads are not in a bag, and what to do."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sim_power.core.errors import InputError
from sim_power.core.timing import Stream
from sim_power.logs.bags.bag import Bag
from sim_power.logs.bags.battery_states import BATTERY_STATE

OR_MEASURED = '; or to run the current in its BatteryState messages, use simulate --drive current'


def check_topics(
    bag: Bag, streams: Sequence[Stream], namespace: str, warn: Callable[[str], None]
) -> None:
    absent = [s for s in streams if bag.types.get(s.name, set()).isdisjoint(s.source.type_names)]
    problems = [_missing(bag, stream, namespace) for stream in absent if stream.source.required]
    if len(absent) == len(streams):
        if problems:
            raise InputError(
                f'{bag.source}: has nothing that the robot reads: {problems[0]}{or_measured(bag)}'
            )
        warn(
            'the robot reads none of its topics; add consumers that do, such as cmd_vel_consumer'
            + or_measured(bag)
        )
    for problem in (*bag.notices, *problems):
        warn(problem)


def or_measured(bag: Bag) -> str:
    """Return the other way to run a bag that feeds no consumer, to end a message with."""
    return OR_MEASURED if any(map(bag.count, bag.topics_of(BATTERY_STATE))) else ''


def _missing(bag: Bag, stream: Stream, namespace: str) -> str:
    types = stream.source.type_names
    wanted = ' or '.join(name.rpartition('/')[2] for name in types)
    others = [topic for name in types for topic in bag.topics_of(name)]
    own = stream.name.removeprefix(namespace)
    fix = 'record it, or check its name in the parameter file'
    if spaces := [topic.removesuffix(own) for topic in others if topic.endswith(own)]:
        fix = f'for {spaces[0]}{own}, give --robot {spaces[0].strip("/") or "/"}'
    elif others:
        fix = f'name one of {", ".join(others[:5])} in the parameter file, or with --set'
    return f'no {wanted} on {stream.name}; {fix}'
