"""The topics, parameters and services of the battery, as a real process on a driven clock."""

import math

import pytest
from pytest import approx
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from sensor_msgs.msg import BatteryState, Temperature
from std_msgs.msg import Bool, Float32, Float64, Float64MultiArray, MultiArrayDimension, String
from std_srvs.srv import Trigger

from sim_power.battery.cutoffs import HEALTH
from sim_power.core.messages import stamp_of
from support.packs import SLOPED, P

both_ways = pytest.mark.parametrize('composed', [True, False], ids=['composed', 'separate'])


def start(graph, watts=24, composed=True, **battery):
    load = {'kind': 'constant_consumer', 'power_load': watts}
    graph.run({'battery': P | battery, 'computer': load}, composed=composed)
    states = graph.battery()
    if watts:
        graph.wait_for(lambda: graph.books().get('/computer (W)') == watts)
    return states


def dock(graph, charger=None, present=True):
    charger = charger or graph.publisher(Bool, 'power/charger_present')
    graph.send(charger, Bool(data=present))
    return charger


@both_ways
def test_an_hour_standing_still_takes_a_tenth(graph, composed):
    states = start(graph, composed=composed)
    first = states[0]
    assert (first.voltage, first.charge, first.capacity, first.design_capacity) == (24, 10, 10, 10)
    assert (first.percentage, first.present) == (1, True)
    assert first.power_supply_health == BatteryState.POWER_SUPPLY_HEALTH_GOOD
    graph.play(3600, 10)
    state = states.now()
    assert (state.percentage, state.current) == approx((0.9, -1), abs=1e-6)
    assert state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
    assert math.isnan(state.temperature)


def test_every_output_and_reported_detail(graph):
    details = {
        'technology': 'LIFE',
        'num_cells': 8,
        'report_cell_voltage': True,
        'location': 'bay: 1',
        'serial_number': '007',
        'frame_id': '{namespace}/pack',
        'design_capacity': 12,
        'temperature': 30,
    }
    states = start(graph, initial_percentage=0.1, **details)
    graph.play(20, 1)
    state = states.now()
    assert (state.location, state.serial_number, state.header.frame_id) == ('bay: 1', '007', 'pack')
    assert (state.design_capacity, state.temperature) == (12, 30)
    assert state.power_supply_technology == BatteryState.POWER_SUPPLY_TECHNOLOGY_LIFE
    assert list(state.cell_voltage) == [3] * 8
    assert [math.isnan(t) for t in state.cell_temperature] == [True] * 8
    expected = {
        (Float64, 'charge_level_wh'): approx(24 - 24 * 20 / 3600),
        (Float64, 'battery/discharge_power'): approx(24),
        (Float64, 'battery/charge_power'): 0,
        (Float64, 'battery/time_remaining'): approx(3580),
        (Float64, 'computer/power_load'): 24,
        (String, 'battery/level'): 'LOW',
        (Float32, 'power/charge_voltage'): 0,
    }
    recordings = {key: graph.record(*key) for key in expected}
    assert {key: heard.first().data for key, heard in recordings.items()} == expected
    assert graph.record(Bool, 'power/powered', latched=True).first().data
    assert graph.books()['time remaining (s)'] == approx(3580)


def test_a_brownout_cuts_the_power_and_is_logged(graph):
    states = start(graph, watts=240, resistance=0.1)
    assert graph.set('computer', power_load=2000).successful
    graph.record(Bool, 'power/powered', latched=True).first(lambda message: not message.data)
    assert (states.now().current, states[-1].voltage) == (0, 24)
    graph.wait_for_log('brownout')


def test_every_health_is_one_of_the_message():
    assert all(hasattr(BatteryState, f'POWER_SUPPLY_HEALTH_{name}') for name in HEALTH.values())


def test_injected_faults_show_in_the_state(graph):
    states = start(graph, 226, **SLOPED, initial_percentage=0.5, gauge='voltage')
    sagging = states.now()
    assert sagging.voltage == approx(22.6)  # 23.1 V, less 10 A × 0.05 Ω
    assert sagging.percentage == approx(0.5 - 0.5 / 4.2, abs=1e-5)
    assert math.isnan(sagging.current)

    graph.change('battery', gauge_bias=0.1, capacity_loss=0.5, healthy=False)
    failed = BatteryState.POWER_SUPPLY_HEALTH_UNSPEC_FAILURE
    state = states.next(lambda state: state.power_supply_health == failed)
    assert state.percentage == approx(sagging.percentage + 0.1, abs=1e-5)
    assert (state.capacity, state.design_capacity) == (5, 10)


