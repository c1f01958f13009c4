"""Writing real MCAP, SQLite and ROS 1 bags, with messages given as nested dicts."""

import math
from functools import cache

import numpy as np
import pytest

EPOCH = 1_790_000_000  # when the recorder started
TWIST, CLOCK = 'geometry_msgs/msg/Twist', 'rosgraph_msgs/msg/Clock'
ODOMETRY, TF = 'nav_msgs/msg/Odometry', 'tf2_msgs/msg/TFMessage'
JOINTS, STATE = 'sensor_msgs/msg/JointState', 'sensor_msgs/msg/BatteryState'
BOOL, FLOAT = 'std_msgs/msg/Bool', 'std_msgs/msg/Float64'
OLD_TF = 'tf/msg/tfMessage'
SINCE_NOETIC = ('temperature', 'cell_temperature')  # of BatteryState


def stamp(seconds):
    return dict(zip(('sec', 'nanosec'), divmod(round(seconds * 1e9), 10**9), strict=True))


def header(seconds, frame=''):
    return {'stamp': stamp(seconds), 'frame_id': frame}


def place(x=0.0, y=0.0, z=0.0, yaw=0.0):
    turn = {'z': math.sin(yaw / 2), 'w': math.cos(yaw / 2)}
    return {'position': {'x': x, 'y': y, 'z': z}, 'orientation': turn}


def odometry(seconds, speed=0.0, **where):
    motion = {'twist': {'linear': {'x': speed}}}
    return {'header': header(seconds), 'pose': {'pose': place(**where)}, 'twist': motion}


def link(seconds, parent, child, **where):
    transform = dict(zip(('translation', 'rotation'), place(**where).values(), strict=True))
    return {'header': header(seconds, parent), 'child_frame_id': child, 'transform': transform}


class Recorder:
    def __init__(self):
        pytest.importorskip('rosbags', reason='rosbags, the bags extra, is not installed')
        from rosbags.typesys import Stores, get_typestore

        self.store = get_typestore(Stores.ROS2_JAZZY)
        self.messages = []  # seconds into the recording, topic, type and serialized bytes

    def add(self, moment, topic, type_name, **fields):
        data = self.store.serialize_cdr(self._build(type_name, fields), type_name)
        self.messages.append((moment, topic, type_name, bytes(data)))

    def clock(self, moment, seconds):
        self.add(moment, '/clock', CLOCK, clock=stamp(seconds))

    def save(self, path, storage='MCAP', epoch=EPOCH, order=lambda message: message[0], silent=()):
        """`silent` has the topics and types that are listed with no message."""
        from rosbags.rosbag2 import StoragePlugin, Writer

        with Writer(path, version=9, storage_plugin=StoragePlugin[storage]) as writer:
            connections = {
                key: writer.add_connection(*key, typestore=self.store)
                for key in dict.fromkeys([*(message[1:3] for message in self.messages), *silent])
            }
            for moment, topic, type_name, data in sorted(self.messages, key=order):
                writer.write(
                    connections[topic, type_name], epoch * 10**9 + round(moment * 1e9), data
                )
        return path

    def _build(self, type_name, given):
        fields = self.store.fielddefs[type_name][1]
        assert set(given) <= {name for name, _ in fields}
        values = {name: self._field(*kind, given.get(name)) for name, kind in fields}
        return self.store.types[type_name](**values)

    def _field(self, node, detail, value):
        if node.name == 'NAME':
            return self._build(detail, value or {})
        if node.name == 'BASE':
            return {'string': '', 'bool': False}.get(detail[0], 0) if value is None else value
        item, length = detail
        items = [self._field(*item, entry) for entry in value or [None] * length]
        return (
            items
            if item[0].name == 'NAME' or item[1][0] == 'string'
            else np.array(items, item[1][0])
        )


@cache
def ros1_types(left_out=()):
    """Return Noetic's types with both kinds of TF message, less some fields of BatteryState."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC)
    for name in {TF, OLD_TF} - store.fielddefs.keys():
        store.register(get_types_from_msg('geometry_msgs/TransformStamped[] transforms', name))
    constants, fields = store.fielddefs.pop(STATE)
    store.register({STATE: (constants, [field for field in fields if field[0] not in left_out])})
    return store


class Ros1Recorder(Recorder):
    """Writes a .bag. Each `publisher` and each `store` gets a connection of its own."""

    def __init__(self):
        super().__init__()
        self.store, self.publisher = ros1_types(), '/node'

    def add(self, moment, topic, type_name, **fields):
        data = self.store.serialize_ros1(self._build(type_name, fields), type_name)
        self.messages.append((moment, topic, type_name, bytes(data), self.publisher, self.store))

    def save(self, path, packing=None, epoch=EPOCH, order=lambda message: message[0], chunk=4096):
        from rosbags.rosbag1 import Writer

        writer, connections = Writer(path), {}
        writer.chunk_threshold = chunk
        if packing:
            writer.set_compression(Writer.CompressionFormat[packing])
        with writer:
            for moment, topic, type_name, data, publisher, store in sorted(
                self.messages, key=order
            ):
                if (key := (topic, type_name, publisher, store)) not in connections:
                    connections[key] = writer.add_connection(
                        topic, type_name, typestore=store, callerid=publisher
                    )
                writer.write(connections[key], epoch * 10**9 + round(moment * 1e9), data)
        return path
