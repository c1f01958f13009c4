"""What happened to one robot's battery over a run."""

from __future__ import annotations

from dataclasses import dataclass, field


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

    def note(self, time: float, percentage: float, voltage: float, current: float) -> None:
        self.time.append(time)
        self.percentage.append(percentage)
        self.voltage.append(voltage)
        self.current.append(current)

    def note_dock(self, time: float, dock: str | None, served: bool) -> None:
        if stay := self.present_stay:
            if (stay.dock, stay.served) == (dock, served):
                return
            stay.end = time
        if dock:
            self.stays.append(Stay(dock, served, time))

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
