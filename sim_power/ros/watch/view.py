"""What `top` knows of each battery: its BatteryState and, if it is one of ours, its logbook."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from sim_power.config.names import by_own_name
from sim_power.core.notices import Notice, Notices
from sim_power.ros.watch.watch import QUIET, Watch, in_natural_order
from sim_power.system.faults import STALE, FaultReport
from sim_power.system.logbook import LogbookEntry

STATUS = {0: 'unknown', 1: 'charging', 2: 'discharging', 3: 'idle', 4: 'full'}
MOST_OVERSHOOT = 1.5  # a gauge that counts to 1 may pass it a little
NEARLY_EMPTY = 0.1


@dataclass
class SourceView:
    power_w: float
    fuel_wh: float  # NaN where there is no tank
    state: str


@dataclass
class PackView:
    topic: str
    percentage: float
    voltage_v: float
    current_a: float
    present: bool
    cutoff: str | None


@dataclass
class BatteryView:
    """Its fields are the keys of `top --json`."""

    topic: str
    percentage: float = math.nan
    voltage_v: float = math.nan
    current_a: float = math.nan
    time_left_s: float = math.nan
    status: str = 'silent'
    level: str = ''
    dock: str = ''
    consumers_w: dict[str, float] = field(default_factory=dict)
    unserved: bool = False
    shed: list[str] = field(default_factory=list)
    sources: dict[str, SourceView] = field(default_factory=dict)
    packs: dict[str, PackView] = field(default_factory=dict)
    warning: Notice | None = None
    faults: list[Notice] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {'warning': self.warning.text if self.warning else ''}

    def read_state(self, state: Any) -> None:
        self._read_percentage(state.percentage)
        self.voltage_v, self.current_a = state.voltage, state.current
        self.status = STATUS.get(state.power_supply_status, 'unknown')
        is_draining = state.current < 0.0
        self.time_left_s = state.charge / -state.current * 3600.0 if is_draining else math.inf

    def _read_percentage(self, told: float) -> None:
        # A gauge that counts to 100 passes through 1 as it runs out, and is not full then.
        is_running_out = self.warning and self.percentage < NEARLY_EMPTY
        self.percentage, self.warning = told, None
        if not math.isfinite(told):
            return
        if not -1.0 < told <= 100.0 * MOST_OVERSHOOT:
            self.percentage, fault = math.nan, f'and is {told:g}'
        elif told > MOST_OVERSHOOT or is_running_out:
            self.percentage, fault = told / 100.0, 'not 0 to 100'
        else:
            return
        text = f'wrong scale: its percentage should be 0 to 1, {fault}'
        self.warning = Notice('wrong_percentage_scale', self.topic, text)

    def read_entry(self, entry: LogbookEntry, remote_dock_status: str) -> None:
        now, states = entry.snapshot, entry.device_states
        self.faults = [each.notice for each in entry.faults if each.is_overdue]
        self.time_left_s, self.unserved = entry.time_remaining_s, entry.unserved
        self.level = f'{entry.level}, cut off: {now.cutoff}' if now.cutoff else entry.level
        self.dock = entry.dock_status or remote_dock_status or ('docked' if now.docked else '')
        names = by_own_name({name: name for name in now.loads_w if states.get(name) != 'stopped'})
        self.consumers_w = {short: now.loads_w[name] for short, name in names.items()}
        self.shed = [short for short, name in names.items() if name in now.shed]
        fuel = entry.summary.get('fuel_left_wh', {})
        self.sources = by_own_name(
            {
                name: SourceView(watts, fuel.get(name, math.nan), states.get(name, ''))
                for name, watts in now.sources_w.items()
                if states.get(name) != 'stopped'
            }
        )
        self.packs = {}
        for name, pack in now.packs.items():
            topic = entry.identity.pack_topics.get(name, '')
            figures = entry.pack_gauges.get(name, math.nan), pack.voltage_v, pack.current_a
            self.packs[name] = PackView(topic, *figures, pack.present, pack.cutoff)


class BatteryViews:
    """A view of every BatteryState topic on the graph, but those of a bank's packs."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._views: dict[str, BatteryView] = {}
        self._heard: dict[str, float] = {}
        self._dock_statuses: dict[str, str] = {}  # of detectors outside their battery's process
        self._reports: dict[str, tuple[FaultReport, float]] = {}  # by node, with when each came

    def look(self) -> list[BatteryView]:
        watch, graph, packs = self._watch, self._watch.graph, self._watch.pack_topics()
        for topic in graph.state_topics():
            self._views.setdefault(topic, BatteryView(topic))
        for text in graph.take_reports():
            with suppress(ValueError):
                report = FaultReport.decode(text)
                self._reports[report.node] = report, watch.now
        shown = [view for t, view in self._views.items() if t in watch.latest or t not in packs]
        for view in shown:
            topic = view.topic
            if (state := graph.take_state(topic)) is not None:
                self._heard[topic] = watch.now
                view.read_state(state)
            elif watch.now - self._heard.get(topic, -math.inf) > QUIET:
                view.status = 'silent'
            if entry := watch.latest.get(topic):
                is_remote = entry.dock_status is None
                if is_remote and (status := graph.take_dock_status(entry.identity.charger_topic)):
                    self._dock_statuses[topic] = status
                view.read_entry(entry, self._dock_statuses.get(topic, ''))
            else:
                view.faults = self._own_faults(topic)
        return sorted(shown, key=lambda view: in_natural_order(view.topic))

    def _own_faults(self, topic: str) -> list[Notice]:
        """Return those of a battery that has no logbook yet, as its clock has not started."""
        namespace, found = topic.rpartition('/')[0], Notices()
        for node, (report, heard) in self._reports.items():
            if node.rpartition('/')[0] == namespace and self._watch.now - heard < STALE:
                found.add(*(each.notice for each in report.all if each.is_overdue))
        return found
