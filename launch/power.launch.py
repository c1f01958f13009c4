"""The power system of one robot. Include this beside your simulation."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo
from launch.substitutions import LaunchConfiguration

from sim_power.core.files import shipped_file
from sim_power.ros.launch import is_on, power_nodes, scoped, switch, was_given

EXAMPLE = str(shipped_file('config/robot.yaml'))


def start(context: LaunchContext) -> list[object]:
    params_file = LaunchConfiguration('params_file').perform(context)
    # Launch ignores a misspelt argument, which would run the example unnoticed.
    notice = LogInfo(msg='sim_power runs its example robot; params_file:=FILE runs yours')
    notices = [notice] if params_file == EXAMPLE else []
    return notices + power_nodes(
        context,
        params_file=params_file,
        namespace=LaunchConfiguration('namespace').perform(context),
        use_sim_time=is_on(context, 'use_sim_time') if was_given(context, 'use_sim_time') else None,
        composed=is_on(context, 'composed'),
        minimal_graph=is_on(context, 'minimal_graph'),
    )


def generate_launch_description() -> LaunchDescription:
    return scoped(
        [
            DeclareLaunchArgument(
                'params_file',
                default_value=EXAMPLE,
                description='The parameter file that describes the power system.',
            ),
            DeclareLaunchArgument('namespace', default_value='', description="The robot's."),
            switch('use_sim_time', True, 'Follow /clock.'),
            switch('composed', True, 'Run all nodes in one process, which is far cheaper.'),
            switch('minimal_graph', False, 'Be one ROS node with few topics, for large fleets.'),
        ],
        start,
    )
