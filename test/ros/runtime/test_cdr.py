"""Our CDR decoders and encoder against rclpy's own serialisation."""

import random
from types import SimpleNamespace

import pytest
from geometry_msgs.msg import PoseStamped, Quaternion, Twist, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Header

from sim_power.ros.runtime import cdr
from support.graph import pose, stamp


def assert_same(decoded, message):
    if isinstance(decoded, SimpleNamespace):
        for name, value in vars(decoded).items():
            assert_same(value, getattr(message, name))
    elif isinstance(decoded, list | tuple):
        assert list(decoded) == list(message)
    else:
        assert decoded == message


@pytest.mark.parametrize('seed', range(100))
def test_every_field_survives_any_alignment(seed):
    rng = random.Random(seed)

    def text():
        return ''.join(rng.choices('aé/_', k=rng.randrange(12)))

    def numbers(count=None):
        return [rng.gauss(0, 100) for _ in range(rng.randrange(4) if count is None else count)]

    header = Header(stamp=stamp(rng.uniform(0, 2e9)), frame_id=text())
    twist = Twist(
        **{
            part: Vector3(**dict(zip('xyz', numbers(3), strict=True)))
            for part in ('linear', 'angular')
        }
    )
    odometry = Odometry(header=header, child_frame_id=text())
    odometry.pose.pose, odometry.twist.twist = pose(*numbers(3)), twist
    odometry.pose.pose.orientation = Quaternion(**dict(zip('xyzw', numbers(4), strict=True)))
    names = [text() for _ in numbers()]
    joints = JointState(
        header=header, name=names, position=numbers(), velocity=numbers(), effort=numbers()
    )
    for decode, message in (
        (cdr.twist, twist),
        (cdr.odometry, odometry),
        (cdr.joint_state, joints),
    ):
        assert_same(decode(serialize_message(message)), message)


@pytest.mark.parametrize('seed', range(30))
def test_rclpy_reads_back_every_field_of_an_encoded_battery_state(seed):
    rng = random.Random(seed)

    def text():
        return ''.join(rng.choices('aé/_', k=rng.randrange(8)))

    def numbers(count):
        return [rng.randrange(-999, 999) / 8 for _ in range(count)]  # exact in a float32

    types = BatteryState.get_fields_and_field_types()
    state = BatteryState(
        header=Header(stamp=stamp(rng.uniform(0, 2e9)), frame_id=text()),
        present=rng.random() < 0.5,
        cell_voltage=numbers(rng.randrange(4)),
        cell_temperature=numbers(rng.randrange(4)),
        location=text(),
        serial_number=text(),
        **{name: numbers(1)[0] for name in types if types[name] == 'float'},
        **{name: rng.randrange(9) for name in types if types[name] == 'uint8'},
    )
    assert deserialize_message(cdr.battery_state_bytes(state), BatteryState) == state


@pytest.mark.parametrize('seed', range(20))
def test_a_paths_positions_survive_any_alignment(seed):
    rng = random.Random(seed)

    def header():
        return Header(frame_id='m' * rng.randrange(12))

    positions = [(rng.random(), rng.random(), rng.random()) for _ in range(rng.randrange(6))]
    poses = [PoseStamped(header=header(), pose=pose(*position)) for position in positions]
    decoded = cdr.path(serialize_message(Path(header=header(), poses=poses)))
    assert (decoded.positions, len(decoded.poses)) == (positions, len(poses))
