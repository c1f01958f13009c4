"""Parameter files for the offline commands."""

from sim_power.core.params.writer import yaml_block


def robot_file(folder, battery, **others):
    """Write a file with a battery and other nodes, given by name, and return its path."""
    path = folder / 'robot.yaml'
    nodes = {'battery': battery, **others}
    path.write_text(''.join(yaml_block(f'/**/{name}', node) for name, node in nodes.items()))
    return path


def constant(watts):
    return {'kind': 'constant_consumer', 'power_load': float(watts)}
