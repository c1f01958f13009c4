"""Which node runs each type of part."""

from __future__ import annotations

from typing import Any

from sim_power.config.nodes import NodeConfig
from sim_power.demo.pilot.node import PilotNode
from sim_power.demo.pilot.part import PilotPart
from sim_power.devices.gate import Gate
from sim_power.devices.part import ConsumerPart
from sim_power.docking.detector import DockDetector
from sim_power.load_cells.part import LoadCellPart
from sim_power.planning.estimator import EstimatorPart
from sim_power.ros.nodes.bank import BankNode, PackNode
from sim_power.ros.nodes.battery import BatteryNode
from sim_power.ros.nodes.consumer import ConsumerNode, SourceNode
from sim_power.ros.nodes.dock_detector import DockDetectorNode
from sim_power.ros.nodes.load_cell_array import LoadCellArrayNode
from sim_power.ros.nodes.path_estimator import PathEstimatorNode
from sim_power.ros.nodes.power_gate import PowerGateNode
from sim_power.ros.runtime.node import PowerNode
from sim_power.system.bank_parts import BankPart, PackPart
from sim_power.system.battery_part import BatteryPart

NODE_TYPES: dict[type, type[PowerNode[Any]]] = {
    BankPart: BankNode,
    BatteryPart: BatteryNode,
    ConsumerPart: ConsumerNode,
    DockDetector: DockDetectorNode,
    EstimatorPart: PathEstimatorNode,
    Gate: PowerGateNode,
    LoadCellPart: LoadCellArrayNode,
    PackPart: PackNode,
    PilotPart: PilotNode,
}


def node_type(config: NodeConfig) -> type[PowerNode[Any]]:
    return SourceNode if config.kind.source else NODE_TYPES[config.kind.part_type]
