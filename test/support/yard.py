"""A world and robots that know nothing of sim_power, and gazebo.launch.py beside them."""

import math
import subprocess
import sys

from sim_power.config.launching import plan_launch
from sim_power.ros.gazebo.attachment import Retry, attach, dock_pose
from sim_power.ros.gazebo.connections import connect, own_nodes
from sim_power.ros.gazebo.gz import Gazebo
from support.world import SLOW, expect_gazebo, has_full_stack, spawn_relay, spawn_ros2

FRONT = 0.35  # m from a rover's origin
_INERTIA = '<inertia><ixx>{0}</ixx><iyy>{0}</iyy><izz>{0}</izz></inertia>'


def _link(name, pose, mass, shape, friction=1):
    return f"""<link name="{name}"><pose>{pose}</pose>
      <inertial><mass>{mass}</mass>{_INERTIA.format(mass / 50)}</inertial>
      <collision name="c"><geometry>{shape}</geometry><surface><friction><ode>
        <mu>{friction}</mu><mu2>{friction}</mu2></ode></friction></surface></collision></link>"""


def _wheel(name, y):
    shape = '<sphere><radius>0.1</radius></sphere>'
    return f"""{_link(name, f'0.1 {y} 0 {-math.pi / 2} 0 0', 1, shape)}
      <joint name="{name}_joint" type="revolute"><parent>body</parent><child>{name}</child>
        <axis><xyz>0 0 1</xyz></axis></joint>"""


def rover(name, y):
    """A DiffDrive robot whose origin is 0.1 m above the floor."""
    return f"""<model name="{name}"><pose>0 {y} 0.1 0 0 0</pose>
      {_link('body', '0.05 0 0.02 0 0 0', 8, '<box><size>0.6 0.3 0.1</size></box>')}
      {_link('mast', '0.3 0 0.6 0 0 0', 0.1, '<box><size>0.4 0.1 0.1</size></box>')}
      {_link('caster', '-0.2 0 -0.05 0 0 0', 1, '<sphere><radius>0.05</radius></sphere>', 0)}
      <joint name="m" type="fixed"><parent>body</parent><child>mast</child></joint>
      <joint name="c" type="fixed"><parent>body</parent><child>caster</child></joint>
      {_wheel('left', 0.25)}{_wheel('right', -0.25)}
      <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
        <left_joint>left_joint</left_joint><right_joint>right_joint</right_joint>
        <wheel_separation>0.5</wheel_separation><wheel_radius>0.1</wheel_radius>
      </plugin></model>"""


def start_yard(graph, *models):
    """Start a world with no system but physics."""
    expect_gazebo(graph)
    floor = _link('floor', '0 0 0 0 0 0', 1, '<plane><normal>0 0 1</normal></plane>')
    path = graph.folder / 'yard.sdf'
    path.write_text(f"""<sdf version="1.9"><world name="yard">
      <physics name="p" type="dart"><max_step_size>0.005</max_step_size></physics>
      <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
      <model name="floor"><static>true</static>{floor}</model>{''.join(models)}</world></sdf>""")
    return graph.spawn('gz', 'sim', '-s', '-r', path)


def command(graph, model, speed):
    """Drive a rover from inside Gazebo, past any gate."""
    words = ['-t', f'/model/{model}/cmd_vel', '-m', 'gz.msgs.Twist', '-p', f'linear {{x: {speed}}}']
    subprocess.run(['gz', 'topic', *words], env=graph.env, check=True)


def launch_beside(graph, params, **arguments):
    """Run gazebo.launch.py, or where it cannot run, its steps with the relay for a bridge."""
    if has_full_stack():
        words = [f'{name}:={value}' for name, value in arguments.items()]
        return spawn_ros2(
            graph, 'launch', 'sim_power', 'gazebo.launch.py', f'params_file:={params}', *words
        )
    space, dock = arguments['namespace'], dock_pose(arguments['dock'])
    robot = attach(Gazebo(graph.env), '', arguments['model_name'], dock, Retry(SLOW, print))
    nodes = own_nodes(plan_launch(str(params), space, True, {}).system, f'/{space}')
    connections = connect(nodes, robot, {'/clock'} if graph.node.count_publishers('/clock') else ())
    bridges, extra = graph.folder / f'{space}_bridge.yaml', graph.folder / f'{space}.yaml'
    bridges.write_text(connections.bridge_file)
    extra.write_text(connections.parameter_file)
    spawn_relay(graph, bridges)
    in_space = ['--ros-args', '-r', f'__ns:=/{space}']
    node_words = ['-m', 'sim_power.ros.gazebo.node', robot.to_json(), connections.powered_topic]
    graph.spawn(sys.executable, *node_words, *in_space)
    return graph.run(params, *in_space, '--params-file', extra)
