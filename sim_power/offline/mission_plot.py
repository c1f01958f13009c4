"""The picture of a run: charge, voltage, power and temperature over time."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sim_power.offline.figures import plain, saved_figure
from sim_power.offline.profile import Floats
from sim_power.offline.results import Result

BINS = 2000
MOST_SHADED = 500
MODEL, MEASURED, ALARM, DOCK = 'tab:blue', '0.6', 'tab:red', 'tab:green'


def plot_mission(result: Result, path: str | Path) -> None:
    profile, summary = result.profile, result.summary
    duration = summary['duration_s']
    unit, name = (3600, 'h') if duration >= 7200 else (60, 'min') if duration >= 300 else (1, 's')
    time, rows = ((t - profile.time_s[0]) / unit for t in (result.trace('time_s'), profile.time_s))
    panels = {'percentage': 'Charge (%)', 'voltage_v': 'Voltage (V)', 'power_w': 'Power out (W)'}
    if not np.isnan(summary['max_temperature_c']):
        panels['temperature_c'] = 'Temperature (°C)'
    steps = {'start': 'steps-post', 'end': 'steps-pre'}[profile.rows]
    with saved_figure(path, (9.0, 1.0 + 1.9 * len(panels))) as figure:
        axes = dict(zip(panels, figure.subplots(len(panels), sharex=True), strict=True))
        charge, voltage = axes['percentage'], axes['voltage_v']
        if profile.voltage_v is not None:
            known = ~np.isnan(profile.voltage_v)
            style: dict[str, Any] = {'marker': 'o', 'linestyle': ''} if known.sum() < 100 else {}
            measured = _thinned(rows[known], profile.voltage_v[known])
            voltage.plot(*measured, color=MEASURED, markersize=4, label='measured', **style)
        for column, label in panels.items():
            values = result.trace(column) * (100.0 if column == 'percentage' else 1.0)
            line = {'drawstyle': steps} if column == 'power_w' else {}
            (curve,) = axes[column].plot(*_thinned(time, values), color=MODEL, lw=1.1, **line)
            axes[column].set_ylabel(label)
            if column == 'voltage_v' and profile.voltage_v is not None:
                curve.set_label(f'simulated, {summary["voltage_rmse_v"] * 1e3:.1f} mV RMSE')
        for number, (start, end) in enumerate(_docked_spans(result, rows, float(time[-1]))):
            charge.axvspan(start, end, color=DOCK, alpha=0.15, lw=0, label='_' * number + 'docked')
        if 'reserve' in summary:
            charge.axhline(summary['reserve'] * 100, color=ALARM, ls='--', lw=1, label='reserve')
        if summary['ended_by'] != 'profile':
            ending = 'ended by ' + summary['ended_by'].replace('_', ' ')
            charge.axvline(time[-1], color=ALARM, lw=1, label=ending)
        charge.set_ylim(0, 104)
        charge.set_title(plain(Path(profile.source).name), loc='left')
        figure.axes[-1].set_xlabel(f'Time ({name})')
        for panel in (charge, voltage):
            if panel.get_legend_handles_labels()[0]:
                panel.legend(loc='lower right', bbox_to_anchor=(1, 0.97), ncols=3, frameon=False)


def _thinned(time: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Keep the lowest and highest point of each stretch, so that no peak is lost."""
    width = len(time) // BINS
    if width < 3:
        return time, values
    bins = values[: len(values) // width * width].reshape(-1, width)
    starts = width * np.arange(len(bins))
    tail = np.arange(bins.size - 1, len(values))
    kept = np.unique(np.concatenate([[0], starts + bins.argmin(1), starts + bins.argmax(1), tail]))
    return time[kept], values[kept]


def _docked_spans(result: Result, rows: Floats, end: float) -> list[tuple[float, float]]:
    docked = result.profile.docked
    if docked is None:
        return []
    lasting = docked[:-1] if result.profile.rows == 'start' else docked[1:]
    edges = rows[np.diff(lasting, prepend=False, append=False)].reshape(-1, 2)
    laps = int(result.summary.get('laps', 0)) + 1
    if len(edges) * laps > MOST_SHADED:
        return []
    spans = (span + lap * rows[-1] for lap in range(laps) for span in edges)
    return [(start, min(stop, end)) for start, stop in spans if start < end]
