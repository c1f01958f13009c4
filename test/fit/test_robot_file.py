"""`fit -o ROBOT_FILE`: the fitted pack joins a robot, and all else stays."""

import json
import re
from pathlib import Path

import pytest
import yaml
from pytest import approx

from sim_power.battery.presets import preset_names
from sim_power.battery.settings import BatterySettings, battery_spec
from sim_power.core.errors import InputError
from sim_power.core.files import shipped_file
from sim_power.core.params.writer import yaml_block
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.output import RobotFile
from support.cell_logs import KNOWN, drive, save
from support.drives import rover_log
from support.interface import RELEASE
from support.notices import only
from support.parameter_files import block, plan_of
from support.reading import SAVINGS, damaged, refusal, sim_power

ROBOT = """\
# Our rover.
/**/battery:
  ros__parameters:
    kind: battery
    preset: generic_li_ion  # until we have logs
    series: 6
    parallel: 2
    # Nav2 reads this one.
    state_topic: battery_status
    low_percentage: 0.3

/**/drive:
  ros__parameters: {kind: drive_consumer, mass: 50.0, odometry_topic: wheels}  # weighed

controller_server:
  ros__parameters:
    controller_frequency: 20.0
"""
# As `fit` gives a pack of six cells, from logs that show no cut-off and no charge.
FITTED = {
    'capacity': 5.5,
    'ocv_percentages': [0.0, 0.5, 1.0],
    'ocv_voltages': [18.0, 22.2, 25.2],
    'resistance': 0.1,
}
HEADER = ['Fitted by sim-power fit to ' + 'a.csv (1.0 mV RMS), ' * 8, 'Not determined by the logs:']
CELLS = ('preset: generic_li_ion', 'series: 6', 'parallel: 2')


@pytest.fixture(scope='module')
def log(tmp_path_factory):
    return save(drive(series=6, capacity=0.5), tmp_path_factory.mktemp('logs') / 'pack.csv')


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_json(capsys, *words):
    code, out, err = sim_power(capsys, *words, '--json')
    assert code == 0, err
    return json.loads(out)


def join(text, fitted=FITTED, robot=None, battery=None, **clues):
    return RobotFile(text, 'f.yaml', robot, battery).joined(fitted, HEADER, Clues(**clues))


def settings_of(text, name='/battery'):
    plan = plan_of(text, name.rpartition('/')[0])
    assert plan.notices == []
    return next(node.settings for node in plan.nodes if node.full_name == name)


def is_fitted(settings, fitted=FITTED):
    ours, alone = battery_spec(settings), battery_spec(BatterySettings.from_values(fitted))
    return (ours.circuit, settings.capacity * settings.parallel) == (alone.circuit, alone.capacity)


def test_a_calibrated_robot_keeps_its_consumers_and_its_pack_is_the_fitted_one(capsys, log):
    Path('robot.yaml').write_text(ROBOT)
    drives = [rover_log(Path(f'{seed}.csv'), seed, rate=1) for seed in range(2)]
    as_json(capsys, 'calibrate', 'robot.yaml', *drives, '-o', 'calibrated.yaml')
    before = Path('calibrated.yaml').read_text()

    alone, joined = (as_json(capsys, 'fit', log, '-o', n) for n in ('pack.yaml', 'calibrated.yaml'))
    assert joined['dropped'] == ['preset', 'series', 'parallel']
    packs = [as_json(capsys, 'check', name) for name in ('pack.yaml', 'calibrated.yaml')]
    assert packs[1]['warnings'] == []
    assert packs[1]['batteries'] == packs[0]['batteries']
    assert packs[1]['batteries']['/battery']['full_voltage_v'] == approx(25.2, rel=0.01)

    after = Path('calibrated.yaml').read_text('utf-8')
    values = yaml.safe_load(after)['/**/battery']['ros__parameters']
    assert alone['parameters'].items() <= values.items() and 'energy_uncertainty' in values
    lost = [line for line in before.splitlines()[:-1] if line not in after.splitlines()]
    assert lost == [line for line in ROBOT.splitlines() if line.strip().startswith(CELLS)]
    assert '# until we have logs' in after
    assert '--force' in refusal(capsys, 'calibrate', 'robot.yaml', *drives, '-o', 'calibrated.yaml')


def test_fitting_again_changes_nothing_and_force_does_not_cost_the_robot(capsys, log):
    (path := Path('robot.yaml')).write_text(ROBOT)
    assert 'dropped  preset, series, parallel' in sim_power(capsys, 'fit', log, '-o', path)[1]
    first = path.read_text('utf-8')
    assert sim_power(capsys, 'fit', log, '-o', path, '--force')[0] == 0
    assert path.read_text('utf-8') == first and 'drive_consumer' in first


