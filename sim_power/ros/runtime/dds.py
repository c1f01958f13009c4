"""Reading topics and requests without an executor. All use of rclpy's private API is in this file.

An executor rebuilds its wait set for every message, which at Gazebo's 1 kHz costs half a core.
A Reader leaves messages in the DDS queue instead, to be taken in batches.
"""

from __future__ import annotations

import struct
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import (
    QoSSubscriptionEventType,
    SubscriptionEventCallbacks,
    UnsupportedEventTypeError,
)
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions
from rclpy.type_support import check_is_valid_msg_type
from rclpy.utilities import get_rmw_implementation_identifier

from sim_power.core.errors import InputError
from sim_power.ros.runtime.cdr import LITTLE_ENDIAN_CDR

RESPONSE_TRIES = 50  # Fast DDS waits 0.1 s in each
# What rclpy raises when a topic already has another type in this process.
TypeClash = _rclpy.RCLError
# Cyclone DDS does not record when a message arrived, so the time of its sending stands in.
IS_CYCLONE = 'cyclone' in get_rmw_implementation_identifier()
ARRIVAL = 'source_timestamp' if IS_CYCLONE else 'received_timestamp'


def start_context(ros_args: Sequence[str], domain_id: int | None = None) -> Any:
    """Return a new ROS context, which leaves the signals and the default context alone."""
    context = rclpy.Context()
    try:
        rclpy.init(
            args=['sim_power', *ros_args],
            context=context,
            domain_id=domain_id,
            signal_handler_options=SignalHandlerOptions.NO,
        )
    except RuntimeError as error:
        cause = str(error).split(', at ')[0].strip()
        raise InputError(f'ROS did not start ({cause}); check the --ros-args') from None
    return context


def qos(depth: int, *, reliable: bool = True, latched: bool = False) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def require_type_support(message_type: Any) -> None:
    """Raise InputError for a class whose compiled library cannot be loaded."""
    try:
        check_is_valid_msg_type(message_type)
    except Exception:  # rclpy and rosidl raise several classes with no other base
        package = message_type.__module__.partition('.')[0]
        raise InputError(
            f'the type support of {package} cannot be loaded; build it again and source it'
        ) from None


class _NeverReady(ReentrantCallbackGroup):
    """Keeps its subscriptions from any executor that spins their node."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Reader:
    def __init__(self, node: Any, message_type: Any, topic: str, profile: QoSProfile) -> None:
        self.message_type = message_type
        self.unreadable = 0  # messages that rclpy could not convert, such as broken UTF-8
        self.is_idle = False  # while set, it is known to be empty; see IdleWatch
        self.on_close: Callable[[], None] | None = None
        self._node = node
        self._depth = profile.depth
        self._subscription = node.create_subscription(
            message_type,
            topic,
            lambda message: None,
            profile,
            callback_group=_NeverReady(),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self.handle = self._subscription.handle
        self._mismatches = None
        with suppress(UnsupportedEventTypeError):
            self._mismatches = _rclpy.EventHandle(
                self.handle, QoSSubscriptionEventType.RCL_SUBSCRIPTION_REQUESTED_INCOMPATIBLE_QOS
            )

    def take(self, raw: bool = False) -> list[tuple[Any, int]]:
        """Empty the queue. Each message comes with its wall time of arrival, in nanoseconds."""
        take, message_type, batch = self.handle.take_message, self.message_type, []
        for _ in range(self._depth):
            try:
                taken = take(message_type, raw)
            except (RuntimeError, UnicodeError, MemoryError):
                self.unreadable += 1
                continue
            if taken is None:
                break
            batch.append((taken[0], taken[1][ARRIVAL]))
        return batch

    def take_decoded(self, decode: Callable[[bytes], Any]) -> list[tuple[Any, int]]:
        """Like `take`, with a decoder of sim_power.ros.runtime.cdr in place of rclpy's."""
        batch = []
        for data, wall in self.take(raw=True):
            try:
                is_plain = data.startswith(LITTLE_ENDIAN_CDR)
                message = decode(data) if is_plain else deserialize_message(data, self.message_type)
                batch.append((message, wall))
            except (struct.error, RuntimeError, UnicodeError):
                self.unreadable += 1
        return batch

    def publisher_count(self) -> int:
        return int(self.handle.get_publisher_count())

    def misses_a_publisher(self) -> bool:
        """Tell whether a publisher offers less than this reader's QoS asks for."""
        status = self._mismatches.take_event() if self._mismatches else None
        return bool(status and status.total_count)

    def close(self) -> None:
        if self._mismatches:
            self._mismatches.destroy_when_not_in_use()
            self._mismatches = None
        self._node.destroy_subscription(self._subscription)
        self.is_idle = False
        if self.on_close:
            self.on_close()


