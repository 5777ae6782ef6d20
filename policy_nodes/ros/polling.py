"""Serving ROS from a node's own loop. An executor would cost more than the policy, or need a thread."""

import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import rclpy
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

_MOST_PER_POLL = 10
"""Messages per topic, so that no flood can hold up a tick."""
_TRIES = 100
_retries: deque[Callable[[], None]] = deque(maxlen=16)

LATCHED = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def newest(depth: int = 1) -> Any:
    """For a subscriber: it matches any publisher, and never makes one wait."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def new_node(name: str, arguments: list[str] | None = None, bare: bool = False) -> Any:
    """In a context of its own, which leaves signals alone. A `bare` one gives others less to discover and forget."""
    context = rclpy.Context()
    context.init(arguments)
    return rclpy.create_node(name, context=context, enable_rosout=not bare, start_parameter_services=not bare)


def take(subscription: Any) -> Any:
    """The oldest waiting message, or None."""
    taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return taken[0] if taken else None


def subscribe(node: Any, kind: Any, topic: str, qos: Any, raw: bool = False) -> Any:
    """A subscription that `serve` leaves to its owner to `take` from."""
    return node.create_subscription(kind, topic, _untouched, qos, raw=raw)


def _untouched(_message: Any) -> None:
    """Marks the subscriptions of `subscribe`."""


def serve_topics(node: Any) -> None:
    """Call back for the messages that are waiting."""
    for subscription in list(node.subscriptions):
        if subscription.callback is not _untouched:
            for _ in range(_MOST_PER_POLL):
                if (message := take(subscription)) is None:
                    break
                subscription.callback(message)


def serve_requests(node: Any) -> None:
    """Answer one waiting request of each service."""
    if _retries:
        _retries.popleft()()
    for service in node.services:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if request is not None:
            answer(service, request, partial(_reply, service, header))


def answer(service: Any, request: Any, send: Callable[[Any], None]) -> None:
    """`send` gets the response, now or later."""
    response = service.callback(request, service.srv_type.Response())
    if isinstance(response, Later):
        response.send = send
    else:
        send(response)


def _reply(service: Any, header: Any, response: Any, tries: int = _TRIES) -> None:
    """rclpy only warns if the client has not been discovered yet. One that has gone is no reason to drop the robot."""
    with warnings.catch_warnings(record=True) as undelivered, suppress(RuntimeError):
        warnings.simplefilter("always", RuntimeWarning)
        service.send_response(response, header)
    if undelivered and tries:
        _retries.append(partial(_reply, service, header, response, tries - 1))


class Later:
    """What a service's callback returns if it has no answer yet. It calls `send` when it does."""

    send: Callable[..., None]


class Waiter:
    """Blocks until one subscription has a message."""

    def __init__(self, node: Any, subscription: Any) -> None:
        self._subscription = subscription
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)

    def take(self, timeout: float) -> Any:
        """A message, or None after `timeout` [s]."""
        if timeout > 0:
            self._wait_set.clear_entities()
            self._wait_set.add_subscription(self._subscription.handle)
            self._wait_set.wait(int(timeout * 1e9))
        return take(self._subscription)
