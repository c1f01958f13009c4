"""List the shipped cells and packs, or print one's parameter file."""

from __future__ import annotations

import argparse
from typing import Any

from sim_power.battery.presets import FOLDER, preset_names, preset_notes, preset_values
from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.cli.output import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('name', metavar='NAME', nargs='?', help='print this one, with its source')
    parser.add_argument('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    if args.name:
        preset_values(args.name)  # refuses an unknown name, with the nearest
    presets = {name: describe(name) for name in ([args.name] if args.name else preset_names())}
    if args.json:
        print_json(presets)
    elif args.name:
        say((FOLDER / f'{args.name}.yaml').read_text(encoding='utf-8').removesuffix('\n'))
    else:
        width = max(map(len, presets))
        say(f'{"preset":{width}}  {"Ah":>5}  {"Wh":>6}  full V  {"basis":9}  pack')
        for name, about in presets.items():
            say(
                f'{name:{width}}  {about["capacity_ah"]:5.3g}  {about["energy_wh"]:6.1f}  '
                f'{about["full_voltage_v"]:6.2f}  {about["basis"]:9}  {about["pack"]}'
            )
        say("\nSet a battery's preset to one, and scale it with series and parallel.")
    return 0


def describe(name: str) -> dict[str, Any]:
    battery = make_battery(BatterySettings.from_values({'preset': name}))
    return {
        **preset_notes(name),
        'capacity_ah': battery.spec.capacity,
        'energy_wh': battery.energy_wh,
        'full_voltage_v': battery.voltage,
    }
