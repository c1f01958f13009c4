"""Two dock detectors of one robot, each in a process of its own."""

import json
from types import SimpleNamespace as Fields

import pytest

from sim_power.core.timing import SECOND
from sim_power.docking.occupancy import EXPIRY, Claim, DockBoard

BUS = '/r1/power'


def boards(count):
    """Return the boards of some processes, which hear each other and themselves at once."""
    host = Fields(wall=0)
    made = [DockBoard(host) for _ in range(count)]

    def post(data):
        for board in made:
            board.inputs()[0].handler(Fields(data=data), 0.0)

    for board in made:
        board.begin(0.0)
        board.post = post
    return host, *made


def stand(board, detector, dock, since=0.0):
    robot = detector.rpartition('/')[0]
    claim = Claim(robot, dock, since, detector)
    served = board.claim(claim, exclusive=True)
    board.announce(claim, served == robot, f'{robot}/power', served == robot)
    return served


@pytest.mark.parametrize('is_apart', [False, True], ids=['one process', 'two processes'])
def test_a_detector_that_leaves_does_not_give_up_the_other_ones_place(is_apart):
    _, front, rear, rival = boards(3)
    rear = rear if is_apart else front
    assert stand(front, '/r1/front', 'home', 1) == stand(rear, '/r1/rear', 'home', 2) == '/r1'
    stand(rear, '/r1/rear', None, 4)
    assert stand(rival, '/r2/front', 'home', 3) == '/r1'


def test_a_bus_is_fed_from_elsewhere_until_that_detector_leaves_or_falls_silent():
    host, front, rear = boards(2)
    for leaves in (True, False):
        stand(front, '/r1/front', 'home')
        stand(rear, '/r1/rear', None)
        assert rear.is_fed_elsewhere(BUS)
        assert not (front.is_fed_elsewhere(BUS) or rear.is_fed_elsewhere('/r2/power'))
        if leaves:
            stand(front, '/r1/front', None)
        else:
            host.wall += EXPIRY + SECOND
        stand(rear, '/r1/rear', None)
        assert not rear.is_fed_elsewhere(BUS)


def test_of_claims_that_name_no_detector_only_other_robots_count():
    _, board = boards(1)
    stand(board, '/r1/front', None)
    for robot, since in (('/r1', 0), ('/r2', 1)):
        board.post(json.dumps({'robot': robot, 'dock': 'home', 'since': since}))
    assert stand(board, '/r1/front', 'home', 2) == '/r2'
