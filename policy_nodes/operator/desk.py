"""Asking a stack for things without waiting for it, from a loop that has other work."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from std_srvs.srv import Trigger
from surefoot_msgs.srv import Disturb

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.cli.operate import stop_stacks
from policy_nodes.ros.services import SERVICES

_PATIENCE = 2.0
"""[s] for a service to be found. A request that came later than that would surprise the operator."""


class Steerer:
    """`surefoot/steer`. The stack counts each message for half a second, so silence means stand."""

    def __init__(self, node: Any) -> None:
        self._publisher = node.create_publisher(Twist, "surefoot/steer", 1)

    def steer(self, vx: float, vy: float, wz: float) -> None:
        """[m/s, m/s, rad/s]"""
        self._publisher.publish(Twist(linear=Vector3(x=float(vx), y=float(vy)), angular=Vector3(z=float(wz))))


class Desk(Steerer):
    """Any thread may `ask`, `steer` or `stop`; one calls `poll`. Answers go to `tell`."""

    def __init__(self, node: Any, folder: StackFolder, tell: Callable[[bool, str], None]) -> None:
        super().__init__(node)
        self._folder, self._tell = folder, tell
        self._clients = {name: node.create_client(kind, f"surefoot/{name}") for name, kind in SERVICES.items()}
        self._waiting: deque[tuple[float, str, dict[str, Any]]] = deque(maxlen=16)

    def ask(self, service: str, **fields: Any) -> None:
        """One of `SERVICES`."""
        self._waiting.append((time.monotonic() + _PATIENCE, service, fields))

    def stop(self) -> None:
        """At once, and without ROS. Requests that have not gone out never will."""
        self._waiting.clear()
        obeyed = not stop_stacks([self._folder])
        self._tell(obeyed, "stopped" if obeyed else "the stack did not enter damp; use the e-stop")

    def poll(self) -> None:
        """Send what was asked, and pass on what was answered."""
        while self._waiting:
            deadline, name, fields = request = self._waiting.popleft()
            if self._clients[name].service_is_ready():
                self._clients[name].handle.send_request(SERVICES[name].Request(**fields))
            elif time.monotonic() > deadline:
                self._tell(False, f"nothing answers on surefoot/{name}")
            else:
                self._waiting.appendleft(request)
                break
        for name, client in self._clients.items():
            answer = client.handle.take_response(SERVICES[name].Response)[1]
            if isinstance(answer, Trigger.Response):
                self._tell(answer.success, answer.message)
            elif answer is not None and not isinstance(answer, Disturb.Response):
                self._tell(answer.accepted, answer.reason)
