"""A load that is left out, or may be counted twice, gets a warning."""

import pytest

import sim_power
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import P

HOUR = 'time_s,power_w\n0,24\n3600,24\n'
BATTERY = 'ros__parameters: {kind: battery, capacity: 10, constant_coef: 24}'
COMPUTER = 'ros__parameters: {kind: constant_consumer, power_load: 12}'


@pytest.fixture
def notices(tmp_path):
    def simulate(params, table=HOUR, **options):
        (tmp_path / 'load.csv').write_text(table)
        return sim_power.simulate(params, tmp_path / 'load.csv', **options).notices

    return simulate


def test_a_current_that_a_column_of_watts_displaces(tmp_path, notices):
    params, table = robot_file(tmp_path, P), 'time_s,current_a,fan_w\n0,-5,2\n3600,-5,2\n'
    (notice,) = notices(params, table)
    assert notice.code == 'current_not_used' and 'fan_w' in notice.text
    assert notices(params, table, drive='current') == []


def test_a_constant_consumer_on_top_of_a_measured_log(tmp_path, notices):
    params = robot_file(tmp_path, P, computer=constant(12))
    table = 'time_s,current_a,voltage_v\n0,-1,24\n3600,-1,24\n'
    (notice,) = notices(params, table)
    assert notice.code == 'added_to_measured'
    assert "overrides={'computer.enabled': False}" in notice.fix
    assert notices(params, table, overrides={'computer.enabled': False}) == []


def test_a_last_phase_that_has_no_end(tmp_path, notices):
    params, phases = robot_file(tmp_path, P), 'time_s,power_w\n0,10\n600,20\n1200,30\n'
    assert codes(notices(params, phases)) == ['last_row_not_run']
    for end in ('1800,0', '1800,30'):
        assert notices(params, phases + end) == []
    assert notices(params, phases, rows='end') == []


def test_a_consumer_outside_the_batterys_namespace(tmp_path, notices):
    params = tmp_path / 'robot.yaml'
    params.write_text(f'/r1/battery:\n  {BATTERY}\ncomputer:\n  {COMPUTER}\n')
    (notice,) = notices(params)
    assert notice.code == 'no_battery_on_bus' and '/computer' in str(notice)
    (notice,) = notices(params, robot='r1')
    assert notice.code == 'unused_block'
    assert 'robot.yaml:4' in notice.subject and '/**/computer' in notice.fix


def test_set_percentage_points_to_initial_percentage(tmp_path, notices):
    (notice,) = notices(robot_file(tmp_path, P), overrides={'set_percentage': 0.5})
    assert notice.code == 'set_percentage_in_file' and 'initial_percentage' in notice.fix
