"""Refusing an override that would have no effect, because the mission says the same thing."""

from __future__ import annotations

from collections.abc import Container

from sim_power.config.nodes import NodeConfig
from sim_power.core.caller import override
from sim_power.core.errors import InputError


def overridden(node: NodeConfig) -> list[str]:
    return [name for name, entry in node.sources.items() if entry.place == override()]


def refuse_overrides(node: NodeConfig, names: Container[str], reason: str, fix: str) -> None:
    """Refuse an override of any of these parameters."""
    for name in overridden(node):
        if name in names:
            given = f'{override()} {node.name}.{name}'
            raise InputError(f'{given} has no effect, as {reason}; leave it out, or {fix}')


def refuse_all_but(node: NodeConfig, acting: Container[str], reason: str, fix: str) -> None:
    refuse_overrides(node, [name for name in overridden(node) if name not in acting], reason, fix)
