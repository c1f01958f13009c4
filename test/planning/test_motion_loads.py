"""What the consumers make of a profile's motion."""

import math

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from sim_power.devices.consumers.drive import DriveConsumer
from support import flights
from support import recordings as r
from support.drives import DRONE, HOVER, ROVER, rover_file, table, wander
from support.missions import constant, robot_file
from support.motion import Rig
from support.notices import codes, only
from support.packs import P
from support.reading import refusal

SKID = ROVER | {'scrub_resistance': 0.5}


@pytest.fixture
def run(tmp_path):
    def simulate(consumer, time, rows='start', others=None, **columns):
        columns = {name: np.broadcast_to(values, len(time)) for name, values in columns.items()}
        params = robot_file(tmp_path, P, robot=consumer, **(others or {}))
        return sim_power.simulate(params, Profile(time, rows=rows, **columns))

    return simulate


def mean_watts(result):
    return result.summary['energy_wh'] * 3600 / result.summary['duration_s']


@pytest.mark.parametrize('step', [0.02, 0.2, 1, 5, 100])
@pytest.mark.parametrize(('sine', 'watts'), [(0, 14), (0.1, 84)])
def test_the_worked_drive_costs_the_same_at_any_rate_of_rows(run, step, sine, watts):
    time = np.arange(0, 100 + step / 2, step)
    result = run(ROVER, time, velocity_x_mps=1.0, slope_rad=math.asin(sine))
    assert mean_watts(result) == approx(watts, rel=1e-6)
    assert result.notices == []


@pytest.mark.parametrize(
    'columns',
    [
        {'velocity_x_mps': math.sqrt(0.99), 'velocity_z_mps': 0.1},
        {'velocity_x_mps': math.sqrt(0.99), 'velocity_z_mps': 0.1, 'slope_rad': math.asin(0.1)},
        {'velocity_x_mps': 1.0, 'velocity_z_mps': 0.0, 'slope_rad': math.asin(0.1)},
        {'velocity_x_mps': -1.0, 'slope_rad': -math.asin(0.1)},
    ],
    ids=['climb alone', 'climb and slope', "wheels' zero climb", 'backing up the hill'],
)
def test_a_hill_counts_once_however_it_is_logged(run, columns):
    assert mean_watts(run(ROVER, [0, 100], **columns)) == approx(84)


def test_a_log_costs_what_the_consumer_meters_on_the_same_odometry(run):
    time, speed = wander(1)
    rig = Rig(DriveConsumer, rate=5, mass=50, track_width=0.5, scrub_resistance=0.5)
    for v in speed[:-1]:
        rig.send(x=v, turn=0.2 * v)
    result = run(SKID, time, velocity_x_mps=speed, angular_z_radps=0.2 * speed)
    assert result.summary['energy_wh'] * 3600 == approx(rig.joules)


def test_a_step_between_long_rows_pays_for_its_kinetic_energy(run):
    free = ROVER | {'rolling_resistance': 0.0}
    result = run(free, [0, 100, 200], velocity_x_mps=[0, 2, 2])
    assert result.summary['energy_wh'] * 3600 == approx(0.5 * 50 * 2**2 / 0.7, rel=1e-3)


def test_rows_that_end_at_their_time_move_the_motion_too(run):
    assert mean_watts(run(ROVER, [0, 900, 1000], 'end', velocity_x_mps=[0, 1, 0])) == approx(
        0.9 * 14, rel=1e-3
    )


@pytest.mark.parametrize('consumer', [SKID, DRONE], ids=['rover', 'drone'])
@pytest.mark.parametrize('has_turns', [True, False])
def test_a_circle_costs_the_same_in_east_and_north_as_in_forward_and_left(run, consumer, has_turns):
    time = np.arange(0, 200, 0.1)
    others = {'flying': 1, 'velocity_z_mps': 0.0}
    body = run(consumer, time, velocity_x_mps=2.5, angular_z_radps=0.8, **others)
    if has_turns:
        others['angular_z_radps'] = 0.8
    east, north = 2.5 * np.cos(0.8 * time), 2.5 * np.sin(0.8 * time)
    world = run(consumer, time, velocity_x_mps=east, velocity_y_mps=north, **others)
    straight = run(consumer, time, velocity_x_mps=2.5, flying=1)
    assert mean_watts(world) == approx(mean_watts(body), rel=0.005)
    assert mean_watts(body) > 1.02 * mean_watts(straight)
    assert ('turns_guessed' in codes(world.notices)) == (consumer is SKID and not has_turns)


