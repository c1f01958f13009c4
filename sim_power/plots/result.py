"""The picture of a run: charge, voltage, power and temperature over time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.logs.profile import Floats, Profile
from sim_power.planning.results import ProfileRun
from sim_power.planning.trace import Trace
from sim_power.plots.figures import EXTRA_COLOURS, plain, saved_figure, shade, shade_shed
from sim_power.plots.route import draw_route

STRETCHES = 2000
FEW_POINTS = 100
MOST_SHADED = 500
MODEL, MEASURED, ALARM, DOCK = 'tab:blue', '0.6', 'tab:red', 'tab:green'


def plot_result(run: ProfileRun, path: str | Path) -> None:
    """Draw a run, beside its route if it has one."""
    profile, summary, trace = run.profile, run.summary, run.system_trace
    duration = summary['duration_s']
    unit, name = (3600, 'h') if duration >= 7200 else (60, 'min') if duration >= 300 else (1, 's')

    def points(time: Floats, values: Floats, scale: float = 1.0) -> tuple[Floats, Floats]:
        kept = _peaks(values)
        return (time[kept] - profile.time_s[0]) / unit, values[kept] * scale

    panels = {'percentage': 'Charge (%)', 'voltage_v': 'Voltage (V)', 'power_w': 'Power out (W)'}
    is_joint = trace and trace.pack_names and not trace.shown
    if not np.isnan(summary['max_temperature_c']):
        panels['temperature_c'] = 'Hottest pack (°C)' if is_joint else 'Temperature (°C)'
    time, steps = run.trace('time_s'), 'steps-post' if profile.rows == 'start' else 'steps-pre'
    curves = {c: points(time, run.trace(c), 100 if c == 'percentage' else 1) for c in panels}
    with saved_figure(path, (13.0 if run.route else 9.0, 1.0 + 1.9 * len(panels))) as page:
        figure: Any = page  # or the half of it that is beside the route
        if run.route:
            above, figure = figure.subfigures(1, 2)
            draw_route(above.subplots(), run.route, summary, time, run.trace('percentage'))
        axes = dict(zip(panels, figure.subplots(len(panels), sharex=True), strict=True))
        for column, label in panels.items():
            style = steps if column == 'power_w' else 'default'
            axes[column].plot(*curves[column], color=MODEL, lw=1.0, drawstyle=style)
            axes[column].set_ylabel(label)
        charge, voltage = axes['percentage'], axes['voltage_v']
        if profile.voltage_v is not None and summary['voltage_rows']:
            voltage.lines[0].set_label(f'simulated, {summary["voltage_rmse_v"] * 1e3:.1f} mV RMSE')
            at, volts = points(profile.time_s, profile.voltage_v)
            at, volts = at[~np.isnan(volts)], volts[~np.isnan(volts)]
            style = 'o' if len(at) < FEW_POINTS else '-'
            voltage.plot(at, volts, style, color=MEASURED, ms=4, zorder=1.9, label='measured')
        if trace:
            _draw_trace(trace, charge, axes['power_w'], unit)
        shed = (each for each in summary.get('shed', {}).items() if each[1]['seconds'])
        shade_shed(charge, {name: _spans(each['times_s'], duration, unit) for name, each in shed})
        shade(charge, (span / unit for span in _docked_spans(profile, summary)), DOCK, 'docked')
        if 'outages' in summary:
            shade(charge, _spans(run.outage_times, duration, unit), ALARM, 'no power', alpha=0.25)
        if 'reserve' in summary:
            charge.axhline(summary['reserve'] * 100, color=ALARM, ls='--', lw=1, label='reserve')
        if summary['ended_by'] != 'profile':
            ending = 'ended by ' + summary['ended_by'].replace('_', ' ')
            if 'stopped_by' in summary:
                ending = plain(f'ends, as {summary["stopped_by"]} is shed')
            charge.axvline(duration / unit, color=ALARM, lw=1, label=ending)
        charge.set_ylim(0, 104)
        charge.set_title(plain(Path(profile.source).name), loc='left')
        figure.axes[-1].set_xlabel(f'Time ({name})')
        for panel in (charge, voltage, axes['power_w']):
            if panel.get_legend_handles_labels()[0]:
                panel.legend(loc='lower right', bbox_to_anchor=(1, 0.97), ncols=4, frameon=False)


def _draw_trace(trace: Trace, charge: Any, power: Any, unit: float) -> None:
    """Add each pack's charge, and what each source gave."""

    def draw(panel: Any, values: Floats, colour: str, label: str) -> None:
        kept = _peaks(values)
        time = trace.seconds[kept] / unit
        panel.plot(time, values[kept], color=colour, lw=1.0, label=plain(label), zorder=1.9)

    for name, colour in zip(trace.pack_names, cycle(EXTRA_COLOURS)):
        charge.lines[0].set_label(trace.shown or 'bank')
        if name != trace.shown:
            draw(charge, 100.0 * trace.pack_percentage(name), colour, name)
    for name, colour in zip(trace.sources, cycle(EXTRA_COLOURS)):
        power.lines[0].set_label('battery')
        draw(power, trace.source_watts(name), colour, name)


def _spans(times: list[float], end: float, unit: float) -> Iterator[tuple[float, float]]:
    """Pair the times at which something went off and on in turn."""
    edges = np.array([*times, end][: 2 * MOST_SHADED]) / unit
    return zip(edges[::2], edges[1::2], strict=False)


def _peaks(values: Floats) -> list[int]:
    """Return the indices of each stretch's lowest and highest value, so that no peak is lost."""
    width = max(len(values) // STRETCHES, 1)
    kept = {0, len(values) - 1}
    for start in range(0, len(values), width):
        stretch = values[start : start + width]
        if not np.isnan(stretch).all():
            kept.update((start + int(np.nanargmin(stretch)), start + int(np.nanargmax(stretch))))
    return sorted(kept)


def _docked_spans(profile: Profile, summary: Mapping[str, Any]) -> list[Floats]:
    """Return when each stay on a dock began and ended, in seconds from the start."""
    end = summary['duration_s']
    if profile.docked is None:
        return []
    lasting = profile.docked[:-1] if profile.rows == 'start' else profile.docked[1:]
    edges = profile.time_s[np.diff(lasting, prepend=False, append=False)] - profile.time_s[0]
    laps = int(summary.get('laps', 0)) + 1
    if not 0 < len(edges) * laps <= 2 * MOST_SHADED:
        return []
    spans = (
        span + lap * profile.duration_s for lap in range(laps) for span in edges.reshape(-1, 2)
    )
    return [np.minimum(span, end) for span in spans if span[0] < end]
