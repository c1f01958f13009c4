"""A route from a table that has waypoints and no time."""

from __future__ import annotations

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.checks import if_known
from sim_power.logs.options import not_used
from sim_power.logs.profile import Floats, Switches
from sim_power.logs.route import FARTHEST, FASTEST, MOST_WAYPOINTS, Route
from sim_power.logs.tables.cleaning import held
from sim_power.logs.tables.headings import CHOSEN
from sim_power.logs.tables.series import Rows

SMALLEST = 0.5  # m across; as degrees, that is over 50 km


def to_route(rows: Rows, usual_speed: float | None) -> Route:
    for series in rows.series:
        if series.fault:
            raise series.fault
    if not (rows.one('speed_mps') or usual_speed):
        raise InputError(
            f'{rows.place}: the route has no speed_mps; add that column, or give '
            + caller.option('speed', ...)
        )
    if not 0 < len(rows) <= MOST_WAYPOINTS:
        raise InputError(
            f'{rows.source}: has {len(rows):,} waypoints; give from 1 to {MOST_WAYPOINTS:,}'
        )
    given = {series.column.quantity: series.in_our_unit() for series in rows.series}

    def refuse(wrong: Switches, problem: str) -> None:
        if wrong.any():
            raise InputError(f'{rows.where(int(wrong.argmax()))}: {problem}')

    def column(name: str) -> Floats:
        return given.get(name, np.zeros(len(rows)))

    heights = held(column('z_m'))
    if first := next(iter(heights[~np.isnan(heights)]), 0.0):
        refuse(np.isnan(heights), f'has no z_m, which may mean 0 or {first:g}; fill it in')
    points = np.c_[column('x_m'), column('y_m'), np.nan_to_num(heights)]
    refuse(np.isnan(points).any(axis=1), 'a waypoint has no x_m or y_m; fill in every row')
    refuse(np.abs(points).max(axis=1) > FARTHEST, 'the waypoint is too far away; give metres')
    speed, wait = (
        given.get('speed_mps', np.full(len(rows), np.nan)),
        np.nan_to_num(column('wait_s')),
    )
    is_leg = np.diff(points, axis=0, prepend=points[:1]).any(axis=1)
    if usual_speed and not np.isnan(speed[is_leg]).any():
        rows.warn(not_used(rows.source, 'speed', 'every leg states its own'))
    speed = np.nan_to_num(speed, nan=usual_speed or 0.0)
    refuse(
        is_leg & ~((speed > 0) & (speed <= FASTEST)),
        'the leg that ends here has no usable speed; give it in this row, above 0 and in m/s',
    )
    refuse(wait < 0, 'wait_s is negative; give 0 or more')
    refuse(column('payload_kg') < 0, 'payload_kg is negative; give the whole load from here on')
    docked = np.nan_to_num(column('docked')) != 0
    payload = held(given['payload_kg']) if 'payload_kg' in given else None
    speed = np.where(is_leg, speed, 0.0)
    ambient = if_known(held(given['ambient_c'])) if 'ambient_c' in given else None
    route = Route(points, speed, wait, docked, payload, rows.source, rows.notices, ambient)
    _check(rows, route)
    return route


def _check(rows: Rows, route: Route) -> None:
    # A route may well begin or end on its dock.
    if (brief := (route.docked & (route.wait_s == 0))[1:-1]).any():
        place = rows.where(int(brief.argmax()) + 1)
        text = 'is docked for no time, so nothing is charged'
        rows.warn(Notice('docked_for_no_time', place, text, 'give it a wait_s'))
    payload = np.nan_to_num(route.payload_kg if route.payload_kg is not None else np.zeros(1))
    # A lap may end by taking on what it began with.
    if payload[-1] > payload[:-1].max(initial=0.0) and len(payload) > 1 and not route.wait_s[-1]:
        raise InputError(
            f'{rows.where(len(rows) - 1)}: this payload is carried nowhere, as a payload counts '
            'from its own waypoint on; write it in the row where it is picked up, or delete it'
        )
    x, y = route.points[:, 0], route.points[:, 1]
    size, east = max(np.ptp(x), np.ptp(y)), rows.of('x_m')[0].column
    is_placed = 5 * size < max(abs(x[0]), abs(y[0])) <= 180
    is_fine = not east.unit and not np.allclose(x, x.round(2), rtol=0, atol=1e-9)
    is_small = 0 < size < (10 * SMALLEST if is_fine else SMALLEST)
    if is_small and is_placed and east.rank != CHOSEN and east.factor == 1.0:
        raise InputError(
            f'{rows.source}: spans only {size:.2g} m, so its waypoints may be longitudes and '
            f'latitudes; convert them to metres, or if they are metres, give {east.flag("x_m")}'
        )
    if (speed := rows.one('speed_mps')) and not speed.column.unit:
        text = f'{speed.heading} has no unit; it is read as m/s'
        fix = f'for km/h, give {speed.column.flag("speed_kmh")}'
        rows.warn(Notice('unit_assumed', rows.source, text, fix))
