"""The picture of `sim-power range`: range, endurance and power against speed."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from sim_power.planning.marine_vehicle import Vehicle
from sim_power.plots.figures import plain, saved_figure

POINTS = 200
MODEL, HOTEL, BEST = 'tab:blue', '0.5', 'tab:green'


def plot_range(
    vehicle: Vehicle, best: Mapping[str, float] | None, title: str, path: str | Path
) -> None:
    top = vehicle.top_speed
    # With no best speed, range may grow without limit towards zero and flatten the rest.
    cruises = vehicle.sweep(0.0 if best else top / 10.0, top, POINTS)
    speeds = [cruise.speed_m_s for cruise in cruises]
    panels = (
        ('range_m', 'Range (km)', 1000.0),
        ('endurance_s', 'Endurance (h)', 3600.0),
        ('power_w', 'Power (W)', 1.0),
    )
    with saved_figure(path, (9.0, 7.0)) as figure:
        figure.subplots(len(panels), sharex=True)
        for axes, (name, label, unit) in zip(figure.axes, panels, strict=True):
            axes.plot(speeds, [getattr(cruise, name) / unit for cruise in cruises], color=MODEL)
            if best:
                axes.plot(best['speed_m_s'], best[name] / unit, 'o', color=BEST, clip_on=False)
            axes.set_ylabel(label)
            axes.set_ylim(bottom=min(vehicle.hotel, 0.0) if name == 'power_w' else 0.0)
        reach, _, power = figure.axes
        reach.set_title(plain(title), loc='left')
        if best:
            words = f'best: {best["range_m"] / 1000.0:.4g} km at {best["speed_m_s"]:.3g} m/s'
            reach.lines[-1].set_label(words)
            reach.legend(frameon=False)
        power.lines[0].set_label('total')
        power.axhline(vehicle.hotel, color=HOTEL, ls='--', lw=1, label='hotel load')
        power.legend(frameon=False)
        power.set_xlim(0.0, top)
        power.set_xlabel('Speed through the water (m/s)')
