"""The `path_estimator` as a part: from a path and the battery's state to whether it is in reach."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.settings import mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.errors import InputError
from sim_power.core.geometry import Vector
from sim_power.core.inputs import PartInput
from sim_power.core.messages import MOST_POSES, BadMessage, finite
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.declaration import UNSET, BusSettings, param
from sim_power.core.parts import Part
from sim_power.devices.meter import Reading
from sim_power.devices.readings import readings_input, to_reading
from sim_power.devices.switch_rule import SwitchRule
from sim_power.system.bus import PowerBus
from sim_power.system.feed import RemoteFeed

if TYPE_CHECKING:
    from sim_power.planning.reach import Devices, Estimate

STATE = 'sensor_msgs/msg/BatteryState'


@dataclass(frozen=True)
class EstimatorSettings(BusSettings):
    path_topic: str = param(
        'plan', 'The estimator works out the energy of each Path on this topic.', topic=True
    )
    speed: float = param(
        UNSET,
        'The robot follows a path at this speed. It is required: give the mean that your '
        'controller keeps.',
        unit='m/s',
        minimum=0.001,
        maximum=1000,
    )
    reserve: float = param(
        0.2,
        'A path is reachable if the state of charge stays at or above this all the way.',
        minimum=0,
        maximum=1,
    )

    def require_speed(self, node: str) -> None:
        if math.isnan(self.speed):
            fix = 'add the line "speed: X", where X is the mean speed along a path in m/s'
            raise InputError(f'{node}: speed: is required; {fix}')


class EstimatorPart(Part[EstimatorSettings]):
    """Each update does a few milliseconds of the work, so that a long path stalls nothing.

    Its driver calls `join` once, and keeps `battery` and `devices` as they are in the robot.
    """

    battery: StoreSettings
    devices: Devices  # by full name
    _battery_inputs: Sequence[PartInput] = ()

    def join(
        self, battery: StoreSettings, resolve: Callable[[str], str], pack_topics: Mapping[str, str]
    ) -> None:
        """Listen to a battery, whose topics `resolve` gives in full, and to a bank's packs."""
        from sim_power.planning.reach import NO_ESTIMATE, estimate  # only this node needs NumPy

        self._estimate, self._no_estimate, self.battery = estimate, NO_ESTIMATE, battery
        state, powered = resolve(battery.state_topic), resolve(battery.bus_topic('powered'))
        self._feed = RemoteFeed(powered, resolve(battery.bus_topic('switches')))
        self._load_topics = list(map(resolve, battery.load_topics))
        optional = partial(PartInput, required=False)
        self._battery_inputs = [
            PartInput(STATE, state, self._on_state, steady=True, latest_only=True),
            *self._feed.inputs(),
            readings_input(resolve(battery.bus_topic('loads')), self._on_reading),
            *(
                optional('std_msgs/msg/Float64', topic, partial(self._on_load, topic))
                for topic in self._load_topics
            ),
            *(
                PartInput(STATE, topic, partial(self._on_pack, name), latest_only=True)
                for name, topic in pack_topics.items()
            ),
        ]

    def inputs(self) -> list[PartInput]:
        path = PartInput(
            'nav_msgs/msg/Path',
            self.settings.path_topic,
            self._on_path,
            required=False,  # a robot may stand for hours with no plan
            lasting=True,
            latest_only=True,
            common_fields=True,
        )
        return [path, *self._battery_inputs]

    def begin(self, time: float) -> None:
        self.result: Estimate | None = None  # only after the update that found it
        self._last: Estimate | None = None
        self._charge: tuple[float, float] | None = None  # and the temperature
        self._pack_charges: dict[str, float] = {}
        self._loads: dict[str, tuple[Reading, float]] = {}  # each, and until when it holds
        self._path: Sequence[Vector] | None = None
        self._work: Any = None
        self._done, self._has_given_up = 0.0, False
        self._told = Notices()

    @property
    def is_busy(self) -> bool:
        return bool(self._work or (self._path and self._charge))

    def _on_path(self, message: Any, time: float) -> None:
        poses = message.poses
        if not 0 < len(poses) <= MOST_POSES:
            raise BadMessage(f'it has {len(poses):,} poses; publish from 1 to {MOST_POSES:,}')
        # The stand-in from sim_power.ros.runtime.cdr has its positions ready.
        self._path = getattr(message, 'positions', None) or [
            (at.x, at.y, at.z) for at in (each.pose.position for each in poses)
        ]

    def _on_state(self, message: Any, time: float) -> None:
        self._charge = _percentage(message), message.temperature

    def _on_pack(self, name: str, message: Any, time: float) -> None:
        self._pack_charges[name] = _percentage(message)

    def _on_reading(self, message: Any, time: float) -> None:
        reading = to_reading(message)
        self._loads[reading.name] = reading, time + self.battery.consumer_timeout

    def _on_load(self, topic: str, message: Any, time: float) -> None:
        self._loads[topic] = Reading(topic, time, finite(message.data, 'it'), 0.0, 0.0), math.inf

    def update(self, now: float) -> None:
        self.result = None
        # A newer path displaces one that is far from done, but not twice in a row: if paths came
        # faster than they are costed, none would ever be.
        may_give_up = self._done < 0.5 and not self._has_given_up
        if self._path and self._charge and (not self._work or may_give_up):
            self._has_given_up = self._work is not None
            self._work, self._path, self._done = self._start(self._path, now), None, 0.0
        if not self._work:
            return
        try:
            self._done = next(self._work)
        except StopIteration as end:
            self._work, self.result, self._last = None, end.value, end.value
        except InputError as error:
            self._work, self.result = None, self._no_estimate  # or the last path's would stand
            self.host.warn(Notice('path_refused', '', f'could not cost a path: {error}'))
            if self._last:  # the outputs are latched, and would pass for this path's
                self.result = type(self._last)(math.nan, 0.0, False)

    def _start(self, path: Sequence[Vector], now: float) -> Any:
        self._loads = {name: load for name, load in self._loads.items() if load[1] >= now}
        heard, s = {name: load[0] for name, load in self._loads.items()}, self.settings
        silent = {topic: Reading(topic, now, 0.0, 0.0, 0.0) for topic in self._load_topics}
        return self._estimate(
            path, s.speed, s.reserve, self.devices, silent | heard, self._bus, self._warn
        )

    def _bus(self, rules: Mapping[str, SwitchRule]) -> tuple[PowerBus, bool]:
        """Return a bus that starts where the robot's is, and whether that has power."""
        assert self._charge
        (percentage, celsius), mode = self._charge, mode_of(self.battery)
        charges = {name: self._pack_charges.get(name, percentage) for name in mode.packs}
        starts = {name: {'initial_percentage': charge} for name, charge in charges.items()}
        bus = PowerBus(replace(self.battery, **mode.with_packs(starts)))
        if COLDEST <= celsius <= HOTTEST:
            bus.set_temperature(celsius)
        for name, rule in rules.items():
            bus.connect(name, rule)
            if position := self._feed.positions.get(name):
                bus.put_switch(name, position.is_on, position.fuel)
        return bus, self._feed.is_powered is not False

    def _warn(self, notice: Notice) -> None:
        if self._told.add_once(notice):  # Nav2 plans again every second
            self.host.warn(notice)


def _percentage(state: Any) -> float:
    return min(max(finite(state.percentage, 'the percentage'), 0.0), 1.0)
