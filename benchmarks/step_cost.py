"""CPU time of `PowerSystem.draw` and `step` together, beside one row of `simulate`.

Exits 1 if a step takes more than three rows.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import sim_power

MOST_ROWS, STEPS, ROUNDS = 3.0, 20_000, 5
LI_ION = {'kind': 'battery', 'preset': 'generic_li_ion', 'series': 7, 'parallel': 10}
COMPUTER = {'kind': 'constant_consumer', 'power_load': 5.0}
SYSTEMS: dict[str, dict[str, Any]] = {
    'a plain pack': {'battery': LI_ION},
    'a fitted pack and three consumers': {
        'battery': LI_ION | {'preset': 'panasonic_18650pf'},
        **dict.fromkeys('abc', COMPUTER),
    },
    'shedding and a source': {
        'battery': LI_ION,
        'computer': COMPUTER | {'shed_percentage': 0.2},
        'cell': {'kind': 'power_source', 'power': 3.0},
    },
    'two packs in parallel': {
        'bank': {'kind': 'battery_bank', 'batteries': ['a', 'b']},
        **dict.fromkeys('ab', LI_ION),
    },
}


def stepped(nodes: dict[str, Any], watts: list[float]) -> None:
    system = sim_power.PowerSystem(nodes)
    for load in watts:
        system.draw('legs', load)
        system.step(1.0)


def microseconds(work: Callable[[], object]) -> float:
    """Count only this thread, as BLAS's idle ones spin on into the next measurement."""
    start = time.thread_time()
    work()
    return (time.thread_time() - start) / STEPS * 1e6


def main() -> int:
    watts = np.random.default_rng(0).uniform(5.0, 40.0, STEPS)
    profile, worst = sim_power.Profile(np.arange(STEPS), loads_w={'legs': watts}), 0.0
    print('| System | A row of `simulate` | `draw` and `step` | Ratio |\n|---|---|---|---|')
    for name, nodes in SYSTEMS.items():
        ways = partial(sim_power.simulate, nodes, profile), partial(stepped, nodes, watts.tolist())
        row, step = np.min([list(map(microseconds, ways)) for _ in range(ROUNDS)], axis=0)
        print(f'| {name} | {row:.1f} µs | {step:.1f} µs | {step / row:.1f} |')
        worst = max(worst, step / row)
    return int(worst > MOST_ROWS)


if __name__ == '__main__':
    sys.exit(main())