def test_a_fitted_file_that_was_added_to_is_a_robots(capsys, log):
    as_json(
        capsys,
        'fit',
        save(drive(2, series=6, capacity=0.2), 'first.csv'),
        '-o',
        path := Path('p.yaml'),
    )
    mine = '# Mine.\n' + block('/**/pc', 'kind: constant_consumer')
    path.write_text(
        path.read_text('utf-8').replace('/**/battery', '# Ours.\n/**/battery') + mine, 'utf-8'
    )
    as_json(capsys, 'fit', log, '-o', path)
    text = path.read_text('utf-8')
    assert text.startswith('# Ours.\n/**/battery') and text.endswith(mine)
    assert 'first.csv' not in text and text.count('Fitted by') == text.count('At 25 °C') == 1


@pytest.mark.parametrize('saving', SAVINGS)
def test_a_robots_file_may_be_saved_in_any_way(capsys, saving):
    short = save(drive(series=6, capacity=0.2), 'short.csv')
    Path('robot.yaml').write_bytes(SAVINGS[saving](ROBOT.replace('Our', 'Zoë’s')))
    fit = as_json(capsys, 'fit', short, '-o', 'robot.yaml')
    text = Path('robot.yaml').read_text('utf-8')
    assert is_fitted(settings_of(text), fit['parameters']) and 'Zoë’s' in text


@pytest.mark.parametrize(
    'text',
    [
        '/**/battery:\n  ros__parameters: {preset: lg_hg2, series: 6, state_topic: s}  # c1\n',
        '/**/battery: {ros__parameters: {state_topic: s,  # c1\n  series: 6, capacity: 3, }}',
        '{"/**/battery": {"ros__parameters": {"state_topic": "s", "series": 6}}}  # c1',
        'battery:\n ros__parameters:\n  rc_resistances:\n  - 0.1  # c1\n  - 0.2\n'
        '  rc_time_constants: [1,\n   2]\n  state_topic: s\n  ocv_percentages:\n  - 0\n  - 1\n'
        '  ocv_voltages:\n    - 20\n    - 25\n# The end.',
        block('/**/battery', 'state_topic: s', '# c1', 'capacity: 3', 'load_topics:', '- a', '- b'),
        block('/**', 'series: 6  # c1') + '---\n' + block('/**/battery', 'state_topic: s'),
        block('/**/battery', 'mode: energy  # c1', 'total_capacity: 1e5', 'state_topic: s'),
        block('/**/battery', 'mode: voltage_ramp', 'max_voltage: 25  # c1', 'state_topic: s'),
    ],
)
def test_however_a_battery_is_written_it_gets_the_fitted_pack_and_keeps_the_rest(text):
    joined = join(text).text
    settings = settings_of(joined)
    assert is_fitted(settings) and settings.state_topic == 's' and '# c1' in joined
    assert list(yaml.safe_load_all(joined))
    assert is_fitted(settings_of(join(joined).text)) and join(joined).text.count('Fitted by') == 1


@pytest.mark.parametrize('name', preset_names())
def test_nothing_of_a_presets_circuit_is_left(name):
    assert is_fitted(settings_of(join(block('/**/battery', f'preset: {name}')).text))


def test_limits_and_a_charger_that_the_logs_do_not_show_stay_the_whole_packs():
    limits = {
        'cutoff_voltage': 3.2,
        'max_discharge_current': 10.0,
        'max_charge_current': 2.0,
        'min_temperature': -10.0,
        'charge_current': 0.5,
        'charge_voltage': 4.1,
        'charge_termination_current': 0.1,
        'compute_temperature': True,
        'heat_capacity': 50.0,
        'heat_dissipation_rate': 0.1,
        'design_capacity': 3.2,
        'initial_charge': 1.5,
    }
    cells = {'preset': 'generic_li_ion', 'series': 6, 'parallel': 2}
    text = yaml_block('/**/battery', cells | limits)
    guess = {'charge_current': 5.5, 'charge_voltage': 25.3, 'charge_voltage_drop': 0.1}
    before, after = (battery_spec(settings_of(t)) for t in (text, join(text, FITTED | guess).text))
    for part in ('protection', 'charger', 'thermal'):
        assert vars(getattr(after, part)) == approx(vars(getattr(before, part))), part
    for name in ('max_charge_current', 'design_capacity', 'initial_percentage'):
        assert getattr(after, name) == approx(getattr(before, name)), name