def test_a_drone_that_spins_as_it_flies_straight_is_not_taken_to_circle(run):
    time = np.arange(0, 100, 0.1)
    spinning = {'velocity_x_mps': 5 * np.cos(time), 'velocity_y_mps': -5 * np.sin(time)}
    result = run(DRONE, time, angular_z_radps=1.0, flying=1, **spinning)
    assert mean_watts(result) == approx(mean_watts(run(DRONE, time, velocity_x_mps=5.0, flying=1)))


def test_a_long_turning_row_costs_what_its_samples_do(run):
    circle = {'velocity_x_mps': 5.0, 'angular_z_radps': 0.8, 'flying': 1, 'velocity_z_mps': 0.0}
    typed, logged = run(DRONE, [0, 200], **circle), run(DRONE, np.arange(2001) / 10, **circle)
    assert mean_watts(typed) == approx(mean_watts(logged), rel=1e-6)
    assert typed.notices == []


def test_flying_and_payload_switch_the_worked_hover(run):
    columns = {'flying': [0, 1, 1, 1], 'payload_kg': [0, math.nan, 0.5, 0.5]}
    result = run(DRONE, [0, 60, 120, 180], velocity_z_mps=0.0, **columns)
    assert result.power_w[:3] == approx([0, HOVER, 174.8], abs=0.05)


def test_with_no_flying_column_a_drone_hovers_aloft_and_stands_on_the_ground(run):
    result = run(DRONE, [0, 60, 70, 130, 140, 200], velocity_z_mps=[0, 1, 0, -1, 0.02, 0])
    assert result.power_w[[0, 2, 4]] == approx([0, HOVER, 0], abs=0.5)
    assert '80 of 200 s' in only(result.notices, 'flight_guessed')


def test_every_consumer_is_counted_by_name(run):
    others = {
        'computer': constant(36),
        'commands': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 72.0},
        'body': {'kind': 'mechanical_energy_consumer', 'mass': 10.0, 'ignore_first_duration': 0.0},
        'off': ROVER | {'enabled': False},
    }
    result = run(ROVER, [0, 1000], others=others, velocity_x_mps=1.0, slope_rad=math.asin(0.1))
    expected = {'robot': 84 / 3.6, 'computer': 10, 'commands': 20, 'body': 9.8 / 3.6}
    assert result.summary['consumers_wh'] == approx(expected | {'off': 0})
    assert result.notices == []


def test_a_long_gap_in_the_motion_is_refused_and_a_slower_topic_is_not(run):
    time, speed = np.arange(0, 60, 0.1), np.full(600, np.nan)
    speed[::10] = 1.0
    assert run(ROVER, time, velocity_x_mps=speed).notices == []
    speed[200:400] = np.nan
    with pytest.raises(InputError, match='21 of its 60 s'):
        run(ROVER, time, velocity_x_mps=speed)


@pytest.mark.parametrize(
    ('columns', 'words'),
    [
        ({'velocity_x_mps': 5000.0}, 'beyond any robot'),
        ({'velocity_x_mps': 1.0, 'slope_rad': 5.0}, 'slope_deg'),
        ({'velocity_x_mps': 1.0, 'angular_z_radps': 20.0}, 'angular_z_degps'),
        ({'velocity_x_mps': 1.0, 'payload_kg': -1.0}, 'give 0 or more'),
    ],
)
def test_impossible_motion_is_refused(run, columns, words):
    with pytest.raises(InputError, match=words):
        run(ROVER, [0, 10], **columns)


def test_a_year_of_turning_is_refused_and_a_year_of_driving_straight_is_not(run):
    with pytest.raises(InputError, match='limit of 5,000,000 steps'):
        run(ROVER, [0, 3e7], velocity_x_mps=1.0, angular_z_radps=0.1)
    assert run(ROVER, [0, 3e7], velocity_x_mps=1.0).summary['duration_s'] == approx(240 / 14 * 3600)


