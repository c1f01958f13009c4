"""What holds for any battery, in every mode, over seeded random settings and missions."""

import math
import random

import pytest
from pytest import approx

from sim_power.battery.settings import MODES, BatterySettings, battery_spec, make_battery
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import params_of
from support.packs import imbalance

MOST_WORK = 300_000  # tries of a stride in one call
NONLINEAR = 'open_circuit with kinetics or diffusion'
KINDS = [*MODES, NONLINEAR]


def spread(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def usual_values(rng, mode):
    """A pack that someone might own, with each feature on or off at random."""
    if mode == NONLINEAR:
        return usual_values(rng, 'open_circuit') | nonlinear_terms(rng)
    values = {'mode': mode, 'initial_percentage': rng.random(), 'time_scale': rng.choice([1, 1, 5])}
    if mode != 'open_circuit':
        return values | {'total_capacity': spread(rng, 1e4, 1e6), 'drain_rate': spread(rng, 1, 100)}
    pairs = range(rng.randrange(4))
    values |= {
        'capacity': spread(rng, 2, 20),
        'ocv_percentages': [0, 0.1, 0.6, 1],
        'ocv_voltages': [19, *sorted(rng.uniform(21, 24) for _ in range(2)), 25.2],
        'resistance': spread(rng, 0.02, 0.2),
        'rc_resistances': [spread(rng, 0.005, 0.1) for _ in pairs],
        'rc_time_constants': [spread(rng, 0.5, 500) for _ in pairs],
    }
    features = [
        {'resistance_percentages': [0, 0.3], 'resistance_factors': [3, 1]},
        {'resistance_activation': 2500, 'rc_activations': [5000 for _ in pairs]},
        {'compute_temperature': True, 'heat_capacity': spread(rng, 200, 2000)},
        {'ambient_temperature': rng.uniform(0, 40)},
        {'cutoff_voltage': 19.5},
        {'max_discharge_current': 12},
        {'max_temperature': 42, 'protection_retry_delay': 20},
        {'smooth_current_tau': spread(rng, 0.5, 10)},
        {'charge_voltage': rng.uniform(24.2, 25.6)},
    ]
    for feature in features:
        values |= feature if rng.random() < 0.4 else {}
    return values


def nonlinear_terms(rng):
    """Kinetics, diffusion or both."""
    modes = range(rng.randint(1, 2))
    kinetics = {'butler_volmer_voltage': spread(rng, 0.1, 2)}
    diffusion = {
        'diffusion_gains': [spread(rng, 0.01, 0.1) for _ in modes],
        'diffusion_time_constants': [spread(rng, 20, 3000) for _ in modes],
        'diffusion_activation': rng.choice([0, 4000]),
    }
    return rng.choice([kinetics, diffusion, kinetics | diffusion])


def usual_mission(rng):
    """Legs of seconds, watts and whether it is docked."""
    return [
        (spread(rng, 1, 1500), rng.choice([0, rng.uniform(-100, 300)]), rng.random() < 0.25)
        for _ in range(8)
    ]


def any_settings(rng, mode):
    """Anything that is accepted, from the edges of each range."""
    numbers = [p for p in params_of(BatterySettings).values() if p.item is float and not p.is_list]

    def extreme():
        return rng.choice([0, 1e-12, 1e-6, 0.1, 1, 100, 1e6, 1e15, spread(rng, 1e-12, 1e15)])

    settings = BatterySettings(mode=mode, compute_temperature=rng.random() < 0.5)
    changes = [{p.name: extreme() * rng.choice([1, 1, -1])} for p in rng.choices(numbers, k=60)]
    changes += [
        {'rc_resistances': [extreme()], 'rc_time_constants': [extreme()], 'rc_activations': [2e4]},
        {'resistance_activation': 2e4},
        {'diffusion_gains': [min(extreme(), 100)], 'diffusion_time_constants': [extreme()]},
        {'resistance_percentages': [0.5, 0.5 + 2e-9], 'resistance_factors': [extreme(), extreme()]},
        {'ocv_percentages': [0.2, 0.21], 'ocv_voltages': sorted([extreme(), extreme()])},
        {'compute_resistance': True, 'resistance_temperature_coeffs': [extreme(), -extreme()]},
    ]
    for change in changes:
        try:
            settings = settings.changed(change) if rng.random() < 0.5 else settings
        except InputError:
            continue
    return settings


def assert_sound(battery):
    assert 0 <= battery.percentage <= 1
    figures = (
        battery.voltage,
        battery.current,
        battery.energy_wh,
        *vars(battery.energy_totals).values(),
    )
    assert all(map(math.isfinite, figures))
    assert battery.time_remaining(10) >= 0
    if getattr(battery.spec, 'thermal', None):
        assert math.isfinite(battery.temperature)


def limit_work(battery):
    """Turn a call that would never end into a failure, by counting and not by the clock."""
    operate, calls = battery._operate, [0]

    def counted(*args):
        calls[0] += 1
        assert calls[0] < MOST_WORK
        return operate(*args)

    battery._operate = counted


@pytest.mark.parametrize('seed', range(15))
@pytest.mark.parametrize('mode', KINDS)
def test_the_state_stays_sound_and_the_energy_balances(mode, seed):
    rng = random.Random(seed)
    battery = make_battery(BatterySettings.from_values(usual_values(rng, mode)))
    for seconds, watts, battery.docked in usual_mission(rng):
        battery.step(seconds, watts, supply=min(watts, 0))
        battery.settle(rng.uniform(-500, 500))
        assert_sound(battery)
        assert imbalance(battery.energy_totals) < 1e-9


@pytest.mark.parametrize('seed', range(15))
@pytest.mark.parametrize('mode', KINDS)
def test_what_leaves_the_store_is_delivered_or_is_heat(mode, seed):
    rng = random.Random(seed)
    insulated = {'compute_temperature': True, 'heat_dissipation_rate': 0, 'heat_capacity': 5000}
    values = usual_values(rng, mode) | {'time_scale': 1}
    has_heat = values['mode'] == 'open_circuit'
    values |= insulated if has_heat else {}
    battery = make_battery(BatterySettings.from_values(values))
    stored, celsius = battery.energy_wh, battery.temperature
    for seconds, watts, battery.docked in usual_mission(rng):
        battery.step(seconds, watts)
    heat = 5000 * (battery.temperature - celsius) if has_heat else 0
    assert (stored - battery.energy_wh) * 3600 == approx(battery.energy_totals.pack + heat, abs=2)


@pytest.mark.parametrize('seed', range(15))
@pytest.mark.parametrize('mode', KINDS)
def test_halving_the_step_changes_nothing_that_matters(mode, seed):
    rng = random.Random(seed)
    settings = BatterySettings.from_values(usual_values(rng, mode))
    batteries = {pieces: make_battery(settings) for pieces in (1, 2, 64)}
    for seconds, watts, docked in usual_mission(rng):
        for pieces, battery in batteries.items():
            battery.docked = docked
            for _ in range(pieces):
                battery.step(seconds / pieces, watts)
        whole, *others = batteries.values()
        for other in others:
            assert (other.cutoff, other.status) == (whole.cutoff, whole.status)
            assert other.percentage == approx(whole.percentage, abs=2e-4)
            assert other.voltage == approx(whole.voltage, rel=2e-4)
            assert other.temperature == approx(whole.temperature, abs=0.02, nan_ok=True)


@pytest.mark.parametrize('seed', range(40))
@pytest.mark.parametrize('mode', MODES)
def test_every_call_ends_soundly_for_any_accepted_values(mode, seed):
    rng = random.Random(seed)
    battery = make_battery(any_settings(rng, mode))
    for _ in range(6):
        limit_work(battery)
        watts = rng.choice([0, 1e-9, 10, 1e3, 1e15]) * rng.choice([1, 1, -1])
        battery.docked = rng.random() < 0.4
        supply = rng.choice([0, -5, -1e9])
        battery.step(rng.choice([0, 1e-9, 0.1, 2]), watts, rng.choice([0, 0, 5, -5]), supply)
        battery.settle(rng.choice([0, 1, -1e12, 1e12]))
        assert_sound(battery)
        del battery._operate
        if rng.random() < 0.2:
            battery.configure(battery_spec(any_settings(rng, mode)))
