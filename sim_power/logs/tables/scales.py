"""Settling what the headings leave open: which column is the time, and the columns' units."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.checks import gauge_fall, is_coarse
from sim_power.logs.profile import Floats
from sim_power.logs.tables import units
from sim_power.logs.tables.choice import STEP_TIME, are_seconds_and_nanoseconds, name_of
from sim_power.logs.tables.cleaning import FEW_ROWS
from sim_power.logs.tables.counters import Tally
from sim_power.logs.tables.headings import CHOSEN, read_heading, stated_unit
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.logs.tables.vocabulary import CURRENT, DATE, LOADS, PERCENTAGE, POWER, TIME, VOLTAGE

HOUR, DAY, YEAR = 3600.0, 86400.0, 365 * 86400.0
UNIX_TIMES = (9.5e8, 4.1e9)  # the years 2000 to 2099
SERIAL_DAYS = (36_526, 73_051)  # what spreadsheets store for the same years
TIME_UNITS = ('s', 'ms', 'us', 'ns', 'min', 'h', 'days')
CURRENT_UNITS = ('a', 'ma', 'ca')
WHOLE_MINUTES = (60, 120, 300, 600, 900, 1800, 3600)
FASTEST_FALL = 1e-3  # of the voltage in a second, under a steady load
FASTEST_DRAIN = 1 / 240  # of the charge in a second
SHORTEST_MISSION = 600.0  # s; fewer may be minutes or hours, where no voltage tells
SHORTEST_LOG = 10.0  # seconds, where the unit is in doubt
MOST_VOLTS, MOST_MILLIAMPS = 1000.0, 1e5
LOWEST_CELL = 2400.0  # mV; fewer may be the hundredths of a pack's volts
MOST_WATTS, WARMEST = 1e5, 60.0  # of a column with no unit
SAME_DURATION = 0.02


def usable_clocks(rows: Rows) -> list[Series]:
    """Return the columns in which time runs forward throughout, the most trusted first."""
    clocks = sorted(_joined(rows.of(TIME, DATE)), key=_by_heading)
    faults = {}
    for clock in clocks:
        if clock.column.name == STEP_TIME and _may_restart(clock.values):
            clock.values = _across_steps(clock.values)
        faults[clock] = _fault(rows, clock)
    usable = sorted((clock for clock in clocks if not faults[clock]), key=_by_values)
    if not usable:
        raise faults[clocks[0]] or InputError()
    if usable[0] is not clocks[0]:
        text = f'{usable[0].heading} is read as the time, as {clocks[0].heading} cannot be it'
        rows.warn(Notice('time_column_chosen', rows.source, text))
    return usable


def time_flag(series: Series, stem: str = 'time') -> str:
    """Return the flag that makes a column the time, in the unit that it states."""
    column = series.column
    if series.clock or not column.unit:
        return column.flag(stem)
    return column.flag(stem + name_of(column).removeprefix('time'))


def _by_heading(series: Series) -> tuple[bool, int, bool]:
    column = series.column
    return column.quantity == DATE, column.rank, not (column.unit or series.clock)


def _by_values(series: Series) -> tuple[bool, bool]:
    """A step's clock that restarts may look like one that passes midnight."""
    return bool(series.clock and series.clock.passed_midnight), is_coarse(series.values)


def _joined(clocks: list[Series]) -> list[Series]:
    """Add a ROS stamp's nanoseconds to its seconds."""
    for whole in clocks:
        for part in clocks:
            is_pair = are_seconds_and_nanoseconds(whole.column, part.column)
            if is_pair and whole.column.factor == 1.0 and not (part.values >= 1e9).any():
                whole.values = whole.values + part.in_our_unit()
                return [clock for clock in clocks if clock is not part]
    return clocks


def _may_restart(time: Floats) -> bool:
    """Tell a step's clock from rows that are sorted with the newest first."""
    return bool((np.diff(time) > 0).any())


def _across_steps(time: Floats) -> Floats:
    """Count on from a step's last row where its clock restarts."""
    restarts = np.diff(time, prepend=time[:1]) < 0
    earlier: Floats = np.cumsum(np.roll(time, 1) * restarts)
    return time + earlier


