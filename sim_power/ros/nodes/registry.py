"""Which node runs each kind. Like a kind's own classes, it is imported on use."""

from __future__ import annotations

from typing import Any

from sim_power.config.kinds import PACK, own_class
from sim_power.config.nodes import NodeConfig
from sim_power.ros.runtime.node import PowerNode

NODES = {
    'battery': 'ros.nodes.battery:BatteryNode',
    'battery_bank': 'ros.nodes.bank:BankNode',
    'dock_detector': 'ros.nodes.dock_detector:DockDetectorNode',
    'load_cell_array': 'ros.nodes.load_cell_array:LoadCellArrayNode',
    'path_estimator': 'ros.nodes.path_estimator:PathEstimatorNode',
    'pilot': 'demo.pilot.node:PilotNode',
    'power_gate': 'ros.nodes.power_gate:PowerGateNode',
}


def node_type(config: NodeConfig) -> type[PowerNode[Any]]:
    kind = config.kind
    if kind.device:
        return own_class('ros.nodes.device:' + ('SourceNode' if kind.source else 'ConsumerNode'))
    return own_class('ros.nodes.bank:PackNode' if kind is PACK else NODES[kind.name])
