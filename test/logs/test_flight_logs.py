"""PX4's and ArduPilot's logs: units, frames, unknown values, choosing a battery, and damage."""

import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import sim_power
from sim_power.core.errors import InputError
from sim_power.logs.flight import log_file, series
from sim_power.logs.flight.reader import is_flight_log, read_flight_log
from sim_power.logs.options import LogOptions
from support.flights import WRITERS, DataFlash, Telemetry, Ulog, changed, flight, recorded
from support.notices import codes, only
from support.packs import P

pytest.importorskip('pyulog', reason='pyulog is not installed')
pytest.importorskip('pymavlink', reason='pymavlink is not installed')

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')
every_format = pytest.mark.parametrize('suffix', WRITERS)
FLIGHT = list(flight())  # 16 s at 18 A and 4 s at 1 A: 81.1 mAh


@pytest.fixture
def read(tmp_path):
    def read(suffix, data, instance=None, rows='start', progress=None, **options):
        path = tmp_path / f'flight{suffix}'
        path.write_bytes(data)
        return read_flight_log(path, rows, instance, progress, options=LogOptions(**options))

    return read


@pytest.fixture
def fly(read):
    def fly(suffix, *batteries, instance=None, **options):
        return read(suffix, recorded(WRITERS[suffix](**options), *batteries), instance)

    return fly


def mah(profile):
    return -profile.current_a @ profile.spans() / 3.6


def flown(profile):
    return profile.time_s[profile.flying][[0, -1]]


def test_a_flight_log_is_known_by_its_suffix_without_the_libraries():
    assert all(map(is_flight_log, ('a.ulg', '00000012.BIN', 'b.Tlog')))
    assert not any(map(is_flight_log, ('a.csv', 'bin', 'a.ulg.csv')))
    code = 'import sys, sim_power.logs.formats; print({"pyulog", "pymavlink"} & set(sys.modules))'
    assert subprocess.check_output([sys.executable, '-c', code], text=True) == 'set()\n'


@every_format
def test_a_flight_is_read_in_our_units_signs_and_frames(fly, suffix):
    profile = fly(suffix, FLIGHT)
    assert profile.notices == []
    assert profile.time_s == pytest.approx(np.arange(101) / 5)
    assert profile.current_a[[0, 50]] == pytest.approx([-1, -18])
    assert profile.voltage_v[[0, 50]] == pytest.approx([16.78, 16.19])
    assert profile.velocity_x_mps == pytest.approx(4)  # east
    assert profile.velocity_y_mps == pytest.approx(3)  # north
    assert profile.velocity_z_mps == pytest.approx(1)  # climbing
    assert profile.angular_z_radps == pytest.approx(-0.25)  # turning right
    assert flown(profile) == pytest.approx([2, 17.8])
    assert profile.temperature_c is None
    assert profile.slope_rad is None


@every_format
def test_a_measured_temperature_is_in_celsius(fly, suffix):
    assert fly(suffix, flight(celsius=-7.5)).temperature_c == pytest.approx(-7.5)


@every_format
def test_a_rover_goes_uphill_nose_up_and_downhill_when_it_reverses(fly, suffix):
    profile = fly(suffix, changed(FLIGHT, 110, north=-3, east=-4), is_rover=True)
    assert profile.slope_rad[[20, 80]] == pytest.approx([0.1, -0.1], abs=1e-4)
    assert flown(profile) == pytest.approx([2, 17.8])


@every_format
def test_an_invalid_estimate_is_nan_and_one_that_is_never_valid_is_absent(fly, suffix):
    profile = fly(suffix, changed(FLIGHT, stop=105, is_valid=False))
    for column in (profile.velocity_x_mps, profile.velocity_y_mps, profile.velocity_z_mps):
        assert np.isnan(column).tolist() == [True] * 25 + [False] * 76
    assert fly(suffix, flight(is_valid=False)).velocity_x_mps is None


