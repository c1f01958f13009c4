"""The time remaining, under loads that vary, change, pause and peak."""

import math
import random
from statistics import fmean

import pytest
from pytest import approx

from sim_power.devices.meter import Reading
from sim_power.system.bus import Bus
from support.packs import SLOPED, P, pack

LARGE = P | {'capacity': 100.0}
# It carries 400 W down to 64% of its charge, and 50 W until it is empty.
SAGGING = SLOPED | {'resistance': 0.2, 'cutoff_voltage': 19.6, 'capacity': 20.0}
MODES = [LARGE, {'mode': 'energy', 'total_capacity': 8.64e6, 'capacity_on_start': 8.64e6}]


def start(base=LARGE, **values):
    return Bus(pack(base, **values), 0.0)


def run(bus, *phases, times=1):
    """Carry phases of seconds and watts, and return the estimate after each."""
    estimates = []
    for seconds, watts in phases * times:
        bus.ledger.hold('load', watts)
        bus.advance(bus.time + seconds)
        estimates.append(bus.time_remaining())
    return estimates


def rough(mean, seconds, seed=0):
    """Return phases that swing between regeneration and over twice their mean."""
    draws = random.Random(seed)
    return [(2, mean * draws.uniform(-0.5, 2.5)) for _ in range(seconds // 2)]


def steady(bus, watts, rel=1e-9):
    return approx(bus.battery.time_remaining(watts), rel=rel)


@pytest.mark.parametrize('values', [{}, {'time_scale': 5.0}])
def test_a_steady_load_gives_its_own_forecast_from_the_start(values):
    bus = start(SAGGING, **values)
    assert run(bus, (4, 0)) == [math.inf]
    for seconds in (0, 0.1, 25, 1000):
        assert run(bus, (seconds, 50)) == [steady(bus, 50)]


@pytest.mark.parametrize('battery', MODES)
def test_regeneration_and_pauses_leave_it_near_the_mean(battery):
    bus, lap = start(battery), [(60, 300), (20, -150), (200, 0), (20, 750)]
    assert all(map(math.isfinite, run(bus, *lap, times=5)))
    assert run(bus, *lap) == [steady(bus, 100, rel=0.2)] * 4


def test_a_pause_that_was_seen_before_is_no_change_of_load():
    bus, lap = start(), [(420, 140), (180, 5)]
    run(bus, *lap)
    for _ in range(4):
        assert run(bus, *lap)[-1] == steady(bus, 99.5)


@pytest.mark.parametrize('watts', [0, -50])
def test_it_is_infinite_only_once_the_pack_has_stopped_draining_for_good(watts):
    paused, stopped = run(start(), (3600, 100), (600, watts), (400, watts))[1:]
    assert math.isfinite(paused) and stopped == math.inf


@pytest.mark.parametrize('before', [33, 3604, 30_000])
@pytest.mark.parametrize('watts', [200, 110, 30])
def test_it_follows_a_lasting_change_within_three_minutes(before, watts):
    bus = start()
    run(bus, (before, 100))
    for seconds in (150, 200, 60, 2000):
        assert run(bus, (seconds, watts)) == [steady(bus, watts)]


def test_it_follows_one_change_after_another():
    bus = start()
    for watts in (100, 200, 100, 30, 200):
        assert run(bus, (180, watts)) == [steady(bus, watts)]
        run(bus, (300, watts))


@pytest.mark.parametrize('watts', [200, 30])
def test_it_follows_a_pulsed_load_that_changes(watts):
    bus = start()
    run(bus, (20, 200), (20, 0), times=45)
    assert run(bus, (20, 2 * watts), (20, 0), times=6)[-1] == steady(bus, watts, rel=0.15)


def test_an_excursion_is_left_behind():
    bus = start()
    assert run(bus, (1800, 100), (240, 200), (380, 100))[-1] == steady(bus, 100)


@pytest.mark.parametrize('minutes', [(5, 5), (5, 10), (10, 5), (15, 15), (20, 30)])
def test_it_keeps_to_the_mean_of_work_and_waiting_from_the_second_wait_on(minutes):
    bus, lap = start(capacity=1000.0), [(60, 400)] * minutes[0] + [(60, 20)] * minutes[1]
    run(bus, *lap, *lap[: minutes[0] + 3])
    for phase in lap[minutes[0] + 3 :] + lap * 3:
        assert run(bus, phase) == [steady(bus, fmean(watts for _, watts in lap), rel=0.25)]


@pytest.mark.parametrize('seed', range(3))
def test_phases_of_uneven_length_are_one_routine(seed):
    bus, draws = start(capacity=1000.0), random.Random(seed)
    phases = [(draws.uniform(60, 480), watts) for watts in (400, 20) * 10]
    run(bus, *phases[:6])
    for phase in phases[6:]:
        assert run(bus, phase) == [steady(bus, 210, rel=0.4)]


def test_a_first_wait_is_not_believed_for_a_quarter_of_an_hour():
    bus = start()
    run(bus, (900, 400))
    assert run(bus, (880, 20)) == [steady(bus, 210, rel=0.02)]
    assert run(bus, (60, 20)) == [steady(bus, 20)]


def test_a_swing_through_a_level_makes_no_routine_of_it():
    bus = start()
    assert run(bus, (40, 300), (40, -100), (40, 300), (400, 48))[-1] == steady(bus, 48)


def test_a_long_wait_before_a_routine_is_no_part_of_it():
    bus = start()
    run(bus, (3600, 20))
    assert run(bus, (300, 400), (300, 20), times=4)[-1] == steady(bus, 210, rel=0.1)


@pytest.mark.parametrize(('watts', 'doubted', 'believed'), [(20, 780, 960), (400, 480, 660)])
def test_the_end_of_a_routine_is_believed_and_sooner_if_the_load_stays_high(
    watts, doubted, believed
):
    bus = start()
    run(bus, (300, watts), (300, 420 - watts), times=4)
    assert run(bus, (doubted, watts)) == [steady(bus, 210, rel=0.35)]
    assert run(bus, (believed - doubted, watts)) == [steady(bus, watts)]


def test_a_load_above_all_of_a_routine_is_followed_within_three_minutes():
    bus = start()
    run(bus, (300, 400), (300, 20), times=4)
    assert run(bus, (180, 800)) == [steady(bus, 800)]


def test_a_wait_before_the_mission_is_forgotten():
    bus, mission = start(), rough(200, 240)
    run(bus, (1800, 10), *mission)
    assert bus.recent_watts == approx(fmean(watts for _, watts in mission), rel=0.05)


def test_old_peaks_go_with_the_load_that_had_them():
    bus = start(SAGGING)
    run(bus, (2, 400), (18, 100), times=60)
    assert run(bus, (180, 30)) == [steady(bus, 30)]


@pytest.mark.parametrize('seconds', [60, 20_000])
def test_a_stay_on_the_dock_does_not_count(seconds):
    bus = start()
    run(bus, *rough(200, 600))
    before, bus.battery.docked = bus.recent_watts, True
    assert run(bus, (seconds, 10)) == [math.inf]
    bus.battery.docked = False
    assert run(bus, (1, 200)) == [steady(bus, before, rel=0.001)]


def test_time_cut_off_does_not_count_and_a_new_charge_keeps_the_load():
    bus = start(initial_percentage=0.01)
    assert run(bus, (1000, 100), (5000, 3))[-1] == 0
    bus.set_percentage(0.5)
    assert run(bus, (1, 100)) == [steady(bus, 100)]


def test_a_reset_forgets_the_load():
    bus = start()
    run(bus, (600, 300))
    bus.restart(pack(LARGE))
    assert run(bus, (1, 100)) == [steady(bus, 100)]


def test_a_window_is_the_span_of_the_mean():
    bus = start()
    bus.set_window(600.0)
    run(bus, (1000, 100), (303, 200))
    assert bus.recent_watts == approx(150.5)


@pytest.mark.parametrize('lap', [[(1, 400), (19, 50)], [(30, 400), (90, 50)]])
@pytest.mark.parametrize('more', [{}, {'rc_resistances': [0.03], 'rc_time_constants': [30.0]}])
def test_it_foresees_the_peak_that_cuts_the_pack_off(lap, more):
    bus = start(SAGGING, **more)
    foreseen, now = run(bus, *lap, times=6)[-1], bus.time
    assert foreseen < 0.5 * bus.battery.time_remaining(bus.recent_watts)
    while not bus.battery.cutoff:
        run(bus, *lap)
    assert foreseen == approx(bus.time - now, rel=0.15)


@pytest.mark.parametrize('seconds', [0.5, 50])
def test_one_spike_at_the_start_is_not_expected_again(seconds):
    bus = start(SAGGING)
    run(bus, (seconds, 400), (40, 50), (20, 55))
    bus.set_percentage(0.3)
    assert bus.time_remaining() == steady(bus, bus.recent_watts)


def test_peaks_that_only_a_fuller_pack_carried_count_for_less_as_they_stay_away():
    bus = start(SAGGING)
    run(bus, (1, 400), (59, 50), times=3)
    bus.set_percentage(0.5)
    soon, later, _ = run(bus, (60, 50), (240, 50), (400, 50))
    assert 100 < soon < later
    assert bus.time_remaining() == steady(bus, bus.recent_watts)


def test_a_peak_is_expected_for_longer_while_lower_ones_go_on():
    bus, lap = start(SAGGING), [(1, 150), (59, 54)]
    run(bus, (1, 400), (59, 50), times=3)
    assert run(bus, *lap, times=20)[-1] < 0.5 * bus.battery.time_remaining(bus.recent_watts)
    assert run(bus, *lap, times=42)[-1] > 0.9 * bus.battery.time_remaining(bus.recent_watts)


def test_energy_that_is_reported_late_counts_in_the_mean_and_is_no_peak():
    bus, joules = start(SAGGING, initial_percentage=0.5), 0.0
    for time in range(1, 301):
        joules += 50 + (1000 if time % 100 == 50 else 0)
        bus.ledger.record(Reading('/load', time, 50, joules, 1.0, 0.0))
        bus.advance(time)
    assert bus.time_remaining() == steady(bus, 60)


def test_a_pack_that_carries_on_under_less_than_its_mean_has_time_left():
    bus = start(SAGGING)
    run(bus, (600, 400), (10, 50))
    bus.set_percentage(0.4)
    assert bus.time_remaining() == steady(bus, 50)
