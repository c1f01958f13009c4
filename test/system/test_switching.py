"""Sources and shed consumers on a bus, fed by readings as in a running system."""

import math
from types import SimpleNamespace as Fields

import pytest
from pytest import approx

from sim_power import ConsumerSettings, InputError, SourceSettings
from sim_power.core.geometry import Pose
from sim_power.devices.meter import Reading
from sim_power.devices.sources.power_source import PowerSourceSettings
from sim_power.devices.sources.solar_panel import SolarPanel, SolarSettings
from sim_power.system.bus import Bus
from support.packs import pack


def shed(**values):
    return ConsumerSettings.from_values(values).switch_rule()


def source(**values):
    return PowerSourceSettings.from_values(values).switch_rule()


def wired(battery, **loads):
    """Return a bus on which each load, of watts and terms, has reported once."""
    bus = Bus(battery, 0.0)
    for name, (watts, terms) in loads.items():
        bus.ledger.record(Reading(name, 0.0, watts, 0.0, 1.0, 0.0, terms))
    bus.advance(0.0)
    return bus


def test_a_source_of_50_watts_beside_a_load_of_30_charges_the_pack():
    bus = wired(pack(initial_percentage=0.5), load=(30, None), tether=(-50, source()))
    bus.advance(3600)
    assert bus.battery.percentage == approx(0.5833, abs=5e-5)
    assert bus.ledger.totals == approx({'load': 30 * 3600, 'tether': -50 * 3600})
    assert bus.time_remaining() == math.inf


@pytest.mark.parametrize('dt', [7, 7000])
def test_a_lidar_that_is_shed_at_half_leaves_the_rest_to_the_computer(dt):
    bus = wired(pack(), computer=(120, None), lidar=(120, shed(shed_percentage=0.5)))
    assert bus.time_remaining() == approx(5400, rel=1e-3)
    for step in range(1, 7000 // dt + 1):
        bus.advance(step * dt)
    assert bus.ledger.totals['lidar'] == approx(120 * 1800)
    assert bus.logbook.last_cutoff == (approx(5400, abs=1e-3), 'empty')
    assert bus.watts['lidar'] == 0


def test_time_remaining_forgets_a_shed_load_at_once():
    bus = wired(pack(), computer=(120, None), lidar=(120, shed(shed_percentage=0.5)))
    for time in range(1, 1811):
        bus.advance(time)
    assert bus.time_remaining() == approx(3590, rel=1e-3)


def test_a_shed_consumer_comes_back_five_points_higher():
    bus = wired(pack(initial_percentage=0.4), lidar=(120, shed(shed_percentage=0.5)))
    bus.battery.docked = True
    bus.advance(1000)
    assert bus.board.switches['lidar'].off_for == approx(540, abs=1e-3)


def test_a_generator_runs_between_its_levels_until_its_fuel_is_gone():
    terms = source(start_percentage=0.4, stop_percentage=0.6, fuel_wh=300, efficiency=0.5)
    bus = wired(pack(), load=(120, None), generator=(-240, terms))
    assert bus.time_remaining() == approx((240 + 150) / 120 * 3600, rel=1e-3)
    bus.advance(4320 + 1440 + 720)  # down to 0.4, up to 0.6, and half way down again
    assert bus.battery.percentage == approx(0.5)
    assert bus.board.switches['generator'].fuel == approx((300 - 192) * 3600)
    bus.advance(2e4)
    assert bus.ledger.totals['generator'] == approx(-150 * 3600)
    assert bus.logbook.last_cutoff[0] == approx(11700, abs=0.01)


def test_a_source_revives_a_flat_pack():
    bus = wired(pack(initial_percentage=0), load=(24, None), panel=(-48, source()))
    bus.advance(899)
    assert bus.battery.cutoff == 'empty'
    bus.advance(900 + 360)
    assert (bus.battery.cutoff, bus.battery.percentage) == (None, approx(0.06))


def test_a_switch_waits_between_two_moves_however_fast_the_charge_is():
    terms = shed(shed_percentage=0.5, restore_percentage=0.505)
    bus, moves = wired(pack(time_scale=1e5), lidar=(48, terms), panel=(-24, source())), []
    bus.board.on_move = lambda name, switch: moves.append(name)
    bus.advance(10)
    assert 50 < len(moves) <= 101


def panel(pitch=0.0, **values):
    solar = SolarPanel(SolarSettings.from_values({'area': 0.5, **values}), pytest.fail)
    x, y, z, w = Pose.from_angles((0, 0, 0), 0, math.radians(pitch), 0).orientation
    pose = Fields(position=Fields(x=0, y=0, z=0), orientation=Fields(x=x, y=y, z=z, w=w))
    solar.inputs()[0].handler(Fields(pose=Fields(pose=pose)), 0.0)
    return solar.supply()


def test_a_panel_gives_the_cosine_to_the_sun():
    low_sun = [3 * math.sqrt(3), 0, 3]
    assert panel(sun_direction=low_sun) == approx(50)
    assert panel(sun_direction=low_sun, panel_normal=[-1, 0, 0]) == 0
    assert panel(pitch=60, sun_direction=low_sun) == approx(100)  # its nose is down, to the sun
    assert panel(sun_direction=[1, 0, -0.1], panel_normal=[1, 0, 0]) == 0  # night


@pytest.mark.parametrize(
    ('kind', 'values', 'reason'),
    [
        (ConsumerSettings, {'restore_percentage': 0.5}, 'no effect without shed_percentage'),
        (ConsumerSettings, {'shed_percentage': 0.5, 'restore_percentage': 0.5}, 'without end'),
        (ConsumerSettings, {'shed_percentage': 1}, 'without end'),
        (SourceSettings, {'start_percentage': 0.6, 'stop_percentage': 0.4}, 'without end'),
        (SolarSettings, {'panel_normal': [0, 0, 0]}, 'is no direction'),
    ],
)
def test_levels_that_contradict_each_other_are_refused(kind, values, reason):
    with pytest.raises(InputError, match=reason):
        kind.from_values(values)


def test_the_last_drop_of_fuel_does_not_stop_time():
    bus = wired(pack(), generator=(-240, source()._replace(fuel=5e-324)))
    bus.advance(1)
    assert bus.board.switches['generator'].fuel == 0
