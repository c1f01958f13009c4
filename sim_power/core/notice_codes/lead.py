"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'wrong_stamps': "A topic's stamps do not follow the clock, so arrival times are used.",
}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {
    'messages_too_far_apart': "Gaps in a topic's messages hide what a consumer drew.",
}

UNSORTED: dict[str, str] = {}
