"""One measured log, checked and made ready to fit. Current is positive while discharging here."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim_power.battery.cell import coldness
from sim_power.core.errors import InputError
from sim_power.logs.profile import Floats, Profile

Indices = NDArray[np.intp]

FEWEST_ROWS = 10
FEWEST_JUMPS = 6
ROOM_TEMPERATURE = 25.0
# A thinned rest still counts for something, but not for all the hours that it lasted.
LONGEST_WEIGHT = 10.0  # seconds
CLEAR_CORRELATION = 0.5
GLITCH = 0.1  # of the voltage, and of the largest current
MOST_GLITCHES = 0.05  # of the rows; more are a log that no circuit describes
SEVERAL_TEMPERATURES, WIDE_SWING = 8.0, 20.0  # K between logs, and within one


@dataclass(frozen=True)
class Run:
    """Each array has an entry a row. `held` is the current during the `dt` before that row."""

    log: Profile
    dt: Floats
    amps: Floats
    held: Floats
    volts: Floats  # NaN where it was not measured
    celsius: Floats
    coldness: Floats  # as Arrhenius' law has it, against room temperature
    drawn: Floats  # Ah since the log's fullest moment
    weights: Floats  # they add up to 1, and are 0 where the voltage was not measured

    @property
    def name(self) -> str:
        return self.log.file_name

    @property
    def measured(self) -> NDArray[np.bool_]:
        return self.weights > 0.0

    @property
    def has_temperature(self) -> bool:
        return self.log.filled(self.log.temperature_c) is not None

    @property
    def knows_celsius(self) -> bool:
        """Whether `celsius` was measured, on the pack or around it."""
        return self.has_temperature or self.log.filled(self.log.ambient_c) is not None

    @property
    def is_steady(self) -> bool:
        """Tell whether the current jumps too seldom to show the resistance at each charge."""
        jumps = np.abs(np.diff(self.amps)) > 0.1 * np.abs(self.amps).max()
        return bool(jumps.sum() < FEWEST_JUMPS)

    @property
    def interval(self) -> float:
        """The usual seconds between rows."""
        return float(np.median(self.dt[self.dt > 0.0]))

    def some_rows(self, most: int) -> Indices:
        """Choose measured rows at random, so as not to fall in step with a cycle."""
        return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(self.measured))[:most])

    def step_resistance(self) -> float:
        """Return the resistance that changes of current show, or 0 if they show none.

        The last tenth of the charge is left out, since an empty pack's resistance soars.
        """
        early = self.drawn[self.measured][1:] <= 0.9 * self.drawn.max()
        amps, sag = (np.diff(column[self.measured])[early] for column in (self.amps, -self.volts))
        if amps @ sag <= CLEAR_CORRELATION * np.linalg.norm(amps) * np.linalg.norm(sag):
            return 0.0
        return float(amps @ sag / (amps @ amps))

    def rough_ocv(self) -> tuple[Floats, Floats]:
        """Return Ah drawn and the voltage with that resistance's drop put back."""
        volts = self.volts + self.amps * self.step_resistance()
        return self.drawn[self.measured], volts[self.measured]


def make_run(log: Profile, rows: str) -> Run:
    """Prepare a log whose rows are read as `rows`, or say why it cannot be fitted."""
    log = dataclasses.replace(log, rows=rows)
    if log.voltage_v is None:
        raise InputError(
            f'{log.source}: has no voltage; add a voltage_v column, or name it with '
            '--column voltage_v=HEADING'
        )
    # A monitor that has not yet read the pack reports 0 V.
    volts = np.where(log.voltage_v > 0.0, log.voltage_v, np.nan)
    watts = log.watts()
    measured = log.current_a if log.current_a is not None or watts is None else -watts / volts
    if measured is None or (current := log.filled(measured)) is None:
        raise InputError(
            f'{log.source}: has no current, so no discharge to count; add a current_a column'
        )
    amps = 0.0 - current
    dt = np.diff(log.time_s, prepend=log.time_s[0])
    weights = np.isfinite(volts) * np.minimum((dt + np.roll(dt, -1)) / 2.0, LONGEST_WEIGHT)
    if np.count_nonzero(weights) < FEWEST_ROWS:
        raise InputError(
            f'{log.source}: has {np.count_nonzero(weights)} moments with both current and '
            f'voltage; give at least {FEWEST_ROWS}'
        )
    held = amps if rows == 'end' else np.roll(amps, 1)
    drawn = np.cumsum(held * dt) / 3600.0
    if not drawn.any():
        raise InputError(
            f'{log.source}: holds no discharge, since its current is zero throughout; '
            'record the pack under load'
        )
    known = (log.filled(log.temperature_c), log.filled(log.ambient_c))
    room = np.full(len(dt), ROOM_TEMPERATURE)
    celsius = next((column for column in known if column is not None), room)
    return Run(
        log=dataclasses.replace(log, current_a=current, voltage_v=volts),
        dt=dt,
        amps=amps,
        held=held,
        volts=volts,
        celsius=celsius,
        coldness=np.vectorize(coldness)(celsius, ROOM_TEMPERATURE),
        drawn=drawn - drawn.min(),
        weights=weights / weights.sum(),
    )


def without_glitches(run: Run) -> Run:
    """Leave out single readings that jump away and back while the current holds."""
    far = GLITCH * np.nanmedian(run.volts)
    away, back = np.diff(run.volts, prepend=np.nan), np.diff(run.volts, append=np.nan)
    change = np.abs(np.diff(run.amps, prepend=np.nan))
    holds = np.fmin(change, np.roll(change, -1)) < GLITCH * np.abs(run.amps).max()
    is_glitch = holds & (away * back < 0.0) & (np.minimum(np.abs(away), np.abs(back)) > far)
    if not 0 < is_glitch.sum() < MOST_GLITCHES * run.measured.sum():
        return run
    return without_voltages(run, is_glitch)


def without_voltages(run: Run, unwanted: NDArray[np.bool_]) -> Run:
    """Return the run as if the voltage had not been measured in some rows."""
    log = dataclasses.replace(run.log, voltage_v=np.where(unwanted, np.nan, run.volts))
    return make_run(log, log.rows)


def discharges(run: Run) -> bool:
    """Tell whether a log takes out more than a sensor's offset during a charge would show."""
    taken = run.drawn - np.minimum.accumulate(run.drawn)
    return bool(taken.max() > 0.02 * run.drawn.max())


def shows_the_cold(runs: list[Run]) -> bool:
    """Tell whether the logs give a temperature law. Slight self-heating passes for much else."""
    apart = np.ptp([run.weights @ run.celsius for run in runs])
    swing = max(np.ptp(run.celsius) for run in runs)
    return bool(apart >= SEVERAL_TEMPERATURES or swing >= WIDE_SWING)
