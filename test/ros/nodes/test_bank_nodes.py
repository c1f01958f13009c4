"""A bank and its packs, as real processes on a driven clock."""

import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float64
from std_srvs.srv import Trigger

from support.drives import ROVER
from support.graph import WAYS, pose
from support.missions import constant
from support.packs import P
from support.processes import executable

PACK = P | {'kind': 'battery'}
BANK = {'kind': 'battery_bank', 'batteries': ['first', 'second'], 'policy': 'priority'}
BY_PRIORITY = {'first': PACK, 'bank': BANK, 'second': PACK, 'load': constant(240)}


def record_all(graph):
    return [graph.battery(f'{node}battery_state') for node in ('', 'first/', 'second/')]


def latest(states):
    """Return the first state of the clock's present time."""
    return states.first(lambda state: state.header.stamp.sec == states.graph.time)


@pytest.mark.parametrize('way', WAYS)
def test_each_pack_has_its_own_state_and_parameters_and_a_hot_swap_keeps_the_power_on(graph, way):
    graph.run_as(way, BY_PRIORITY)
    bank, first, second = record_all(graph)
    powered = graph.record(Bool, 'power/powered', latched=True)
    bank.first(lambda state: state.current == -10)
    assert bank.at(360).percentage == approx(0.95)
    assert (latest(first).percentage, latest(second).percentage) == approx((0.9, 1))
    assert (latest(first).current, latest(second).current) == (-10, 0)

    graph.change('first', present=False)
    state = bank.at(361)
    assert (state.current, state.present, state.capacity) == (-10, True, 10)
    assert (latest(first).present, latest(first).current) == (False, 0)
    graph.change('second', present=False)
    state = bank.at(720)
    assert (state.current, state.present) == (0, False)
    powered.shows(False)
    graph.change('first', present=True, set_percentage=0.5)
    state = bank.at(756)
    assert (state.current, state.present, state.percentage) == (-10, True, approx(0.49))
    powered.shows(True)
    assert powered.values == [True, False, True]
    if way != 'minimal':
        assert graph.get('first', 'set_percentage') == -1
        refusal = graph.set('first', update_rate=5.0)
        assert refusal.reason == 'update_rate: is decided by the bank /bank; set it there'


def test_a_reset_refills_the_packs_and_the_tank_and_keeps_the_parameters(graph):
    generator = {'kind': 'power_source', 'power': 120.0, 'fuel_wh': 60.0}
    graph.run(BY_PRIORITY | {'first': PACK | {'initial_percentage': 0.5}, 'generator': generator})
    bank, first, second = record_all(graph)
    fuel = graph.record(Float64, 'generator/fuel_wh')
    graph.change('second', capacity=20.0)

    def run_dry(start):
        bank.at(start + 3600)  # 240 Wh: 60 from the tank, 120 from the first, 60 from the second
        assert (latest(first).percentage, latest(second).percentage) == approx((0, 0.875))
        fuel.shows(0)

    run_dry(0)
    assert graph.call(Trigger, 'bank/reset').success
    fuel.shows(60)
    run_dry(3600)
    assert bank.at(0).percentage == approx(25 / 30)
    fuel.shows(60)
    first.clear()
    second.clear()
    run_dry(0)


def test_a_pack_keeps_what_is_set_before_the_clock_starts_or_together_with_its_bank(graph):
    graph.time = None
    graph.run_as('minimal', BY_PRIORITY)
    graph.change('first', set_percentage=0.5)
    graph.time = 0.0
    bank, first, second = record_all(graph)
    assert first[0].percentage == 0.5
    assert graph.get('power_fleet', 'first.set_percentage') == -1

    assert graph.set('power_fleet', **{'first.present': False, 'bank.time_scale': 2.0}).successful
    bank.at(360)
    assert (latest(first).percentage, latest(second).percentage) == approx((0.5, 0.8))


def test_packs_follow_their_bank_to_another_clock(graph):
    graph.spawn(*executable('power_system'), graph.write(BY_PRIORITY))
    bank = graph.battery()
    graph.change('bank', use_sim_time=True)
    bank.at(1)
    graph.change('first', present=False)
    assert bank.at(2).capacity == 10


def test_the_process_of_a_pack_idles_and_leaves_it_to_its_bank(graph):
    # The file may also name a user's own executable, whose kind is registered nowhere.
    nodes = BY_PRIORITY | {'turbine': {'kind': 'turbine'}}
    pack = graph.run(nodes, composed=False, without=['second', 'load', 'turbine'])
    assert 'its bank runs this pack' in pack.output
    assert graph.battery('first/battery_state').reader.publisher_count() == 1
    assert graph.record(BatteryState, 'battery_state').first().capacity == 20
    assert pack.stop() == 0


@pytest.mark.parametrize('way', ['separate', 'minimal'])
def test_a_path_is_costed_on_the_packs_that_are_in(graph, way):
    small = PACK | {'capacity': 0.2}
    nodes = {'bank': BANK, 'first': small | {'initial_percentage': 0.5}, 'second': small}
    graph.run_as(way, nodes | {'drive': ROVER, 'path_estimator': {'speed': 1.0}})
    plans = graph.publisher(Path, 'plan')
    energy = graph.record(Float64, 'path_estimator/energy_wh', latched=True)
    arrival = graph.record(Float64, 'path_estimator/arrival_percentage', latched=True)

    path = Path(poses=[PoseStamped(pose=pose(x)) for x in (0, 360)])

    def arrives_with(percentage):
        arrival.next(lambda m: m.data == approx(percentage, abs=1e-5), lambda: plans.publish(path))

    graph.send(plans, path)
    assert energy.first().data == approx(1.4, rel=0.005)
    share = energy[0].data / (24 * 0.2)  # of one pack
    arrives_with(0.75 - share / 2)
    graph.change('second', present=False)
    graph.set_time(1)
    arrives_with(0.5 - share)


def test_no_path_is_reachable_while_the_drive_is_or_would_be_shed(graph):
    drive = ROVER | {'shed_percentage': 0.5, 'restore_percentage': 0.9}
    graph.run({'battery': P | {'capacity': 0.2}, 'drive': drive, 'path_estimator': {'speed': 1.0}})
    plans, states = graph.publisher(Path, 'plan'), graph.battery()
    reachable = graph.record(Bool, 'path_estimator/reachable', latched=True)
    path = Path(poses=[PoseStamped(pose=pose(x)) for x in (0, 360)])  # it takes 29%

    # At 0.85 the drive is on when the charge comes from above, and off when from below.
    for time, (percentage, answer) in enumerate(
        [(0.85, True), (0.7, False), (0.95, True), (0.4, False), (0.85, False)], 1
    ):
        graph.change('battery', set_percentage=percentage)
        graph.set_time(time)
        states.next(lambda state, wanted=percentage: state.percentage == approx(wanted, abs=0.01))
        for _ in range(2):  # the first answer may have been on its way
            last = reachable.next(lambda message: True, lambda: plans.publish(path))
        assert last.data == answer
