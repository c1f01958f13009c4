"""The time remaining, under loads that vary, change, pause and peak."""

import math
import random
from statistics import fmean

import pytest
from pytest import approx

from sim_power.devices.meter import Reading
from support.packs import SLOPED, P, system_part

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


def test_a_pause_that_was_seen_before_is_no_change_of_load():
    part, lap = start(), [(420, 140), (180, 5)]
    run(part, *lap)
    for _ in range(4):
        assert run(part, *lap)[-1] == steady(part, 99.5)


@pytest.mark.parametrize('watts', [0, -50])
def test_it_is_infinite_only_once_the_pack_has_stopped_draining_for_good(watts):
    paused, stopped = run(start(), (3600, 100), (600, watts), (400, watts))[1:]
    assert math.isfinite(paused) and stopped == math.inf


@pytest.mark.parametrize('before', [33, 3604, 30_000])
@pytest.mark.parametrize('watts', [200, 110, 30])
def test_it_follows_a_lasting_change_within_three_minutes(before, watts):
    part = start()
    run(part, (before, 100))
    for seconds in (150, 200, 60, 2000):
        assert run(part, (seconds, watts)) == [steady(part, watts)]


def test_it_follows_one_change_after_another():
    part = start()
    for watts in (100, 200, 100, 30, 200):
        assert run(part, (180, watts)) == [steady(part, watts)]
        run(part, (300, watts))


@pytest.mark.parametrize('watts', [200, 30])
def test_it_follows_a_pulsed_load_that_changes(watts):
    part = start()
    run(part, (20, 200), (20, 0), times=45)
    assert run(part, (20, 2 * watts), (20, 0), times=6)[-1] == steady(part, watts, rel=0.15)


def test_an_excursion_is_left_behind():
    part = start()
    assert run(part, (1800, 100), (240, 200), (380, 100))[-1] == steady(part, 100)


@pytest.mark.parametrize('minutes', [(5, 5), (5, 10), (10, 5), (15, 15), (20, 30)])
def test_it_keeps_to_the_mean_of_work_and_waiting_from_the_second_wait_on(minutes):
    part, lap = start(capacity=1000.0), [(60, 400)] * minutes[0] + [(60, 20)] * minutes[1]
    run(part, *lap, *lap[: minutes[0] + 3])
    for phase in lap[minutes[0] + 3 :] + lap * 3:
        assert run(part, phase) == [steady(part, fmean(watts for _, watts in lap), rel=0.25)]


@pytest.mark.parametrize('seed', range(3))
def test_phases_of_uneven_length_are_one_routine(seed):
    part, draws = start(capacity=1000.0), random.Random(seed)
    phases = [(draws.uniform(60, 480), watts) for watts in (400, 20) * 10]
    run(part, *phases[:6])
    for phase in phases[6:]:
        assert run(part, phase) == [steady(part, 210, rel=0.4)]


def test_a_first_wait_is_not_believed_for_a_quarter_of_an_hour():
    part = start()
    run(part, (900, 400))
    assert run(part, (880, 20)) == [steady(part, 210, rel=0.02)]
    assert run(part, (60, 20)) == [steady(part, 20)]


def test_a_swing_through_a_level_makes_no_routine_of_it():
    part = start()
    assert run(part, (40, 300), (40, -100), (40, 300), (400, 48))[-1] == steady(part, 48)


def test_a_long_wait_before_a_routine_is_no_part_of_it():
    part = start()
    run(part, (3600, 20))
    assert run(part, (300, 400), (300, 20), times=4)[-1] == steady(part, 210, rel=0.1)


@pytest.mark.parametrize(('watts', 'doubted', 'believed'), [(20, 780, 960), (400, 480, 660)])
def test_the_end_of_a_routine_is_believed_and_sooner_if_the_load_stays_high(
    watts, doubted, believed
):
    part = start()
    run(part, (300, watts), (300, 420 - watts), times=4)
    assert run(part, (doubted, watts)) == [steady(part, 210, rel=0.35)]
    assert run(part, (believed - doubted, watts)) == [steady(part, watts)]


def test_a_load_above_all_of_a_routine_is_followed_within_three_minutes():
    part = start()
    run(part, (300, 400), (300, 20), times=4)
    assert run(part, (180, 800)) == [steady(part, 800)]


def test_a_wait_before_the_mission_is_forgotten():
    part, mission = start(), rough(200, 240)
    run(part, (1800, 10), *mission)
    assert part.time_remaining.recent_watts == approx(
        fmean(watts for _, watts in mission), rel=0.05
    )


def test_old_peaks_go_with_the_load_that_had_them():
    part = start(SAGGING)
    run(part, (2, 400), (18, 100), times=60)
    assert run(part, (180, 30)) == [steady(part, 30)]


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
    run(part, (seconds, 400), (40, 50), (20, 55))
    part.bus.set_percentage(0.3)
    assert part.time_remaining.seconds == steady(part, part.time_remaining.recent_watts)


def test_peaks_that_only_a_fuller_pack_carried_count_for_less_as_they_stay_away():
    part = start(SAGGING)
    run(part, (1, 400), (59, 50), times=3)
    part.bus.set_percentage(0.5)
    soon, later, _ = run(part, (60, 50), (240, 50), (400, 50))
    assert 100 < soon < later
    assert part.time_remaining.seconds == steady(part, part.time_remaining.recent_watts)


def test_a_peak_is_expected_for_longer_while_lower_ones_go_on():
    part, lap = start(SAGGING), [(1, 150), (59, 54)]
    run(part, (1, 400), (59, 50), times=3)
    assert run(part, *lap, times=20)[-1] < 0.5 * part.bus.battery.time_remaining(
        part.time_remaining.recent_watts
    )
    assert run(part, *lap, times=42)[-1] > 0.9 * part.bus.battery.time_remaining(
        part.time_remaining.recent_watts
    )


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
