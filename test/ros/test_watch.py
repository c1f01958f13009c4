"""A watcher's figures and verdicts, from the entries of simulated batteries."""

import json
import math
from functools import partial

import pytest
from pytest import approx

from sim_power.cli.top_display import plain_lines, screen
from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
from sim_power.demo.history import History
from sim_power.ros.watch.view import BatteryViews
from sim_power.ros.watch.watch import Watch
from sim_power.system.logbook import MAX_LOWS
from support.notices import codes, only
from support.watching import ROBOT, ROVER, without_dds


@pytest.fixture
def fake(monkeypatch):
    return without_dds(monkeypatch)


def begun(fake, **options):
    watch = Watch(fake, **options)
    watch.rest()
    return watch


def verdict(watch, reserve=None, dockings=0):
    watch.stop()
    return watch.verdict(reserve, dockings)[0]


def play(system, *phases):
    for seconds, system.docked in phases:
        system.step(float(seconds))


def test_a_dip_and_a_docking_between_two_entries_count_and_earlier_ones_do_not(fake):
    system = fake.add(ROBOT).system
    play(system, (324, False), (180, True))
    watch = begun(fake, duration=90)
    play(system, (27, False), (63, True))
    assert verdict(watch, reserve=0.5, dockings=1)['passed']
    result = verdict(watch, reserve=0.55, dockings=2)
    low, dockings = result['failures']
    assert 'fell to 52.5% after 27.0 s, under the reserve of 55%' in low
    assert 'had 1 of the 2 dockings asked for; it was on a dock at the start' in dockings
    assert result['notices'] == []
    assert result['batteries']['/battery_state']['start_time_s'] == 504


def test_a_watch_from_the_start_has_the_systems_own_summary(fake):
    system, watch = fake.add(ROVER, 'bank').system, begun(fake)
    play(system, (60, False), (30, True))
    (figures,), summary = verdict(watch)['batteries'].values(), system.summary()
    assert summary['charger_wh'] > 0
    for key in ('energy_wh', 'charger_wh', 'consumers_wh', 'sources_wh', 'min_percentage'):
        assert figures[key] == approx(summary[key])


def test_consumers_are_metered_in_a_mode_that_ignores_them(fake):
    nodes = ROBOT | {'battery': {'mode': 'simple_discharge'}}
    system, watch = fake.add(nodes).system, begun(fake)
    system.step(15.0)
    assert verdict(watch)['batteries']['/battery_state']['consumers_wh'] == approx(
        {'computer': 0.1}
    )


def test_shedding_before_the_watch_is_left_out(fake):
    system = fake.add(ROVER, 'bank').system
    play(system, (60, False), (600, True))
    assert system.summary()['shed'] and not system.step(0.0).shed
    assert 'shed' not in verdict(begun(fake))['batteries']['/battery_state']


def test_a_cut_off_between_two_entries_breaks_a_reserve_of_0(fake):
    system, watch = fake.add(ROBOT).system, begun(fake)
    play(system, (400, False), (600, True))
    result = verdict(watch, reserve=0)
    battery = result['batteries']['/battery_state']
    assert (battery['cutoff'], battery['dockings']) == ('empty', 1)
    assert (battery['cutoff_at_s'], battery['final_percentage']) == approx((360, 1), rel=0.01)
    assert 'breaks the reserve of 0%' in result['failures'][0]
    assert codes(result['notices']) == ['unserved_energy_counted']
    unasked = verdict(watch)
    assert unasked['passed'] and '--reserve 0' in only(unasked['notices'], 'cutoff_not_judged')


def test_a_watch_that_is_stopped_before_its_duration_fails(fake):
    system, watch = fake.add(ROBOT).system, begun(fake, duration=500)
    system.step(4.0)
    assert verdict(watch, reserve=0.1)['failures'] == [
        '/battery_state was watched for only 4.0 of the 500 s asked for'
    ]


