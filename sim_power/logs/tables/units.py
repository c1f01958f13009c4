"""The units that a heading may state, by quantity. Ours comes first."""

from __future__ import annotations

import re
import unicodedata

Units = dict[str, tuple[float, float]]  # by spelling: the factor and offset that give our unit


def _units(*groups: tuple[str, float], offset: float = 0.0) -> Units:
    return {word: (factor, offset) for words, factor in groups for word in words.split()}


CLOCK = 'hh:mm:ss'
SECONDS = _units(
    (f's sec secs second seconds {CLOCK} utc iso', 1.0),
    ('ms msec millis millisecond milliseconds', 1e-3),
    ('us μs usec micros microsecond microseconds', 1e-6),
    ('ns nsec nsecs nanosec nanosecond nanoseconds', 1e-9),
    ('min mins minute minutes', 60.0),
    ('h hr hrs hour hours', 3600.0),
    ('d day days', 86400.0),
)
WATTS = _units(('w watt watts', 1.0), ('kw', 1e3), ('mw', 1e-3), ('uw μw', 1e-6))
AMPS = _units(
    ('a amp amps ampere amperes', 1.0),
    ('ma mamp mamps milliamps', 1e-3),
    ('ca', 1e-2),
    ('ua μa', 1e-6),
)
VOLTS = _units(('v volt volts', 1.0), ('mv mvolts millivolts', 1e-3), ('cv', 1e-2), ('uv μv', 1e-6))
AMP_HOURS = _units(('ah ahr a.h', 1.0), ('mah mahr ma.h', 1e-3), ('uah μah', 1e-6))
WATT_HOURS = _units(('wh', 1.0), ('kwh', 1e3))
CELSIUS = (
    _units(('c degc celsius', 1.0), ('cdegc', 0.01))
    | _units(('k kelvin', 1.0), offset=-273.15)
    | _units(('f degf fahrenheit', 5 / 9), offset=-160 / 9)
)
SPEEDS = _units(('mps m/s', 1.0), ('cmps cm/s', 0.01), ('kph kmh km/h', 1 / 3.6), ('mph', 0.44704))
RADIANS = _units(('rad', 1.0), ('deg', 0.017453292519943295))
TURN_RATES = _units(('radps rad/s', 1.0), ('degps deg/s', RADIANS['deg'][0]))
KILOGRAMS = _units(('kg', 1.0), ('g', 1e-3))
METRES = _units(('m metres meters', 1.0), ('km', 1e3), ('cm', 0.01), ('mm', 1e-3), ('ft', 0.3048))
# No column is read in these, and none of them may pass for our unit.
UNCONVERTED = (
    '%',
    'percent',
    'pct',
    'tonnes',
    'kn',
    'kt',
    'kts',
    'knots',
    'ft/s',
    'fps',
    'mm/s',
    'm/min',
    'rpm',
    'lb',
    'lbs',
    'hp',
)
NONE = ('-', '--', '\N{EN DASH}', '\N{EM DASH}', '/', 'n/a', 'none')  # where a unit would be
ALL = {
    *(*SECONDS, *WATTS, *AMPS, *VOLTS, *AMP_HOURS, *CELSIUS),
    *(*SPEEDS, *RADIANS, *TURN_RATES, *KILOGRAMS, '%'),
}


def unit_word(text: str) -> str:
    # A degree sign that met the wrong encoding is still one.
    return re.sub(r'[\s()\[\]]|Â?[°º\ufffd]|ï¿½', '', unicodedata.normalize('NFKC', text)).lower()


def is_clock(unit: str) -> bool:
    """Tell whether a unit is the form of a clock time, such as h:min:s.ms."""
    return ':' in unit or unit in ('utc', 'iso')
