"""What happened to one robot's battery over a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from sim_power.demo.system_history import SystemHistory

COLUMNS = 1000  # finer than a plot's pixels
MAX_POINTS = 8 * COLUMNS


@dataclass
class Stay:
    """A time on a dock, being served or waiting for it."""

    dock: str
    served: bool
    start: float
    end: float | None = None


@dataclass
class History:
    time: list[float] = field(default_factory=list)
    percentage: list[float] = field(default_factory=list)
    voltage: list[float] = field(default_factory=list)
    current: list[float] = field(default_factory=list)
    stays: list[Stay] = field(default_factory=list)
    consumers_wh: dict[str, float] = field(default_factory=dict)
    system: SystemHistory = field(default_factory=SystemHistory)

    def note(self, time: float, percentage: float, voltage: float, current: float) -> None:
        self.time.append(time)
        self.percentage.append(percentage)
        self.voltage.append(voltage)
        self.current.append(current)
        if len(self.time) > MAX_POINTS:
            self._thin()

    def note_dock(self, time: float, dock: str | None, served: bool) -> None:
        if stay := self.present_stay:
            if (stay.dock, stay.served) == (dock, served):
                return
            stay.end = time
        if dock:
            self.stays.append(Stay(dock, served, time))

    def _thin(self) -> None:
        """Drop what a plot could not show, so that a run of any length fits in memory."""
        width = (self.time[-1] - self.time[0]) / COLUMNS or 1.0
        kept = {0, len(self.time) - 1}
        for _, group in groupby(range(len(self.time)), lambda i: self.time[i] // width):
            column = list(group)
            for values in (self.percentage, self.current):
                kept |= {pick(column, key=values.__getitem__) for pick in (min, max)}
        order = sorted(kept)
        for values in (self.time, self.percentage, self.voltage, self.current):
            values[:] = [values[i] for i in order]
        if len(self.stays) > COLUMNS:
            self._join_stays(width)

    def _join_stays(self, gap: float) -> None:
        joined = self.stays[:1]
        for stay in self.stays[1:]:
            last = joined[-1]
            is_alike = (stay.dock, stay.served) == (last.dock, last.served)
            if is_alike and last.end is not None and stay.start - last.end < gap:
                last.end = stay.end
            else:
                joined.append(stay)
        self.stays = joined

    @property
    def present_stay(self) -> Stay | None:
        return self.stays[-1] if self.stays and self.stays[-1].end is None else None

    def spans(self, served: bool) -> list[tuple[float, float]]:
        """Return the start and end of each stay that was served, or of each wait."""
        stays = (stay for stay in self.stays if stay.served == served)
        return [(stay.start, self.time[-1] if stay.end is None else stay.end) for stay in stays]

    @property
    def stranded_at(self) -> float | None:
        """When it ran flat with no dock to wait at."""
        if self.percentage[-1] > 0.0 or self.present_stay:
            return None
        charged = [i for i, percentage in enumerate(self.percentage) if percentage > 0.0]
        return self.time[charged[-1] + 1 if charged else 0]