def test_a_battery_that_stops_reporting_still_drains_and_cuts_off(graph):
    states = start(graph, 240, initial_percentage=0.5)
    powered = graph.record(Bool, 'power/powered', latched=True)
    graph.change('battery', reporting=False)
    graph.play(1900, 10)
    powered.first(lambda message: not message.data)
    assert {stamp_of(state) for state in states} == {None}
    graph.change('battery', reporting=True)
    state = states.now()
    assert (state.percentage, state.power_supply_health) == (0, state.POWER_SUPPLY_HEALTH_DEAD)


def test_it_warns_once_of_each_quantity_that_leaves_the_fitted_range(graph):
    fitted = {'fitted_percentage_range': [0.9, 1.0], 'fitted_current_range': [-0.5, 0.0]}
    states = start(graph, **fitted)
    graph.wait_for_notice('current_beyond_fitted_range', '-1 A')
    assert graph.set('battery', set_percentage=0.5).successful
    graph.wait_for_notice('charge_below_fitted_range', '50%')
    graph.play(60, 10)
    states.now()
    assert graph.output.count('_fitted_range]') == 2


def test_a_dock_charges_at_the_set_current_until_charging_is_disallowed(graph):
    states = start(graph, watts=0, initial_percentage=0.5, charge_current=5)
    dock(graph)
    graph.play(360, 1)
    state = states.now()
    assert (state.percentage, state.current) == approx((0.55, 5), abs=1e-6)
    assert state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_CHARGING
    assert graph.record(Float32, 'power/charge_voltage').first().data == 24
    assert graph.record(Float64, 'battery/time_remaining').first().data == math.inf
    graph.send(graph.publisher(Bool, 'battery/allow_charging'), Bool(data=False))
    states.next(lambda s: s.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_NOT_CHARGING)
    assert graph.get('battery', 'allow_charging') is False


@both_ways
def test_the_run_after_a_reset_equals_the_first(graph, composed):
    states = start(graph, 240, composed, **SLOPED, compute_temperature=True, initial_charge=8)

    def run():
        initial = states.now()
        graph.play(100, 0.5)
        final = states.now()
        return (initial.percentage, initial.temperature, final.percentage, final.temperature)

    first = run()
    assert graph.set('battery', location='kept').successful
    graph.set_time(0)
    assert run() == approx(first, abs=1e-5)
    assert first[:2] == approx((0.8, 25))
    assert first[2] < 0.78
    assert states[-1].location == 'kept'


def test_the_reset_service_counts_from_its_own_moment(graph):
    states = start(graph, initial_percentage=0.5)
    graph.play(1800, 10)
    states.now()
    assert graph.call(Trigger, 'battery/reset').success
    graph.play(2160, 10)
    assert states.now().percentage == approx(0.49, abs=1e-6)
    assert graph.books()['/computer (Wh)'] == approx(2.4)


def test_energy_metered_in_another_process_is_pack_plus_charger_plus_unserved(graph):
    states = start(graph, 240, False, **SLOPED, initial_percentage=0.02, smooth_current_tau=2)
    graph.play(100, 0.5)  # runs flat
    states.now()
    charger = dock(graph)
    graph.play(500, 2)
    dock(graph, charger, present=False)
    graph.play(600, 0.5)
    books = graph.books()
    parts = [books[f'{part} (Wh)'] for part in ('from pack', 'from charger', 'unserved')]
    assert min(map(abs, parts)) > 1
    assert sum(parts) == approx(240 * 600 / 3600, rel=1e-6)
    assert books['/computer (Wh)'] == approx(240 * 600 / 3600, rel=1e-6)


