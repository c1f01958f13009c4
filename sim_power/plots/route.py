"""A route from above, coloured by the charge that is left."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim_power.logs.profile import Floats
from sim_power.planning.motion.driving import TimedRoute

PIECES = 2000
MOST_MARKED = 60  # waypoints


def draw_route(
    axes: Any, timed: TimedRoute, summary: Mapping[str, Any], time: Floats, percentage: Floats
) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.colors import Normalize

    route, lap, end = timed.route, timed.profile.duration_s, summary['duration_s']
    start = lap * max(np.ceil(end / lap - 1e-9) - 1.0, 0.0)  # of the last lap, with --repeat
    marks = timed.marks[:: len(timed.marks) // PIECES + 1]
    passed = np.interp(marks, timed.distance, timed.profile.time_s)
    moments = np.union1d(np.linspace(0.0, end - start, PIECES), passed[passed < end - start])
    points = timed.places(moments)[:2].T
    charge = 100.0 * np.interp(start + moments, time, percentage)
    axes.plot(*route.points.T[:2], color='0.7', ls=':', lw=1.2, zorder=1)
    line = LineCollection(
        list(np.stack([points[:-1], points[1:]], axis=1)),
        cmap='viridis',
        norm=Normalize(min(charge.min(), 100.0 * summary.get('reserve', 1.0)), charge.max()),
        linewidths=np.linspace(9.0, 3.0, len(points) - 1),  # so a way back hides no way out
        capstyle='round',
    )
    line.set_array(charge[1:])
    axes.add_collection(line)
    label = 'Charge on the last lap (%)' if start else 'Charge (%)'
    axes.figure.colorbar(line, ax=axes, label=label, location='bottom', shrink=0.8, aspect=35)

    def mark(places: Floats, label: str, **style: Any) -> None:
        axes.plot(*np.atleast_2d(places).T[:2], ls='', label=label, **style)

    if len(route.points) <= MOST_MARKED:
        mark(route.points, '', marker='o', ms=4, color='white', mec='0.2')
    if route.docked.any():
        mark(route.points[route.docked], 'dock', marker='s', ms=15, mfc='none', mec='tab:green')
    mark(route.points[0], 'start', marker='^', ms=9, color='0.15')
    if summary.get('reserve_reached_at_m'):
        label = f'reserve of {summary["reserve"] * 100:.4g}% crossed'
        style = {'marker': 'o', 'ms': 14, 'mfc': 'none', 'mec': 'tab:red', 'mew': 2.5}
        mark(np.array(summary['reserve_reached_at_m']), label, **style)
    if summary['ended_by'] != 'profile':
        mark(points[-1], 'ends here', marker='X', ms=11, color='tab:red')
    axes.set(xlabel='x (m)', ylabel='y (m)')
    axes.set_aspect('equal', adjustable='datalim')
    axes.margins(0.08)
    axes.legend(loc='lower left', bbox_to_anchor=(0, 1), ncols=4, frameon=False, columnspacing=1)
