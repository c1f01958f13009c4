"""What a log's voltage says of its pack: whether it is the file's, and how full it starts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim_power.battery.settings import make_battery, mode_of, with_every_pack
from sim_power.battery.shared_settings import StoreSettings
from sim_power.config.robot import Robot
from sim_power.core.caller import option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET
from sim_power.logs.profile import Floats, Profile
from sim_power.system.bus import PowerBus

STARTS = ('initial_percentage', 'initial_charge', 'initial_voltage', 'capacity_on_start')
RESTING = 0.2  # times the capacity in an hour
AT_REST, UNDER_LOAD = 5.0, 60.0  # s of readings that are taken
READINGS = 30  # at most
METER_ERROR = 0.005  # of the voltage
SAG_ERROR = 0.5  # of the drop under load, by which a real pack's may be larger than the model's
SAME_CHARGE, VAGUE = 0.02, 0.1
# Shares of the voltage, by which a log may pass the ends of the curve, stay over it, or lie off a
# flat one.
PAST_THE_ENDS, OVER_FULL, OFF_FLAT = 0.08, 0.03, 0.1


def states_start(robot: Robot) -> bool:
    return any(node.stated.intersection(STARTS) for node in (robot.battery, *robot.packs))


def is_another_pack(settings: StoreSettings, log: Profile) -> bool:
    """Tell whether a log with a current has a voltage that the file's pack cannot have."""
    return has_voltage(log) and Voltages(settings, log, log).is_foreign()


def has_voltage(log: Profile) -> bool:
    return log.voltage_v is not None and bool((log.voltage_v > 0).any())


def logged_start(
    robot: Robot, log: Profile | None, load: Profile, is_asked: bool, warn: Warn
) -> float | None:
    """Return the charge that a log starts with, or None where the file's stands.

    `load` is what is run, which stands in where the log has measured none.
    """
    give = f'give {override("initial_percentage")}'
    if log is None or not has_voltage(log) or (log.has_nominal_voltage and not is_asked):
        if is_asked:
            source = log.source if log else 'a route'
            raise InputError(f'{source}: has no voltage to start from; add voltage_v, or {give}')
        return None
    shown = Voltages(robot.settings, log, load)
    if shown.is_flat or shown.is_foreign() or not len(shown.rows):
        if is_asked:
            raise InputError(f'{log.source}: {shown.why_no_start()}, or {give}')
        return None
    written = make_battery(robot.settings).percentage
    if not is_asked:
        error = METER_ERROR if shown.rests else 2.0 * METER_ERROR
        least, most = (shown.level(side * error, side * SAG_ERROR) for side in (-1, 1))
        if least - SAME_CHARGE <= written <= most + SAME_CHARGE:
            return None
    low, level, high = (shown.level(side * METER_ERROR) for side in (-1, 0, 1))
    text = f'its voltage shows a start at {level:.0%}'
    if not is_asked and states_start(robot):
        text += f', but the parameters say {written:.0%}, which is used'
        fix = f'to go by the voltage, give simulate {option("start_from_voltage", True)}'
        warn(Notice('start_voltage_differs', log.source, text, fix))
        return None
    if high - low > 2.0 * VAGUE:
        raise InputError(
            f'{log.source}: starts where the voltage is flat, anywhere from {low:.0%} to '
            f'{high:.0%}; {give}'
        )
    if not is_asked:
        text += f' ({low:.0%} to {high:.0%}), which is used'
        warn(Notice('start_from_voltage', log.source, text, f'for another, {give}'))
    return level