def test_a_bad_value_is_refused_with_the_reason_and_a_good_one_acts_at_once(graph):
    states = start(graph)
    refusals = [
        ({'capacity': -1.0}, 'above 0'),
        ({'capacity': math.nan}, 'capacity'),
        ({'capacity': 'ten'}, 'not a number'),
        ({'capacity': None}, 'capacity'),
        ({'capasity': 5}, 'did you mean capacity'),
        ({'capacity': 5, 'linear_coef': -30}, 'to zero'),
        ({'mode': 'energy'}, 'read-only'),
        ({'kind': 'power_gate'}, 'read-only'),
        ({'state_topic': 'other'}, 'read-only'),
    ]
    for values, reason in refusals:
        result = graph.set('battery', **values)
        assert not result.successful
        assert reason in result.reason
    assert graph.get('battery', 'capacity') == 10
    assert graph.set('battery', mode='open_circuit').successful  # as a loaded dump does

    graph.change('battery', capacity=5, ocv_percentages='[0, 0.5, 1]', ocv_voltages=[20, 24, 29])
    graph.change('battery', set_percentage=0.25)
    states.next(lambda state: (state.percentage, state.voltage, state.capacity) == (0.25, 22, 5))
    assert (graph.get('battery', 'capacity'), graph.get('battery', 'set_percentage')) == (5.0, -1)


def test_every_parameter_is_described_and_readable(graph):
    start(graph, watts=0)
    names = graph.call(ListParameters, 'battery/list_parameters').result.names
    described = graph.call(DescribeParameters, 'battery/describe_parameters', names=names)
    values = graph.call(GetParameters, 'battery/get_parameters', names=names).values
    assert [value.type for value in values] == [d.type for d in described.descriptors]
    about = {d.name: d.description for d in described.descriptors}
    assert [name for name in names if not about[name]] == ['use_sim_time']
    assert 'In Ah. Must be above 0.' in about['capacity']


def test_broken_messages_are_skipped_with_one_warning_each(graph):
    states = start(graph, load_topics=['lamp'], ambient_temperature_topic='air')
    loads = graph.publisher(Float64MultiArray, 'power/loads')
    lamp, air = graph.publisher(Float64, 'lamp'), graph.publisher(Temperature, 'air')
    command = graph.publisher(Float64, 'computer/power_load_cmd')
    for bad in (math.nan, math.inf, -math.inf, 1e300):
        lamp.publish(Float64(data=bad))
        command.publish(Float64(data=bad))
        air.publish(Temperature(temperature=bad))
        for numbers in (
            [],
            [0.0],
            [bad, 1.0, 1.0, 1.0],
            [0.0, bad, 0.0, 1.0],
            [0.0, 0.0, bad, 1.0],
        ):
            message = Float64MultiArray(data=numbers)
            loads.publish(message)
            message.layout.dim = [MultiArrayDimension(label='/bad')]
            loads.publish(message)
    graph.play(3600, 60)
    assert states.now().percentage == approx(0.9, abs=1e-6)
    for topic in ('/lamp', '/air', '/power/loads', '/computer/power_load_cmd'):
        graph.wait_for_notice('skipped_message', f'{topic}:')
    assert len(graph.notices('skipped_message', '/lamp:')) == 1
    graph.send(lamp, Float64(data=216.0))
    states.next(lambda state: state.current == -10)


def test_on_wall_time_it_drains_by_its_own_stamps(graph):
    graph.time = None
    load = {'kind': 'constant_consumer', 'power_load': 240}
    graph.run({'battery': P, 'computer': load}, '--ros-args', '-p', 'time_scale:=100')
    for node in ('battery', 'computer'):
        assert graph.set(node, use_sim_time=False).successful
    states = graph.battery()
    first = states.next(lambda state: state.current == -10)
    graph.wait_for(lambda: len(states) > 15)
    stamps = [s.header.stamp.sec + s.header.stamp.nanosec / 1e9 for s in (first, states[-1])]
    drained = first.percentage - states[-1].percentage
    assert drained == approx((stamps[1] - stamps[0]) / 36, abs=1e-6)
    assert drained > 0


def test_the_very_first_message_has_the_load(graph):
    graph.time = None
    graph.run({'battery': P, 'computer': {'kind': 'constant_consumer', 'power_load': 24}})
    states = graph.record(BatteryState, 'battery_state')
    graph.wait_for(states.reader.publisher_count)
    assert graph.get('battery', 'kind') == 'battery'  # it has discovered us too
    graph.set_time(50)
    assert states.first().current == -1
    graph.set_time(0)
    assert states.first(lambda state: state.header.stamp.sec == 0).current == -1