class Caller:
    """Calls a service with no executor, and never waits."""

    def __init__(self, node: Any, service_type: Any, name: str) -> None:
        self._node, self._client = node, node.create_client(service_type, name)
        self._name = node.resolve_service_name(name)
        self._latest: int | None = None

    def server_count(self) -> int:
        return int(self._node.count_services(self._name))

    def send(self, request: Any) -> bool:
        """Send a request in place of all earlier ones. Tell whether a server could be reached."""
        is_ready = bool(self._client.service_is_ready())
        self._latest = self._client.handle.send_request(request) if is_ready else None
        return is_ready

    def take(self) -> Any:
        """Return the response to the latest request, or None if it has not come."""
        while True:
            header, response = self._client.handle.take_response(self._client.srv_type.Response)
            if header is None or header.request_id.sequence_number == self._latest:
                return response

    def close(self) -> None:
        self._node.destroy_client(self._client)


class Alarm:
    """Ends another thread's wait."""

    def __init__(self, context: Any) -> None:
        self._guard = GuardCondition(None, None, context=context)
        self.handle = self._guard.handle

    def ring(self) -> None:
        self._guard.trigger()

    def close(self) -> None:
        self._guard.destroy()


class Waiter:
    """Sleeps until one of some readers has a message. Make it while nothing can close them."""

    def __init__(self, context: Any, readers: Sequence[Reader], alarm: Alarm | None = None) -> None:
        self._in_use = ExitStack()
        self._readers = {reader.handle.pointer: reader for reader in readers}
        self._wait_set = _rclpy.WaitSet(len(readers), 1, 0, 0, 0, 0, context.handle)
        self._wait_set.clear_entities()
        if alarm:
            self._wait_set.add_guard_condition(alarm.handle)
        for reader in readers:
            self._in_use.enter_context(reader.handle)
            self._wait_set.add_subscription(reader.handle)

    def wait(self, seconds: float | None) -> list[Reader]:
        """Return the readers that have a message."""
        with self._in_use:
            self._wait_set.wait(-1 if seconds is None else int(seconds * 1e9))
            ready = self._wait_set.get_ready_entities('subscription')
            self._wait_set.destroy_when_not_in_use()
        return [self._readers[pointer] for pointer in ready]


class Services:
    """Answers the nodes' services. An executor takes 50 ms to look over those of a fleet."""

    def __init__(self, context: Any, nodes: Sequence[Any]) -> None:
        self._services = {s.handle.pointer: s for node in nodes for s in node.services}
        self.alarm = Alarm(context)
        self._wait_set = _rclpy.WaitSet(0, 1, 0, 0, len(self._services), 0, context.handle)

    def answer_next(self) -> None:
        """Wait for requests, or for the alarm, and answer them."""
        wait_set = self._wait_set
        wait_set.clear_entities()
        wait_set.add_guard_condition(self.alarm.handle)
        for service in self._services.values():
            wait_set.add_service(service.handle)
        wait_set.wait(-1)
        for pointer in wait_set.get_ready_entities('service'):
            service = self._services[pointer]
            request, header = service.handle.service_take_request(service.srv_type.Request)
            if header is not None:
                _respond(service, service.callback(request, service.srv_type.Response()), header)

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
        self.alarm.close()


def _respond(service: Any, response: Any, header: Any) -> None:
    """Send a response, again if its client is not discovered yet. rclpy would only warn."""
    for _ in range(RESPONSE_TRIES):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter('always')
            service.send_response(response, header)
        if not any('failed to send response' in str(warning.message) for warning in caught):
            return
    raise RuntimeError(f'the client of {service.srv_name} could not be reached')
