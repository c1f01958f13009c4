"""The demo's plots."""

from __future__ import annotations

from collections.abc import Mapping

from sim_power.demo.history import History
from sim_power.figures import saved_figure

LINE, DOCKED, WAITING, FLAT = 'tab:blue', 'tab:green', 'tab:orange', 'tab:red'


def plot_robot(history: History, path: str) -> None:
    with saved_figure(path) as figure:
        panels = {
            'Charge (%)': [100.0 * percentage for percentage in history.percentage],
            'Voltage (V)': history.voltage,
            'Current (A)': history.current,
        }
        rows = figure.subplots(len(panels), sharex=True)
        for axes, (label, values) in zip(rows, panels.items(), strict=True):
            axes.plot(history.time, values, color=LINE, linewidth=1.2)
            axes.set_ylabel(label)
            for i, span in enumerate(history.spans(served=True)):
                name = 'docked' if i == 0 else ''
                axes.axvspan(*span, color=DOCKED, alpha=0.15, lw=0, label=name)
        rows[0].set(ylim=(0, 102), title='Patrol, run low, dock, charge, leave')
        if history.stays:
            rows[0].legend(loc='lower left')
        rows[-1].set(xlabel='Simulated time (s)', xlim=(0, history.time[-1]))


def plot_fleet(histories: Mapping[str, History], path: str) -> None:
    from matplotlib.patches import Patch

    with saved_figure(path, (9.0, 4.0 + 0.17 * len(histories))) as figure:
        ratios = {'height_ratios': [2.5, 1.0 + 0.17 * len(histories)]}
        charge, lanes = figure.subplots(2, sharex=True, gridspec_kw=ratios)
        end = max(history.time[-1] for history in histories.values())
        for row, history in enumerate(histories.values()):
            stranded = history.stranded_at
            color, alpha = (LINE, 0.45) if stranded is None else (FLAT, 1.0)
            percent = [100.0 * percentage for percentage in history.percentage]
            charge.plot(history.time, percent, color=color, alpha=alpha, linewidth=1.0)
            bars = {DOCKED: history.spans(True), WAITING: history.spans(False)}
            bars[FLAT] = [] if stranded is None else [(stranded, end)]
            for color, spans in bars.items():
                lanes.broken_barh([(a, b - a) for a, b in spans], (row - 0.4, 0.8), color=color)
        charge.set(
            ylabel='Charge (%)', ylim=(-2, 102), title=f'{len(histories)} robots share docks'
        )
        lanes.set_yticks(range(len(histories)), [name.strip('/') for name in histories])
        lanes.set(xlabel='Simulated time (s)', xlim=(0, end), ylim=(len(histories) - 0.4, -0.6))
        names = {DOCKED: 'charging', WAITING: 'in the queue', FLAT: 'stranded'}
        handles = [Patch(color=color, label=name) for color, name in names.items()]
        lanes.legend(
            handles=handles, loc='lower center', bbox_to_anchor=(0.5, 1), ncol=3, frameon=False
        )
