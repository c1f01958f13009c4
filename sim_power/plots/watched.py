"""The plots of `demo` and `monitor`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path
from typing import Any

from sim_power.demo.history import History
from sim_power.plots.figures import EXTRA_COLOURS, plain, saved_figure, shade, shade_shed

LINE, DOCKED, WAITING, FLAT = 'tab:blue', 'tab:green', 'tab:orange', 'tab:red'
SIMULATED = 'Simulated time (s)'


def plot_robot(
    history: History,
    path: str | Path,
    title: str,
    reserve: float | None = None,
    xlabel: str = SIMULATED,
) -> None:
    with saved_figure(path) as figure:
        points = history.points
        time, sources = [point.time for point in points], points[-1].sources_wh if points else {}
        panels = {
            'Charge (%)': [100.0 * point.percentage for point in points],
            'Voltage (V)': [point.voltage for point in points],
            'Current (A)': [point.current for point in points],
        }
        rows = figure.subplots(len(panels) + bool(sources), sharex=True)
        for axes, (label, values) in zip(rows, panels.items(), strict=False):
            axes.plot(time, values, color=LINE, linewidth=1.2)
            axes.set_ylabel(label)
            shade(axes, history.docked, DOCKED, 'docked')
        rows[0].set(ylim=(0, 102), title=plain(title))
        _draw_reserve(rows[0], reserve)
        if points:
            _draw_system(history, rows[0], rows[-1])
        if rows[0].get_legend_handles_labels()[0]:
            rows[0].legend(loc='best')
        rows[-1].set(xlabel=xlabel, xlim=(0, max(time, default=0.0) or 1.0))


def plot_fleet(
    histories: Mapping[str, History],
    path: str | Path,
    title: str,
    reserve: float | None = None,
    xlabel: str = SIMULATED,
) -> None:
    from matplotlib.patches import Patch

    with saved_figure(path, (9.0, 4.0 + 0.17 * len(histories))) as figure:
        ratios = {'height_ratios': [2.5, 1.0 + 0.17 * len(histories)]}
        charge, lanes = figure.subplots(2, sharex=True, gridspec_kw=ratios)
        end = max(history.points[-1].time for history in histories.values()) or 1.0
        for row, history in enumerate(histories.values()):
            stranded = history.stranded_at
            color, alpha = (LINE, 0.45) if stranded is None else (FLAT, 1.0)
            percent = [100.0 * point.percentage for point in history.points]
            time = [point.time for point in history.points]
            charge.plot(time, percent, color=color, alpha=alpha, linewidth=1.0)
            bars = {DOCKED: history.docked, WAITING: history.queued}
            bars[FLAT] = [] if stranded is None else [(stranded, end)]
            for color, spans in bars.items():
                lanes.broken_barh([(a, b - a) for a, b in spans], (row - 0.4, 0.8), color=color)
        charge.set(ylabel='Charge (%)', ylim=(-2, 102), title=plain(title))
        _draw_reserve(charge, reserve)
        if reserve is not None:
            charge.legend(loc='best')
        lanes.set_yticks(range(len(histories)), [plain(name.strip('/')) for name in histories])
        lanes.set(xlabel=xlabel, xlim=(0, end), ylim=(len(histories) - 0.4, -0.6))
        names = {DOCKED: 'charging', WAITING: 'in the queue', FLAT: 'stranded'}
        if not any(history.queued for history in histories.values()):
            del names[WAITING]
        handles = [Patch(color=color, label=name) for color, name in names.items()]
        lanes.legend(
            handles=handles, loc='lower center', bbox_to_anchor=(0.5, 1), ncol=3, frameon=False
        )


def _draw_system(history: History, charge: Any, power: Any) -> None:
    for name, colour in zip(history.points[-1].packs, cycle(EXTRA_COLOURS)):
        known = [point for point in history.points if name in point.packs]
        time, percent = [p.time for p in known], [100.0 * p.packs[name] for p in known]
        charge.plot(time, percent, color=colour, linewidth=1.0, label=plain(name), zorder=1.9)
    shade_shed(charge, history.shed)
    for name, colour in zip(history.points[-1].sources_wh, cycle(EXTRA_COLOURS)):
        means = history.source_watts(name)
        time, watts = [t for t, _ in means], [value for _, value in means]
        power.plot(time, watts, color=colour, drawstyle='steps-pre', label=plain(name))
        power.set_ylabel('Sources (W)')
        power.axhline(0.0, color='0.6', linewidth=0.5)
        power.legend(loc='best')


def _draw_reserve(axes: Any, reserve: float | None) -> None:
    if reserve is not None:
        axes.axhline(100.0 * reserve, color=FLAT, linestyle='--', linewidth=1.0, label='reserve')