@every_format
def test_motion_is_not_made_up_across_a_long_silence(read, suffix):
    writer = WRITERS[suffix]()
    parts = [writer.start()]
    for moment in FLIGHT:
        parts += b'' if 105 < moment.time < 112 else writer.motion(moment), writer.battery(moment)
    profile = read(suffix, b''.join(parts))
    assert profile.time_s[np.isnan(profile.velocity_x_mps)][[0, -1]] == pytest.approx([5.2, 11.8])
    assert flown(profile) == pytest.approx([2, 17.8])


@pytest.mark.parametrize(
    ('suffix', 'without'),
    [
        ('.ulg', ['vehicle_land_detected', 'vehicle_angular_velocity']),
        ('.tlog', ['EXTENDED_SYS_STATE', 'EKF_STATUS_REPORT', 'BATTERY_STATUS']),
    ],
)
def test_a_log_without_the_newer_messages_flies_while_armed(fly, suffix, without):
    profile = fly(suffix, changed(FLIGHT, stop=101, is_valid=False), without=without)
    assert profile.flying.all()
    assert profile.angular_z_radps == pytest.approx(-0.25)
    assert np.isnan(profile.velocity_x_mps).sum() == 5
    assert mah(profile) == pytest.approx(81.1, abs=0.1)


@every_format
def test_a_log_of_a_battery_alone_has_no_motion(read, suffix):
    writer = WRITERS[suffix]()
    profile = read(suffix, writer.start() + b''.join(map(writer.battery, FLIGHT)), rows='end')
    assert (profile.duration_s, profile.rows) == (pytest.approx(20), 'end')
    assert profile.velocity_z_mps is profile.angular_z_radps is profile.flying is None


@every_format
def test_several_batteries_are_listed_and_one_is_chosen_by_its_number(fly, suffix):
    second = list(flight(amps=9, volts=25.2))
    listed = r'several batteries; give instance=0 \(.*16.2 V, 81 mAh\) or instance=1 \(.*24.8 V'
    with pytest.raises(InputError, match=listed):
        fly(suffix, FLIGHT, second)
    profile = fly(suffix, FLIGHT, second, instance=1)
    assert profile.current_a[50] == pytest.approx(-9)
    assert profile.source.endswith('(battery 1)')
    with pytest.raises(InputError, match='has no battery 2; give instance=0'):
        fly(suffix, FLIGHT, second, instance=2)


@pytest.mark.parametrize(('suffix', 'amps'), [*((suffix, None) for suffix in WRITERS), ('.bin', 0)])
def test_a_battery_without_a_current_sensor_is_passed_over_or_refused(fly, suffix, amps):
    blind = changed(FLIGHT, amps=amps)
    assert fly(suffix, blind, FLIGHT).current_a[50] == pytest.approx(-18)
    with pytest.raises(InputError, match='battery 0 has no measured current; give instance=1'):
        fly(suffix, blind, FLIGHT, instance=0)
    assert fly(suffix, blind).current_a is None


@pytest.mark.parametrize('suffix', ['.ulg', '.bin'])
def test_a_disconnected_or_unhealthy_battery_is_not_read(fly, suffix):
    assert mah(fly(suffix, changed(FLIGHT, volts=0.1, amps=0.4), FLIGHT)) > 81


@every_format
def test_a_log_with_no_battery_says_so(fly, suffix):
    with pytest.raises(InputError, match='holds no battery messages'):
        fly(suffix, FLIGHT, without=['battery_status', 'BAT', 'BATTERY_STATUS', 'SYS_STATUS'])


@every_format
def test_a_counter_that_disagrees_with_the_current_is_refused(fly, suffix):
    with pytest.raises(InputError, match=r'81 mAh.* 97 mAh'):
        fly(suffix, [replace(m, mah=m.mah * 1.2) for m in FLIGHT])


@every_format
def test_the_counter_settles_a_gap(fly, suffix):
    whole = list(flight(100, rate=2))
    profile = fly(suffix, whole[:3] + whole[150:])  # it takes off within the gap
    assert mah(profile) == pytest.approx(481.1, abs=1.5)
    assert (profile.duration_s, codes(profile.notices)) == (100, ['current_from_counter'])