def _fault(rows: Rows, series: Series) -> InputError | None:
    time, heading = series.values, series.column.heading
    if (gaps := np.isnan(time)).any():
        place = rows.where(int(gaps.argmax()))
        return InputError(f'{place}: {heading} has no time; fill it in, or delete the row')
    if (back := np.diff(time) < 0).any():
        row = int(back.argmax()) + 1
        if rows.is_first_of_a_sheet(row):
            return InputError(
                f'{rows.where(row)}: does not go on from the sheet before; '
                f'choose one with {caller.option("sheet", "NAME")}'
            )
        fix = 'sort the rows by time, or split the file where its clock restarts'
        is_dated = series.clock and series.clock.has_dates
        if _may_restart(time) and not is_dated and series.column.name != STEP_TIME:
            fix += f'; if it restarts at each step, give {time_flag(series, STEP_TIME)}'
        return InputError(
            f'{rows.where(row)}: {heading} is {time[row - 1] - time[row]:.6g} under the row '
            f'above, so time runs backwards; {fix}'
        )
    if len(time) < 2 or time[0] == time[-1]:
        return InputError(
            f'{rows.source}: no time passes in its {len(time)} row(s); '
            'give a row for the start and one for the end'
        )
    return None


class Guess(NamedTuple):
    """The units that a column may be in, and the reason to give if there is just one."""

    units: list[str]
    reason: str = ''
    is_sure: bool = False  # whether not even a counter may overrule it


def settle_units(rows: Rows, clocks: Sequence[Series], is_mission: bool) -> None:
    """Give a unit to the first clock, the current and the voltage, or refuse the log."""
    time, current, voltage = clocks[0], rows.one(CURRENT), rows.one(VOLTAGE)
    times = _time_units(rows, clocks, is_mission)
    in_millivolts = voltage is not None and _settle_voltage(rows, voltage)
    if current:
        _settle_with_current(rows, time, times, current, in_millivolts)
    else:
        _adopt(rows, time, times)
    _compare_clocks(rows, clocks)
    _check_unitless(rows)


def _check_unitless(rows: Rows) -> None:
    """Take watts and degrees Celsius, unless a pack could hardly give them."""
    voltage = rows.one(VOLTAGE)
    for series in rows.of(POWER, 'temperature_c', 'ambient_c'):
        if series.column.unit or series.column.rank == CHOSEN:
            continue
        usual = np.nanpercentile(np.abs(series.values), 90)
        if series.column.quantity != POWER:
            options = ['c', 'f'] if usual > WARMEST else ['c']
        elif rows.one(CURRENT):
            continue  # it is read only where the current confirms it
        else:
            most = (
                _most_amps(voltage) * np.nanmedian(voltage.in_our_unit()) if voltage else MOST_WATTS
            )
            is_raw = bool(voltage) and _is_raw(series) and usual > most / 10
            options = ['w', 'mw'] if usual > most or is_raw else ['w']
        _adopt(rows, series, Guess(options))


def _most_amps(voltage: Series | None) -> float:
    """Only a pack of a car's voltage gives hundreds of amperes for long, and one cell far less."""
    volts = np.nanmedian(voltage.in_our_unit()) if voltage else np.inf
    return 50.0 if volts < 5.0 else 200.0 if volts < 100.0 else 1000.0


def _is_raw(series: Series) -> bool:
    """Tell whole numbers that are large, as a logger writes them in a small unit."""
    sizes = np.abs(series.values[~np.isnan(series.values)])
    return len(sizes) > FEW_ROWS and not (sizes % 1).any() and np.percentile(sizes, 90) >= 20


def _settle_with_current(
    rows: Rows, time: Series, times: Guess, current: Series, in_millivolts: bool
) -> None:
    amps, was_stated = _current_units(rows, current, in_millivolts), bool(current.column.unit)
    # A logger that leaves its milliseconds unmarked may do the same with milliamperes.
    is_bare = not (time.clock or stated_unit(time.column.heading) or _unix_unit(time))
    is_bare &= time.column.rank == CHOSEN or not time.column.unit
    is_fine = is_bare and all(_factor(time, unit) < 1.0 for unit in times.units)
    if is_fine and amps == Guess(['a']) and np.percentile(np.abs(current.values), 90) >= 20:
        amps = Guess(['a', 'ma'])
    tally = Tally(rows, time.values, current.values)
    if fits := _by_counter(tally, time, times, current, amps):
        reason = f'as {tally.largest.heading} shows'
        times, amps = (Guess(list(dict.fromkeys(fit[i] for fit in fits)), reason) for i in (0, 1))
    _adopt(rows, time, times)
    _adopt(rows, current, amps)
    # A counter goes with the current that the user has passed over, if there is one.
    others = filter(None, map(read_heading, rows.unread.values() if CURRENT in rows.named else ()))
    coulombs = _factor(time, time.column.unit) * abs(current.column.factor)
    is_off = not fits or tally.has_drawn_more(coulombs)
    if tally.totals and is_off and all(other.quantity != CURRENT for other in others):
        _report_counter(rows, tally, time, current, coulombs)
    # A logger that counts in hundredths of an ampere may count volts so too.
    voltage = rows.one(VOLTAGE)
    if amps.units == ['ca'] and not was_stated and voltage and voltage.column.rank != CHOSEN:
        _adopt(rows, voltage, Guess(['cv', 'mv'] if np.nanmax(voltage.values) > 100 else ['v']))


