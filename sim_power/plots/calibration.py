"""The picture of a calibration: measured and predicted power, and each log's error."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.fit.consumers.calibration import Calibration
from sim_power.fit.consumers.samples import Judged
from sim_power.plots.figures import plain, saved_figure

MOST_TRACES, MOST_NAMED = 6, 40
MOST_POINTS = 20_000


def plot_calibration(found: Calibration, path: str | Path) -> None:
    worst = sorted(found.logs, key=lambda log: -abs(log.error))[:MOST_TRACES]
    shown = [log for log in found.logs if any(log is each for each in worst)]
    with saved_figure(path, (12.0, max(6.5, 1.0 + 1.35 * len(shown)))) as figure:
        halves = figure.add_gridspec(1, 2, width_ratios=(3, 2))
        left, right = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        panels = left.subplots(len(shown), squeeze=False)[:, 0]
        for axes, log in zip(panels, shown, strict=True):
            _trace(axes, log)
        panels[0].legend(loc='lower right', bbox_to_anchor=(1, 0.95), ncols=2, frameon=False)
        some = (
            f'; the {len(shown)} logs that are furthest off' if len(found.logs) > len(shown) else ''
        )
        panels[-1].set_xlabel(f'Time (s){some}')
        above, below = right.subplots(2)
        _against(above, found.logs)
        _errors(below, found)


def _trace(axes: Any, log: Judged) -> None:
    sample = log.sample
    every = slice(None, None, len(log.watts) // MOST_POINTS + 1)
    time = sample.means(sample.track.time[:-1])[every]
    axes.plot(time, sample.measured[every], color='0.6', lw=1.4, label='measured')
    axes.plot(time, log.watts[every], color='tab:blue', lw=1.0, label='predicted')
    axes.set_title(plain(sample.name), loc='left', fontsize='medium')
    axes.set_ylabel('Power (W)')


def _against(axes: Any, logs: list[Judged]) -> None:
    both = np.hstack([(log.sample.measured, log.watts) for log in logs])
    axes.plot(*both[:, :: both.shape[1] // MOST_POINTS + 1], '.', ms=3, alpha=0.4, rasterized=True)
    axes.plot(*[(both.min(), both.max())] * 2, color='0.2', lw=1)
    axes.set(xlabel='Measured power (W)', ylabel='Predicted power (W)')


def _errors(axes: Any, found: Calibration) -> None:
    places = np.arange(len(found.logs))
    axes.barh(places, [100.0 * log.error for log in found.logs], height=0.6, zorder=2)
    axes.axvline(0.0, color='0.2', lw=1)
    names = [plain(log.sample.name)[-30:] for log in found.logs]
    axes.set_yticks(*((places, names) if len(names) <= MOST_NAMED else ([],)), minor=False)
    axes.tick_params(axis='y', labelsize='small' if len(names) <= 15 else 'xx-small')
    axes.set_ylim(max(len(names), 3) - 0.4, -0.6)
    if math.isnan(found.uncertainty):
        axes.set_xlabel('Error in energy (%), fitted to this log')
        return
    half = 100.0 * found.uncertainty
    axes.axvspan(
        -half, half, color='tab:green', alpha=0.15, lw=0, label=f'90% interval, ±{half:.1f}%'
    )
    axes.set_xlabel('Error in energy (%), fitted to the other logs')
    axes.legend(loc='lower right', bbox_to_anchor=(1, 0.98), frameon=False)