def test_the_counter_settles_what_sparse_readings_miss(fly):
    pulsed, count = [], 0.0
    for row, moment in enumerate(flight(100)):
        pulsed.append(replace(moment, amps=(40.0, 10.0, 10.0)[row % 3], mah=count))
        count += pulsed[-1].amps / 18
    profile = fly('.ulg', [m for row, m in enumerate(pulsed) if row % 6 in (0, 1)])
    assert mah(profile) == pytest.approx(pulsed[-2].mah, rel=0.001)


@pytest.mark.parametrize(
    ('moments', 'words'),
    [
        (list(flight(amps=0.05)), '0.05 A while it flies'),
        (changed(FLIGHT, amps=-9, volts=16, mah=0), 'gains 50 mAh'),
        (changed(FLIGHT, 110, amps=None), 'no measured current for the last 8 s'),
        (changed(FLIGHT, 105, 115, amps=None), "no readings from 4.8 s to 15 s.*gaps='hold'"),
        (changed(FLIGHT[:20] + FLIGHT[70:], mah=0), "gaps='hold'"),
    ],
)
def test_a_flight_whose_current_is_not_known_is_refused(fly, moments, words):
    with pytest.raises(InputError, match=words):
        fly('.ulg', moments)


def test_a_sensor_that_fails_is_held_on_request_though_its_counter_stops(read):
    moments = changed(FLIGHT[:90], 110, amps=None, mah=FLIGHT[50].mah)
    profile = read('.ulg', recorded(Ulog(), moments), gaps='hold')
    assert mah(profile) == pytest.approx((2 + 15.8 * 18) / 3.6)
    assert codes(profile.notices) == ['ends_in_flight']


def test_a_flight_with_no_current_is_costed_by_its_motion(tmp_path):
    rotors = {'kind': 'multirotor_consumer', 'mass': 2.0, 'rotor_diameter': 0.3}
    robot, energies = {'battery': P, 'rotors': rotors}, []
    for moments in (FLIGHT, changed(FLIGHT, amps=None)):
        (path := tmp_path / 'a.tlog').write_bytes(recorded(Telemetry(), moments))
        energies.append(sim_power.simulate(robot, path, drive='motion').summary['energy_wh'])
    assert energies[1] == energies[0] > 0.5
    with pytest.raises(InputError, match=r"no current was measured.*drive='motion'"):
        sim_power.simulate(robot, path)


def test_a_gap_in_flight_is_for_the_user_to_settle_where_the_motion_is_costed(tmp_path):
    rotors = {'kind': 'multirotor_consumer', 'mass': 2.0, 'rotor_diameter': 0.3}
    robot, whole = {'battery': P, 'rotors': rotors}, list(flight(100, rate=2))
    (tmp_path / 'whole.bin').write_bytes(recorded(DataFlash(), whole))
    (path := tmp_path / 'lost.bin').write_bytes(recorded(DataFlash(), whole[:50] + whole[150:]))
    with pytest.raises(InputError, match="gaps='hold'"):
        sim_power.simulate(robot, path, drive='motion')
    held = sim_power.simulate(robot, path, drive='motion', gaps='hold').summary
    true = sim_power.simulate(robot, tmp_path / 'whole.bin', drive='motion').summary
    assert held['energy_wh'] == pytest.approx(true['energy_wh'], rel=0.01)


def test_a_sensor_that_is_fitted_backwards_is_turned_round(fly):
    profile = fly('.bin', [replace(m, amps=-m.amps, mah=-m.mah) for m in FLIGHT])
    assert profile.current_a[50] == pytest.approx(-18)
    assert codes(profile.notices) == ['sign_reversed']


@every_format
@pytest.mark.parametrize('start', [95, 125], ids=['a reboot', 'a counter that starts again'])
def test_two_boots_on_one_charge_are_joined(fly, suffix, start):
    profile = fly(suffix, FLIGHT + list(flight(start=start, volts=16.33, east=-9)))
    assert 'joined' in only(profile.notices, 'several_runs')
    assert mah(profile) == pytest.approx(162.2, abs=0.2)
    assert profile.duration_s == pytest.approx(40, abs=0.21)
    assert profile.velocity_x_mps[[50, 150]] == pytest.approx([4, -9])


