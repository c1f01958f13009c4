"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'wrong_stamps': "A topic's stamps do not follow the clock, so arrival times are used.",
    'messages_too_far_apart': 'A load lapsed between messages, so energy may be missing.',
}
