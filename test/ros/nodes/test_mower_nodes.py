"""config/mower.yaml on OpenMowerNext's topics: on a driven clock, and in Gazebo."""

import math

import pytest
from geometry_msgs.msg import Pose, TransformStamped
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float32

from sim_power.core.files import shipped_file
from sim_power.core.messages import stamp_of
from support.graph import odometry, pose, stamp
from support.stack import require
from support.world import start_world

MOWER = shipped_file('config/mower.yaml')
WITHOUT_TF = ['-p', 'pose_source:=odometry']
GOOD = BatteryState.POWER_SUPPLY_HEALTH_GOOD
CHARGING = BatteryState.POWER_SUPPLY_STATUS_CHARGING


def odometry_port(graph):
    publisher = graph.publisher(Odometry, 'ground_truth/odom')
    return lambda x, y: graph.send(publisher, odometry(graph.time, x=x, y=y, z=0.6))


def tf_port(graph):
    """Publish the mower's tree, in which the port is 0.4 m ahead of a base that faces -y."""
    from tf2_msgs.msg import TFMessage

    def link(parent, child, x=0.0, y=0.0, z=0.0, yaw=0.0):
        message = TransformStamped(child_frame_id=child)
        message.header.stamp, message.header.frame_id = stamp(graph.time), parent
        shift = message.transform.translation
        shift.x, shift.y, shift.z, message.transform.rotation = x, y, z, pose(yaw=yaw).orientation
        return message

    moving = graph.publisher(TFMessage, '/tf')
    fixed = graph.publisher(TFMessage, '/tf_static', latched=True)
    graph.send(fixed, TFMessage(transforms=[link('base_link', 'charging_port', x=0.4, z=0.6)]))

    def move(x, y):
        base = link('odom', 'base_link', x - 1, y + 0.4, yaw=-math.pi / 2)
        graph.send(moving, TFMessage(transforms=[link('map', 'odom', x=1.0), base]))

    return move


@pytest.mark.parametrize('source', [pytest.param('tf', marks=pytest.mark.full_stack), 'odometry'])
def test_the_mowers_topics_show_it_discharge_dock_and_leave(graph, source):
    if source == 'tf':
        require('tf2_msgs')
    # The long timeouts let the clock take long strides.
    patient = ['-p', 'pose_timeout:=1000', '-p', 'charger_timeout:=1000']
    graph.run(MOWER, '--ros-args', *patient, *(WITHOUT_TF if source == 'odometry' else []))
    states = graph.battery('/power')
    present = graph.record(Bool, '/power/charger_present')
    volts = graph.record(Float32, '/power/charge_voltage')
    move = tf_port(graph) if source == 'tf' else odometry_port(graph)
    dock = graph.publisher(Pose, '/model/docking_station/pose')
    graph.send(dock, pose(1.5, 1.5, yaw=math.pi / 2))
    move(1.5, 1.5)

    graph.play(700, 10)
    state = states.now()
    assert (state.voltage, state.percentage, state.capacity) == approx((25.2, 0.5, 2))
    assert (state.design_capacity, state.present, state.power_supply_health) == (2, True, GOOD)
    assert state.power_supply_technology == BatteryState.POWER_SUPPLY_TECHNOLOGY_LION
    assert (any(present.values), volts.next().data) == (False, 0)

    move(1.5, 1.5 + 0.32 + 0.04)
    present.becomes(True)
    volts.becomes(approx(28.7))
    graph.play(800, 10)
    state = states.now()
    assert (state.voltage, state.power_supply_status) == (approx(26.2), CHARGING)

    move(1.5, 2)
    volts.becomes(0)
    assert states.next().power_supply_status == BatteryState.POWER_SUPPLY_STATUS_DISCHARGING


def slope(states):
    return (states[-1].voltage - states[0].voltage) / (stamp_of(states[-1]) - stamp_of(states[0]))


@pytest.mark.gazebo
def test_the_mower_runs_down_docks_fills_and_leaves_in_gazebo(graph):
    world = start_world(
        graph,
        'mower',
        world='docking',
        bridge='docking',
        pilot='mower_pilot.yaml',
        relay_args=[*WITHOUT_TF, '-p', 'charging_port_offset_x:=0.25'],
    )
    states, volts = graph.battery('/power'), graph.record(Float32, '/power/charge_voltage')
    place = graph.record(Odometry, 'ground_truth/odom')
    graph.change('pilot', return_percentage=0.995)  # it goes home after 7 s
    docked = states.first(lambda state: state.power_supply_status == CHARGING)
    assert place.next().pose.pose.position.x == approx(2.5 - 0.32 - 0.25, abs=0.05)
    mowing = [state for state in states if 0 < (stamp_of(state) or 0) < stamp_of(docked)]
    assert slope(mowing) == approx(-0.005, rel=1e-3)

    states.first(lambda state: state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL)
    charging = [state for state in states if state.power_supply_status == CHARGING]
    assert slope(charging) == approx(0.01, rel=1e-3)
    states.next(lambda state: state.current < 0)
    assert sorted(set(volts.values)) == approx([0, 28.7])

    assert world.stop() == 0
    assert world.group_is_gone()
