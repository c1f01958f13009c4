"""A mode is a plug-in, and a battery's state is one value."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import sim_power
from sim_power.battery.settings import MODES
from support.missions import constant, robot_file
from support.packs import SLOPED, pack

PACKAGE = Path(sim_power.__file__).parent
GUIDE = Path(__file__).parents[2] / 'CONTRIBUTING.md'
EVERY_FEATURE = SLOPED | {
    'capacity': 0.5,
    'total_capacity': 40_000,
    'drain_rate': 100,
    'voltage_drop_per_second': 0.02,
    'rc_resistances': [0.02, 0.03],
    'rc_time_constants': [2, 50],
    'resistance_activation': 3000,
    'compute_temperature': True,
    'heat_capacity': 50,
    'smooth_current_tau': 1.5,
    'max_discharge_current': 9,
    'protection_retry_delay': 20,
}


def drive(battery, seed):
    """Run seeded legs that charge, drain and cut off, and return all that the battery shows."""
    rng, shown = random.Random(seed), []
    for _ in range(6):
        battery.docked, battery.ambient = rng.random() < 0.3, rng.uniform(0, 30)
        watts = rng.uniform(-50, 300)
        battery.step(rng.uniform(1, 150), watts, supply=min(watts, 0))
        shown.append((repr(battery.state), battery.time_remaining(50), battery.health))
    return shown


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('mode', MODES)
def test_a_copied_state_is_all_that_a_battery_remembers(mode, seed):
    battery, fresh = (pack(EVERY_FEATURE, mode=mode) for _ in range(2))
    drive(battery, seed)
    kept = battery.state.copy()
    onward = drive(battery, seed + 100)
    for each in (battery, fresh):
        each.restore(kept.copy())
        assert drive(each, seed + 100) == onward


@pytest.mark.parametrize('mode', MODES)
def test_a_forecast_leaves_the_state_as_it_was(mode):
    battery = pack(EVERY_FEATURE, mode=mode)
    battery.step(30, 100)
    before = repr(battery.state)
    assert 0 < battery.time_remaining(100) < 1000
    assert repr(battery.state) == before


def test_only_the_registry_asks_which_mode_a_battery_is_in():
    asking = re.compile(
        r'(?<!battery)(?<!open_circuit)\.mode\b|isinstance\(.*(Battery|Store|Spec)\b'
    )
    sources = {path: path.read_text(encoding='utf-8') for path in PACKAGE.rglob('*.py')}
    found = [path.relative_to(PACKAGE) for path, text in sources.items() if asking.search(text)]
    assert found == [Path('battery/settings.py')]


def test_the_guides_new_mode_is_one_file_and_its_registration(tmp_path):
    section = GUIDE.read_text(encoding='utf-8').partition('## Add a battery mode')[2]
    modes = shutil.copytree(PACKAGE, tmp_path / 'sim_power') / 'battery/modes'
    (modes / 'supercapacitor.py').write_text(re.search(r'```python\n(.*?)```', section, re.S)[1])
    with open(modes / '__init__.py', 'a') as registry:
        registry.write('from sim_power.battery.modes.supercapacitor import Supercapacitor\n')
        registry.write('REGISTERED += (Supercapacitor,)\n')
    battery = {'mode': 'supercapacitor', 'capacitance': 500.0}
    params, profile = robot_file(tmp_path, battery, pc=constant(10)), tmp_path / 'hour.csv'
    profile.write_text('time_s,power_w\n0,20\n3600,20\n')

    def run(*words):
        command = [sys.executable, '-m', 'sim_power', *words, '--json']
        return json.loads(subprocess.check_output(command, cwd=tmp_path))

    joules = 500 * (16**2 - 8**2) / 2
    checked = run('check', params)
    assert checked['batteries']['/battery']['energy_wh'] == approx(joules / 3600)
    assert run('simulate', params, profile)['duration_s'] == approx(joules / 30)
    assert run('size', params, profile, '--reserve', '0')['energy_wh'] == approx(30, rel=1e-3)