def test_a_log_with_a_load_goes_by_it_until_motion_is_asked_for(tmp_path):
    params = rover_file(tmp_path)
    log = table(tmp_path / 'a.csv', time_s=[0, 3600], power_w=20, velocity_x_mps=1)
    assert sim_power.simulate(params, log).summary['energy_wh'] == approx(20)
    summary = sim_power.simulate(params, log, drive='motion').summary
    assert (summary['energy_wh'], summary['measured_energy_wh']) == approx((14, 20))
    assert 'energy_interval_wh' not in summary
    assert sim_power.size(params, log, 0.5, drive='motion')['energy_wh'] == approx(28, rel=1e-3)


@pytest.mark.parametrize(('reserve', 'at_high_end'), [(0.25, True), (0.35, False)])
def test_the_reserve_is_judged_at_the_high_end_of_the_interval_too(tmp_path, reserve, at_high_end):
    params = rover_file(tmp_path, {'energy_uncertainty': 0.2})
    log = table(tmp_path / 'a.csv', time_s=[0, 36000], velocity_x_mps=1)
    summary = sim_power.simulate(params, log, reserve=reserve).summary
    assert summary['energy_interval_wh'] == approx([112, 168])
    assert summary['min_percentage_at_high_end'] == approx(0.3)
    assert (summary['reserve_kept'], summary['reserve_kept_at_high_end']) == (True, at_high_end)
    assert 'measured_energy_wh' not in summary


def test_a_measured_load_has_no_interval(tmp_path):
    params = rover_file(tmp_path, {'energy_uncertainty': 0.2})
    result = sim_power.simulate(params, Profile([0, 60], power_w=[10, 10]))
    assert 'energy_interval_wh' not in result.summary


def test_what_is_missing_is_named(tmp_path, capsys):
    loads = table(tmp_path / 'a.csv', time_s=[0, 60], power_w=20)
    moves = table(tmp_path / 'b.csv', time_s=[0, 60], velocity_x_mps=1)
    params = rover_file(tmp_path)
    assert 'has no motion' in refusal(capsys, 'simulate', params, loads, '--drive', 'motion')
    assert 'has no load' in refusal(capsys, 'simulate', params, moves, '--drive', 'power')
    moves.write_text('time_s,velocity_x_mps,slope_rad\n0,1,steep\n60,1,0\n')
    assert "b.csv:2: slope_rad: 'steep'" in refusal(capsys, 'simulate', params, moves)
    params = robot_file(tmp_path, P, computer=constant(5))
    assert 'add or enable a drive_consumer' in refusal(
        capsys, 'simulate', params, loads, '--drive', 'motion'
    )


@pytest.mark.parametrize('topic', ['/odom', '/wheels/odometry'])
@pytest.mark.parametrize('amps', [-1.0, 0.0])
def test_a_bag_gives_its_motion_and_what_it_measured(tmp_path, topic, amps):
    bag = r.Recorder()
    for time in np.arange(601) / 10:
        bag.add(time, topic, r.ODOMETRY, **r.odometry(100 + time, 1.0, x=time))
        bag.add(
            time, '/battery_state', r.STATE, header=r.header(100 + time), current=amps, voltage=24
        )
    params = rover_file(tmp_path, {'energy_uncertainty': 0.1})
    result = sim_power.simulate(params, bag.save(tmp_path / 'bag'), drive='motion')
    assert mean_watts(result) == approx(14, rel=0.01)
    assert result.summary.get('measured_energy_wh') == (approx(0.4) if amps else None)
    assert result.summary['energy_interval_wh'][1] == approx(1.1 * 14 / 60, rel=0.01)
    assert ('other_odometry_used' in codes(result.notices)) == (topic != '/odom')


@pytest.mark.parametrize(
    ('writer', 'suffix'),
    [(flights.Ulog, 'ulg'), (flights.DataFlash, 'bin'), (flights.Telemetry, 'tlog')],
)
def test_a_flight_log_gives_its_motion_and_what_it_measured(tmp_path, writer, suffix):
    moments = list(flights.flight(100, north=0.0, east=0.0, down=0.0))
    path = tmp_path / f'flight.{suffix}'
    path.write_bytes(flights.recorded(writer(), moments))
    result = sim_power.simulate(robot_file(tmp_path, P, rotors=DRONE), path, drive='motion')
    assert result.summary['energy_wh'] == approx(HOVER * 96 / 3600, rel=0.005)
    measured = sum(moment.amps * moment.volts for moment in moments[:-1]) / 5 / 3600
    assert result.summary['measured_energy_wh'] == approx(measured, rel=0.005)
