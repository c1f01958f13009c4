"""Every notice's code and its meaning. `make docs` makes docs/notices.md of them.

A code is never renamed, and never given another meaning. It is of one of three kinds:

- RIGHT: the inputs decide the answer, and the notice says how they were read or what happened.
- ASSUMPTIONS: the answer rests on what holds for ordinary input, or has a known uncertainty.
- FAULTS: a figure would be wrong. A command refuses, and a running node reports an ERROR.
"""

from sim_power.core.notice_codes import (
    bags,
    devices,
    fits,
    lead,
    live,
    loads,
    setup,
    tables,
    verdicts,
)

SUBJECTS = (bags, devices, fits, lead, live, loads, setup, tables, verdicts)
RIGHT = {code: text for each in SUBJECTS for code, text in each.RIGHT.items()}
ASSUMPTIONS = {code: text for each in SUBJECTS for code, text in each.ASSUMPTIONS.items()}
FAULTS = {code: text for each in SUBJECTS for code, text in each.FAULTS.items()}
UNSORTED = {code: text for each in SUBJECTS for code, text in each.UNSORTED.items()}
GROUPS = {'Right': RIGHT, 'Assumptions': ASSUMPTIONS, 'Faults': FAULTS, 'Unsorted': UNSORTED}
