"""Telling whether a replay gave the robot's loads any input, without which it says nothing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from sim_power.battery.settings import mode_of
from sim_power.config.robot import Robot
from sim_power.core.errors import InputError
from sim_power.devices.part import ConsumerPart
from sim_power.logs.bags.bag import Bag
from sim_power.planning.replay.topics import or_measured

SILENCE = 5.0  # s, as for a running node
ADD_ONE = 'add or enable a consumer that reads it, such as cmd_vel_consumer'


class Loads:
    """A robot's loads at the `end` of a replay. `heard` has the load_topics that gave a value."""

    def __init__(
        self, robot: Robot, parts: Mapping[str, ConsumerPart], heard: Collection[str], end: float
    ) -> None:
        plain = [robot.battery.resolve(topic) for topic in robot.settings.load_topics]
        # By name, the topic of each load that waited in vain.
        self._unfed = {topic: topic for topic in plain if topic not in heard}
        self._stopped: dict[str, tuple[str, float]] = {}  # the topic, and the seconds without it
        for name, part in parts.items():
            config, inputs = robot.consumers[name], part.metered.inputs
            is_on = config.settings.enabled or part.settings.enabled
            if is_on and inputs and inputs[0].required and not part.is_fed:
                self._unfed[name] = config.resolve(inputs[0].topic)
            is_stream = part.is_fed and inputs and hasattr(part.settings, 'input_timeout')
            if is_stream and (silence := part.metered.silence(end)) > SILENCE:
                self._stopped[name] = config.resolve(inputs[0].topic), silence
        is_fed = bool(heard) or any(part.is_fed for part in parts.values())
        draws = any(part.metered.joules(end) for part in parts.values())
        is_constant = draws and not self._unfed
        self._are_known = is_fed or is_constant or not mode_of(robot.settings).follows_load

    def warn_of_unused(self, bag: Bag, warn: Callable[[str], None]) -> None:
        for name, topic in self._unfed.items():
            if count := bag.count(topic):
                warn(
                    f'{name} used none of the {count:,} messages on {topic}; check that they '
                    'concern it, as by the names in joints, and follow any reset of the clock'
                )
        for name, (topic, silence) in self._stopped.items():
            warn(
                f'{topic} stops {silence:.0f} s before the end, while {name} is drawing, and only '
                'its idle power is counted from there; record that topic to the end'
            )

    def point_to_measured(self, bag: Bag, notices: list[str]) -> None:
        """If only idle power was counted, add to the reason that the bag has a measured load."""
        hint = or_measured(bag)
        if self._are_known or not hint or any(text.endswith(hint) for text in notices):
            return
        if reason := self._reason(notices):
            notices[notices.index(reason)] += hint
        else:
            notices.append(f'{bag.source}: gives no consumer any input; {ADD_ONE}{hint}')

    def require_input(self, bag: Bag, notices: Sequence[str]) -> None:
        """Refuse a run in which only idle power was counted. `warnings` hold the reason."""
        if self._are_known:
            return
        reason = self._reason(notices).removeprefix(f'{bag.source}: ') or ADD_ONE
        raise InputError(
            f'{bag.source}: gives no consumer any input, so no reserve can be judged: '
            f'{reason}{or_measured(bag)}'
        )

    def _reason(self, notices: Sequence[str]) -> str:
        topics = self._unfed.values()
        return next((text for text in notices if any(f' on {t}' in text for t in topics)), '')
