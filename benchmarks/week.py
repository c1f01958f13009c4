"""The memory of one robot's nodes after a simulated week, beside that after its first day."""

from __future__ import annotations

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from node_cost import DRIVE, SMALL_ROBOT
from rig import megabytes, odometry, private_graph

DAY, STEP = 86400, 10


def main() -> None:
    with private_graph() as graph:
        process = graph.run(SMALL_ROBOT)
        states = graph.battery()
        poses = graph.publisher(Odometry, 'ground_truth/odom')
        commands = graph.publisher(Twist, 'cmd_vel')

        def each(now: float) -> None:
            is_docked = now % (8 * 3600) > 6 * 3600
            poses.publish(odometry(now, x=2 * is_docked))
            commands.publish(DRIVE)

        memory = []
        for day in range(1, 8):
            graph.play(day * DAY, STEP, each, speed=DAY / 12)
            states.now()
            states.clear()
            memory.append(megabytes(process))
    print(
        f'Memory after a simulated week: {memory[-1]:.1f} MB, '
        f'{memory[-1] / memory[0]:.3f} of that after the first day'
    )


if __name__ == '__main__':
    main()