@every_format
@pytest.mark.parametrize('volts', [16.8, 15.0], ids=['a fresh pack', 'an emptier one'])
def test_two_boots_on_two_packs_are_refused_and_each_can_be_chosen(read, suffix, volts):
    data = recorded(WRITERS[suffix](), FLIGHT + list(flight(30, 95, 2, volts, east=-9)))
    with pytest.raises(InputError, match=r'2 runs.* run=1 \(81 mAh\) or run=2 \(16 mAh\)'):
        read(suffix, data)
    for run, drawn, east in ((1, 81.1, 4), (2, 15.6, -9)):
        profile = read(suffix, data, run=run)
        assert (mah(profile), profile.notices) == (pytest.approx(drawn, abs=0.1), [])
        assert profile.velocity_x_mps == pytest.approx(east)


@every_format
@pytest.mark.parametrize('is_first', [True, False])
def test_a_boot_with_no_current_lends_the_flight_no_motion(fly, suffix, is_first):
    bench = changed(flight(12, start=104, east=-9), amps=None, flying=False)
    profile = fly(suffix, bench + FLIGHT if is_first else FLIGHT + bench)
    assert profile.velocity_x_mps == pytest.approx(4)
    assert flown(profile) == pytest.approx([2, 17.8])


@every_format
def test_two_files_that_were_joined_are_two_runs(read, suffix):
    first, second = (recorded(WRITERS[suffix](), moments) for moments in (flight(amps=2), FLIGHT))
    assert mah(read(suffix, first + second, run=2)) == pytest.approx(81.1, abs=0.1)


@pytest.mark.parametrize('suffix', ['.ulg', '.bin'])
@pytest.mark.parametrize('time', [3.0, 9e8])
@pytest.mark.parametrize('row', [0, 50, 100])
def test_one_wrong_time_does_not_stretch_or_split_a_flight(fly, suffix, time, row):
    profile = fly(suffix, [*FLIGHT[:row], replace(FLIGHT[row], time=time), *FLIGHT[row + 1 :]])
    assert 'times_out_of_place' in codes(profile.notices)
    assert mah(profile) == pytest.approx(81.1, abs=0.2)
    assert profile.velocity_x_mps == pytest.approx(4)


def test_a_ulog_may_hold_one_topic_after_another(read):
    writer = Ulog()
    parts = writer.start(), *map(writer.battery, FLIGHT), *map(writer.motion, FLIGHT)
    assert flown(read('.ulg', b''.join(parts))) == pytest.approx([2, 17.8])


def test_a_ulog_subscription_too_short_for_a_name_is_damage(read):
    data = recorded(Ulog(), FLIGHT)
    with pytest.raises(InputError, match='is damaged'):
        read('.ulg', data[:59] + b'\0\0A\x01\0Fx' + data[59:])


def test_a_ulog_with_an_unknown_incompatible_flag_is_refused(read):
    data = bytearray(recorded(Ulog(), FLIGHT))
    data[27] = 2
    with pytest.raises(InputError, match=r'incompatible flag.* ulog2csv'):
        read('.ulg', data)


def test_dataflash_follows_the_primary_core(read):
    writer = DataFlash()
    first = recorded(writer, FLIGHT[:50])
    writer.primary = 1  # which says 10 m/s more
    profile = read('.bin', first + recorded(writer, FLIGHT[50:]))
    assert profile.velocity_y_mps[[40, 60]] == pytest.approx([3, 13])


def test_dataflash_without_a_filter_moves_by_its_gps(fly):
    profile = fly('.bin', FLIGHT, without=['XKF1'])
    velocity = profile.velocity_x_mps[9], profile.velocity_y_mps[9], profile.velocity_z_mps[9]
    assert velocity == pytest.approx((4, 3, 1))


