"""The names that loggers give to each quantity, as lower-case words."""

from __future__ import annotations

import re
from functools import lru_cache

from sim_power.logs.tables import units

TIME, POWER, CURRENT, VOLTAGE = 'time_s', 'power_w', 'current_a', 'voltage_v'
LOAD, DATE, INSTANCE, CHARGING = 'NAME_w', 'date', 'instance', 'charging_current_a'
LOADS = (POWER, CURRENT, LOAD)
# These are no part of a profile. They show the sign and the units of the columns that are.
STATE, PERCENTAGE = 'state', 'percentage'
DISCHARGED, CHARGED, COUNTER = 'discharged_ah', 'charged_ah', 'capacity_ah'
COUNTERS = (DISCHARGED, CHARGED, COUNTER)
EVIDENCE = (STATE, PERCENTAGE, *COUNTERS)

_PROBE = r'(aux |surface |\d+ )?{}( surface)?( t?\d+)?'
# By quantity: its units, and its names, the most trusted first. A name that ends in ! needs a unit.
# Spaces in a name do not count.
QUANTITIES: dict[str, tuple[units.Units, tuple[str, ...]]] = {
    TIME: (
        units.SECONDS,
        (
            r'(test|total|cumulative|elapsed|run|prog|program|sim) time|elapsed|test!'
            r'|time (elapsed|total)|header stamp',
            r't|(rel |relative |log |up )?time|time (since )?(boot|start)|today!',
            r'(time )?stamp|utc|epoch|(unix|epoch|ros|rosbag) time stamp'
            r'|(date( and| &| \+)?|real|abs|absolute|dpt|unix|epoch|system|local|utc|ros) time',
            r'(fly|flight) time',
        ),
    ),
    POWER: (units.WATTS, (r'power|total( load)?',)),
    CURRENT: (units.AMPS, (r'i|(discharge )?current|curr?|amps?|amperage|ibatt?', r'(im)?!')),
    CHARGING: (units.AMPS, (r'(charge|charging) current',)),
    VOLTAGE: (
        units.VOLTS,
        (
            r'[uv]|voltage|volts?|vol!|potential|vbatt?|ecell',
            r'(e|vf)?!|ewe|vbus|bus voltage|vfas',
            r'rx bt',
        ),
    ),
    'temperature_c': (
        units.CELSIUS,
        (r'temp(erature)?', _PROBE.format(r'(temp(erature)?|t\d!)')),
    ),
    'ambient_c': (units.CELSIUS, (r'ambient( temp(erature)?)?|(environment|chamber) temp\w*',)),
    'docked': ({}, (r'(is )?docked|(on )?dock',)),
    DATE: ({}, (r'date',)),
    INSTANCE: ({}, (r'inst|instance|id|location|channel',)),
    'velocity_x_mps': (units.SPEEDS, (r'velocity (x|east)!',)),
    'velocity_y_mps': (units.SPEEDS, (r'velocity (y|north)!',)),
    'velocity_z_mps': (units.SPEEDS, (r'velocity (z|up|down)!',)),
    'angular_z_radps': (units.TURN_RATES, (r'angular z!',)),
    'slope_rad': (units.RADIANS, (r'slope!',)),
    'payload_kg': (units.KILOGRAMS, (r'payload!',)),
    'flying': ({}, (r'flying',)),
    STATE: (
        {},
        (
            r'(step |work )?(state|status|mode)|md|step (type|name)|command|power supply status'
            r'|(is )?(dis)?charging',
        ),
    ),
    PERCENTAGE: (
        dict.fromkeys(('%', 'percent', 'pct'), (1.0, 0.0)),
        (r'percent(age)?|soc|state of charge|remaining|rem pct',),
    ),
    DISCHARGED: (
        units.AMP_HOURS,
        (
            r'(discharge|discharging|d chg) cap(acity)?'
            r'|(q |capacity )?(discharged?|dis|consumed|used|drawn)!|energy cumulative!',
        ),
    ),
    CHARGED: (units.AMP_HOURS, (r'(charge|charging|chg) cap(acity)?|(q charge|charged|chg)!',)),
    COUNTER: (units.AMP_HOURS, (r'(capa?|q|q charge discharge|ah|capacity)!',)),
}
# Names that carry their unit: by custom, or by MAVLink's, ArduPilot's and Linux's definitions.
IMPLIED = {
    **{unit: ('time', unit) for unit in ('seconds', 'sec', 'secs', 'minutes', 'hours')},
    **{unit: ('time', unit) for unit in ('millis', 'milliseconds', 'micros', 'nsecs', 'nanosec')},
    **{unit: ('current', unit) for unit in ('amps', 'amperes', 'mamps', 'ma')},
    **{unit: ('voltage', unit) for unit in ('volt', 'volts', 'mvolts', 'mv')},
    'voltages': ('voltage', 'mv'),
    'timeus': ('time', 'us'),
    'timems': ('time', 'ms'),
    'watts': ('power', 'w'),
    'ah': ('capacity', 'ah'),
    'mah': ('capacity', 'mah'),
    'currentbattery': ('discharge current', 'ca'),
    'voltagebattery': ('voltage', 'mv'),
    'currentconsumed': ('consumed', 'mah'),
    'currentnow': ('current', 'ua'),
    'voltagenow': ('voltage', 'uv'),
    'currtot': ('consumed', 'mah'),
}
# These count the other way from their quantity.
NEGATED = ('dischargecurrent', 'velocitydown')