def test_a_logged_charge_and_cut_off_replace_the_files():
    text = block(
        '/**/battery', *CELLS, 'charge_current: 1', 'charge_voltage: 4', 'cutoff_voltage: 3'
    )
    shown = {'charge_current': 3.0, 'charge_termination_current': 0.2, 'cutoff_voltage': 19.0}
    spec = battery_spec(settings_of(join(text, FITTED | shown).text))
    assert (spec.charger.max_current, spec.charger.voltage) == (3.0, 25.2)
    assert spec.protection.cutoff_voltage == 19.0


def test_a_known_robot_keeps_its_dock_and_its_cut_off():
    text = block('/**/battery', 'preset: husky')
    before, after = (
        settings_of(text),
        settings_of(join(text, FITTED | {'charge_current': 5.5}).text),
    )
    assert (after.charge_current, after.cutoff_voltage) == (2.0, before.cutoff_voltage)


def test_a_battery_in_joules_keeps_its_start_and_its_docks_watts():
    joules = ('mode: energy', 'total_capacity: 1000', 'capacity_on_start: 400', 'charge_rate: 50.4')
    after = settings_of(join(block('/**/battery', *joules)).text)
    assert (after.initial_percentage, after.charge_current) == (0.4, 2.0)


def test_the_voltages_of_another_pack_are_dropped():
    text = block('/**/battery', 'constant_coef: 12.6', 'charge_voltage: 12.6', 'charge_current: 2')
    joined = join(text)
    assert re.findall(r'[\d.]+ V', only(joined.notices, 'pack_voltage_changed')) == [
        '12.6 V',
        '25.2 V',
    ]
    assert (joined.dropped, joined.kept) == (
        ['constant_coef', 'charge_voltage'],
        {'charge_current': 2},
    )


def test_logs_of_one_cell_make_the_pack_of_such_cells():
    joined = join(block('/**/battery', *CELLS, 'max_discharge_current: 10'), KNOWN)
    spec = battery_spec(settings_of(joined.text))
    assert (spec.capacity, spec.circuit.ocv(1.0)) == approx((2 * 2.0, 6 * 4.2))
    assert spec.protection.max_current == 2 * 10
    assert only(joined.notices, 'logs_of_one_cell')


def test_one_cell_does_not_replace_a_pack_whose_cells_are_not_counted_unless_it_is_meant():
    text = block('/**/battery', 'preset: jackal')
    with pytest.raises(InputError, match='--cells 1'):
        join(text, KNOWN)
    assert is_fitted(settings_of(join(text, KNOWN, cells=1).text), KNOWN)


def test_wear_that_the_file_states_is_not_taken_off_the_measured_capacity_again():
    joined = join(block('/**/battery', *CELLS, 'capacity_loss: 0.2'))
    assert battery_spec(settings_of(joined.text)).capacity == 5.5


def test_one_pack_of_a_bank_is_fitted_and_the_other_stays():
    text = shipped_file('config/solar_rover.yaml').read_text()
    shared = block('/**', 'preset: generic_li_ion') + text.replace(
        '    preset: generic_li_ion\n', ''
    )
    fitted = FITTED | {'ocv_voltages': [21.0, 25.9, 29.4]}
    for before in (text, shared):
        after = join(join(before, fitted, battery='front').text, fitted, battery='front').text
        assert is_fitted(settings_of(after, '/front'), fitted)
        assert repr(settings_of(after, '/rear')) == repr(settings_of(before, '/rear'))


def test_a_fleet_shares_the_fitted_pack_unless_one_robots_own_block_is_named():
    text = shipped_file('config/fleet.yaml').read_text()
    shared, own = join(text).text, join(text, robot='r2').text
    fitted = [
        is_fitted(settings_of(t, f'/{r}/battery')) for t in (shared, own) for r in ('r1', 'r2')
    ]
    assert fitted == [True, True, False, True]


@pytest.mark.parametrize(
    ('text', 'fix'),
    [
        (
            shipped_file('config/solar_rover.yaml').read_text(),
            'choose one of /front, /rear with --battery',
        ),
        (block('/**/battery', *CELLS) + block('/r2/battery', 'series: 7'), 'a mix of two packs'),
        (block('/**/battery', *CELLS) + block('/**', 'capacity: 4'), 'later blocks win'),
        (block('/**/battery', 'capasity: 4'), 'did you mean capacity'),
        (ROBOT.replace('    series', '\tseries'), 'indent with spaces'),
    ],
)
def test_a_robot_that_cannot_take_the_pack_is_refused_before_the_fit_even_by_force(
    capsys, text, fix
):
    Path('robot.yaml').write_text(text)
    assert fix in refusal(capsys, 'fit', 'unread.csv', '-o', 'robot.yaml', '--force')
    assert Path('robot.yaml').read_text() == text