def test_old_dataflash_is_in_milliseconds_and_hundredths(read):
    writer = DataFlash(
        CURR=('Ihhf', 'TimeMS,Volt,Curr,CurrTot'),
        GPS=('BIfffI', 'Status,TimeMS,Spd,GCrs,VZ,T'),
        EV=('B', 'Id'),
    )
    parts = [writer.start()]
    for row, m in enumerate(FLIGHT):
        ms = round(m.time * 1000)
        parts.append(writer.message('GPS', 3, 600_000_000 + ms, 5, 90, 0, ms))
        parts.append(writer.message('CURR', ms, round(m.volts * 100), round(m.amps * 100), m.mah))
        parts.append(writer.message('EV', 18) if row == 90 else b'')
    profile = read('.bin', b''.join(parts))
    assert (profile.duration_s, profile.notices) == (pytest.approx(20), [])
    assert (profile.current_a[50], profile.voltage_v[50]) == pytest.approx((-18, 16.19))
    assert profile.velocity_x_mps == pytest.approx(5)
    assert profile.velocity_z_mps is None
    assert flown(profile) == pytest.approx([0, 17.8])  # it began in the air


@pytest.mark.parametrize('names', [('BAT', 'BAT2'), ('CURR', 'CUR2')])
def test_a_second_message_name_is_battery_1(read, names):
    writer = DataFlash(**dict.fromkeys(names, ('Qff', 'TimeUS,Volt,Curr')))
    parts = [writer.start()]
    for m in FLIGHT:
        parts += (writer.message(n, round(m.time * 1e6), 12, 5 + i) for i, n in enumerate(names))
    assert read('.bin', b''.join(parts), instance=1).current_a == pytest.approx(-6)


def test_dataflash_with_no_time_is_refused(read):
    writer = DataFlash(CURR=('hh', 'Volt,Curr'))
    with pytest.raises(InputError, match='no time passes'):
        read('.bin', writer.start() + writer.message('CURR', 1200, 500) * 9)


def test_a_plane_flies_when_it_says_so(read):
    writer = DataFlash()
    parts = [writer.start(), writer.message('ARM', 0, 1)]
    for m in FLIGHT:
        parts += writer.message('STAT', round(m.time * 1e6), m.flying), writer.battery(m)
    assert flown(read('.bin', b''.join(parts))) == pytest.approx([2, 17.8])


def test_a_boat_has_no_slope(read):
    writer = DataFlash(is_rover=True)
    data = recorded(writer, FLIGHT) + writer.message('PARM', 0, b'FRAME_CLASS', 2)
    assert read('.bin', data).slope_rad is None


@pytest.mark.parametrize(
    ('cells', 'volts'),
    [([4100] * 4, 16.4), ([4000] * 14, 56.0), ([65534, 9466], 75.0), ([65535], 16.19)],
)
def test_telemetry_sums_the_cells_or_else_takes_the_system_voltage(read, cells, volts):
    writer = Telemetry()
    data = b''.join(writer.motion(m) + writer.battery(m, cells=cells) for m in FLIGHT)
    assert read('.tlog', data).voltage_v[50] == pytest.approx(volts)


def test_telemetry_takes_the_faster_message_and_keeps_the_counter(read):
    fast, slow = Telemetry(without=['BATTERY_STATUS']), Telemetry()
    data = b''.join((fast if i % 10 else slow).battery(m) for i, m in enumerate(FLIGHT))
    assert len(read('.tlog', data).time_s) == 101
    moments = [replace(m, mah=m.mah * 2) for m in FLIGHT]
    with pytest.raises(InputError, match='counter to 162 mAh'):
        read(
            '.tlog', b''.join((fast if i % 10 else slow).battery(m) for i, m in enumerate(moments))
        )


@pytest.mark.parametrize('amps', [18, None])
def test_a_voltage_that_overflows_the_faster_message_comes_from_the_cells(read, amps):
    fast, slow = Telemetry(['BATTERY_STATUS'], autopilot=12), Telemetry(autopilot=12)
    wrapped = changed(FLIGHT, volts=74.2 - 65.536, amps=amps, mah=-1)
    parts = (
        (fast if i % 2 else slow).battery(m, cells=[65534, 8666]) for i, m in enumerate(wrapped)
    )
    profile = read('.tlog', b''.join(parts))
    assert profile.filled(profile.voltage_v) == pytest.approx(74.2)


