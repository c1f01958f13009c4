"""The rule that places a message in time, on a clock whose wall times are given."""

import pytest

from sim_power.core.clock_follower import ClockFollower
from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage
from sim_power.core.timing import SECOND, Stream, deliver, next_update
from support.notices import codes, only

LATER = 10**6  # seconds


class Rig:
    """A clock and one stream, whose messages are their own stamps. Walls are given in seconds."""

    def __init__(self, **options):
        self.clock, self.notices, self.handled = ClockFollower(), [], []
        source = PartInput('a/msg/B', 'topic', self.handle, stamp=lambda stamp: stamp, **options)
        self.stream = Stream(source, '/topic', self.notices.append)

    def handle(self, message, time):
        self.handled.append(time)

    def run(self, wall, start, seconds, speed=1):
        for i in range(round(seconds * 10) + 1):
            self.tick(wall + i / 10, start + speed * i / 10)

    def tick(self, wall, time):
        epoch = self.clock.epoch
        self.clock.tick(round(wall * SECOND), time)
        if self.clock.epoch != epoch:
            self.stream.restart()

    def follow(self, stamp, seconds=5, start=100):
        """Run the clock from `start` with a message at each tick. Return the ticks' times."""
        times = [start + i / 10 for i in range(seconds * 10)]
        for time in times:
            self.tick(time, time)
            self.receive(time, stamp(time))
        return times

    def receive(self, wall, stamp=None):
        wall = round(wall * SECOND)
        self.stream.place(stamp, wall, self.clock.at(wall), self.clock)

    def times(self, until=LATER):
        self.clock.polled = LATER * SECOND
        deliver(self.stream.due(until, self.clock), lambda stream, why: pytest.fail(why))
        return self.handled


def test_a_message_with_no_stamp_is_placed_at_the_last_tick_before_it():
    rig = Rig()
    rig.run(0, 100, 5, speed=20)
    rig.receive(2.05)
    assert (rig.times(), rig.notices) == ([140], [])


def test_messages_wait_for_their_stamps_and_none_holds_up_an_earlier_one():
    rig = Rig()
    rig.run(0, 100, 5)
    for stamp in (103, 102, 101.5):
        rig.receive(2, stamp)
    assert rig.times(until=102) == [101.5, 102]
    assert rig.times() == [101.5, 102, 103]


@pytest.mark.parametrize('offset', [-1000, -61, 61, 1.8e9])
def test_a_stamp_of_another_clock_gives_way_to_arrival_with_a_notice(offset):
    rig = Rig()
    rig.run(0, 2000, 5)
    rig.receive(2, 2002 + offset)
    assert rig.times() == [2002]
    (notice,) = rig.notices
    assert (notice.code, notice.subject) == (
        'wrong_stamps',
        '/topic',
    ) and 'another clock' in notice.text


def test_a_stamp_that_a_fast_clock_or_its_long_steps_explain_is_kept():
    fast, coarse = Rig(), Rig()
    fast.run(0, 0, 5, speed=1000)
    fast.receive(2, 2000)
    fast.receive(3, 2500)
    for wall in range(3):
        coarse.clock.tick(wall * SECOND, wall * 900)
    coarse.receive(2.5, 2700)
    assert (fast.times(), coarse.times(), fast.notices, coarse.notices) == (
        [2000, 2500],
        [2700],
        [],
        [],
    )


@pytest.mark.parametrize(
    ('stamp', 'fault'),
    [
        (lambda time: time - 0.3, ' 0.3 s behind'),
        (lambda time: time - 30, ' 30 s behind'),
        (lambda time: time + 0.5, ' 0.5 s ahead'),
        (lambda time: time + 45, ' 45 s ahead'),
        (lambda time: 100, 'do not advance'),
    ],
)
def test_stamps_that_stay_off_give_way_to_arrival_with_one_notice(stamp, fault):
    rig = Rig()
    arrivals = rig.follow(stamp)
    assert rig.times() == pytest.approx(arrivals)
    (notice,) = rig.notices
    assert (notice.code, notice.subject) == ('wrong_stamps', '/topic') and fault in notice.text