def test_a_parameter_file_with_no_battery_is_no_robots(capsys, log):
    Path('nav2.yaml').write_text(ROBOT[ROBOT.index('controller_server') :])
    line = refusal(capsys, 'fit', log, '-o', 'nav2.yaml')
    assert 'has no battery' in line and '--force' in line


def test_a_pack_that_its_bank_could_not_use_is_refused():
    text = shipped_file('config/solar_rover.yaml').read_text()
    with pytest.raises(InputError, match=r'is unchanged.*resistance'):
        join(text, FITTED | {'resistance': 0.0}, battery='front')


@pytest.mark.parametrize(
    ('flights', 'flags'), [((87, 106, 139), []), ((102,), ['--capacity', 4.5])]
)
def test_part_of_a_discharge_does_not_replace_the_files_capacity_or_cells(
    capsys, data, flights, flags
):
    Path('drone.yaml').write_text(shipped_file('config/delivery.yaml').read_text())
    logs = [data / f'm100/flight_{number:03}.csv' for number in flights]
    fit = as_json(capsys, 'fit', *logs, '-o', 'drone.yaml', *flags)
    pack = as_json(capsys, 'check', 'drone.yaml')['batteries']['/battery']
    assert (pack['capacity_ah'], pack['full_voltage_v']) == (4.5, approx(25.5, abs=0.4))
    assert '--cells 6' in only(fit['notices'], 'pack_taken_from_file')


def test_a_short_drive_keeps_only_a_capacity_that_its_fall_in_voltage_allows(capsys):
    words = ('fit', save(drive(length=300, series=6), 'short.csv'), '-o', path := Path('r.yaml'))
    path.write_text(yaml_block('/**/battery', KNOWN | {'series': 6, 'capacity': 8.0}))
    assert '--capacity' in refusal(capsys, *words)
    path.write_text(yaml_block('/**/battery', KNOWN | {'series': 6, 'capacity': 2.1}))
    assert as_json(capsys, *words, '--cells', 6, '--chemistry', 'li_ion')['capacity_ah'] == 2.1


def test_a_robots_cut_off_outlasts_a_deeper_discharge_on_a_bench():
    bench = FITTED | {'ocv_voltages': [7.5, 11.1, 12.6], 'cutoff_voltage': 7.9}
    once = join(block('/**/battery', 'preset: turtlebot3_burger'), bench).text
    assert [settings_of(t).cutoff_voltage for t in (once, join(once, bench).text)] == [11.0, 11.0]


def test_the_flags_for_another_kind_of_pack_end_the_old_ones_cells_and_cut_off():
    text = block('/**/battery', 'preset: generic_lead_acid', 'series: 12')
    after = settings_of(join(text, chemistry='lfp', cells=8).text)
    assert (after.num_cells, after.technology, after.cutoff_voltage) == (0, 'LIFE', 0.0)


def test_an_earlier_fits_guess_at_the_charger_is_not_kept_for_the_users():
    stored = (RELEASE / 'fitted.yaml').read_text('utf-8')
    assert 'charge_current' in stored and join(stored, KNOWN).kept == {}
    assert join(re.sub('charge_current: .*', 'charge_current: 0.5', stored), KNOWN).kept == {
        'charge_current': 0.5
    }


def test_a_robot_that_has_no_block_of_its_own_is_not_fitted_alone():
    with pytest.raises(InputError, match='add a block for /r1/battery'):
        join(shipped_file('config/fleet.yaml').read_text(), robot='r1')


def test_a_file_with_slips_is_joined_or_refused():
    texts = [
        ROBOT,
        '/**/battery: {ros__parameters: {series: 6,  # c\n rc_resistances: []}}\n' + ROBOT[-60:],
    ]
    joined = 0
    for copy in (c for text in texts for c in damaged(text, 500, seed=1)):
        try:
            robot = RobotFile(copy, 'f.yaml', None, None)
            after = robot.joined(FITTED, HEADER, Clues()).text
        except InputError:
            continue
        joined += 1
        nodes = [plan_of(text, robot.battery.namespace).nodes for text in (copy, after)]
        for old, new in zip(*nodes, strict=True):
            is_battery = old.full_name == robot.battery.full_name
            assert (
                is_fitted(new.settings) if is_battery else repr(new.settings) == repr(old.settings)
            )
    assert joined > 100
