"""A picture of a fit: each log beside the model, and the curves that were found."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from sim_power.battery.modes.open_circuit.settings import OpenCircuitSettings
from sim_power.battery.modes.open_circuit.spec import circuit
from sim_power.fit.cells.result import Fit
from sim_power.plots.figures import plain, saved_figure

MOST_LOGS = 12


def plot_fit(fit: Fit, path: str | Path) -> None:
    replays = fit.replays[:MOST_LOGS]
    pack = circuit(OpenCircuitSettings.from_values(fit.values))
    with saved_figure(path, (11.0, 2.4 * (len(replays) + 1))) as figure:
        (ocv, ohms), *rows = figure.subplots(len(replays) + 1, 2)
        shares = np.linspace(0.0, 1.0, 401)
        ocv.plot(100.0 * shares, [pack.ocv(share) for share in shares])
        ocv.set(title='Open-circuit voltage', xlabel='charge (%)', ylabel='V')
        steady = [pack.steady_resistance(share, pack.reference_temperature) for share in shares]
        ohms.plot(100.0 * shares, 1e3 * np.array(steady), label='to a steady load')
        ohms.plot(100.0 * shares, [1e3 * pack.resistance(x) for x in shares], label='at once')
        ohms.set(title='Resistance at 25 °C', xlabel='charge (%)', ylabel='mΩ', ylim=(0.0, None))
        ohms.legend()
        for replay, (volts, error) in zip(replays, rows, strict=True):
            run = replay.run
            hours = (run.log.time_s - run.log.time_s[0]) / 3600.0
            volts.plot(hours, run.volts, color='0.6', linewidth=1.2, label='measured')
            volts.plot(hours, replay.volts, linewidth=0.5, label='model')
            volts.set(title=plain(run.name), xlabel='time (h)', ylabel='V')
            volts.legend(loc='lower left')
            error.plot(hours, 1e3 * (replay.volts - run.volts), color='C3', linewidth=0.5)
            title = f'Model less measured: {1e3 * replay.rmse:.1f} mV RMS'
            error.set(title=title, xlabel='time (h)', ylabel='mV')
