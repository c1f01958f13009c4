"""A mass or a size has no default where the answer uses it."""

from types import SimpleNamespace as Message

import pytest

from sim_power import InputError, PowerSystem
from support.packs import P


@pytest.mark.parametrize(
    ('kind', 'values', 'missing'),
    [
        ('mechanical_energy_consumer', {}, 'mass'),
        ('drive_consumer', {}, 'mass'),
        ('multirotor_consumer', {'mass': 2.0}, 'rotor_diameter'),
        ('thruster_consumer', {}, 'propeller_diameter'),
        (
            'thruster_consumer',
            {'power_coefficient': 1.0, 'propeller_speed_topic': 'speed'},
            'propeller_diameter',
        ),
        ('rotor_consumer', {'torque_coefficient': 1e-7}, 'rotor_velocity_slowdown'),
    ],
)
def test_a_missing_figure_is_refused_with_the_line_that_is_then_enough(kind, values, missing):
    with pytest.raises(InputError, match=f'add the line "{missing}: X"'):
        PowerSystem({'battery': P, 'load': {'kind': kind, **values}})
    assert not PowerSystem({'battery': P, 'load': {'kind': kind, **values, missing: 1.0}}).notices


def test_a_thruster_with_a_makers_curve_needs_no_diameter():
    thruster = {'kind': 'thruster_consumer', 'power_coefficient': 2.0}
    assert not PowerSystem({'battery': P, 'thruster': thruster}).notices


@pytest.mark.parametrize(('hull', 'is_fault'), [({}, False), ({'xUabsU': -6.0}, True)])
def test_a_thruster_that_drives_a_hull_needs_its_speed(hull, is_fault):
    thruster = {'kind': 'thruster_consumer', 'propeller_diameter': 0.2} | hull
    system = PowerSystem({'battery': P, 'thruster': thruster})
    system.send('cmd_thrust', Message(data=31.0))
    (notice,) = system.notices
    assert notice.is_fault == is_fault and 'odometry_topic' in notice.fix
