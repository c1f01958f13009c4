"""`Probe`, which gives a pytest or launch_testing test the figures of `sim-power monitor`."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from sim_power.config.names import clean_namespace
from sim_power.core.errors import InputError, quoted
from sim_power.core.timing import ROUNDING
from sim_power.ros.watch.span import WatchedSpan, check_demands
from sim_power.ros.watch.watch import Watch

__all__ = ['Probe']


class Probe:
    """Watches one running battery, from the start of a `with` block to its end.

    `robot` is its namespace, or its node's full name, where there are several. `timeout` is the
    wall time in seconds to wait for a battery, an answer, or a clock that stands still.
    Whatever goes wrong with the run raises AssertionError. It needs no `rclpy.init()`.
    """

    def __init__(
        self, robot: str | None = None, *, timeout: float = 30.0, domain_id: int | None = None
    ) -> None:
        if not timeout >= 2.0:
            raise InputError(f'timeout {timeout:g} is out of range; give 2 s or more')
        self._robot, self._timeout, self._domain_id = robot, timeout, domain_id
        self._battery: WatchedSpan | None = None
        self._is_open = self._is_waiting = False

    def __enter__(self) -> Probe:
        __tracebackhide__ = True
        from sim_power.ros.watch.graph import GraphReader

        self._graph = GraphReader(domain_id=self._domain_id)
        self._is_open, self._battery = True, None
        with ExitStack() as unless_found:
            unless_found.callback(self._close)
            self._watch = Watch(self._graph, self._robot, self._timeout)
            while not self._watch.spans:
                if self._watch.has_found_all:
                    raise AssertionError(self._watch.failures()[0])
                self._watch.rest()
            self._battery = next(iter(self._watch.spans.values()))
            self._read()
            unless_found.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._watch.stop()
        finally:
            self._close()

    def _close(self) -> None:
        self._is_open = False
        self._graph.close()

    @property
    def duration_s(self) -> float:
        """The battery's time since the block began."""
        return self._read().duration

    @property
    def percentage(self) -> float:
        """The true charge now, from 0 to 1."""
        return self._read().last.snapshot.percentage

    @property
    def min_percentage(self) -> float:
        return self._sound().lowest[1]

    @property
    def docked(self) -> bool:
        """Whether a charger is present now."""
        return self._read().last.snapshot.docked

    @property
    def dockings(self) -> int:
        return self._read().dockings

    @property
    def cutoff(self) -> str | None:
        """The reason for the first cut-off, if there has been one."""
        cutoff = self._sound().cutoff
        return cutoff[1] if cutoff else None

    @property
    def energy_wh(self) -> float:
        """The energy that the loads got, from the battery, a charger or a source."""
        return float(self._sound().totals['energy_wh'])

    @property
    def charger_wh(self) -> float:
        return float(self._sound().totals['charger_wh'])

    @property
    def consumers_wh(self) -> dict[str, float]:
        return dict(self._sound().totals['consumers_wh'])

    @property
    def sources_wh(self) -> dict[str, float]:
        """What each source gave, including what was turned away."""
        return dict(self._sound().totals['sources_wh'])

    @property
    def turned_away_wh(self) -> float:
        return float(self._sound().totals['turned_away_wh'])

    @property
    def floor_wh(self) -> float:
        """The energy that floor_percentage made up."""
        return float(self._sound().totals['floor_wh'])

    @property
    def packs(self) -> dict[str, dict[str, Any]]:
        """For each pack of a bank, its latest `final_percentage` and `cutoff`."""
        return dict(self._sound().totals['packs'])

    @property
    def shed(self) -> dict[str, dict[str, float]]:
        """For each consumer that has been shed, its `seconds` off and the `energy_wh` saved."""
        return dict(self._sound().totals['shed'])

    def set(self, node: str, /, **values: Any) -> None:
        """Set parameters of a node together. A relative name is in the battery's namespace."""
        __tracebackhide__ = True
        battery = self._live()
        entry, own = battery.last, battery.last.identity
        name = ('' if node.startswith('/') else own.node.rpartition('/')[0]) + clean_namespace(node)
        if refusal := self._graph.set_parameters(
            name, values, own.fleet_node, self._timeout, self._watch.rest
        ):
            raise AssertionError(f'{name} did not take {quoted(values, 200)}: {refusal}')
        # The first entry may have been on its way already.
        self._watch.catch_up()
        self._watch.catch_up()
        battery.known_refills += battery.last.refills - entry.refills

    def wait(self, seconds: float) -> None:
        """Let `seconds` of the battery's time pass."""
        __tracebackhide__ = True
        self._wait(lambda: False, seconds)

    def wait_until(self, condition: Callable[[], object], within: float) -> None:
        """Wait until `condition()` is true, and fail if `within` seconds of its time pass first."""
        __tracebackhide__ = True
        if not callable(condition):
            raise InputError('the condition is not a function; write it like lambda: probe.docked')
        self._is_waiting = True  # a fault may yet prove to be a wait at start-up
        try:
            is_met = self._wait(condition, within)
        finally:
            self._is_waiting = False
        if not is_met:
            self._sound()
            raise AssertionError(f'the condition was not met within {within:g} s; {self!r}')

    def check(self, *, reserve: float | None = None, dockings: int = 0) -> None:
        """Fail where `sim-power monitor` would with these flags, and warn where it would."""
        __tracebackhide__ = True
        check_demands(reserve, dockings)
        if self._is_open:
            # Or it might vouch for one robot of several.
            while self._robot is None and not self._watch.has_found_all:
                self._watch.rest()
            self._watch.stop()
        battery = self._read()
        for notice in battery.notices():
            warnings.warn(f'{notice} [{notice.code}]', stacklevel=2)
        if self._is_open and battery.has_stopped:
            raise AssertionError(f'{battery.topic} fell silent; check that the battery is running')
        if failures := battery.failures(reserve, dockings):
            raise AssertionError('\n'.join(failures))

    def __repr__(self) -> str:
        if (battery := self._battery) is None:
            return '<Probe of no battery yet>'
        place = 'on the dock' if battery.last.snapshot.docked else 'off the dock'
        cutoff = f', cut off: {battery.cutoff[1]}' if battery.cutoff else ''
        return (
            f'<Probe of {battery.topic} after {battery.duration:.1f} s: '
            f'charge {battery.last.snapshot.percentage:.1%}, lowest {battery.lowest[1]:.1%}, '
            f'dockings {battery.dockings}, {place}{cutoff}>'
        )

    def _wait(self, condition: Callable[[], object], seconds: float) -> bool:
        __tracebackhide__ = True
        if not 0.0 <= seconds < math.inf:
            raise InputError(f'{seconds:g} s is no time to wait; give 0 or more')
        battery = self._live()
        seen, moved = battery.duration, self._watch.now
        end = seen + seconds - ROUNDING
        while True:
            is_late = battery.duration >= end
            if condition():
                return True
            if is_late:
                return False
            self._watch.rest()
            if self._read().duration != seen:
                seen, moved = battery.duration, self._watch.now
            elif self._watch.now - moved > self._timeout:
                self._watch.stop()
                self._read()  # if it has fallen silent, that is the cause
                raise AssertionError(
                    f'no simulated time has passed for {self._timeout:g} s; check that the '
                    f'simulator is running and not paused; {self!r}'
                )

    def _live(self) -> WatchedSpan:
        __tracebackhide__ = True
        if not self._is_open:
            raise InputError('the probe is not watching; call this inside "with Probe() as probe:"')
        return self._read()

    def _sound(self) -> WatchedSpan:
        """Return the battery as last heard, unless a fault has spoilt its totals."""
        __tracebackhide__ = True
        battery = self._read()
        if not self._is_waiting:
            for fault, is_overdue in battery.last.faults:
                if is_overdue or not self._is_open:
                    raise AssertionError(f'{fault} [{fault.code}]')
        return battery

    def _read(self) -> WatchedSpan:
        """Return the battery as last heard, unless its figures can no longer be trusted."""
        __tracebackhide__ = True
        if self._battery is None:
            raise InputError('the probe has not started; write "with Probe() as probe:"')
        if self._is_open:
            self._watch.poll()
        if len(batteries := self._watch.spans) > 1:
            names = ', '.join(sorted(battery.last.identity.node for battery in batteries.values()))
            raise AssertionError(f'there are several batteries; give Probe() one of {names}')
        if self._battery.fault:
            raise AssertionError(f'{self._battery.topic} {self._battery.fault}')
        return self._battery
