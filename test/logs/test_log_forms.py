"""The ordinary exports of cyclers, ROS tools and autopilots need no flag."""

from pathlib import Path

import pytest
from pytest import approx

import sim_power
from support.notices import only
from support.reading import SAVINGS
from support.tables import CYCLE, DRAIN, UNIX, assert_is, cell_rows, clock, read_text, table

CASES = Path(__file__).parent / 'cases'
SETTINGS = ''.join(f'Ns {n}\trecord time\t0,100\tCurrent range\t1 A\n' for n in range(400))
STEP_TYPES = {'R': 'Rest', 'C': 'CCCV_Chg', 'D': 'CC_DChg'}


def layered(r):
    outer = (
        f'{r.step},0.5,1.0,1,1,Rest,00:05:00\n,{r.step},{STEP_TYPES[r.state]},00:05:00\n'
        if not r.step_t
        else ''
    )
    return f'{outer},,{r.n},{clock(r.step_t)}:000,{r.v},{r.i * 1e3},{r.date}'


CYCLERS = {
    'test time beside step time and dates': (
        'Data Point,Date Time,Test Time (s),Step Time (s),Current (A),Voltage (V),Power (W),'
        'Charge Capacity (Ah),Discharge Capacity (Ah),dV/dt (V/s)',
        lambda r: (
            f'{r.n},"\t{r.date:%m/%d/%Y %H:%M:%S}.000",{r.t},{r.step_t},{r.i},{r.v},{r.i * r.v},'
            f'{r.into},{r.out},'
        ),
    ),
    'no units at all': (
        'Data_Point,Test_Time,DateTime,Step_Time,Current,Voltage,Charge_Capacity',
        lambda r: f'{r.n},{r.t},{UNIX + r.t},{r.step_t},{r.i},{r.v},{r.into}',
    ),
    'a long preamble and decimal commas': (
        f'Nb header lines : 403\n\n{SETTINGS}'
        'mode\ttime/s\tcontrol/mA\tEwe/V\t<I>/mA\tQ discharge/mA.h\tP/W\tstep time/s\t',
        lambda r: '\t'.join(
            f'{x:.7E}'.replace('.', ',')
            for x in (1, r.t, 7, r.v, r.i * 1e3, r.out * 1e3, r.i * r.v, r.step_t)
        ),
    ),
    'days in the clock and the sign in a state': (
        "Today's Date\t03/05/2026\nRec#\tTestTime\tStepTime\tmAmp-hr\tmAmps\tVolts\tState",
        lambda r: (
            f'{r.n}\t  {(r.t + 85000) // 86400}d {clock((r.t + 85000) % 86400)}.00\t'
            f'  0d {clock(r.step_t)}\t{r.step_ah * 1e3}\t{abs(r.i) * 1e3}\t{r.v}\t{r.state}'
        ),
    ),
    'minutes, and millivolts headed as volts': (
        'Rec,Test (Min),Step (Min),Amps,Volts,MD',
        lambda r: f'{r.n},{r.t / 60},{r.step_t / 60},{abs(r.i)},{r.v * 1e3},{r.state}',
    ),
    'the sign in two counters': (
        'time,current,voltage,chgAh,disAh',
        lambda r: f'{r.t},{-r.i},{r.v},{r.into},{r.out}',
    ),
    'a step time called Time': (
        'DataPoint,Step Type,Time,Total Time,Current(mA),Voltage(V),Capacity(mAh),Date',
        lambda r: (
            f'{r.n},{STEP_TYPES[r.state]},{clock(r.step_t)},{clock(r.t)},{abs(r.i) * 1e3},{r.v},'
            f'{r.step_ah * 1e3},{r.date}'
        ),
    ),
    'only dates tell the whole time, through midnight': (
        'Record Index,Status,Cur(mA),Voltage(V),Relative Time(h:min:s.ms),Absolute Time',
        lambda r: (
            f'{r.n},{STEP_TYPES[r.state]},{r.i * 1e3},{r.v},{clock(r.step_t)}.000,'
            f'{r.date:%m/%d/%Y %I:%M:%S %p}'
        ),
    ),
    'records set in under cycles and steps': (
        'Cycle ID,Cap_Chg(mAh),Cap_DChg(mAh)\n,Step ID,Step Type,Step Time\n'
        ',,Record ID,Time(h:min:s:ms),Vol(V),Cur(mA),Realtime',
        layered,
    ),
    'a row of units, after a table of settings': (
        'Step,Time (s),Current (A)\n1,300,0\n\n'
        'Time Stamp,Status,Prog Time,Step Time,Voltage,Current,Capacity,\n,,,,[V],[A],[Ah],',
        lambda r: f'{r.date},TABLE,{clock(r.t + 90000)}.5,{clock(r.step_t)},{r.v},{r.i},{r.out},',
    ),
    'hours, between spaces': (
        '~Result file of the test system\n~\n~Time[h] t-Step[h] Command U[V] I[A]',
        lambda r: f'{r.t / 3600:.9f}   {r.step_t / 3600:.9f} {STEP_TYPES[r.state]} {r.v}  {r.i}',
    ),
    'each whole line in quotation marks': (
        '[Data]\n"Date and Time,Run Time (h),Current (A),Potential (V)"',
        lambda r: f'"{r.date},{r.t / 3600:.9f},{r.i},{r.v}"',
    ),
}
ROBOTS = {
    'PlotJuggler, with rows of other topics': (
        '__time,/battery_state/current,/battery_state/header/stamp,/battery_state/temperature,'
        '/battery_state/voltage,/imu/temperature,/motor/current,'
        + ','.join(f'/odom/pose/pose/orientation/{axis}' for axis in 'wxyz'),
        lambda r: (
            f'{UNIX + r.t / 2 - 0.01},,,,,41,9,1,0,0,0\n{UNIX + r.t / 2},{r.i},{r.t},0,{r.v},,,,,,'
        ),
    ),
    'rostopic echo -p, in simulated time': (
        '%time,field.header.seq,field.header.stamp,field.header.frame_id,field.voltage,'
        'field.current,field.charge,field.percentage,field.power_supply_status,'
        'field.cell_voltage0,field.location',
        lambda r: f'{r.t * 10**9},{r.n},0,base,{r.v},{r.i},nan,{r.share},2,1.9,',
    ),
    'a stamp in seconds and nanoseconds': (
        'header.seq,header.stamp.secs,header.stamp.nsecs,voltage,current,cell_voltage',
        lambda r: f'{r.n},{UNIX + r.t},500000000,{r.v},{r.i},[1.9, 2.0]',
    ),
    'ulog2csv': (
        'timestamp,voltage_v,voltage_filtered_v,current_a,current_filtered_a,discharged_mah,'
        'remaining,time_remaining_s,temperature,voltage_cell_v[0],id',
        lambda r: f'{(r.t + 1500) * 10**6},{r.v},4,{-r.i},1,{r.out * 1e3},{r.share},nan,nan,0,1',
    ),
    'mavlogdump of a DataFlash log': (
        'timestamp,TimeUS,Inst,Volt,VoltR,Curr,CurrTot,EnrgTot,Temp,RemPct',
        lambda r: f'{UNIX + r.t},{r.t * 10**6},0,{r.v},4,{-r.i},{r.out * 1e3},0,0,{r.share * 100}',
    ),
    "mavlogdump of MAVLink's SYS_STATUS": (
        'timestamp,SYS_STATUS.load,SYS_STATUS.voltage_battery,SYS_STATUS.current_battery',
        lambda r: f'{UNIX + r.t},160,{r.v * 1e3:.0f},{-r.i * 100:.0f}',
    ),
    "mavlogdump of MAVLink's BATTERY_STATUS": (
        'timestamp,BATTERY_STATUS.temperature,BATTERY_STATUS.voltages,'
        'BATTERY_STATUS.current_battery,BATTERY_STATUS.current_consumed',
        lambda r: (
            f'{UNIX + r.t},32767,[2000, {r.v * 1e3 - 2000:.0f}, 65535],{-r.i * 100:.0f},'
            f'{r.out * 1e3:.0f}'
        ),
    ),
    'a ground station': (
        'Timestamp,flightTime,battery0.current,battery0.mahConsumed,battery0.voltage,wind.speed',
        lambda r: f'{r.date}.000,{clock(r.t)},{-r.i},{r.out * 1e3:.0f},{r.v},--.--',
    ),
    "a radio's telemetry, with its transmitter's watts": (
        'Date,Time,TPWR(mW),RxBt(V),VFAS(V),Curr(A),Capa(mAh),TxBat(V)',
        lambda r: f'{r.date:%Y-%m-%d,%H:%M:%S}.000,250,5.1,{r.v},{-r.i},{r.out * 1e3:.0f},7.9',
    ),
    'a quaternion that ends in _w': (
        'time,battery_voltage,battery_current,'
        + ','.join(f'orientation_{axis}' for axis in 'xyzw'),
        lambda r: f'{r.t},{r.v},{-r.i},0,0,0,1',
    ),
    'a motor controller': (
        'ms_today;input_voltage;temp_motor;current_motor;current_in;amp_hours_used;',
        lambda r: f'{(r.t + 30000) * 1000};{r.v};60;30;{-r.i};{r.out};',
    ),
    'a power monitor that counts milliseconds': (
        'time,bus_voltage_V,current_mA,power_mW',
        lambda r: f'{r.t * 1000},{r.v},{-r.i * 1e3},{-r.i * r.v * 1e3}',
    ),
}
FORMS = {
    **{name: (*form, cell_rows(CYCLE)) for name, form in CYCLERS.items()},
    **{name: (*form, cell_rows(DRAIN)) for name, form in ROBOTS.items()},
}


