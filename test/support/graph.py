"""A test's own node on a real ROS graph. It owns the clock, and starts our nodes as processes."""

import time
from contextlib import ExitStack

import rclpy
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Pose, Quaternion
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState

from sim_power.core import geometry
from sim_power.core.messages import stamp_of
from sim_power.core.params.writer import yaml_block
from sim_power.ros.runtime.dds import Reader, qos
from support.processes import TIMEOUT, Process, executable

WAYS = ('composed', 'separate', 'minimal')  # of running a file


def stamp(seconds):
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def pose(x=0.0, y=0.0, z=0.0, yaw=0.0):
    _, _, qz, qw = geometry.Pose.planar(x, y, yaw).orientation
    position = Point(x=float(x), y=float(y), z=float(z))
    return Pose(position=position, orientation=Quaternion(z=qz, w=qw))


def odometry(time, **place):
    message = Odometry()
    message.header.stamp, message.pose.pose = stamp(time), pose(**place)
    return message


class Recording(list):
    """The messages heard on a topic, oldest first."""

    def __init__(self, graph, reader):
        super().__init__()
        self.graph, self.reader = graph, reader

    def first(self, wanted=lambda message: True, since=0, each=None):
        """Wait for a message that is `wanted`, from the index `since` on."""
        looked = since

        def find():
            nonlocal looked
            start, looked = looked, len(self)
            return next(([message] for message in self[start:] if wanted(message)), None)

        return self.graph.wait_for(find, each, detail=lambda: f'last heard: {self[-1:]}')[0]

    def next(self, wanted=lambda message: True, each=None):
        """Wait for a message that has not come yet."""
        self.graph.drain()
        return self.first(wanted, len(self), each)

    def now(self):
        """Wait for a new message that is stamped with the clock's present time."""
        return self.next(self._is_of_now)

    def at(self, seconds):
        """Move the clock in one step, and return the first message that is stamped with it."""
        self.graph.drain()
        since = len(self)
        self.graph.set_time(seconds)
        return self.first(self._is_of_now, since)

    def _is_of_now(self, message):
        return abs((stamp_of(message) or 0) - self.graph.time) < 1e-6

    def shows(self, data):
        """Wait until the newest std_msgs value equals `data`, as it may already."""
        self.graph.wait_for(
            lambda: self and self[-1].data == data, detail=lambda: f'last heard: {self[-1:]}'
        )

    def becomes(self, data, each=None):
        """Wait for a new std_msgs value that equals `data`."""
        return self.next(lambda message: message.data == data, each)

    @property
    def values(self):
        self.graph.drain()
        return [message.data for message in self]


