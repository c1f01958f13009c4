"""Small files of other simulators, and what importing them gives."""

import re

import yaml

from sim_power.core.errors import InputError
from sim_power.importers.formats import import_text
from support.reading import damaged

LOADER = getattr(yaml, 'CSafeLoader', yaml.SafeLoader)
GZ = 'filename="gz-sim-linearbatteryplugin-system" name="gz::sim::systems::LinearBatteryPlugin"'
FULL, SLOPE = 'open_circuit_voltage_constant_coef', 'open_circuit_voltage_linear_coef'
# The settings of the recording of Gazebo's own battery.
RECORDED = {
    'battery_name': 'main',
    'voltage': 12.6,
    FULL: 12.6,
    SLOPE: -3.0,
    'capacity': 1.8,
    'initial_charge': 1.7,
    'resistance': 0.08,
    'smooth_current_tau': 2.0,
    'power_load': 25,
    'start_draining': 'true',
}


def plugin(attributes, tags, more=''):
    lines = (f'  <{tag}>{value}</{tag}>\n' for tag, value in tags.items() if value is not None)
    return f'<plugin {attributes}>\n{"".join(lines)}{more}</plugin>\n'


def linear(more='', attributes=GZ, **changes):
    return plugin(attributes, RECORDED | changes, more)


def classic(library, name, more='', **tags):
    wiring = {'link_name': 'chassis', 'battery_name': 'main'}
    return plugin(f'name="{name}" filename="lib{library}.so"', wiring | tags, more)


def ros_battery(library='gazebo_ros_battery_discharge', **changes):
    tags = {'constant_coef': 25.2, 'linear_coef': -4.2, 'capacity': 10, 'initial_charge': 8}
    return classic(library, 'pack', **tags | changes)


def model(*parts, name='rover'):
    return f'<model name="{name}">\n{"".join(parts)}</model>\n'


def world(*parts):
    body = ''.join(parts)
    return f'<?xml version="1.0"?>\n<sdf version="1.8"><world name="yard">\n{body}</world></sdf>\n'


SDF = world('<!-- rated at 25 °C -->\n', model(linear()))

URDF = f"""\
<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
<link name="chassis"><inertial><mass value="18"/>
<inertia ixx="0.3" ixy="0" ixz="0.01" iyy="0.5" iyz="0" izz="0.7"/></inertial></link>
<link name="battery"><inertial><mass value="2.5"/></inertial></link>
<link name="footprint"/>
<joint name="battery" type="fixed"><parent link="chassis"/><child link="battery"/></joint>
<gazebo>
{ros_battery()}
{classic('gazebo_ros_mechanical_energy_battery_consumer', 'climb', efficiency=0.5, friction=0.1)}
</gazebo>
</robot>
"""

AIRSIM = """\
// A small survey drone
{
  "links": [{"name": "Body", "url": "file://meshes/*body*/"}],
  "actuators": [
    {"name": "front", "type": "rotor", "enabled": true,
     "rotor-settings": {"coeff-of-torque": 0.04, "propeller-diameter": 0.25, "max-rpm": 6000}},
    {"name": "rear", "type": "rotor", "enabled": true,
     "rotor-settings": {"coeff-of-torque": 0.04, "propeller-diameter": 0.25, "max-rpm": 6000}},
    {"name": "flap", "type": "tilt"}
  ],
  "sensors": [
    {"id": "Compass", "type": "magnetometer"},
    /* {"id": "Old", "type": "battery"}, */
    {
      "id": "Pack",
      "type": "battery",
      "enabled": true,
      "parent-link": "Body",
      "battery-mode": "simple-discharge-mode", // at 25 °C
      "total-battery-capacity": 3.6e4,
      "battery-capacity-on-start": 30000,
      "battery-drain-rate-on-start": 4,
    },
  ]
}
"""

YARP = """\
// The left sole, at 25 °C
[include "robot_name.ini"]

[WRAPPER]
name /${gazeboYarpPluginsRobotName}/left_sole/cells:o
period 10
device analogServer

[DRIVER]
device gazebo_contactloadcellarray
loadCellNames (lf rf lr rr)
loadCellX (0.1 0.1 -0.1 -0.1)
loadCellY (0.05 -0.05 0.05 -0.05)  # metres
loadCellZ (0 0 0 0)
linkName l_sole
"""


def imported(text):
    """Return each node's settings by its full name, and the notices."""
    _, system, notices = import_text(text, 'source')
    return {node.full_name: node.settings for node in system.nodes}, [*notices, *system.notices]


def said(notices, code, node=None):
    """Return the lines of a code, or those on one node, to check their names and figures."""
    found = (each for each in notices if each.code == code and node in (None, each.subject))
    return '\n'.join(map(str, found))


def left_out(notices):
    """Return the names of the settings that are not carried over."""
    return re.findall(r'Not carried over: ([\w.-]+)', said(notices, 'setting_not_imported'))


def outcomes_of_damage(text, count, seed):
    """Import damaged copies, of which each must give valid YAML or be refused with its name."""
    outcomes = set()
    for copy in damaged(text, count, seed):
        try:
            outcomes.add(type(yaml.load(import_text(copy, 'source').text, LOADER)))
        except InputError as error:
            assert re.match(r'source(:\d+)?: ', str(error)), copy
            outcomes.add(InputError)
    return outcomes
