"""Talking to a running stack from outside."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Empty

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.environment import select_fast_dds, stay_on_loopback
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.ros.polling import Waiter, new_node, newest, subscribe
from surefoot_core.errors import SurefootError

ResultT = TypeVar("ResultT")
_DISCOVERY = 5.0
"""[s]"""


class Client:
    """One stack's topics and services."""

    def __init__(self, folder: StackFolder) -> None:
        self.folder = folder
        os.environ["ROS_DOMAIN_ID"] = folder.domain
        select_fast_dds()
        is_here = folder.active.holder() or folder.supervisor.holder() or folder.supervisor.held
        if is_here and folder.read("state").get("loopback", True):
            stay_on_loopback()
        interfaces.provide([interfaces.OWN])
        from surefoot_msgs.msg import Status

        arguments = ["--ros-args", "-r", f"__ns:={folder.namespace}", "--disable-external-lib-logs"]
        self.node = new_node(f"surefoot_client_{os.getpid()}", arguments, bare=True)
        self._status = Waiter(self.node, subscribe(self.node, Status, "surefoot/status", newest()))
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._clients: dict[str, Any] = {}
        self._stop = self.node.create_publisher(Empty, "surefoot/stop", 10)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.node.context)

    def _absent(self) -> SurefootError:
        return SurefootError(
            f"no stack answers in the namespace {self.folder.namespace} of ROS domain {self.folder.domain}; "
            "start one with `surefoot run`, or name it with --namespace"
        )

    def waiting_status(self) -> Any:
        """A Status that has come since the last, or None."""
        return self._status.take(0)

    def status(self, timeout: float = _DISCOVERY) -> Any:
        """The next Status."""
        self.waiting_status()
        status = until(lambda: self._status.take(0.1), timeout)
        if status is None:
            raise self._absent()
        return status

    def call(self, kind: Any, name: str, /, timeout: float = 10.0, **fields: Any) -> Any:
        """The response of a service in the stack's namespace."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        client = self._clients[name]
        if not until(client.service_is_ready, _DISCOVERY):
            raise self._absent()
        future = client.call_async(kind.Request(**fields))
        rclpy.spin_until_future_complete(self.node, future, self._executor, timeout)
        if not future.done():
            raise SurefootError(f"the stack did not answer within {timeout:g} s; see `surefoot status`")
        return future.result()

    def publish_stop(self) -> None:
        """On the stop topic, once someone listens."""
        if not until(self._stop.get_subscription_count, _DISCOVERY):
            raise self._absent()
        self._stop.publish(Empty())


def until(probe: Callable[[], ResultT], timeout: float) -> ResultT:
    """The first true result of `probe`, or its last after `timeout` [s]."""
    deadline = time.monotonic() + timeout
    while not (result := probe()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return result
