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
from support.packs import system_part


def shed(**values):
    return ConsumerSettings.from_values(values).switch_rule()


def source(**values):
    return PowerSourceSettings.from_values(values).switch_rule()


def wired(battery, **loads):
    """Return a bus on which each load, of watts and rule, has reported once."""
    part = system_part(**battery, consumer_timeout=1e9)
    for name, (watts, rule) in loads.items():
        part.ledger.record(Reading(name, 0.0, watts, 0.0, 1.0, 0.0, rule))
    part.update(0.0)
    return part


def test_a_source_of_50_watts_beside_a_load_of_30_charges_the_pack():
    part = wired({'initial_percentage': 0.5}, load=(30, None), tether=(-50, source()))
    part.update(3600)
    assert part.bus.battery.percentage == approx(0.5833, abs=5e-5)
    assert part.bus.joules == approx({'load': 30 * 3600, 'tether': -50 * 3600})
    assert part.time_remaining.seconds == math.inf


@pytest.mark.parametrize('dt', [7, 7000])
def test_a_lidar_that_is_shed_at_half_leaves_the_rest_to_the_computer(dt):
    part = wired({}, computer=(120, None), lidar=(120, shed(shed_percentage=0.5)))
    assert part.time_remaining.seconds == approx(5400, rel=1e-3)
    for step in range(1, 7000 // dt + 1):
        part.update(step * dt)
    assert part.bus.joules['lidar'] == approx(120 * 1800)
    assert part.bus.events.last_cutoff == (approx(5400, abs=1e-3), 'empty')
    assert part.bus.watts['lidar'] == 0


def test_time_remaining_forgets_a_shed_load_at_once():
    part = wired({}, computer=(120, None), lidar=(120, shed(shed_percentage=0.5)))
    for time in range(1, 1811):
        part.update(time)
    assert part.time_remaining.seconds == approx(3590, rel=1e-3)


def test_a_shed_consumer_comes_back_five_points_higher():
    part = wired({'initial_percentage': 0.4}, lidar=(120, shed(shed_percentage=0.5)))
    part.bus.dock(True)
    part.update(1000)
    assert part.bus.events.shed['lidar'].seconds == approx(540, abs=1e-3)


def test_a_generator_runs_between_its_levels_until_its_fuel_is_gone():
    rule = source(start_percentage=0.4, stop_percentage=0.6, fuel_wh=300, efficiency=0.5)
    part = wired({}, load=(120, None), generator=(-240, rule))
    assert part.time_remaining.seconds == approx((240 + 150) / 120 * 3600, rel=1e-3)
    part.update(4320 + 1440 + 720)  # down to 0.4, up to 0.6, and half way down again
    assert part.bus.battery.percentage == approx(0.5)
    assert part.bus.switches['generator'].fuel == approx((300 - 192) * 3600)
    part.update(2e4)
    assert part.bus.joules['generator'] == approx(-150 * 3600)
    assert part.bus.events.last_cutoff[0] == approx(11700, abs=0.01)


def test_a_source_revives_a_flat_pack():
    part = wired({'initial_percentage': 0}, load=(24, None), panel=(-48, source()))
    part.update(899)
    assert part.bus.battery.cutoff == 'empty'
    part.update(900 + 360)
    assert (part.bus.battery.cutoff, part.bus.battery.percentage) == (None, approx(0.06))


def test_a_switch_waits_between_two_moves_however_fast_the_charge_is():
    rule = shed(shed_percentage=0.5, restore_percentage=0.505)
    part, moves = wired({'time_scale': 1e5}, lidar=(48, rule), panel=(-24, source())), []
    part.bus.on_move = lambda name, switch: moves.append(name)
    part.update(10)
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
    part = wired({}, generator=(-240, source()._replace(fuel=5e-324)))
    part.update(1)
    assert part.bus.switches['generator'].fuel == 0