def test_stamps_that_are_a_little_late_are_kept_with_no_notice():
    rig = Rig()
    arrivals = rig.follow(lambda time: time - 0.15)
    assert (rig.times(), rig.notices) == (pytest.approx([t - 0.15 for t in arrivals]), [])


def test_stamps_that_go_wrong_in_the_middle_of_a_run_are_found_too():
    rig = Rig()
    arrivals = rig.follow(lambda time: time - (time >= 102), seconds=8)
    assert rig.times() == pytest.approx(arrivals)
    assert ' 1 s behind' in only(rig.notices, 'wrong_stamps')


def test_a_backlog_after_a_stall_keeps_its_stamps_with_no_notice():
    rig, stamps = Rig(), [100 + i / 10 for i in range(100)]
    rig.run(100, 100, 12)
    for stamp in stamps:
        rig.receive(max(stamp, 109 + (stamp - 101) / 10 if stamp > 101 else 0), stamp)
    assert (rig.times(), rig.notices) == (stamps, [])


def test_a_fault_that_a_reset_might_explain_is_told_once_the_new_run_shows_it():
    rig = Rig()
    rig.follow(lambda time: time - 1, seconds=1)
    for i in range(50):
        rig.tick(101 + i / 10, 2 + i / 10)
        rig.receive(101 + i / 10, 1 + i / 10)
    assert rig.times() and codes(rig.notices) == ['wrong_stamps']


@pytest.mark.parametrize('ended', [10, 1000])
def test_what_was_sent_before_a_reset_is_dropped_whenever_it_comes(ended):
    rig = Rig()
    rig.run(0, ended - 5, 5)
    rig.run(6, 0, 5)
    for wall, stamp in [(4, None), (4, ended - 1), (6.2, ended), (6.2, 0.1)]:
        rig.receive(wall, stamp)
    assert (rig.times(), rig.notices) == ([0.1], [])


def test_a_new_runs_message_that_beats_its_clock_gets_no_notice():
    rig = Rig()
    rig.run(0, 1000, 5)
    rig.receive(5.05, 0.001)
    rig.clock.polled = round(5.06 * SECOND)
    rig.stream.due(rig.clock.now, rig.clock)
    rig.run(5.1, 0, 1)
    assert (rig.times(), rig.notices) == ([], [])


def test_a_lasting_message_holds_across_a_reset_whatever_its_stamp():
    rig = Rig(lasting=True)
    rig.run(0, 1000, 5)
    rig.run(6, 0, 5)
    rig.receive(1, 1001)
    rig.receive(8, 1.8e9)
    assert (rig.times(), rig.notices) == ([0, 2], [])


@pytest.mark.parametrize('error', [BadMessage('it is NaN'), ZeroDivisionError('it is NaN')])
def test_a_handler_that_raises_loses_only_its_own_message(error):
    rig, skipped = Rig(), []

    def handle(message, time):
        raise error

    failing = Stream(PartInput('a/msg/B', 'other', handle), '/other', pytest.fail)
    rig.run(0, 0, 1)
    failing.place(None, 0, 0.0, rig.clock)
    rig.receive(1)
    due = [*rig.stream.due(1, rig.clock), *failing.due(1, rig.clock)]
    deliver(due, lambda stream, why: skipped.append(stream.name + why))
    assert rig.handled == [1] and len(skipped) == 1
    assert skipped[0].startswith('/other') and 'it is NaN' in skipped[0]


def test_a_part_is_due_once_in_each_period_however_the_ticks_round():
    due, updates = 0.0, 0
    for tick in range(10_000):
        if (now := tick * 0.001) >= due:
            due, updates = next_update(now, 0.1), updates + 1
    assert updates == 100
