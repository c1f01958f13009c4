"""Following the logbooks of the running batteries, for `monitor` and for a test's Probe."""

from __future__ import annotations

import math
import time
import uuid
from collections.abc import Callable, Sequence

import rclpy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from sim_power.config.names import clean_namespace
from sim_power.core.errors import InputError
from sim_power.ros.keepers import Keepers
from sim_power.ros.runtime.dds import Reader, qos
from sim_power.ros.watched import Watched
from sim_power.system.logbook import TOPIC, Entry

DEPTH = 5000
POLL = 0.02  # s; all times here are of the wall clock
DISCOVERY = 2.5  # in which the other batteries of a running system turn up
QUIET = 3.0  # a living battery is heard sooner than this


class Watch:
    """It has a ROS context of its own. `robot` is a namespace or a battery node's full name."""

    def __init__(
        self,
        robot: str | None,
        timeout: float,
        duration: float = math.inf,
        ros_args: Sequence[str] = (),
        domain_id: int | None = None,
    ) -> None:
        self.batteries: dict[str, Watched] = {}  # by state topic
        self.on_entry: Callable[[Watched], None] = lambda battery: None
        self._robot = None if robot is None else clean_namespace(robot)
        self._timeout, self._duration = timeout, duration
        self._heard: dict[str, float] = {}
        self._moved: dict[str, float] = {}  # when its time last passed, or still could
        self._others: dict[str, str] = {}  # the state topics of batteries not asked for, by node
        self._packs: dict[str, tuple[str, str]] = {}  # by state topic: the node, and its bank's
        self._unreadable = False
        self._first_heard = math.inf
        self.context = rclpy.Context()
        try:
            rclpy.init(
                args=['sim_power', *ros_args],
                context=self.context,
                domain_id=domain_id,
                signal_handler_options=SignalHandlerOptions.NO,
            )
        except RuntimeError as error:
            cause = str(error).split(', at ')[0].strip()
            raise InputError(f'ROS did not start ({cause}); check the --ros-args') from None
        self.node = rclpy.create_node(
            f'_sim_power_monitor_{uuid.uuid4().hex[:8]}',
            context=self.context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._reader = Reader(self.node, String, TOPIC, qos(DEPTH))
        self._began = time.monotonic()

    def close(self) -> None:
        self._reader.close()
        self.node.destroy_node()
        self.context.try_shutdown()

    def poll(self) -> None:
        """Take what has come, and give up on the batteries that will tell no more."""
        now = time.monotonic()
        for message, _ in self._reader.take():
            try:
                entry = Entry.decode(message.data)
            except ValueError:
                self._unreadable = True
            else:
                self._read(entry, now)
        has_clock = self.node.count_publishers('/clock') > 0
        for topic, battery in self.batteries.items():
            if battery.is_over:
                continue
            if has_clock or not battery.last.sim_time:
                self._moved[topic] = now
            if now - self._heard[topic] > self._timeout:
                self._give_up(battery)
            elif self._heard[topic] - self._moved[topic] > self._timeout:
                battery.fault = (
                    f'lost its /clock after {battery.duration:.1f} s, so no more time can pass; '
                    'check that the simulator and its bridge are running'
                )

    def _read(self, entry: Entry, now: float) -> None:
        for name, pack in entry.extras.packs.items():
            self._packs[pack.topic] = f'{entry.node.rpartition("/")[0]}/{name}', entry.node
        if not self._is_asked_for(entry.node):
            self._others[entry.node] = entry.topic
            return
        battery = self.batteries.get(entry.topic)
        if battery is None:
            self._first_heard = min(self._first_heard, now)
            battery = self.batteries[entry.topic] = Watched(entry, self._time_left(now))
            self._moved[entry.topic] = now
        elif battery.is_over:
            return
        else:
            if entry.time != battery.last.time:
                self._moved[entry.topic] = now
            battery.add(entry)
        self._heard[entry.topic] = now
        if not battery.fault:
            self.on_entry(battery)

    def _is_asked_for(self, node: str) -> bool:
        return self._robot in (None, node, node.rpartition('/')[0])

    def _bank_of_named_pack(self) -> str:
        """Return the bank's node, if what was asked for is the node or the topic of a pack."""
        named = (
            bank for topic, (node, bank) in self._packs.items() if self._robot in (topic, node)
        )
        return next(named, '')

    def _time_left(self, now: float) -> float:
        """Return how long to watch a new battery. One that starts late ends with the others."""
        left = [b.wanted - b.duration for b in self.batteries.values() if not b.is_over]
        return max(left) if left and now - self._first_heard > DISCOVERY else self._duration

    def _give_up(self, battery: Watched) -> None:
        battery.fault = (
            f'fell silent after {battery.duration:.1f} s, so its figures end there; '
            'check that the battery is running, with reporting true'
        )

    @property
    def has_found_all(self) -> bool:
        """Whether there is no point in waiting for another battery."""
        now = time.monotonic()
        if not self.batteries:
            return now - self._began > self._timeout or bool(self._bank_of_named_pack())
        waited = now - self._first_heard
        return waited > DISCOVERY and (waited > self._timeout or not self._unheard()[0])

    @property
    def is_over(self) -> bool:
        return all(battery.is_over for battery in self.batteries.values()) and self.has_found_all

    def catch_up(self) -> list[Watched]:
        """Wait for a new entry from each battery, and return those that sent none."""
        self.poll()
        began = time.monotonic()
        while late := [
            battery
            for topic, battery in self.batteries.items()
            if not battery.is_over and self._heard[topic] < began
        ]:
            if time.monotonic() - began > QUIET:
                break
            time.sleep(POLL)
            self.poll()
        return late

    def stop(self) -> None:
        """End early. A battery that is stopped at the same moment has not fallen silent."""
        stopped = time.monotonic()
        for battery in self.catch_up():
            if stopped - self._heard[battery.topic] > QUIET:
                self._give_up(battery)
            else:
                battery.has_stopped = True

    def failures(self) -> list[str]:
        """Return what is wrong with the watch as a whole."""
        unheard, foreign = self._unheard()
        hint = 'check that /clock is published if it has use_sim_time, and that reporting is true'
        if self.batteries:
            return [f'{topic} was never heard; {hint}' for topic in unheard]
        if bank := self._bank_of_named_pack():
            return [f'{self._robot} is a pack of a bank, which is judged as a whole; give {bank}']
        if self._others:
            names = ', '.join(sorted(self._others)[:10])
            hint = f'none is in {self._robot or "/"}; give the namespace or the name of: {names}'
        elif unheard:
            hint = f'{unheard[0]} has a publisher, so {hint}'
        elif foreign:
            hint = f"{foreign[0]} is not published by sim_power's battery; run one"
        else:
            hint = f'start one on ROS_DOMAIN_ID {self.context.get_domain_id()}, or wait longer'
        return [f'no battery was heard: {hint}']

    def notices(self) -> list[str]:
        found = [text for battery in self.batteries.values() for text in battery.notices()]
        if self.batteries:
            for topic in self._unheard()[1]:
                found.append(f"{topic} is not judged, as it is not from sim_power's battery")
        if self._unreadable:
            found.append(f'a message on {TOPIC} was skipped; run one version of sim_power')
        return found

    def _unheard(self) -> tuple[list[str], list[str]]:
        """Return the BatteryState topics that no entry has named: our batteries', and others'."""
        node, known = self.node, {*self.batteries, *self._others.values(), *self._packs}
        keepers = Keepers(node)
        ours: list[str] = []
        foreign: list[str] = []
        for topic, types in sorted(node.get_topic_names_and_types()):
            if topic in known or 'sensor_msgs/msg/BatteryState' not in types:
                continue
            for info in node.get_publishers_info_by_topic(topic)[:1]:
                name = f'{info.node_namespace.rstrip("/")}/{info.node_name}'
                # A minimal graph's node is in no robot's namespace, but its topics are.
                is_asked_for = self._is_asked_for(topic) or (
                    self._robot and self._is_asked_for(name)
                )
                if is_asked_for and not keepers.is_pack(info):
                    (ours if keepers.is_battery(info) else foreign).append(topic)
        return ours, foreign
