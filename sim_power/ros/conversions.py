"""Building ROS messages from the models."""

from __future__ import annotations

import functools
import math
from array import array
from types import SimpleNamespace as Fields
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64MultiArray, Header, MultiArrayDimension, MultiArrayLayout

from sim_power.battery.model import Battery
from sim_power.battery.shared_settings import SharedSettings, StoreSettings
from sim_power.devices.meter import Reading
from sim_power.devices.readings import reading_numbers
from sim_power.ros.runtime.cdr import battery_state_bytes


def _split(time: float) -> tuple[int, int]:
    return divmod(round(time * 1e9), 1_000_000_000)


def to_stamp(time: float) -> Time:
    seconds, nanoseconds = _split(time)
    return Time(sec=seconds, nanosec=nanoseconds)


def header(time: float, frame_id: str = '') -> Header:
    return Header(stamp=to_stamp(time), frame_id=frame_id)


@functools.lru_cache(maxsize=4096)
def layout(label: str, size: int) -> MultiArrayLayout:
    return MultiArrayLayout(dim=[MultiArrayDimension(label=label, size=size, stride=size)])


def reading_message(reading: Reading) -> Float64MultiArray:
    numbers = reading_numbers(reading)
    return Float64MultiArray(layout=layout(reading.name, len(numbers)), data=array('d', numbers))


def battery_state(
    battery: Battery[Any, Any], settings: StoreSettings, percentage: float, time: float
) -> bytes:
    """Return it serialized, as building rclpy's object is much of what a fleet costs."""
    seconds, nanoseconds = _split(time)
    spec, cells, voltage, temperature = battery.spec, 0, math.nan, math.nan
    if isinstance(settings, SharedSettings) and settings.num_cells:  # a bank has none of its own
        cells = settings.num_cells * spec.series
        voltage = battery.voltage / cells if settings.report_cell_voltage else math.nan
        temperature = battery.temperature if settings.report_cell_temperature else math.nan
    technology = settings.technology or 'UNKNOWN'
    state = Fields(
        header=Fields(stamp=Fields(sec=seconds, nanosec=nanoseconds), frame_id=settings.frame_id),
        voltage=float(battery.voltage),
        temperature=float(battery.temperature),
        current=math.nan if settings.gauge == 'voltage' else float(battery.current),
        charge=float(percentage * spec.capacity),
        capacity=float(spec.capacity),
        design_capacity=float(spec.design_capacity),
        percentage=float(percentage),
        power_supply_status=getattr(BatteryState, f'POWER_SUPPLY_STATUS_{battery.status}'),
        power_supply_health=getattr(BatteryState, f'POWER_SUPPLY_HEALTH_{battery.health}'),
        power_supply_technology=getattr(BatteryState, f'POWER_SUPPLY_TECHNOLOGY_{technology}'),
        present=spec.present,
        cell_voltage=[voltage] * cells,
        cell_temperature=[temperature] * cells,
        location=settings.location,
        serial_number=settings.serial_number,
    )
    return battery_state_bytes(state)
