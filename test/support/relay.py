"""Carries the topics of a bridge YAML between Gazebo and ROS, where ros_gz_bridge is missing.

Usage: relay.py GAZEBO_SITE_PACKAGES BRIDGE_YAML
"""

import importlib
import os
import signal
import sys
from pathlib import Path

import yaml


def copy(source, target, fields='xyz'):
    for field in fields:
        setattr(target, field, getattr(source, field))


def copy_pose(source, target):
    copy(source.position, target.position)
    copy(source.orientation, target.orientation, 'xyzw')


def copy_twist(source, target):
    copy(source.linear, target.linear)
    copy(source.angular, target.angular)


def clock(gz, ros):
    ros.clock.sec, ros.clock.nanosec = gz.sim.sec, gz.sim.nsec


def odometry(gz, ros):
    copy_pose(gz.pose, ros.pose.pose)
    copy_twist(gz.twist, ros.twist.twist)


def joint_states(gz, ros):
    ros.name = [joint.name for joint in gz.joint]
    ros.position = [joint.axis1.position for joint in gz.joint]
    ros.velocity = [joint.axis1.velocity for joint in gz.joint]
    ros.effort = [joint.axis1.force for joint in gz.joint]


def wrench(gz, ros):
    copy(gz.force, ros.wrench.force)
    copy(gz.torque, ros.wrench.torque)


# By Gazebo type: fills the second message from the first.
CONVERTERS = {
    'Boolean': lambda source, target: copy(source, target, ['data']),
    'Clock': clock,
    'Double': lambda source, target: copy(source, target, ['data']),
    'Model': joint_states,
    'Odometry': odometry,
    'Pose': copy_pose,
    'Twist': copy_twist,
    'Vector3d': copy,
    'Wrench': wrench,
}
# These need ROS packages that come only with a full installation.
NOT_CARRIED = ('Pose_V', 'Contacts')
# Gazebo sends these at every step, faster than Python can pass them on. All topics share one
# queue, so unless these are thinned out, a pilot steers by poses that are seconds old.
EVERY_STEP = ('Clock', 'Model')
MOST_PER_SECOND = 200  # of wall time


def gazebo_module(site_packages, name):
    """Return a module's full name, which ends in a version number before Gazebo Jetty."""
    (folder,) = [path for path in Path(site_packages, 'gz').glob(f'{name}*') if path.is_dir()]
    return f'gz.{folder.name}'


def carry(entry, transport, gazebo, node, gz_type, ros_type):
    convert = CONVERTERS[gz_type.__name__]
    if entry['direction'] == 'GZ_TO_ROS':
        publisher = node.create_publisher(ros_type, entry['ros_topic_name'], 100)

        def to_ros(gz):
            ros = ros_type()
            if hasattr(ros, 'header'):
                stamp = gz.header.stamp
                ros.header.stamp.sec, ros.header.stamp.nanosec = stamp.sec, stamp.nsec
            convert(gz, ros)
            publisher.publish(ros)

        options = transport.SubscribeOptions()
        if gz_type.__name__ in EVERY_STEP:
            options.msgs_per_sec = MOST_PER_SECOND
        assert gazebo.subscribe(gz_type, entry['gz_topic_name'], to_ros, options)
    else:
        advertised = gazebo.advertise(entry['gz_topic_name'], gz_type)

        def to_gazebo(ros):
            gz = gz_type()
            convert(ros, gz)
            advertised.publish(gz)

        node.create_subscription(ros_type, entry['ros_topic_name'], to_gazebo, 10)


def main(site_packages, config):
    sys.path.append(site_packages)
    # Gazebo's modules come first: they bring a newer C++ runtime than rclpy's.
    transport = importlib.import_module(gazebo_module(site_packages, 'transport'))
    gazebo = transport.Node()
    import rclpy

    from sim_power.ros.runtime.message_types import message_class

    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    # Gazebo's threads would call into an interpreter that is shutting down.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    node = rclpy.create_node('relay')
    for entry in yaml.safe_load(Path(config).read_text()):
        name = entry['gz_type_name'].rpartition('.')[2]
        if name not in NOT_CARRIED:
            module = f'{gazebo_module(site_packages, "msgs")}.{name.lower()}_pb2'
            gz_type = getattr(importlib.import_module(module), name)
            carry(entry, transport, gazebo, node, gz_type, message_class(entry['ros_type_name']))
    while True:
        rclpy.spin_once(node, timeout_sec=0.1)


if __name__ == '__main__':
    main(*sys.argv[1:])
