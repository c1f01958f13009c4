"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'row_limit': 'A repeated run stopped at the limit of rows while it was still draining.',
    'route_not_closed': 'A route is repeated, but does not end where it began.',
    'charge_turned_away': 'Negative loads offered charge that the pack could not take.',
    'laps_differ': 'No two laps are alike, so a later one may go a little lower.',
    'work_shed': 'A consumer was shed, but the mission goes on as if its work were done.',
    'colder_than_cold_case': "The mission is colder than `size`'s cold case.",
    'size_moves_charging': 'Charging starts at a level, so a larger pack is not always better.',
    'sized_with_shedding': 'The smallest pack keeps the reserve by shedding a consumer.',
    'never_shed': "A consumer is never shed, as its share of a profile's load is unknown.",
    'floor_used': '`floor_percentage` made up energy that no real pack would have.',
    'pack_tripped': 'A pack of a bank cut off with charge left.',
    'load_ignored': "The battery's mode drains at a rate of its own, whatever the load.",
}
