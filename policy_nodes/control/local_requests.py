"""The services and the status again, on a socket in the stack's private folder, for commands typed on this machine."""

import json
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.operator.asking import MAX_BYTES, STATUS, as_json
from policy_nodes.ros.polling import answer

_MOST_CALLERS = 16


class LocalRequests:
    """A caller sends one JSON packet, `[service, fields]`, and gets one. Nothing here waits."""

    def __init__(self, node: Any, folder: StackFolder, status: Callable[[], Any]) -> None:
        self._services = {service.srv_name.rpartition("/")[2]: service for service in node.services}
        self._status = status
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
        with suppress(OSError), folder.socket_path() as path:  # A full disk must not stop a robot's controller.
            path.unlink(missing_ok=True)
            self._listener.bind(str(path))
            self._listener.listen(_MOST_CALLERS)
        self._callers: deque[socket.socket] = deque()

    def serve(self) -> None:
        """Take one new caller, and one request."""
        with suppress(OSError):
            self._callers.appendleft(self._listener.accept()[0])
            self._callers[0].setblocking(False)
        if len(self._callers) > _MOST_CALLERS:
            self._callers.pop().close()
        if not self._callers:
            return
        caller = self._callers.popleft()
        try:
            name, fields = json.loads(caller.recv(MAX_BYTES))
            request = None if name == STATUS else _filled(self._services[name].srv_type.Request(), fields)
        except BlockingIOError:
            self._callers.append(caller)
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            caller.close()
        else:
            if request is None:
                _reply(caller, self._status())
            else:
                answer(self._services[name], request, partial(_reply, caller))


def _filled(request: Any, fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        if type(value) is not type(getattr(request, name)):
            raise TypeError(name)
        setattr(request, name, value)
    return request


def _reply(caller: socket.socket, message: Any) -> None:
    with caller, suppress(OSError):  # The caller has gone; that is no reason to drop the robot.
        caller.send(as_json(message))
