"""The geometry of docking."""

import math

from sim_power.core.geometry import Pose
from sim_power.docking.contact import find_contact
from sim_power.docking.occupancy import Claim, Occupancy
from sim_power.docking.settings import DockSettings

ORIGIN = {'home': Pose()}


def contact(port, docks=ORIGIN, held=None, **values):
    return find_contact(DockSettings.from_values(values).limits, port, docks, held)


def test_wandering_on_the_contacts_is_one_docking():
    held, seen = None, []
    for distance in (0.06, 0.04, 0.06, 0.04, 0.07, 0.08, 0.06):
        held = contact(Pose((distance, 0, 0)), held=held).dock
        seen.append(bool(held))
    assert seen == [False, True, True, True, True, False, False]


def test_the_offset_turns_with_the_dock():
    docks = {'home': Pose.planar(1, 2, math.pi / 2)}
    assert contact(Pose((1, 2.32, 0)), docks, docking_station_offset_x=0.32).dock == 'home'
    assert contact(Pose((1.32, 2, 0)), docks, docking_station_offset_x=0.32).dock is None


def test_a_floor_higher_is_not_docked():
    assert contact(Pose((0, 0, 3))) == (None, '300.0 cm above the contacts, limit 25.0')


def test_the_status_gives_the_miss_at_the_nearest_dock():
    docks = {'far': Pose((5, 0, 0)), 'near': Pose()}
    assert contact(Pose((0.072, 0, 0)), docks).status == '7.2 cm from the contacts, limit 5.0'


def test_heading_counts_only_when_asked_and_wraps_around():
    backwards = Pose.planar(0, 0, -3.1)
    assert contact(backwards).dock
    assert 'turned 3.10 rad' in contact(backwards, yaw_tolerance=0.2).status
    assert contact(backwards, yaw_tolerance=0.2, yaw_offset=math.pi).dock


def test_a_wider_tolerance_widens_the_release_with_it():
    assert contact(Pose((0.13, 0, 0)), held='home', tolerance=0.1).dock == 'home'


def test_the_first_claim_holds_a_dock_until_it_leaves():
    board = Occupancy()
    for claim in (Claim('/a', 'home', 5), Claim('/b', 'home', 3), Claim('/c', 'other', 1)):
        board.record(claim)
    assert board.holder('home') == '/b'
    board.record(Claim('/b', None, 9))
    assert board.holder('home') == '/a'