def _factor(series: Series, unit: str) -> float:
    known = series.column.known_units or units.SECONDS
    return 1.0 if series.clock else known.get(unit, (1.0, 0.0))[0]


def _is_stated(series: Series) -> bool:
    return bool(series.clock or (series.column.unit and not units.is_clock(series.column.unit)))


def _adopt(rows: Rows, series: Series, guess: Guess) -> None:
    column, (candidates, reason, _) = series.column, guess
    if column.quantity == DATE:
        column = column._replace(quantity=TIME)
    names = [name_of(column, unit) for unit in candidates]
    if len(names) > 1:
        problem = "may hold seconds or a spreadsheet's days"
        if 'days' not in candidates or len(names) > 2:
            problem = 'has no unit, and its values do not show one'
        flags = ' or '.join(map(column.flag, names))
        raise InputError(f'{rows.place}: {series.heading} {problem}; give {flags}')
    if series.clock or (_is_stated(series) and candidates[0] == column.unit):
        return
    factor = np.copysign(_factor(series, candidates[0]), column.factor)
    series.column = column._replace(unit=candidates[0], factor=float(factor))
    fault = 'is not in the unit that it states' if column.unit else 'has no unit'
    text = f'{series.heading} {fault}; it is read as {names[0]}' + (reason and f', {reason}')
    rows.warn(Notice('unit_assumed', rows.source, text))


def _time_units(rows: Rows, clocks: Sequence[Series], is_mission: bool) -> Guess:
    series, time = clocks[0], clocks[0].values
    if _is_stated(series):
        return Guess([series.column.unit], is_sure=True)
    if _is_packed_clock(time):
        raise InputError(
            f'{rows.place}: {series.heading} seems to hold clock times as hhmmss; write them with '
            'colons, as 08:30:00 or 2026-03-01T08:30:00'
        )
    span = time[-1] - time[0]
    for other in clocks[1:]:
        if duration := _known_duration(other):
            for unit in TIME_UNITS:
                if abs(span * _factor(series, unit) - duration) <= 0.2 * duration:
                    return Guess([unit], f'as {other.heading} shows', is_sure=True)
    if unix := _unix_unit(series):
        return Guess([unix], 'since 1970', is_sure=True)
    is_serial = SERIAL_DAYS[0] < time[0] < time[-1] < min(time[0] + 31, SERIAL_DAYS[1])
    if is_serial or series.column.unit:
        return Guess(['s', 'days'])
    is_brief = is_mission and span <= SHORTEST_MISSION and not rows.of(VOLTAGE, PERCENTAGE)
    if is_brief or _falls_too_fast(rows, span):
        return Guess(['s', 'min', 'h'])
    fitting = _plausible_units(time, bool(rows.of(VOLTAGE, CURRENT)))
    return Guess(fitting, f'so that the log lasts {span * _factor(series, fitting[0]):.6g} s')


