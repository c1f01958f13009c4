"""Keeping up with the settings of a node that runs in another process."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any

from rcl_interfaces.srv import GetParameters

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import Settings, params_of
from sim_power.core.params.events import plain_value
from sim_power.core.silence import Wait
from sim_power.ros.runtime.dds import Caller
from sim_power.ros.runtime.node import PowerNode

PATIENCE = 2.0  # s of wall time, after which it asks again
UNANSWERED = 3  # requests, after which it warns


class RemoteSettings:
    """Asks a node for its parameters whenever it appears, as events tell only of later changes.

    It keeps asking, as the graph may not show a node that starts again between two looks.
    Subscribe to the events first, so that no change falls between the answer and them.
    """

    def __init__(self, node: PowerNode[Any], peer: NodeConfig) -> None:
        self.settings: Settings = peer.settings
        self.is_current = True  # the file stands for a node that does not run
        self._node, self._name = node, peer.full_name
        self._caller = Caller(node.ros, GetParameters, f'{peer.full_name}/get_parameters')
        params = params_of(type(peer.settings))
        self._names = [name for name in params if not params[name].read_only]
        self._servers = self._requests = 0
        self._asked = -math.inf
        self._since_asked: dict[str, Any] = {}
        self._told = ''  # the last answer, as text because NaN equals nothing

    def hear(self, values: Mapping[str, Any]) -> None:
        """Take the values of an event."""
        self._since_asked |= values
        self._told = ''
        if self.is_current:
            self._adopt(values)

    def poll(self) -> None:
        # A node that was killed is still counted for a while, beside the one that replaces it.
        if (servers := self._caller.server_count()) != self._servers:
            self._servers, self.is_current = servers, not servers
            self._asked, self._requests = -math.inf, 0
        if not servers:
            return
        if response := self._caller.take():
            pairs = zip(self._names, map(plain_value, response.values), strict=False)
            values = {k: v for k, v in pairs if v is not None} | self._since_asked
            if (told := repr(values)) != self._told:
                self._adopt(values)
            self.is_current, self._told = True, told
        elif time.monotonic() - self._asked > PATIENCE:
            self._ask()

    def _ask(self) -> None:
        if self._caller.send(GetParameters.Request(names=self._names)):
            self._asked, self._since_asked = time.monotonic(), {}
            self._requests += 1

    def waits(self) -> Iterator[Wait]:
        if self._requests > UNANSWERED and not self.is_current:
            text = f'it does not tell its parameters, and {self._node.full_name} waits for them'
            yield Wait(Notice('settings_unknown', self._name, text, 'start it again'))

    def _adopt(self, values: Mapping[str, Any]) -> None:
        try:
            self.settings = self.settings.changed(values)
        except InputError as error:
            text = f'skipped its parameters, as they do not fit the file: {error}'
            fix = 'start both nodes with one file'
            self._node.warn(Notice('settings_unknown', self._name, text, fix))
