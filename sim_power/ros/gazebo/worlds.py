"""The command that starts a shipped world."""

from __future__ import annotations

from xml.etree import ElementTree

from sim_power.core.files import shipped_file


def gazebo_command(world: str, headless: bool, speed: float) -> list[str]:
    """Return the command for worlds/WORLD.sdf, aiming at `speed` times real time."""
    path = shipped_file(f'worlds/{world}.sdf')
    step = float(ElementTree.parse(path).findtext('world/physics/max_step_size', '0.001'))
    return ['gz', 'sim', '-r', *(['-s'] if headless else []), '-z', f'{speed / step:g}', str(path)]