@pytest.mark.parametrize('form', FORMS)
def test_an_ordinary_export_needs_no_flag(tmp_path, form):
    log = read_text(tmp_path, table(*FORMS[form]))
    assert_is(log, FORMS[form][2])
    assert log.temperature_c is None


@pytest.mark.parametrize('form', FORMS)
def test_an_export_reads_alike_as_people_save_it(tmp_path, form):
    text, rows = table(*FORMS[form]), FORMS[form][2]
    copies = [text.lower(), text.upper(), 'Test 7, by night\n\n' + text + '\n\nEnd of test\n']
    copies += [SAVINGS[saving](text) for saving in ('crlf', 'utf-16', 'blank-lines')]
    for copy in copies:
        assert_is(read_text(tmp_path, copy), rows)


def test_headings_that_come_again_where_files_were_joined_are_passed_over(tmp_path):
    rows = cell_rows(DRAIN)
    head, line = 'Time,Current,Voltage\ns,A,V', lambda r: f'{r.t},{r.i},{r.v}'
    assert_is(read_text(tmp_path, table(head, line, rows[:9]) + table(head, line, rows[9:])), rows)


@pytest.mark.parametrize(
    'name',
    sorted({path.name for path in CASES.iterdir()} - {'cell.yaml', 'unsigned-current.csv'}),
)
def test_each_sample_log_draws_its_160_mah_in_ten_minutes(name):
    if name.endswith('.xlsx'):
        pytest.importorskip('openpyxl')
    numbered = {'time_s': 1, 'time_ns': 2, 'voltage_v': 4, 'current_a': 6}
    columns = numbered if name == 'ros2-echo-csv.csv' else None
    summary = sim_power.simulate(CASES / 'cell.yaml', CASES / name, columns=columns).summary
    assert summary['duration_s'] == approx(600)
    assert summary['final_percentage'] == approx(0.82, abs=2e-4)


def test_a_current_whose_sign_is_in_its_state_ends_where_it_began():
    half = {'initial_percentage': 0.5}
    run = sim_power.simulate(CASES / 'cell.yaml', CASES / 'unsigned-current.csv', overrides=half)
    assert run.summary['final_percentage'] == approx(0.5)
    assert run.summary['min_percentage'] == approx(0.5 - 1 / 12)
    assert 'State' in only(run.notices, 'sign_inferred')


def test_motion_is_read_in_our_units(tmp_path):
    log = read_text(
        tmp_path,
        'time_s,power_w,Velocity X (km/h),velocity_down_mps,angular_z_degps,payload_g,flying\n'
        '0,5,7.2,1,90,250,0\n9,5,,1,90,250,1\n',
    )
    firsts = [log.velocity_x_mps, log.velocity_z_mps, log.angular_z_radps, log.payload_kg]
    assert [values[0] for values in firsts] == approx([2, -1, 1.570796, 0.25])
    assert log.flying.tolist() == [False, True] and not log.notices