def test_px4_telemetry_has_no_current_at_minus_one_ampere(fly):
    assert fly('.tlog', changed(FLIGHT, amps=-1), autopilot=12).current_a is None


@pytest.mark.parametrize('is_signed', [False, True])
def test_mavlink_1_and_signed_packets_are_read(read, is_signed):
    writer = Telemetry()
    writer.is_mavlink_1 = not is_signed
    writer.link.signing.secret_key, writer.link.signing.sign_outgoing = bytes(32), is_signed
    profile = read('.tlog', recorded(writer, FLIGHT))
    assert (mah(profile), profile.notices) == (pytest.approx(81.1, abs=0.1), [])


def test_telemetry_of_a_fast_simulation_goes_by_the_vehicles_clock(fly):
    profile = fly('.tlog', FLIGHT, speed=10)
    assert (profile.duration_s, profile.notices) == (pytest.approx(20), [])


@pytest.mark.parametrize('without', [(), ('ATTITUDE', 'GLOBAL_POSITION_INT')])
def test_a_reboot_during_a_lost_link_is_seen_though_no_stamp_goes_back(read, without):
    later = Telemetry()
    later.boot = 60.0
    data = recorded(Telemetry(without), flight(10, start=5)) + recorded(later, FLIGHT)
    assert read('.tlog', data, run=2).duration_s == pytest.approx(20)


def test_old_telemetry_with_its_vertical_speed_upwards_still_climbs(fly):
    profile = fly('.tlog', flight(down=1.0))
    assert profile.velocity_z_mps == pytest.approx(1)
    assert 'vertical_speed_reversed' in codes(profile.notices)


def test_telemetry_is_not_damaged_by_a_message_of_another_dialect(read):
    writer = Telemetry()
    foreign = writer.other(FLIGHT[0])[:-2] + b'??'  # its checksum depends on its definition
    assert read('.tlog', foreign + recorded(writer, FLIGHT)).notices == []


def test_ground_stations_and_other_components_are_ignored(read):
    writers = Telemetry(system=255, autopilot=8), Telemetry(component=154, autopilot=8)
    others = b''.join(recorded(writer, flight(amps=3, east=-9)) for writer in writers)
    profile = read('.tlog', others + recorded(Telemetry(), FLIGHT))
    assert (mah(profile), profile.notices) == (pytest.approx(81.1, abs=0.1), [])
    assert profile.velocity_x_mps == pytest.approx(4)


def test_each_of_several_vehicles_has_its_own_number_and_motion(read):
    one, two = Telemetry(), Telemetry(system=2)
    pairs = zip(FLIGHT, flight(start=7, amps=9, east=-2), strict=True)
    data = b''.join(recorded(one, [a]) + recorded(two, [b]) for a, b in pairs)
    with pytest.raises(InputError, match=r'1000 \(system 1, .* or instance=2000 \(system 2, '):
        read('.tlog', data)
    profile = read('.tlog', data, instance=2000)
    assert (profile.current_a[50], profile.velocity_x_mps[50]) == pytest.approx((-9, -2))


@every_format
@pytest.mark.parametrize('padding', [b'', bytes(4096)], ids=['cut', 'zeros'])
def test_a_log_is_refused_if_it_is_cut_off_in_flight_but_not_after_it(read, suffix, padding):
    in_flight, landed = (
        recorded(WRITERS[suffix](), m)[:-5] + padding for m in (FLIGHT[:52], FLIGHT)
    )
    with pytest.raises(InputError, match=r"lost its end.*gaps='off'"):
        read(suffix, in_flight)
    assert read(suffix, in_flight, gaps='off').duration_s == pytest.approx(10.1, abs=0.11)
    assert mah(read(suffix, landed)) == pytest.approx(81.1, abs=0.1)


