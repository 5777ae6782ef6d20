"""What the processes of one stack share on this machine: locks, the last word, a socket and logs."""

import fcntl
import json
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from surefoot_core.errors import SurefootError

_FLOCK = struct.Struct("hhqqi4x")


class Lock:
    """Held by at most one process. The kernel frees it when that process ends, however it ends."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self.held = False

    def acquire(self) -> bool:
        """Take it if it is free."""
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        self.held = True
        return True

    def release(self) -> None:
        """Free it."""
        fcntl.lockf(self._file, fcntl.LOCK_UN)
        self.held = False

    def holder(self) -> int:
        """The pid of another process that holds it, or 0."""
        answer = fcntl.fcntl(self._file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        kind, *_, pid = _FLOCK.unpack(answer)
        return 0 if kind == fcntl.F_UNLCK else int(pid)

    def signal_holder(self, number: int) -> None:
        """Send a signal to another process that holds it, if there is one."""
        with suppress(ProcessLookupError):
            if pid := self.holder():
                os.kill(pid, number)


# One per path and process: closing any second descriptor of a file would free its lock.
_lock = cache(Lock)


def _root() -> Path:
    # Not TMPDIR or XDG_RUNTIME_DIR: a stop typed in any other shell must find the same place.
    root = Path(os.environ.get("SUREFOOT_RUNTIME_DIR", f"/tmp/surefoot-{os.getuid()}"))
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if root.lstat().st_uid != os.getuid() or root.stat().st_mode & 0o022:
        raise SurefootError(f"others can write to {root}; remove it, or set SUREFOOT_RUNTIME_DIR to a private folder")
    return root


def clean_namespace(namespace: str) -> str:
    """With one leading slash."""
    name = namespace.strip("/")
    if name and not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise SurefootError(
            f"{namespace!r} is no ROS namespace; use letters, digits and underscores, not a digit first"
        )
    return f"/{name}"


class StackFolder:
    """A stack is known by its ROS domain and namespace."""

    def __init__(self, namespace: str, domain: str | None = None) -> None:
        self.namespace = clean_namespace(namespace)
        self.domain = domain or os.environ.get("ROS_DOMAIN_ID") or "0"
        self.path = _root() / f"{self.domain}{self.namespace.replace('/', '.')}"
        self.path.mkdir(mode=0o700, exist_ok=True)  # It holds the console's secret.
        self.active, self.standby, self.supervisor = (
            _lock(self.path / f"{role}.lock") for role in ("active", "standby", "supervisor")
        )

    @classmethod
    def running(cls) -> list["StackFolder"]:
        """This user's stacks on this machine."""
        names = (path.name.partition(".") for path in sorted(_root().glob("*.*")))
        folders = (cls(namespace.replace(".", "/"), domain) for domain, _, namespace in names)
        return [folder for folder in folders if folder.active.holder() or folder.standby.holder()]

    @classmethod
    def find(cls, namespace: str | None) -> "StackFolder":
        """The stack on this machine, or the one in `namespace`, which may be on another."""
        wanted = cls(namespace or "/")
        matching = [folder for folder in cls.running() if namespace is None or folder.namespace == wanted.namespace]
        if len(matching) > 1:
            matching = [folder for folder in matching if folder.domain == wanted.domain] or matching
        if len(matching) > 1:
            names = ", ".join(f"{folder.namespace} (ROS_DOMAIN_ID {folder.domain})" for folder in matching)
            raise SurefootError(f"several stacks are running; choose one with --namespace: {names}")
        return matching[0] if matching else wanted

    @contextmanager
    def socket_path(self) -> Iterator[Path]:
        """Of the active node. It goes through a descriptor, as a socket's path may have only 107 bytes."""
        descriptor = os.open(self.path, os.O_PATH)
        try:
            yield Path(f"/proc/self/fd/{descriptor}/requests")
        finally:
            os.close(descriptor)

    def write(self, name: str, content: dict[str, Any]) -> None:
        """Whole, or not at all. A full disk must not stop a robot's controller."""
        scratch = self.path / f"{name}.{os.getpid()}"
        try:
            scratch.write_text(json.dumps(content))
            scratch.replace(self.path / f"{name}.json")
        except OSError:
            scratch.unlink(missing_ok=True)

    def read(self, name: str) -> dict[str, Any]:
        """Empty if nothing has been written."""
        try:
            return dict(json.loads((self.path / f"{name}.json").read_text()))
        except FileNotFoundError:
            return {}
