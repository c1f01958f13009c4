"""A route from a table that has waypoints and no time."""

from __future__ import annotations

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.profile import Floats, Switches
from sim_power.logs.route import FARTHEST, FASTEST, MOST_WAYPOINTS, Route
from sim_power.logs.tables.cleaning import held
from sim_power.logs.tables.headings import ROUTE_NEEDS
from sim_power.logs.tables.series import Rows


def to_route(rows: Rows, ignored: str) -> Route:
    for series in rows.series:
        if series.fault:
            raise series.fault
    if lacking := [name for name in ROUTE_NEEDS if not rows.one(name)]:
        fix = f'add it, or convert and rename one of {ignored}' if ignored else 'add that column'
        raise InputError(f'{rows.place}: the route has no {lacking[0]}; {fix}')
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
    first = next(iter(heights[~np.isnan(heights)]), 0.0)
    points = np.c_[column('x_m'), column('y_m'), np.nan_to_num(heights, nan=first)]
    if np.isnan(heights[0]) and first:
        text = f'its first row has no z_m, so it starts at {first:g} m'
        rows.warn(Notice('start_height_assumed', rows.source, text, 'fill it in'))
    refuse(np.isnan(points).any(axis=1), 'a waypoint has no x_m or y_m; fill in every row')
    refuse(np.abs(points).max(axis=1) > FARTHEST, 'the waypoint is too far away; give metres')
    speed, wait = column('speed_mps'), np.nan_to_num(column('wait_s'))
    is_leg = np.diff(points, axis=0, prepend=points[:1]).any(axis=1)
    refuse(
        is_leg & ~((speed > 0) & (speed <= FASTEST)),
        'the leg that ends here has no usable speed; give it in this row, above 0 and in m/s',
    )
    refuse(wait < 0, 'wait_s is negative; give 0 or more')
    refuse(column('payload_kg') < 0, 'payload_kg is negative; give the whole load from here on')
    docked = np.nan_to_num(column('docked')) != 0
    payload = held(given['payload_kg']) if 'payload_kg' in given else None
    speed = np.where(is_leg, speed, 0.0)
    route = Route(points, speed, wait, docked, payload, rows.source, rows.notices)
    _check(rows, route)
    return route


def _check(rows: Rows, route: Route) -> None:
    # A route may well begin or end on its dock.
    if (brief := (route.docked & (route.wait_s == 0))[1:-1]).any():
        place = rows.where(int(brief.argmax()) + 1)
        text = 'is docked for no time, so nothing is charged'
        rows.warn(Notice('docked_for_no_time', place, text, 'give it a wait_s'))
    payload = route.payload_kg
    if payload is not None and len(rows) > 1 and payload[-1] > np.nan_to_num(payload[-2]):
        text = 'this payload is carried nowhere, as a payload counts from its own waypoint on'
        fix = 'write it in the row where it is picked up'
        rows.warn(Notice('payload_carried_nowhere', rows.where(len(rows) - 1), text, fix))
    x, y = route.points[:, 0], route.points[:, 1]
    size = max(np.ptp(x), np.ptp(y))
    if 0 < size < 0.5 and 1 < max(abs(x[0]), abs(y[0])) <= 180:
        fix = 'if its waypoints are longitudes and latitudes, convert them to metres'
        rows.warn(Notice('route_may_be_in_degrees', rows.source, f'spans only {size:.2g} m', fix))