def test_a_reset_fails_it_and_a_refill_a_time_scale_or_a_bounce_is_a_notice(fake):
    first, second = (fake.add(ROBOT, namespace=name).system for name in ('/r1', '/r2'))
    watch = begun(fake)
    play(first, (10, False))
    play(second, (5, False), (1, True), (1, False), (1, True))
    second.set('battery', set_percentage=1.0, time_scale=60.0)
    watch.rest()
    first.part.reset(10.0)
    result = verdict(watch)
    (reset,) = result['failures']
    assert reset.startswith('/r1/battery_state was reset or restarted after 10.0 s')
    assert codes(result['notices']) == [
        'charge_raised',
        'ran_with_time_scale',
        'contact_not_counted',
    ]
    assert 'time_scale 60' in only(result['notices'], 'ran_with_time_scale')


def test_it_ends_when_a_battery_is_silent_or_its_clock_is_gone(fake):
    silent, _, mute = (fake.add(ROBOT, namespace=f'/r{n}') for n in (1, 2, 3))
    mute.is_reporting = False
    watch = begun(fake, timeout=6, duration=100)
    silent.is_reporting = fake.has_clock = False
    while not watch.is_over:
        watch.rest(0.5)
    assert watch.now == approx(6.5, abs=0.5)
    never, fell_silent, no_clock = verdict(watch)['failures']
    assert never.startswith('/r3/battery_state was never heard')
    assert fell_silent.startswith('/r1/battery_state fell silent')
    assert no_clock.startswith('/r2/battery_state lost its /clock')


def test_a_battery_that_stops_with_the_watch_passes_unless_it_saw_no_time_pass(fake):
    robot, watch = fake.add(ROBOT), begun(fake)
    result = verdict(watch)
    assert not result['passed'] and codes(result['notices']) == ['no_time_passed']
    robot.system.step(1.0)
    watch.rest()
    robot.is_reporting = False
    result = verdict(watch)
    assert result['passed'] and codes(result['notices']) == ['battery_stopped']


def test_a_low_that_may_be_among_lost_entries_keeps_no_reserve(fake):
    robot, watch = fake.add(ROBOT | {'battery': ROBOT['battery'] | {'capacity': 1}}), begun(fake)
    play(robot.system, (1800, False))
    for _ in range(MAX_LOWS + 2):
        play(robot.system, (10, True), (3, False))
        robot.entry()
    result = verdict(watch, reserve=0.1)
    assert codes(result['notices']) == ['low_point_missed'] and not result['passed']


def test_a_watch_begins_again_when_the_battery_finds_its_clock(fake):
    on_the_wall = fake.add(ROBOT)
    on_the_wall.entry = lambda own=on_the_wall.entry: own()._replace(
        identity=on_the_wall.identity._replace(sim_time=False)
    )
    watch = begun(fake, duration=36)
    on_the_wall.system.step(20.0)
    watch.rest()
    fake.batteries.clear()
    system = fake.add(ROBOT).system
    watch.rest()
    system.step(36.0)
    result = verdict(watch, reserve=0.5)
    assert result['passed']
    assert result['batteries']['/battery_state']['final_percentage'] == approx(0.9)


def damaged(value):
    """Yield a JSON value with one of its parts, at any depth, replaced or left out."""
    yield from (None, 'x', -1, math.nan, math.inf, [], {})
    if isinstance(value, list):
        for i, part in enumerate(value):
            yield from ([*value[:i], new, *value[i + 1 :]] for new in damaged(part))
    elif isinstance(value, dict):
        for key, part in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: new} for new in damaged(part))


def test_no_damaged_entry_crashes_a_watcher(fake):
    rover = fake.add(ROVER, 'bank')
    good = rover.entry().encode()
    rover.system.step(60.0)
    later = rover.entry()._replace(
        faults=[Wait(Notice('silent_topic', 'cell', 'no sun'))],
        cutoffs=1,
        last_cutoff=(1.0, 'empty'),
    )
    skipped = 0
    for each in damaged(json.loads(later.encode())):
        watch, history = Watch(fake), History()
        watch.on_entry, fake.texts = partial(History.note, history), [good, json.dumps(each)]
        watch.poll()
        skipped += 'logbook_unreadable' in codes(watch.verdict(0.1, 1)[1])
        history.source_watts('cell')
        views = BatteryViews(watch).look()
        assert screen(views, 80, 24) and list(plain_lines(views[0]))
    assert skipped > 500
