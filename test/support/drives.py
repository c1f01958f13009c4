"""Robots with known losses, and the logs that they would write."""

import numpy as np

from support.missions import robot_file
from support.packs import P

ROVER = {'kind': 'drive_consumer', 'mass': 50.0, 'track_width': 0.5}
DRONE = {
    'kind': 'multirotor_consumer',
    'mass': 2.0,
    'rotor_diameter': 0.25,
    'induced_factor': 1.0,
    'profile_factor': 0.0,
}
HOVER = 125.1  # W


def rover_file(folder, battery=None, **others):
    return robot_file(folder, P | (battery or {}), **({'drive': ROVER} | others))


def table(path, **columns):
    rows = zip(*np.broadcast_arrays(*columns.values()), strict=True)
    lines = (','.join('' if np.isnan(cell) else f'{cell:.10g}' for cell in row) for row in rows)
    path.write_text('\n'.join([','.join(columns), *lines]) + '\n')
    return path


def wander(seed, seconds=60, rate=5):
    """Return the times and speeds of a drive that stands, speeds up and slows down smoothly."""
    rng, time = np.random.default_rng(seed), np.arange(seconds * rate + 1) / rate
    swing = np.sin(np.pi * np.maximum(time - 10, 0) / rng.uniform(20, 40)) ** 2
    return time, rng.uniform(0.8, 1.6) * swing


def rover_watts(time, speed, rolling=0.06, efficiency=0.7, idle=0.0, mass=50.0, slope=0.0):
    """The closed form of a drive that goes straight."""
    force = mass * (9.8 * (rolling + np.sin(slope)) + np.gradient(speed, time))
    return idle + np.maximum(force, 0) * speed / efficiency


def rover_log(path, seed, scale=1.0, rate=5, **truth):
    time, speed = wander(seed, rate=rate)
    watts = scale * rover_watts(time, speed, **truth)
    return table(path, time_s=time, power_w=watts, velocity_x_mps=speed)
