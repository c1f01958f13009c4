"""A Profile with a voltage is a measured log, and is checked like one."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from support.packs import P

TIME = np.arange(600.0)


def test_a_log_whose_current_is_zero_throughout_is_refused():
    log = sim_power.Profile(TIME, current_a=0 * TIME, voltage_v=24.5 - TIME / 600)
    with pytest.raises(sim_power.InputError, match='no current was measured'):
        sim_power.simulate({'battery': P}, log, reserve=0.2)


def test_a_gap_needs_to_be_explained_and_the_profile_stays_as_it_was():
    time = TIME + 600 * (TIME >= 300)
    log = sim_power.Profile(time, current_a=np.full(600, -6.0), voltage_v=np.full(600, 24.0))
    with pytest.raises(sim_power.InputError, match="gaps='hold'"):
        sim_power.simulate({'battery': P}, log)
    for gaps, wh in (('off', 24), ('hold', 48)):
        summary = sim_power.simulate({'battery': P}, log, gaps=gaps).summary
        assert summary['energy_wh'] == approx(wh, rel=0.005)
    assert log.time_s[-1] == 1199
