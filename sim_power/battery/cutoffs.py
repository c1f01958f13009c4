"""The reasons for a cut-off, and the BatteryState health that each one reports."""

EMPTY = 'empty'
CUTOFF_VOLTAGE = 'cutoff_voltage'
BROWNOUT = 'brownout'
OVER_CURRENT = 'over_current'
OVER_TEMPERATURE = 'over_temperature'
UNDER_TEMPERATURE = 'under_temperature'
ABSENT = 'absent'
TRIPS = (BROWNOUT, OVER_CURRENT, OVER_TEMPERATURE, UNDER_TEMPERATURE)  # with charge left
HEALTH = {
    None: 'GOOD',
    EMPTY: 'DEAD',
    CUTOFF_VOLTAGE: 'DEAD',
    BROWNOUT: 'UNSPEC_FAILURE',
    OVER_CURRENT: 'UNSPEC_FAILURE',
    OVER_TEMPERATURE: 'OVERHEAT',
    UNDER_TEMPERATURE: 'COLD',
    ABSENT: 'UNKNOWN',
}
# With a source that revives it at once, a pack would otherwise switch endlessly in no time.
SHORTEST_CUTOFF = 0.1  # seconds
# The charge that a source must add to end a cut-off, if it is too weak for the load. With none,
# the returning load would trip the same limit at once, several times a second.
REVIVAL = 0.01
