"""Nav2's stock TurtleBot3, in its stock world, with the real docking server."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient

from support.graph import pose
from support.world import expect_gazebo, has_full_stack, is_installed, spawn_ros2

PACKAGES = ('opennav_docking', 'nav2_costmap_2d', 'nav2_bringup', 'nav2_minimal_tb3_sim')
START = (-2.0, -0.5)


def share(package):
    from ament_index_python.packages import get_package_share_directory

    return Path(get_package_share_directory(package))


class TurtleBot:
    """The test stands in for AMCL, whose estimate is `error` metres off, and for the URDF."""

    def __init__(self, graph, error=(0.0, 0.0)):
        absent = [package for package in PACKAGES if not is_installed(package)]
        if absent or not has_full_stack():
            pytest.skip(f'{", ".join(absent) or "ros_gz_bridge"} is not installed')
        expect_gazebo(graph)
        self.graph = graph
        self._start_world()
        spawn_ros2(graph, 'launch', 'nav2_minimal_tb3_sim', 'spawn_tb3.launch.py')
        graph.record(Odometry, 'odom').first()
        self._publish_transforms(START[0] + error[0], START[1] + error[1])
        local = ['-r', '__ns:=/local_costmap', '-r', '__node:=local_costmap']
        self._start_node('nav2_costmap_2d', 'local_costmap/local_costmap', *local)
        self._start_node('opennav_docking', 'docking_server')

    def _start_world(self):
        """Leave out the rendering of sensors, so that the test needs no graphics."""
        folder = share('nav2_minimal_tb3_sim')
        text = subprocess.check_output(['xacro', folder / 'worlds/tb3_sandbox.sdf.xacro'])
        sdf = ElementTree.fromstring(text)
        sdf.find('world').remove(sdf.find('world/plugin[@name="gz::sim::systems::Sensors"]'))
        ElementTree.ElementTree(sdf).write(path := self.graph.folder / 'sandbox.sdf')
        resources = {'GZ_SIM_RESOURCE_PATH': f'{folder / "models"}:{folder.parent}'}
        self.graph.spawn('gz', 'sim', '-s', '-r', path, env=self.graph.env | resources)

    def _publish_transforms(self, x, y):
        from tf2_msgs.msg import TFMessage

        located = TransformStamped(child_frame_id='odom')
        located.header.frame_id = 'map'
        located.transform.translation.x, located.transform.translation.y = x, y
        base = TransformStamped(child_frame_id='base_link')
        base.header.frame_id, base.transform.translation.z = 'base_footprint', 0.01
        self._fixed = self.graph.publisher(TFMessage, '/tf_static', 0, latched=True)
        self._fixed.publish(TFMessage(transforms=[located, base]))

    def _start_node(self, package, name, *remaps):
        stock = share('nav2_bringup') / 'params/nav2_params.yaml'
        program = share(package).parents[1] / 'lib' / package / package
        flags = ['--params-file', stock, '-p', 'use_sim_time:=true', *remaps]
        self.graph.spawn(program, '--ros-args', *flags)
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            change = Transition(id=step)
            assert self.graph.call(ChangeState, f'{name}/change_state', transition=change).success

    def _act(self, action, name, goal):
        client = ActionClient(self.graph.node, action, name)
        self.graph.wait_for(client.server_is_ready)
        sent = client.send_goal_async(goal)
        self.graph.wait_for(sent.done)
        done = sent.result().get_result_async()
        self.graph.wait_for(done.done)
        client.destroy()
        return done.result().result

    def dock(self, x, y):
        from nav2_msgs.action import DockRobot

        goal = DockRobot.Goal(use_dock_id=False, navigate_to_staging_pose=False)
        goal.dock_pose.header.frame_id, goal.dock_pose.pose = 'map', pose(x, y)
        return self._act(DockRobot, 'dock_robot', goal)

    def undock(self):
        from nav2_msgs.action import UndockRobot

        return self._act(UndockRobot, 'undock_robot', UndockRobot.Goal())
