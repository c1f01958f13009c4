"""Sources, as real processes on a driven clock."""

import math
import sys

import pytest
from geometry_msgs.msg import Quaternion, Vector3, Vector3Stamped
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float32, Float64

from support.graph import odometry
from support.missions import constant
from support.packs import P
from support.processes import importing_from

HALF = P | {'kind': 'battery', 'initial_percentage': 0.5}
SOURCE = {'kind': 'power_source'}
PANEL = {'kind': 'solar_panel', 'area': 0.5, 'efficiency': 0.2, 'irradiance': 1000.0}
TURBINE = """\
from dataclasses import dataclass

from sim_power import Input, Source, SourceSettings, param


@dataclass(frozen=True)
class TurbineSettings(SourceSettings):
    gain: float = param(3.0, 'It gives this times the cube of the wind.', minimum=0)


class Turbine(Source[TurbineSettings]):
    kind = 'turbine'
    settings_type = TurbineSettings
    wind = 0.0

    def inputs(self):
        return [Input('std_msgs/msg/Float64', 'wind', self.on_wind)]

    def on_wind(self, message, time):
        self.wind = message.data

    def supply(self):
        return self.settings.gain * self.wind**3


if __name__ == '__main__':
    raise SystemExit(Turbine.main())
"""


def robots(**nodes_by_robot):
    """Put several robots in one file, so that they share a process."""
    return {
        f'/{robot}/{name}': values
        for robot, nodes in nodes_by_robot.items()
        for name, values in nodes.items()
    }


def test_a_source_gives_its_power_or_that_of_its_topic(graph):
    tether = SOURCE | {'power': 10.0, 'power_topic': 'watts', 'efficiency': 0.5}
    fed = {'battery': HALF, 'load': constant(30), 'source': tether}
    graph.run(robots(stated=fed | {'source': SOURCE | {'power': 50.0}}, double=fed, single=fed))
    names = ('stated', 'double', 'single')
    states = [graph.battery(f'{robot}/battery_state') for robot in names]
    outputs = [graph.record(Float64, f'{robot}/source/output_power') for robot in names]
    outputs[1].shows(5)
    graph.send(graph.publisher(Float64, 'double/watts'), Float64(data=100.0))
    graph.send(graph.publisher(Float32, 'single/watts'), Float32(data=100.0))
    for output in outputs:
        output.shows(50)
    states[0].at(3600)
    for each in states:
        state = each.first(lambda state: state.header.stamp.sec == 3600)
        assert state.percentage == approx(0.5 + 20 / 240)
        assert state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_CHARGING


@pytest.mark.parametrize('way', ['separate', 'minimal'])
def test_a_generator_runs_between_its_levels_until_it_is_dry_and_again_once_refilled(graph, way):
    levels = {'start_percentage': 0.4, 'stop_percentage': 0.6}
    generator = SOURCE | levels | {'power': 600.0, 'efficiency': 0.8, 'fuel_wh': 150.0}
    graph.run_as(way, {'battery': HALF, 'load': constant(240), 'generator': generator})
    states = graph.battery()
    output, fuel = (graph.record(Float64, f'generator/{n}') for n in ('output_power', 'fuel_wh'))
    states.first(lambda state: state.current == -10)

    def expect(time, percentage, watts, fuel_wh):
        assert states.at(time).percentage == approx(percentage)
        fuel.shows(approx(fuel_wh, abs=1e-3))
        output.shows(watts)

    fuel.shows(150)
    output.shows(0)
    expect(720, 0.5, 480, 90)  # it started at 360 s
    expect(1440, 0.5, 0, 30)  # and stopped at 1080 s
    expect(2340, 0.35, 0, 0)  # it ran again from 1800 s to 1980 s
    assert '/generator ran out of fuel at 45.0%' in graph.output
    graph.change('generator', fuel_wh=150.0)
    fuel.shows(150)
    expect(2700, 0.45, 480, 90)


def test_a_panel_hears_the_robots_attitude_and_a_sun_of_either_type(graph):
    panels = {name: PANEL | {'sun_direction_topic': f'{name}_sun'} for name in ('plain', 'stamped')}
    graph.run({'battery': HALF} | panels)
    outputs = [graph.record(Float64, f'{name}/output_power') for name in panels]
    low = Vector3(x=-math.sqrt(3), z=1.0)
    graph.send(graph.publisher(Vector3, 'plain_sun'), low)
    graph.send(graph.publisher(Vector3Stamped, 'stamped_sun'), Vector3Stamped(vector=low))
    for output in outputs:
        output.shows(approx(50))
    away = odometry(0)
    away.pose.pose.orientation = Quaternion(y=0.5, w=math.sqrt(0.75))
    graph.send(graph.publisher(Odometry, 'odom', 2), away)
    outputs[0].shows(0)


def test_a_users_source_runs_as_a_script_and_as_a_plug_in(graph):
    script = graph.folder / 'my_turbine.py'
    script.write_text(TURBINE)
    (info := graph.folder / 'my_turbine-1.dist-info').mkdir()
    (info / 'METADATA').write_text('Name: my_turbine\nVersion: 1\n')
    (info / 'entry_points.txt').write_text('[sim_power.sources]\nturbine = my_turbine:Turbine\n')
    graph.spawn(sys.executable, script, '--ros-args', '-p', 'use_sim_time:=true')
    graph.env = importing_from(graph.folder, graph.env)
    graph.run({'battery': HALF, 'mast': {'kind': 'turbine', 'gain': 6.0}})
    states = graph.battery()
    graph.send(graph.publisher(Float64, 'wind', 2), Float64(data=2.0))
    graph.record(Float64, 'turbine/output_power').shows(24)
    states.first(lambda state: state.current == 3)
    assert states.at(1200).percentage == approx(0.6)
