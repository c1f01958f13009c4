"""Telling a world reset from a second, late or jittering clock."""

import random

import pytest

from sim_power.core.clock_follower import ClockFollower
from sim_power.core.timing import SECOND


def ticks(wall, start, seconds, speed=1.0, step=0.01):
    return [(wall + i * step / speed, start + i * step) for i in range(round(seconds / step) + 1)]


def late(ticks, seconds):
    return [(wall + seconds, time) for wall, time in ticks]


def follow(ticks):
    clock = ClockFollower()
    for wall, time in sorted(ticks):
        clock.tick(round(wall * SECOND), time)
    clock.settle(round((max(ticks)[0] + 1) * SECOND))
    return clock


@pytest.mark.parametrize('start', [0, 1000])
@pytest.mark.parametrize('lag', [0.013, 0.5, 3, 20])
def test_a_second_clock_is_no_reset_and_is_noticed(start, lag):
    first = ticks(0, start, 30)
    clock = follow(first + [tick for tick in late(first, lag) if tick[0] < 30])
    assert (clock.epoch, clock.now) == (1, start + 30) and clock.lag > 0


@pytest.mark.parametrize('speed', [0.3, 1, 50])
@pytest.mark.parametrize('lag', [0, 0.003, 0.5, 2.4])
def test_a_reset_counts_once_though_a_second_clock_sees_it_later(speed, lag):
    first = ticks(0, 100, 6, speed) + ticks(6.01 / speed, 0, 10, speed)
    clock = follow(first + late(first, lag / speed))
    assert (clock.epoch, clock.start, clock.now) == (2, 0, 10)


def test_ticks_that_come_out_of_order_are_no_reset():
    rng = random.Random(1)
    clock = follow([(wall + rng.uniform(0, 0.08), time) for wall, time in ticks(0, 0, 10)])
    assert (clock.epoch, clock.now) == (1, 10)


def test_one_stray_tick_is_no_reset_and_hides_none():
    clock = follow([*ticks(0, 100, 5), (2.005, 0.0), *ticks(5.01, 0, 2)])
    assert (clock.epoch, clock.ended, clock.now) == (2, 105, 2)


@pytest.mark.parametrize('ended', [0.5, 5, 1000])
def test_a_world_that_is_reset_and_stays_paused_counts(ended):
    paused = [(1 + i / 100, 0.0) for i in range(1, 50)]
    clock = follow(ticks(0.5, ended - 0.5, 0.5) + paused)
    assert (clock.epoch, clock.now) == (2, 0)


@pytest.mark.parametrize(('lead', 'step'), [(2, 0.5), (30, 1), (1.5, 0.3), (500, 4)])
def test_a_slow_second_clock_that_is_ahead_is_noticed_at_its_next_tick(lead, step):
    clock = follow(ticks(0, 100, 19.99) + ticks(0.005, 100 + lead, 20, step=step))
    assert clock.epoch <= 2 and clock.lag == pytest.approx(lead, abs=1)
