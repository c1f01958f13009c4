"""Which of a table's columns are its load, and which of the file's consumers come on top."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sim_power.config.robot import Robot, resting_watts
from sim_power.core.caller import column, option, override
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn, ignore
from sim_power.devices.metered import MeteredDevice
from sim_power.logs.profile import Floats, Profile
from sim_power.logs.tables.table import LOGGED_ROWS
from sim_power.planning.overrides import refuse_all_but
from sim_power.planning.start_charge import has_voltage, is_another_pack
from sim_power.planning.wiring import MATTERS, Wiring, heading_of, is_of_battery

SHEDDING = ('shed_percentage', 'restore_percentage')
NOISY = 0.25  # of the rows, at which a measured load turns from rising to falling or back


def as_measured(robot: Robot, log: Profile, drive: str, warn: Warn) -> Profile:
    """Return a log of all that its battery gave, with the columns that are to be run."""
    reason = f'{log.source} has the whole load of its battery'
    fix = 'give the load in parts, as NAME_w columns with no current or power_w'
    for node in robot.consumers.values():
        # To disable a consumer only says that it is not to be added.
        refuse_all_but(node, (*SHEDDING, '' if node.settings.enabled else 'enabled'), reason, fix)
    for node in robot.sources.values() if has_voltage(log) else ():
        refuse_all_but(node, (), reason, fix)
    if drive != 'auto' or log.power_w is not None:
        return log
    amps, volts = log.current_a, log.filled(_without_zeros(log.voltage_v))
    assert amps is not None
    if (parts := log.watts()) is not None:
        summed = float(parts @ log.spans())
        whole = 0.0 if volts is None else -float(volts * amps @ log.spans())
        if abs(summed - whole) <= MATTERS * abs(whole):
            return log
        if abs(summed) > abs(whole):
            raise InputError(
                f'{log.source}: has a current and {_headings(log)}, and nothing shows that the '
                f'current holds those watts; give simulate {option("drive", "current")} if it '
                'does, or write the whole load in one way'
            )
        log = replace(log, loads_w={})
    if volts is None or not is_another_pack(robot.settings, log):
        return log
    if log.has_cell_voltage:
        raise InputError(
            f"{log.source}: its {np.median(volts):.3g} V are a cell's, so the pack's power is "
            f"unknown; give simulate {option('drive', 'current')} if its current is the pack's, or "
            f'{option("drive", "power")} if that cell gave the whole load'
        )
    text = f"its {np.median(volts):.3g} V are another pack's, so its power is the load"
    fix = f'for its current, give simulate {option("drive", "current")}'
    warn(Notice('run_by_power', log.source, text, fix))
    return replace(log, power_w=0.0 - volts * amps, current_a=None, voltage_v=None)


def is_whole_load(table: Profile) -> bool:
    """Tell a log, which holds every consumer, from a plan, to which the file's are added."""
    return is_of_battery(table) or (table.power_w is not None and table.has_motion)


def with_consumers(robot: Robot, plan: Profile, wiring: Wiring) -> tuple[Profile, Wiring]:
    """Add what each consumer draws at rest, unless a column stands for it."""
    resting, floor = {}, 0.0
    columns = claimed_columns(robot, plan)
    for name, node in robot.consumers.items():
        assert node.kind.consumer
        if name in columns:
            continue
        watts = resting_watts(node, robot.notices.add)
        is_constant = not MeteredDevice(node.kind.consumer, node.settings, 0.0, ignore).inputs
        if is_constant or (plan.power_w is None and (watts or node.settings.switch_rule())):
            resting[name] = watts
        elif plan.power_w is not None:
            reason = f"the power_w of {plan.source} takes that consumer's place"
            refuse_all_but(node, ('enabled', 'consumer_idle_power', *SHEDDING), reason, 'change it')
            floor += watts
    if (power := plan.power_w) is not None:
        _refuse_log(plan, power, resting)
        if floor > 0.0:
            plan = replace(plan, power_w=np.where(power < 0.0, power, np.maximum(power, floor)))
    return plan, replace(wiring, constant_w=resting)


def claimed_columns(robot: Robot, table: Profile) -> dict[str, str]:
    """Return the heading that replaces each consumer that has one, by the consumer's name."""
    found = {name: at for name in robot.consumers if (at := heading_of(name, table.loads_w))}
    for name, heading in found.items():
        reason = f'{heading}_w in {table.source} says what it draws'
        refuse_all_but(robot.consumers[name], SHEDDING, reason, 'change that column')
    return found


def _refuse_log(plan: Profile, watts: Floats, resting: dict[str, float]) -> None:
    """Refuse a lone power_w that has a sensor's noise, and is high enough to hold the consumers."""
    added = sum(resting.values())
    if len(watts) < LOGGED_ROWS or has_voltage(plan) or added <= MATTERS * abs(watts.mean()):
        return
    steps = np.diff(watts)
    turns = np.count_nonzero(np.diff(np.sign(steps[steps != 0.0])))
    if turns > NOISY * len(watts) and np.percentile(watts, 2) >= (1.0 - NOISY) * added:
        names = [name for name, each in resting.items() if each]
        raise InputError(
            f'{plan.source}: its power looks measured, so it may hold {", ".join(names)} already; '
            f'if it does, give {override(f"{names[0]}.enabled", False)}'
            f'{" and so on" if names[1:] else ""}, and if not, name it as one part of the load, '
            f'with {column("rest_w", "HEADING")}'
        )


def _without_zeros(volts: Floats | None) -> Floats | None:
    return None if volts is None else np.where(volts > 0.0, volts, np.nan)


def _headings(table: Profile) -> str:
    return ', '.join(f'{name}_w' for name in table.loads_w)