@every_format
def test_a_damaged_stretch_is_left_out_and_the_rest_is_read(read, suffix):
    data = bytearray(recorded(WRITERS[suffix](), FLIGHT))
    data[9000:9700] = random.Random(1).randbytes(700)
    profile = read(suffix, data)
    assert 'log_damaged' in codes(profile.notices)
    assert mah(profile) == pytest.approx(81.1, abs=0.1)


@every_format
def test_any_damage_gives_a_profile_or_one_line_and_prints_nothing(read, suffix, capfd):
    whole, rng = recorded(WRITERS[suffix](), flight(6)), random.Random(12)
    for _ in range(40):
        data, size = bytearray(whole), rng.choice((1, 1, 8, 100, 1000))
        for _ in range(rng.choice((1, 5))):
            at = rng.randrange(min(rng.choice((900, len(data))), len(data)))
            data[at : at + size] = rng.choice(
                (rng.randbytes(size), bytes(size), b'\xff' * size, b'')
            )
        try:
            profile = read(suffix, data)
        except InputError as error:
            assert str(error).isprintable()
        else:
            is_told = profile.notices or profile.current_a is None
            assert is_told or mah(profile) == pytest.approx(11.1, abs=3.6)
    assert capfd.readouterr() == ('', '')


@every_format
@pytest.mark.parametrize(
    'data',
    [
        b'time_s,power_w\n0,1\n',
        bytes(50_000),
        random.Random(0).randbytes(3 << 20),
        b'\xa3\x95' * 999,
    ],
    ids=['text', 'zeros', 'random', 'headers'],
)
def test_another_kind_of_file_is_refused_from_its_start(read, suffix, data):
    shares = []
    with pytest.raises(InputError, match=r'is not an? \w+ (telemetry )?log'):
        read(suffix, data, progress=lambda _, share: shares.append(share))
    assert shares == []


def test_only_a_plain_file_is_opened_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo('pipe.tlog')
    (tmp_path / 'empty.bin').touch()
    for name, cause in ('pipe.tlog', 'not a file'), ('empty.bin', 'empty'), ('no.ulg', 'No such'):
        with pytest.raises(InputError, match=f': .*{cause}'):
            read_flight_log(name, 'start', None, None)
    (tmp_path / '12:30:05.tlog').write_bytes(recorded(Telemetry(), FLIGHT))
    assert read_flight_log('12:30:05.tlog', 'start', None, None).duration_s == pytest.approx(20)
    assert sorted(os.listdir()) == ['12:30:05.tlog', 'empty.bin', 'pipe.tlog']


@every_format
def test_a_log_over_a_limit_is_refused(fly, suffix, tmp_path, monkeypatch):
    with (path := tmp_path / f'huge{suffix}').open('wb') as file:
        file.truncate(log_file.MOST_BYTES + 1)
    with pytest.raises(InputError, match='limit of 2 GB'):
        read_flight_log(path, 'start', None, None)
    monkeypatch.setattr(series, 'MOST_READINGS', 200)
    with pytest.raises(InputError, match='limit of 200 messages'):
        fly(suffix, FLIGHT)


@every_format
def test_a_long_log_loses_nothing_and_reports_progress(read, suffix, monkeypatch):
    monkeypatch.setattr(log_file, 'STRIDE', 2000)
    calls = []
    profile = read(suffix, recorded(WRITERS[suffix](), FLIGHT), progress=lambda *c: calls.append(c))
    assert (len(profile.time_s), profile.notices) == (101, [])
    assert len(calls) > 4 and calls == sorted(calls) and calls[-1] == ('Reading', 1.0)


@pytest.mark.parametrize(
    ('suffix', 'module'),
    [('.ulg', 'pyulog'), ('.bin', 'pymavlink.DFReader'), ('.tlog', 'pymavlink.dialects.v20')],
)
def test_a_missing_library_gives_its_install_line(read, suffix, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f'needs {module.split(".")[0]}; run .*install'):
        read(suffix, b'a log')