class Voltages:
    """A log's voltage beside the one that the file's pack shows under the same load."""

    def __init__(self, settings: StoreSettings, log: Profile, load: Profile) -> None:
        assert log.voltage_v is not None
        self._log, self._volts = log, np.where(log.voltage_v > 0, log.voltage_v, np.nan)
        self._amps = _drawn_amps(log, load, self._volts)
        is_usable = self._volts > 0 if log.docked is None else (self._volts > 0) & ~log.docked
        self._usable = usable = np.flatnonzero(is_usable)
        first, mode = int(is_usable.argmax()), mode_of(settings)
        settings = replace(settings, **mode.without_limits())
        if (ambient := log.filled(log.ambient_c)) is not None:
            settings = replace(settings, ambient_temperature=float(ambient[first]))
        if (celsius := log.filled(log.temperature_c)) is not None:
            settings = replace(settings, **mode_of(settings).held_at(float(celsius[first])))
        free = {'charge_limit_percentage': UNSET, 'floor_percentage': UNSET}
        free |= {'allow_charging': True, 'time_scale': 1.0}
        self._bus = PowerBus(with_every_pack(settings, free))
        self.empty, self.full = (self._at(level).battery.voltage for level in (0.0, 1.0))
        self.is_flat = self.full - self.empty <= 2.0 * METER_ERROR * self.full
        self._capacity = self._bus.battery.spec.capacity
        drawn = np.cumsum(self._amps * log.spans()) / 3600.0
        self._drawn = drawn if log.rows == 'end' else np.r_[0.0, drawn[:-1]]  # Ah by each row
        is_resting = np.abs(self._amps[usable]) <= RESTING * self._capacity
        self.rests = bool(is_resting[:1].any())
        if self.rests:
            usable = usable[np.minimum.accumulate(is_resting)]
        seconds = log.time_s[usable] - log.time_s[first]
        rows = usable[seconds <= (AT_REST if self.rests else UNDER_LOAD)]
        self.rows = rows[:: len(rows) // READINGS + 1]

    def is_foreign(self) -> bool:
        if not len(self.rows):
            return False
        volts, amps = self._volts[self._usable], self._amps[self._usable]
        # A charger raises the voltage, so only a discharge tells how high the pack's own goes.
        own = volts[amps >= 0.0] if (amps > 0.0).any() else volts.min(keepdims=True)
        usual, top = np.percentile(own, [50, 98])
        if self.is_flat:
            return bool(abs(usual / self.full - 1.0) > OFF_FLAT)
        if top > (1.0 + PAST_THE_ENDS) * self.full or usual > (1.0 + OVER_FULL) * self.full:
            return True
        if volts.max() < (1.0 - PAST_THE_ENDS) * self.empty:
            return True
        # Fewer cells look like an empty pack, which could not have gone on.
        goes_on = self._drawn.max() > VAGUE * self._capacity
        return goes_on and self._miss(SAME_CHARGE, METER_ERROR, SAG_ERROR) < 0.0

    def share_drawn(self) -> float:
        return float(self._drawn[-1] / self._capacity)

    def share_shown(self, is_clipped: bool) -> tuple[float, float]:
        """Return the least and the most of the charge that the voltage's fall may stand for."""
        rows = self._usable[:: len(self._usable) // 10_000 + 1]
        drawn, amps = self._drawn[rows], self._amps[rows]
        terms = np.c_[np.ones(len(rows)), drawn, amps.mean() - amps]
        first, slope, ohms = np.linalg.lstsq(terms, self._volts[rows], rcond=None)[0]
        bus = self._at(0.5)
        resting = bus.battery.voltage
        bus.advance(0.0, 0.0, float(amps.mean()))
        sag = abs(resting - bus.battery.voltage)
        # A sag goes on growing for minutes. Clipped jumps make the log's own look too large.
        growth = sag if is_clipped else max(2.0 * sag, 2.0 * ohms * amps.mean(), 0.01 * first)
        error = growth + METER_ERROR * first
        start, end = first + sag, first + sag + slope * drawn[-1]
        levels = np.linspace(0.0, 1.0, 21)
        curve = [self._at(level).battery.voltage for level in levels]
        top, high, low = np.interp([start, end + error, end - error], curve, levels).tolist()
        return top - high, top - low

    def why_no_start(self) -> str:
        if self.is_flat:
            return f'the pack has {self.full:.4g} V at any charge; set mode: open_circuit'
        if not len(self.rows):
            return 'has no voltage off the dock; log for longer'
        return (
            f'starts at {self._volts[self.rows[0]]:.4g} V, but the pack goes from {self.empty:.4g} '
            f'V empty to {self.full:.4g} V full; check its series and preset'
        )

    def level(self, meter_error: float, sag_error: float = 0.0) -> float:
        """Return the charge at the log's first row, had it read higher by these errors."""
        low, high = 0.0, 1.0
        for _ in range(22):
            middle = (low + high) / 2.0
            is_higher = self._miss(middle, meter_error, sag_error) > 0.0
            low, high = (middle, high) if is_higher else (low, middle)
        level = high + float(self._drawn[self.rows[0]]) / self._capacity
        return min(max(level, 0.0), 1.0)

    def _miss(self, level: float, meter_error: float, sag_error: float) -> float:
        """Return by how many volts the log lies above a pack that starts at a level."""
        bus, rows = self._at(level), self.rows
        resting, modelled = bus.battery.voltage, np.empty(len(rows))
        seconds = np.diff(self._log.time_s[rows], prepend=self._log.time_s[rows[0]])
        charges = np.diff(self._drawn[rows], prepend=self._drawn[rows[0]]) * 3600.0
        for index, (span, charge) in enumerate(
            zip(seconds.tolist(), charges.tolist(), strict=True)
        ):
            if span:
                bus.advance(span, 0.0, charge / span)
            bus.advance(0.0, 0.0, float(self._amps[rows[index]]))
            modelled[index] = bus.battery.voltage
        sags = np.abs(resting - modelled)
        misses = self._volts[rows] * (1.0 + meter_error) + sag_error * sags - modelled
        if self.rests:
            return float(np.median(misses))
        # The least loaded readings depend least on the model. The first also shows the charge,
        # unless there was a load before it, and then it is too low.
        return float(max(misses[0], np.median(misses[sags <= np.percentile(sags, 25)])))

    def _at(self, level: float) -> PowerBus:
        bus = self._bus.copy()
        bus.set_percentage(max(level, 1e-9))
        bus.advance(0.0)
        return bus


def _drawn_amps(log: Profile, load: Profile, volts: Floats) -> Floats:
    if log.current_a is not None:
        return -log.current_a
    if (watts := log.watts()) is None:
        given = load.watts()
        rows = (load.time_s - load.time_s[0]).searchsorted(log.time_s - log.time_s[0], 'right') - 1
        watts = np.zeros(len(rows)) if given is None else given[rows]
    filled = log.filled(volts)
    assert filled is not None
    return watts / filled if log.docked is None else watts * ~log.docked / filled
