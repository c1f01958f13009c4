"""The time remaining, under loads that vary, change, pause and peak."""

import itertools
import math
import random
import runpy
from pathlib import Path
from statistics import median

import pytest
from pytest import approx

from sim_power.devices.meter import Reading
from sim_power.logs.formats import read_log
from support.packs import SLOPED, P, system_part

BENCHMARK = Path(__file__).parents[2] / 'benchmarks/time_remaining.py'
LARGE = P | {'capacity': 100.0}
# It carries 400 W down to 64% of its charge, and 50 W until it is empty.
SAGGING = SLOPED | {'resistance': 0.2, 'cutoff_voltage': 19.6, 'capacity': 20.0}
MODES = [LARGE, {'mode': 'energy', 'total_capacity': 8.64e6, 'capacity_on_start': 8.64e6}]


def start(base=LARGE, **values):
    return system_part(base, **values)


def run(part, *phases, times=1):
    """Carry phases of seconds and watts, and return the estimate after each."""
    estimates = []
    for seconds, watts in phases * times:
        part.bus.ask('load', watts)
        part.update(part.bus.time + seconds)
        estimates.append(part.time_remaining.seconds)
    return estimates


def rough(mean, seconds, seed=0):
    """Return phases that swing between regeneration and over twice their mean."""
    draws = random.Random(seed)
    return [(2, mean * draws.uniform(-0.5, 2.5)) for _ in range(seconds // 2)]


def steady(part, watts, rel=1e-9):
    return approx(part.bus.battery.time_remaining(watts), rel=rel)


@pytest.mark.parametrize('values', [{}, {'time_scale': 5.0}])
def test_a_steady_load_gives_its_own_forecast_from_the_start(values):
    part = start(SAGGING, **values)
    assert run(part, (4, 0)) == [math.inf]
    for seconds in (0, 0.1, 25, 1000):
        assert run(part, (seconds, 50)) == [steady(part, 50)]


@pytest.mark.parametrize('battery', MODES)
def test_regeneration_and_pauses_leave_it_near_the_mean(battery):
    part, lap = start(battery), [(60, 300), (20, -150), (200, 0), (20, 750)]
    assert all(map(math.isfinite, run(part, *lap, times=5)))
    assert run(part, *lap) == [steady(part, 100, rel=0.2)] * 4


@pytest.mark.parametrize('before', [33, 3604, 100_000])
@pytest.mark.parametrize('watts', [200, 110])
def test_it_follows_a_lasting_rise_within_six_minutes(before, watts):
    part = start(capacity=1000.0)
    run(part, (before, 100))
    for seconds in (360, 60, 2000):
        assert run(part, (seconds, watts)) == [steady(part, watts)]


def test_it_follows_a_rise_of_a_pulsed_load():
    part = start()
    run(part, (15, 200), (15, 0), times=120)
    assert run(part, (15, 300), (15, 0), times=12)[-1] == steady(part, 150)


def test_a_wait_before_the_mission_is_forgotten():
    part = start()
    run(part, (36_000, 10), *[(120, 380), (120, 20)] * 5)
    assert part.time_remaining.recent_watts == approx(200, rel=0.05)


def test_a_drop_counts_by_its_share_of_the_last_day():
    part = start(capacity=1000.0)
    assert run(part, (3600, 400), (3600, 20))[-1] == steady(part, 210)
    assert run(part, (86_400, 20)) == [steady(part, 20, rel=1e-6)]


@pytest.mark.parametrize('capacity', [4.5, 7.0, 10.0])
@pytest.mark.parametrize(('work', 'wait'), [(20, 30), (5, 5), (3, 40), (45, 300)])
def test_it_is_never_over_twice_the_truth_on_work_and_waiting(capacity, work, wait):
    part, estimates = start(capacity=capacity), []
    minutes = itertools.cycle([100] * work + [5] * wait)
    while not part.bus.battery.cutoff:
        estimates += run(part, (60, next(minutes)))
    end = part.bus.events.last_cutoff[0]
    ratios = [each / (end - 60 * i) for i, each in enumerate(estimates[:-1], 1)]
    assert max(ratios) <= 2


def test_a_wait_in_a_routine_goes_by_the_routines_mean():
    part = start(capacity=1000.0)
    assert run(part, (1200, 100), (1800, 5), times=3)[-1] == steady(part, 43)


@pytest.mark.parametrize('cycle', ['25c_cycle1', '25c_cycle2', '25c_us06'])
def test_a_measured_drive_cycle_is_foreseen_within_a_fifth(data, cycle):
    errors = runpy.run_path(BENCHMARK)['errors']
    log = read_log(data / f'panasonic_18650pf/{cycle}.csv', 'end')
    assert median(map(abs, errors('panasonic_18650pf', log))) < 0.2


@pytest.mark.parametrize('seconds', [60, 20_000])
def test_a_stay_on_the_dock_does_not_count(seconds):
    part = start()
    run(part, *rough(200, 600))
    before = part.time_remaining.recent_watts
    part.bus.dock(True)
    assert run(part, (seconds, 10)) == [math.inf]
    part.bus.dock(False)
    assert run(part, (1, 200)) == [steady(part, before, rel=0.001)]


def test_time_cut_off_does_not_count_and_a_new_charge_keeps_the_load():
    part = start(initial_percentage=0.01)
    assert run(part, (1000, 100), (5000, 3))[-1] == 0
    part.bus.set_percentage(0.5)
    assert run(part, (1, 100)) == [steady(part, 100)]


def test_a_reset_forgets_the_load():
    part = start()
    run(part, (600, 300))
    part.reset(part.bus.time)
    assert run(part, (1, 100)) == [steady(part, 100)]


def test_a_window_is_the_span_of_the_mean():
    part = start()
    part.host.write({'time_remaining_window': 600.0}, part.bus.time)
    run(part, (1000, 100), (303, 200))
    assert part.time_remaining.recent_watts == approx(150.5)


@pytest.mark.parametrize('lap', [[(1, 400), (19, 50)], [(30, 400), (90, 50)]])
@pytest.mark.parametrize('more', [{}, {'rc_resistances': [0.03], 'rc_time_constants': [30.0]}])
def test_it_foresees_the_peak_that_cuts_the_pack_off(lap, more):
    part = start(SAGGING, **more)
    foreseen, now = run(part, *lap, times=6)[-1], part.bus.time
    assert foreseen < 0.5 * part.bus.battery.time_remaining(part.time_remaining.recent_watts)
    while not part.bus.battery.cutoff:
        run(part, *lap)
    assert foreseen == approx(part.bus.time - now, rel=0.15)


@pytest.mark.parametrize('seconds', [0.5, 50])
def test_one_spike_at_the_start_is_not_expected_again(seconds):
    part = start(SAGGING)
    run(part, (seconds, 400), (2400, 50))
    part.bus.set_percentage(0.3)
    assert part.time_remaining.seconds == steady(part, part.time_remaining.recent_watts)


def test_energy_that_is_reported_late_counts_in_the_mean_and_is_no_peak():
    part, joules = start(SAGGING, initial_percentage=0.5), 0.0
    for time in range(1, 301):
        joules += 50 + (1000 if time % 100 == 50 else 0)
        part.ledger.record(Reading('/load', time, 50, joules, 1.0, 0.0))
        part.update(time)
    assert part.time_remaining.seconds == steady(part, 60)


def test_a_pack_that_carries_on_under_less_than_its_mean_has_time_left():
    part = start(SAGGING)
    run(part, (600, 400), (10, 50))
    part.bus.set_percentage(0.4)
    assert part.time_remaining.seconds == steady(part, 50)