# Words in a heading that make it a source, a setting or a statistic, and no part of a load.
NO_PART = re.compile(
    r'\b(solar|pv|panel|mppt|generat\w+|(re)?charg(e|er|ing)|regen\w*|source|supply|harvest\w*'
    r'|min|max|peak|rms|limit|rated|t ?pwr|tx|mech(anical)?|shaft|command(ed)?|cmd|target'
    r'|set ?point|desired|requested|filtered|estimated|predicted|phase)\b'
)

EXACT = (TIME, 'docked')  # "battery time" is not the time


def squeezed(words: str) -> str:
    """Drop the spaces, which TestTime, test_time and TESTTIME do not agree on."""
    return words.replace(' ', '')


_ANY_NAME = re.compile(
    squeezed('|'.join(name for _, names in QUANTITIES.values() for name in names))
)
_BATTERY = re.compile(r'\b(battery|batt?|pack|bms) ?\d*\b')
_SAME = re.compile(rf'{_BATTERY.pattern}|\b(main|measured|actual|terminal|total|aircraft|robot)\b')
_SIMILAR = re.compile(r'\b(cell|bus|input|in|latest|filtered|avg|average)\b')
_BATTERY_SOURCE = re.compile(r'batt|bms|power|\b(bat|curr)\d?\b|sys.status|^(field|msg)?$')


def is_about_a_battery(source: str, words: str) -> bool:
    """Tell a battery's field from the same field of a motor's or an IMU's message."""
    return bool(_BATTERY_SOURCE.search(source.lower()) or _BATTERY.search(words))


def battery_number(words: str) -> str:
    found = _BATTERY.search(words)
    return re.sub(r'\D', '', found[0]) if found else ''


@lru_cache(maxsize=4096)
def look_up(words: str, unit: str) -> list[tuple[str, int]]:
    """Return each quantity that the words name, with a rank: the lower, the more trusted."""
    same = _SAME.sub('', words)
    readings = [squeezed(text) for text in (words, same, _SIMILAR.sub('', same))]
    if not any(_ANY_NAME.fullmatch(text + mark) for text in readings for mark in ('', '!')):
        return []
    found = []
    for quantity, (known, names) in QUANTITIES.items():
        marks = ('', '!') if unit in known else ('',)
        for index, pattern in enumerate(map(squeezed, names)):
            for looseness, text in enumerate(readings[:1] if quantity in EXACT else readings):
                if any(re.fullmatch(pattern, text + mark) for mark in marks):
                    found.append((quantity, 2 * index + looseness // 2))
                    break
    return found
