"""The nodes and `simulate` give the same answer to the same messages."""

import math

from pytest import approx
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, Float64

import sim_power
from sim_power.ros.runtime.message_types import message_class
from support import recordings as r

CELLS = {
    'kind': 'battery',
    'ocv_percentages': [0.0, 0.1, 0.9, 1.0],
    'ocv_voltages': [18.0, 21.0, 24.2, 25.2],
    'resistance': 0.08,
    'rc_resistances': [0.05],
    'rc_time_constants': [20.0],
    'resistance_activation': 3000.0,
    'compute_temperature': True,
    'heat_capacity': 100.0,
    'heat_dissipation_rate': 0.5,
}


def test_a_profile_ends_within_a_thousandth_of_the_capacity(graph):
    times = range(0, 601, 20)
    profile = sim_power.Profile(
        time_s=times,
        power_w=[120 + 200 * math.sin(time) for time in times],
        docked=[300 <= time < 400 for time in times],
    )
    params = graph.write(
        {
            'battery': CELLS | {'capacity': 1.5, 'initial_percentage': 0.9},
            'computer': {'kind': 'constant_consumer', 'power_load': 15.0},
            'load': {'kind': 'constant_consumer'},
        }
    )
    graph.run(params)
    states = graph.battery()
    load = graph.publisher(Float64, 'load/power_load_cmd')
    charger = graph.publisher(Bool, 'power/charger_present')
    for row, end in enumerate(times[1:]):
        graph.send(load, Float64(data=float(profile.power_w[row])))
        if row and profile.docked[row] != profile.docked[row - 1]:
            graph.send(charger, Bool(data=bool(profile.docked[row])))
        graph.play(end, 1.0)
        live = states.now()
    offline = sim_power.simulate(params, profile)
    assert offline.summary['ended_by'] == 'profile' and offline.percentage[-1] < 0.5
    assert live.percentage == approx(offline.percentage[-1], abs=0.001)
    assert live.temperature == approx(offline.temperature_c[-1], abs=0.1)


def record_a_drive():
    """Forty seconds over a hill to a dock at x = 10, and then ten seconds on it and ten off."""
    bag = r.Recorder()
    for tick in range(1, 601):
        time = tick / 10
        speed = 0.25 if time < 40 else 0.0 if time < 50 else -0.25
        x = 0.25 * (min(time, 40) - max(time - 50, 0))
        hill = 0.5 * math.sin(math.pi * x / 10) ** 2
        wheels = {'velocity': [speed * 20] * 2, 'effort': [2 + math.sin(time), 1.5]}
        bag.add(time, '/joint_states', r.JOINTS, header=r.header(time), name=['l', 'r'], **wheels)
        bag.add(time, '/ground_truth/odom', r.ODOMETRY, **r.odometry(time, speed, x=x, z=hill))
        bag.clock(time, time)
        if speed or time == 40:
            bag.add(time, '/cmd_vel', r.TWIST, linear={'x': speed})
    return bag


def test_a_bag_is_costed_within_half_a_percent(graph, tmp_path):
    params = graph.write(
        {
            'battery': CELLS | {'capacity': 0.2, 'charge_current': 0.5},
            'computer': {'kind': 'constant_consumer', 'power_load': 15.0},
            'drive': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 80.0},
            'wheels': {'kind': 'motor_consumer', 'efficiency': 0.8},
            'body': {'kind': 'mechanical_energy_consumer', 'mass': 40.0, 'friction': 1.0},
            'dock_detector': {'pose_source': 'odometry', 'dock_poses': [10.0, 0.0, 0.0]},
        }
    )
    bag = record_a_drive()
    offline = sim_power.simulate(params, bag.save(tmp_path / 'bag')).summary
    assert offline['charger_wh'] > 0

    graph.time = 0.1
    graph.run(params)
    states = graph.battery()
    listeners = {'/joint_states': 1, '/ground_truth/odom': 2, '/cmd_vel': 1}
    types = {topic: message_class(name) for _, topic, name, _ in bag.messages if topic in listeners}
    publishers = {topic: graph.publisher(types[topic], topic, n) for topic, n in listeners.items()}
    for time, topic, _, data in bag.messages:
        if topic == '/clock':
            states.at(time)
        else:
            publishers[topic].publish(deserialize_message(data, types[topic]))
    books = graph.books()
    assert books['health'] == 'GOOD'
    assert 1 - books['percentage'] == approx(1 - offline['final_percentage'], rel=0.005)
    for name, used in offline['consumers_wh'].items():
        assert books[f'/{name} (Wh)'] == approx(used, rel=0.005)
