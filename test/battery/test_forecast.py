"""The forecast against the run that it foretells."""

import pytest
from pytest import approx

from support.packs import SLOPED, pack

PANASONIC = {'preset': 'panasonic_18650pf', 'series': 7, 'parallel': 4}
# In the cold its voltage dips for a minute, until its own heat has lowered its resistance.
DIPPING = SLOPED | {
    'rc_resistances': [0.01],
    'rc_time_constants': [10.0],
    'rc_activations': [8000.0],
    'cutoff_voltage': 17.0,
    'compute_temperature': True,
    'heat_capacity': 1500.0,
    'heat_dissipation_rate': 3.0,
}


@pytest.mark.parametrize(
    ('values', 'watts'),
    [
        (PANASONIC, 300),
        (PANASONIC, 100),
        *((DIPPING, watts) for watts in (100, 200, 250, 300, 400)),
    ],
)
def test_it_foresees_how_a_pack_warms_itself_at_minus_15(values, watts):
    battery = pack(values, ambient_temperature=-15.0)
    assert battery.time_remaining(watts) == approx(battery.advance(1e6, watts), rel=0.03)


def test_a_peak_ends_the_time_where_it_would_reach_the_cutoff_voltage():
    battery = pack(SLOPED, cutoff_voltage=21.0)
    weak = pack(SLOPED, initial_percentage=0.5, cutoff_voltage=21.0)
    peak = 21.0 * (weak.voltage - 21.0) / 0.05
    expected = battery.time_remaining(50) - weak.time_remaining(50)
    assert battery.time_remaining(50, [(peak, 1.0)]) == approx(expected, rel=0.002)


def test_a_peak_that_the_load_filter_hides_does_not_count():
    battery = pack(SLOPED, max_discharge_current=10.0, smooth_current_tau=20.0)
    assert battery.time_remaining(50, [(500, 1.0)]) == battery.time_remaining(50)
    assert battery.time_remaining(50, [(500, 60.0)]) == 0
