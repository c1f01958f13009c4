"""A bag's /parameter_events act in a replay as `ros2 param set` did on the nodes."""

import pytest
from pytest import approx

import sim_power
from sim_power import InputError, PowerSystem
from support import recordings as r
from support.missions import constant
from support.notices import codes
from support.packs import P

EVENT = 'rcl_interfaces/msg/ParameterEvent'
DRIVE = {'kind': 'drive_consumer', 'mass': 50.0}
SMALL = P | {'kind': 'battery', 'capacity': 0.05}
BANK = {'bank': {'kind': 'battery_bank', 'batteries': ['a', 'b'], 'policy': 'priority'}}
SOURCE = {'kind': 'power_source', 'power': 30.0}


def announce(bag, time, node, values, prefix='', field='changed_parameters'):
    def typed(value):
        if isinstance(value, bool):
            return {'type': 1, 'bool_value': value}
        return {'type': 3, 'double_value': value}

    changed = [{'name': prefix + name, 'value': typed(value)} for name, value in values.items()]
    bag.add(time, '/parameter_events', EVENT, node=node, **{field: changed})


def driving(seconds=60):
    bag = r.Recorder()
    for tick in range(2 * seconds + 1):
        bag.clock(tick / 2, tick / 2)
        bag.add(tick / 2 + 0.001, '/odom', r.ODOMETRY, **r.odometry(tick / 2, 1.0, x=tick / 2))
    return bag


@pytest.mark.parametrize('is_minimal', [False, True], ids=['nodes', 'minimal graph'])
@pytest.mark.parametrize(
    ('nodes', 'changes'),
    [
        ({'battery': SMALL}, [(20, 'drive', {'payload': 50.0})]),
        (
            BANK | {'a': SMALL, 'b': SMALL},
            [(20, 'a', {'present': False}), (30, 'a', {'present': True, 'set_percentage': 0.5})],
        ),
        (
            {'battery': SMALL},
            [(20, 'battery', {'set_percentage': 1.0}), (40, 'battery', {'capacity_loss': 0.25})],
        ),
        ({'battery': SMALL, 'lamp': constant(30)}, [(20, 'lamp', {'shed_percentage': 0.7})]),
        ({'battery': SMALL, 'cell': SOURCE | {'fuel_wh': 0.05}}, [(30, 'cell', {'fuel_wh': 0.05})]),
        (
            {'battery': SMALL, 'cell': SOURCE | {'enabled': False}},
            [(30, 'cell', {'enabled': True})],
        ),
    ],
    ids=['payload', 'hot swap', 'refill', 'shedding', 'refuelling', 'source enabled'],
)
def test_a_replay_follows_them(tmp_path, nodes, changes, is_minimal):
    nodes, bag = nodes | {'drive': DRIVE}, driving()
    system, now = PowerSystem(nodes), 0
    system.move(linear=(1, 0, 0))
    for time, node, values in changes:
        whose = ('/power_fleet', values, f'{node}.') if is_minimal else (f'/{node}', values)
        announce(bag, time + 0.002, *whose)
        now = system.step(time - now).time_s
        system.set(node, **values)
    system.step(60 - now)
    replayed = sim_power.simulate(nodes, bag.save(tmp_path / 'bag')).summary
    stepped, untouched = system.summary(), sim_power.simulate(nodes, driving().save(tmp_path / 'b'))
    for key in ('energy_wh', 'final_percentage', 'min_percentage', 'consumers_wh', 'sources_wh'):
        assert replayed.get(key, {}) == approx(stepped.get(key, {}), rel=1e-3), key
    assert replayed['final_percentage'] != approx(untouched.summary['final_percentage'], rel=1e-2)


def test_the_values_that_a_node_started_with_and_other_nodes_are_passed_over(tmp_path):
    bag = driving(10)
    announce(bag, 1, '/pc', {'power_load': 500.0}, field='new_parameters')
    announce(bag, 2, '/other/pc', {'power_load': 500.0})
    announce(bag, 3, '/pc', {'use_sim_time': True})
    run = sim_power.simulate(
        {'battery': P, 'drive': DRIVE, 'pc': constant(36)}, bag.save(tmp_path / 'b')
    )
    assert (run.summary['consumers_wh']['pc'], run.notices) == (approx(0.1), [])


def test_the_late_echo_of_a_command_does_not_undo_the_next_one(tmp_path):
    bag = driving(10)
    for time, watts in ((2.0, 720.0), (3.0, 0.0)):
        bag.add(time + 0.002, '/pc/power_load_cmd', r.FLOAT, data=watts)
        announce(bag, time + 2.5, '/pc', {'power_load': watts})
    run = sim_power.simulate({'battery': P, 'pc': constant(0)}, bag.save(tmp_path / 'bag'))
    assert run.summary['consumers_wh']['pc'] == approx(0.2)


def test_a_value_that_the_file_refuses_is_skipped_with_a_notice(tmp_path):
    bag = driving(10)
    announce(bag, 1, '/drive', {'payload': -1.0})
    run = sim_power.simulate({'battery': P, 'drive': DRIVE}, bag.save(tmp_path / 'bag'))
    assert codes(run.notices) == ['skipped_message']


def test_size_counts_a_refill_and_refuses_a_recorded_change_of_size(tmp_path):
    nodes, bag = {'battery': P, 'drive': DRIVE}, driving()
    whole = sim_power.size(nodes, bag.save(tmp_path / 'whole'), 0.2)['capacity_ah']
    announce(bag, 30.002, '/battery', {'set_percentage': 1.0})
    halved = sim_power.size(nodes, bag.save(tmp_path / 'refilled'), 0.2)['capacity_ah']
    assert halved == approx(whole / 2, rel=2e-3)
    announce(bag, 40, '/battery', {'capacity': 5.0})
    with pytest.raises(InputError, match="sets the battery's capacity"):
        sim_power.size(nodes, bag.save(tmp_path / 'resized'), 0.2)
