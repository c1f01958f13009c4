"""An answer never rests on a battery's default size, or on a guess that was written for it."""

import pytest
from pytest import approx

from sim_power import InputError, Profile, simulate, size
from support.descriptions import DIFF_DRIVE, link, model, sdf
from support.reading import refusal, sim_power

HOUR = Profile([0, 3600], power_w=[24, 24])


@pytest.mark.parametrize(
    ('battery', 'line'),
    [
        ({'capacity': 10}, {'constant_coef': 12}),
        ({'constant_coef': 12}, {'capacity': 10}),
        ({'mode': 'energy'}, {'total_capacity': 120 * 3600}),
    ],
)
def test_a_missing_capacity_or_voltage_is_refused_with_the_line_to_add(battery, line):
    with pytest.raises(InputError, match=f"'{next(iter(line))}: X'"):
        simulate({'battery': battery}, HOUR)
    assert simulate({'battery': battery | line}, HOUR).summary['final_percentage'] == approx(0.8)


def test_a_store_of_joules_needs_its_voltage_for_a_current():
    battery, amps = {'mode': 'energy', 'total_capacity': 1e6}, Profile([0, 60], current_a=[-1, -1])
    with pytest.raises(InputError, match='nominal_voltage'):
        simulate({'battery': battery}, amps)


def test_size_needs_the_voltage_but_no_capacity():
    assert size({'battery': {'constant_coef': 12}}, HOUR, 0.5)['capacity_ah'] == approx(4, rel=0.01)
    with pytest.raises(InputError, match='constant_coef'):
        size({'battery': {'capacity': 10}}, HOUR, 0.5)


def test_no_reserve_is_judged_on_the_pack_that_init_guessed(capsys, tmp_path):
    path = tmp_path / 'power.yaml'
    assert sim_power(capsys, 'init', '-o', path)[0] == 0
    with pytest.raises(InputError, match='is a guess'):
        simulate(path, HOUR, reserve=0.2)
    run = simulate(path, HOUR, reserve=0.2, overrides={'guessed': False})
    assert run.summary['min_percentage'] > 0.2


def test_a_mass_that_the_description_lacks_is_left_for_the_user(capsys, tmp_path):
    hull = '<link name="hull"><inertial auto="true"/></link>'
    (tmp_path / 'a.sdf').write_text(sdf(model(link('base', 6), hull, DIFF_DRIVE)))
    code, out, _ = sim_power(capsys, 'init', tmp_path / 'a.sdf', '-o', path := tmp_path / 'a.yaml')
    assert code == 0 and 'drive.mass' in out
    assert 'mass' in refusal(capsys, 'check', path)
    path.write_text(path.read_text().replace('# mass: 6', 'mass: 40'))
    assert sim_power(capsys, 'check', path)[0] == 0