class Graph:
    def __init__(self, env, folder):
        self.env, self.folder = env, folder
        self.time = 0.0  # set to None to publish no clock
        self.timeout = TIMEOUT
        self.after_drain = lambda: None
        self.processes, self._recordings, self._clients = [], [], {}
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, domain_id=int(env['ROS_DOMAIN_ID']))
        self.node = rclpy.create_node('tester', context=self._context)
        self.executor = SingleThreadedExecutor(context=self._context)
        self.executor.add_node(self.node)
        self._clock = None
        self._is_minimal = False

    def close(self):
        with ExitStack() as stack:  # one that hangs must not leave the others running
            for process in self.processes:
                process.interrupt()  # they shut down side by side
                stack.callback(process.close)
        for recording in self._recordings:
            recording.reader.close()
        self.executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    @property
    def output(self):
        return ''.join(process.output for process in self.processes)

    def spawn(self, *command, env=None):
        self.processes.append(Process(command, env or self.env, self.folder))
        return self.processes[-1]

    def write(self, nodes):
        """Write a parameter file. A bare name stands for /**/name."""
        path = self.folder / f'params_{len(list(self.folder.glob("params_*")))}.yaml'
        patterns = {name if name[0] == '/' else f'/**/{name}': nodes[name] for name in nodes}
        path.write_text(''.join(yaml_block(*block) for block in patterns.items()))
        return path

    def run(self, nodes, *args, composed=True, without=()):
        """Start nodes, given as {name: parameters} or as a file, on simulated time."""
        path = self.write(nodes) if isinstance(nodes, dict) else nodes
        ros_args = ['--ros-args', '-p', 'use_sim_time:=true']
        if composed:
            commands = [[*executable('power_system'), path, *args, *ros_args]]
        else:
            ros_args += ['--params-file', path]
            commands = [
                [*executable(values.get('kind', name)), *args, *ros_args, '-r', f'__node:={name}']
                for name, values in nodes.items()
                if name not in without
            ]
        started = [self.spawn(*command) for command in commands]
        for process in started:
            self.wait_for(lambda p=process: ': running ' in p.output or not p.is_running)
            assert process.is_running, process.output
        return started[0]

    def run_as(self, way, nodes):
        """Start nodes in one of the WAYS. As in a launch, a bank's packs get no process."""
        self._is_minimal = way == 'minimal'
        if way != 'separate':
            return self.run(nodes, *(['--minimal-graph'] if self._is_minimal else []))
        packs = [name for values in nodes.values() for name in values.get('batteries', ())]
        return self.run(nodes, composed=False, without=packs)

    def record(self, message_type, topic, latched=False):
        reader = Reader(self.node, message_type, topic, qos(4000, latched=latched))
        self._recordings.append(Recording(self, reader))
        return self._recordings[-1]

    def battery(self, topic='battery_state'):
        """Record a battery, once it has spoken."""
        states = self.record(BatteryState, topic)
        states.first()
        return states

    def books(self, name='/battery'):
        """Return a battery's diagnostic values at the present time, as numbers where they are."""
        recording = self.record(DiagnosticArray, '/diagnostics')
        message = recording.first(
            lambda m: m.status[0].name == name and (stamp_of(m) or 0) >= (self.time or 0) - 1e-6
        )
        self._recordings = [other for other in self._recordings if other is not recording]
        recording.reader.close()
        pairs = ((pair.key, pair.value) for pair in message.status[0].values)
        return {
            key: float(value) if key.endswith((')', 'percentage')) else value
            for key, value in pairs
        }

    def publisher(self, message_type, topic, listeners=1, **options):
        """Return a publisher that has reached its listeners."""
        publisher = self.node.create_publisher(message_type, topic, qos(4000, **options))
        self.wait_for(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def send(self, publisher, message):
        """Publish, and wait until it has arrived, so that it comes before the clock's next tick."""
        publisher.publish(message)
        self.wait_for_acks(publisher)

    def wait_for_acks(self, *publishers):
        timeout = rclpy.duration.Duration(seconds=TIMEOUT)
        assert all(publisher.wait_for_all_acked(timeout) for publisher in publishers)

    def set_time(self, seconds):
        self.time = seconds
        self._clock = self._clock or self.node.create_publisher(Clock, '/clock', qos(10))
        self._clock.publish(Clock(clock=stamp(seconds)))

    def remove_clock(self):
        self.node.destroy_publisher(self._clock)
        self.time = self._clock = None

    def play(self, until, step, each=None, speed=None):
        """Step the clock, calling `each(time)` after every tick, at `speed` times real time."""
        start, began = self.time, time.monotonic()
        for i in range(1, round((until - start) / step) + 1):
            pause = i * step / speed - (time.monotonic() - began) if speed else 0.0005
            time.sleep(max(pause, 0))
            self.set_time(round(start + i * step, 9))
            if each:
                each(self.time)
            if i % 200 == 0:
                self.drain()

    def drain(self):
        for recording in self._recordings:
            recording.extend(message for message, _ in recording.reader.take())
        self.after_drain()

    def wait_for(self, condition, each=None, detail=str):
        """Poll and call `each`, with the clock repeating its time as a paused Gazebo's does."""
        deadline = time.monotonic() + self.timeout
        while True:
            self.drain()
            if result := condition():
                return result
            assert time.monotonic() < deadline, f'timed out; {detail()}\n{self.output[-4000:]}'
            if self.time is not None:
                self.set_time(self.time)
            if each:
                each()
            self.executor.spin_once(timeout_sec=0.01)

    def wait_for_log(self, text, each=None):
        self.wait_for(lambda: text in self.output, each, detail=lambda: f'no {text!r} in the log')
        return next(line for line in self.output.splitlines() if text in line)

    def notices(self, code, *words):
        """Return the lines of the log that warn with a code, and have these names or figures."""
        lines = (line for line in self.output.splitlines() if f' [{code}]' in line)
        return [line for line in lines if all(word in line for word in words)]

    def wait_for_notice(self, code, *words, each=None):
        missing = f'no {code} with {words} in the log'
        return self.wait_for(lambda: self.notices(code, *words), each, detail=lambda: missing)[0]

    def call(self, service_type, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        self.wait_for(self._clients[name].service_is_ready, detail=lambda: f'no service {name}')
        future = self._clients[name].call_async(service_type.Request(**fields))
        self.wait_for(future.done, detail=lambda: f'no answer from {name}')
        return future.result()

    def set(self, node, **values):
        """Set parameters together, and return the result."""
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        name = f'{node}/set_parameters_atomically'
        return self.call(SetParametersAtomically, name, parameters=parameters).result

    def change(self, node, **values):
        """Set the parameters of a node that `run_as` started, which must take them."""
        if self._is_minimal:
            prefix = node.replace('/', '.')
            node, values = 'power_fleet', {f'{prefix}.{name}': v for name, v in values.items()}
        result = self.set(node, **values)
        assert result.successful, result.reason

    def get(self, node, name):
        (value,) = self.call(GetParameters, f'{node}/get_parameters', names=[name]).values
        return parameter_value_to_python(value)