def _is_packed_clock(time: Floats) -> bool:
    """Tell numbers that go from 59 to 100, as 08:30:59 and 08:31:00 do without their colons."""
    steps, is_new_minute = np.diff(time), np.diff(time // 100) > 0
    if (time % 100 >= 60).any() or not 2 <= is_new_minute.sum() < len(steps) / 2:
        return False
    return bool(abs(np.median(steps[is_new_minute]) - 40 - np.median(steps[~is_new_minute])) <= 1)


def _plausible_units(time: Floats, is_measured: bool) -> list[str]:
    """Take seconds, unless a logger's whole numbers would then span days or come minutes apart."""
    span, step, is_long = time[-1] - time[0], _usual_step(time), len(time) >= LOGGED_ROWS
    is_counted = not (time % 1).any() and step not in WHOLE_MINUTES
    is_slow = span > DAY or (step >= 100 and len(time) > FEW_ROWS / 2)
    is_odd = (is_measured or is_long) and is_slow and (is_counted or step > HOUR)
    if not is_odd and span <= YEAR:
        return ['s']
    fitting = ['s'] if step <= HOUR and span <= YEAR / 4 else []
    small = {unit: units.SECONDS[unit][0] for unit in ('ms', 'us', 'ns')}
    paced = [unit for unit, factor in small.items() if 5e-4 <= step * factor <= 60.0]
    fitting += [unit for unit in paced if span * small[unit] >= SHORTEST_LOG]
    return fitting or paced or (['s'] if span <= YEAR else ['s', 'ms', 'us', 'ns'])


def _usual_step(time: Floats) -> float:
    steps = np.diff(time[:100_000])
    return float(np.median(steps[steps > 0])) if steps.any() else float(time[-1] - time[0])


def _unix_unit(series: Series) -> str | None:
    step = _usual_step(series.values)
    for unit in ('s', 'ms', 'us', 'ns'):
        factor = _factor(series, unit)
        if UNIX_TIMES[0] < series.values[0] * factor < UNIX_TIMES[1] and step * factor <= HOUR:
            return unit
    return None


def _known_duration(series: Series) -> float | None:
    unit = series.column.unit if _is_stated(series) else _unix_unit(series)
    if unit is None or (series.clock and series.clock.passed_midnight):
        return None
    return float(series.values[-1] - series.values[0]) * _factor(series, unit)


def _falls_too_fast(rows: Rows, seconds: float) -> bool:
    """Tell whether the charge or the voltage falls further than it can in so few seconds."""
    voltage, loads, gauge = rows.one(VOLTAGE), rows.of(*LOADS), rows.one(PERCENTAGE)
    if gauge and gauge_fall(gauge.values) > max(0.02, FASTEST_DRAIN * seconds):
        return True
    if not (voltage and loads) or len(volts := voltage.values[voltage.values > 0]) < 20:
        return False
    load = loads[0].values
    tenth = len(volts) // 10
    change = abs(np.median(volts[:tenth]) / np.median(volts[-tenth:]) - 1.0)
    jumps = (np.abs(np.diff(load)) > 0.1 * np.abs(load).max()).sum()
    if jumps > 2:  # then compare the two ends under the same load
        load = np.nan_to_num(load[voltage.values > 0])
        terms = np.c_[np.ones(len(volts)), np.linspace(0.0, 1.0, len(volts)), load]
        fitted = np.linalg.lstsq(terms[:: tenth // 1000 + 1], volts[:: tenth // 1000 + 1], None)[0]
        change = (abs(fitted[1]) - abs(fitted[2] * load.mean()) / 2.0) / volts.mean()
    return bool(change > max(0.01, FASTEST_FALL * seconds) and (jumps > 2 or load[0] != 0))


def _settle_voltage(rows: Rows, voltage: Series) -> bool:
    """Return whether the values had to be millivolts or less, whatever the heading says."""
    column = voltage.column
    is_open = not column.unit or (column.rank >= 0 and column.factor == 1.0)
    usual = np.nanmedian(voltage.in_our_unit())
    unit, least = ('uv', 1e3 * MOST_VOLTS) if usual > 1e3 * MOST_VOLTS else ('mv', MOST_VOLTS)
    if is_open and usual > MOST_VOLTS:
        candidates = [unit, 'cv'] if usual < LOWEST_CELL else [unit]
        _adopt(rows, voltage, Guess(candidates, f'as its values are over {least:,.0f}'))
        return True
    if usual > 100 * MOST_VOLTS or (usual > MOST_VOLTS and column.rank != CHOSEN):
        other = '' if usual > 100 * MOST_VOLTS else f', or if it is, {column.flag(name_of(column))}'
        instead = ' instead' if column.rank == CHOSEN else ''
        raise InputError(
            f'{rows.place}: {voltage.heading} is about {usual:,.0f} V as read; give '
            f'{column.flag(name_of(column, unit))}{instead}{other}'
        )
    if not column.unit and usual > 100 and _is_raw(voltage):
        _adopt(rows, voltage, Guess(['v', 'cv']))
    _adopt(rows, voltage, Guess([column.unit or 'v']))
    return False


def _current_units(rows: Rows, current: Series, in_millivolts: bool) -> Guess:
    if current.column.unit:
        return Guess([current.column.unit], is_sure=True)
    sizes, voltage, power = np.abs(current.values), rows.one(VOLTAGE), rows.one(POWER)
    if voltage and power and power.column.unit:
        product = np.nansum(sizes * voltage.in_our_unit())
        watts = np.nansum(np.abs(power.in_our_unit()))
        for unit in CURRENT_UNITS:
            if 0.8 * watts < product * _factor(current, unit) < 1.25 * watts:
                return Guess([unit], f'as {power.heading} shows')
    usual = np.percentile(sizes, 90)
    if usual > MOST_MILLIAMPS:
        return Guess(['ma', 'ua'])
    is_whole = _is_raw(current) and (bool(voltage) or len(np.unique(sizes[:1000])) > 10)
    if usual > _most_amps(voltage) or (in_millivolts and usual >= 20) or is_whole:
        is_fine = in_millivolts or bool(voltage and _is_raw(voltage))
        return Guess(list(CURRENT_UNITS[: 3 if is_fine else 2]))
    return Guess(['a'])


def _by_counter(
    tally: Tally, time: Series, times: Guess, current: Series, amps: Guess
) -> list[tuple[str, str]]:
    """Return the units of time and current that a counter allows, the plausible ones if any."""
    fits = [
        (t, a)
        for t in (times.units if times.is_sure else TIME_UNITS)
        for a in (amps.units if amps.is_sure else CURRENT_UNITS)
        if tally.agrees(_factor(time, t) * _factor(current, a))
    ]
    fits = [fit for fit in fits if fit[0] in times.units] or fits
    return [fit for fit in fits if fit[1] in amps.units] or fits


def _report_counter(
    rows: Rows, tally: Tally, time: Series, current: Series, coulombs: float
) -> None:
    counter = tally.largest
    problem = (
        f'{counter.heading} counts {tally.totals[counter]:.4g} Ah, but {current.heading} '
        f'passes {tally.passed(coulombs):.4g} Ah'
    )
    is_prefix = tally.agrees(coulombs * 1e3) or tally.agrees(coulombs * 1e-3)
    if is_prefix and current.column.rank != CHOSEN:
        fix = 'correct its heading'
        if abs(current.column.factor) == 1.0:
            fix = f'give {current.column.flag(name_of(current.column, "ma"))}'
        raise InputError(
            f'{rows.place}: {problem}, so a unit is wrong; check that of {time.heading}, or if it '
            f"is the current's, {fix}"
        )
    flag = caller.column(counter.column.quantity, '')
    fix = f'check the units and that no rows are missing, or to go by the current, give {flag}'
    rows.warn(Notice('counter_disagrees', rows.source, problem, fix))


def _compare_clocks(rows: Rows, clocks: Sequence[Series]) -> None:
    time = clocks[0]
    if time.clock and time.clock.passed_midnight:
        text = f'{time.heading} is taken to pass midnight'
        rows.warn(Notice('passes_midnight', rows.source, text, 'add dates if it does not'))
    duration = float(time.values[-1] - time.values[0]) * _factor(time, time.column.unit)
    if time.column.rank == CHOSEN:
        return
    if duration > 3 * YEAR and rows.one(VOLTAGE) and not time.clock:
        raise InputError(
            f'{rows.place}: was measured for {duration / YEAR:.0f} years by {time.heading}; '
            f'correct its unit, or if it is right, give {time_flag(time)}'
        )
    # A simulation's own clock need not keep pace with the wall's, nor a flight's with the log's.
    for other in () if time.column.name in ('header_stamp', 'sim_time') else clocks[1:]:
        lasts = _known_duration(other)
        if not lasts or re.match('fl(y|ight)', other.column.name):
            continue
        tick = lasts * _usual_step(other.values) / (other.values[-1] - other.values[0])
        if abs(lasts - duration) > max(
            SAME_DURATION * duration, 2.0, tick * is_coarse(other.values)
        ):
            raise InputError(
                f'{rows.place}: {time.heading} spans {duration:.6g} s, but {other.heading} spans '
                f'{lasts:.6g} s; give {time_flag(time)} or {time_flag(other)}'
            )
