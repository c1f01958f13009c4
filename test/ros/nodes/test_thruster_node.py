"""The thruster consumer, as a real process on a driven clock."""

import pytest
from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Float64

from support.graph import odometry
from support.packs import P

TETHYS = {
    'kind': 'thruster_consumer',
    'thrust_coefficient': 0.004422,
    'propeller_diameter': 0.2,
    'odometry_topic': 'odom',
    'ocean_current_topic': 'ocean_current',
}


@pytest.mark.parametrize(
    ('wiring', 'topic', 'command', 'composed'),
    [({}, 'cmd_thrust', 31.0, True), ({'propeller_speed_topic': 'speed'}, 'speed', 66.19, False)],
    ids=['thrust, composed', 'propeller speed, separate'],
)
def test_the_power_follows_thrust_speed_through_the_water_and_efficiency(
    graph, wiring, topic, command, composed
):
    graph.run({'battery': P, 'thruster': TETHYS | wiring}, composed=composed)
    graph.wait_for(lambda: '/thruster (Wh)' in graph.books())  # the two have found each other
    load = graph.record(Float64, 'thruster/power_load')
    load.first()
    graph.send(graph.publisher(Float64, topic), Float64(data=command))
    load.becomes(approx(21.8, abs=0.05))
    graph.play(100, 1)

    under_way = odometry(100)
    under_way.twist.twist.linear.x = 2.231
    graph.send(graph.publisher(Odometry, 'odom'), under_way)
    load.becomes(approx(75.4, abs=0.05))
    graph.play(200, 1)
    expected = approx((21.8 + 75.4) * 100 / 3600, rel=0.001)
    graph.wait_for(lambda: graph.books()['/thruster (Wh)'] == expected)

    graph.send(graph.publisher(Vector3, 'ocean_current'), Vector3(x=2.231))
    load.becomes(approx(21.8, abs=0.05))
    assert graph.set('thruster', efficiency=0.5).successful
    load.becomes(approx(43.55, abs=0.05))
