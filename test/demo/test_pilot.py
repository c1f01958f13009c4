"""The pilot's steering, on a robot that goes exactly where it is told."""

import itertools
import math

from sim_power.core.geometry import Pose
from sim_power.demo.pilot.part import Pilot
from sim_power.demo.pilot.settings import PilotSettings

STEP = 0.05


def test_it_patrols_docks_within_the_default_tolerance_charges_and_leaves():
    dock = (2.0, 1.0, math.pi / 2)
    pilot = Pilot(PilotSettings(waypoints=(0.0, 0.0, -2.0, 0.0), docked_pose=dock))
    x, y, yaw, charge, phases = 0.0, 0.0, 0.0, 0.5, []
    for _ in range(round(70 / STEP)):
        speed, turn = pilot.steer(Pose.planar(x, y, yaw), charge)
        x, y = x + speed * math.cos(yaw) * STEP, y + speed * math.sin(yaw) * STEP
        yaw += turn * STEP
        on_dock = math.dist((x, y), dock[:2]) < 0.05
        charge += (0.05 if on_dock else -0.01) * STEP
        phases.append(pilot.phase)
    lap = ['patrolling', 'returning', 'docking', 'charging', 'leaving', 'patrolling']
    assert [phase for phase, _ in itertools.groupby(phases)] == lap
