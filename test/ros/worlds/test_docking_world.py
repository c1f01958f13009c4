"""The docking world in Gazebo's physics."""

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64, String

from sim_power.core.files import shipped_file
from sim_power.core.messages import stamp_of
from support.world import gz_service, start_world

pytestmark = pytest.mark.gazebo

CHARGING = BatteryState.POWER_SUPPLY_STATUS_CHARGING


def test_the_robot_drains_docks_charges_leaves_resets_and_stops_when_empty(graph):
    params = graph.folder / 'docking.yaml'
    shipped = shipped_file('config/docking.yaml').read_text()
    # It starts lower than the example, which shortens both of its patrols.
    params.write_text(shipped.replace('initial_percentage: 0.6', 'initial_percentage: 0.4'))
    without_tf = ['-p', 'pose_source:=odometry']
    world = start_world(
        graph, 'docking', pilot='docking_pilot.yaml', params=params, relay_args=without_tf
    )
    states = graph.battery()
    brush = graph.record(Float64, 'brush/power_load')
    odometry = graph.record(Odometry, 'ground_truth/odom')

    docked = states.first(lambda state: state.power_supply_status == CHARGING)
    assert 0.05 < docked.percentage < 0.3
    assert docked.current == 3
    assert graph.record(String, 'dock_detector/status').first().data.startswith('docked at')
    # A P controller of gain 0.05 against a drag of 0.01 settles at 25 of the commanded 30 rad/s.
    sweeping = sorted(watts for watts in brush.values if watts > 1)
    assert sweeping[len(sweeping) // 2] == approx(0.01 * 25**2 / 0.8, rel=0.02)

    graph.change('battery', set_percentage=0.9)
    states.next(lambda state: state.percentage > 0.95)
    states.next(lambda state: state.current < 0)
    assert odometry.next().pose.pose.position.x < 1.93
    books = graph.books()
    for consumer in ('computer', 'drive', 'body', 'brush'):
        assert books[f'/{consumer} (Wh)'] > 0.001
    sources = sum(books[f'{part} (Wh)'] for part in ('from pack', 'from charger', 'unserved'))
    assert sources == approx(books['metered (Wh)'], rel=1e-6)

    before = stamp_of(states[-1])
    gz_service(graph, '/world/docking/control', 'WorldControl', 'reset: {all: true}')
    fresh = states.next(lambda state: (stamp_of(state) or 0) < before)
    assert fresh.percentage == approx(0.4, abs=0.011 * (stamp_of(fresh) or 0) + 0.002)
    again = states.next(lambda state: state.power_supply_status == CHARGING)
    assert again.percentage == approx(docked.percentage, abs=0.05)

    assert graph.set('battery', set_percentage=1.0).successful
    odometry.next(lambda message: message.twist.twist.linear.x > 0.4)
    assert graph.set('battery', set_percentage=0.0).successful
    flat = stamp_of(states.next(lambda state: state.percentage == 0))
    stopped = odometry.next(lambda message: stamp_of(message) > flat + 2)
    assert stopped.twist.twist.linear.x == approx(0, abs=1e-3)
    assert brush.next().data == approx(0, abs=1e-3)

    assert world.stop() == 0
    assert world.group_is_gone()
