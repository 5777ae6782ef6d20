"""Loading a policy between ticks."""

import os
import sys
import threading
import time

from surefoot.policy.controller import Controller
from surefoot_core.errors import SurefootError

MAX_BYTES_WHILE_WALKING = 8 << 20
"""Opening a network holds the GIL, and cannot be paused. docs/benchmarks.md has the time that this size takes."""
_SHARE = 0.25
"""Of a period: the most that a swapped-in policy may take for a step."""
_WINDOW = 0.3
"""Of a period, after each write, in which the loader may start a call."""


class Loader:
    """A thread that runs only while the tick's thread lends it the time, and so never holds the GIL at a sample."""

    def __init__(self, path: str, walking: bool) -> None:
        self.result: Controller | SurefootError | None = None
        self._lent = threading.Event()
        self._thread = threading.Thread(target=self._load, args=(path, walking), daemon=True)
        self._thread.start()

    def _load(self, name: str, walking: bool) -> None:
        if priority := os.sched_getparam(0).sched_priority:
            os.sched_setparam(0, os.sched_param(max(priority - 10, 1)))
        # It pauses at the next call or return. The timeout frees any lock that the tick might be waiting for.
        lent = self._lent
        sys.setprofile(lambda *_: lent.is_set() or lent.wait(0.1))
        try:
            controller = Controller.load(name, MAX_BYTES_WHILE_WALKING if walking else None)
            if controller.step_cost > _SHARE * controller.period:
                raise SurefootError(
                    f"{controller.name} takes {controller.step_cost * 1000:.1f} ms a step, too long to follow "
                    "beside the running policy; start a stack with it instead"
                )
            self.result = controller
        except SurefootError as error:
            self.result = error
        except Exception as error:  # A user's term may raise anything.
            self.result = SurefootError(f"{name} does not load: {type(error).__name__}: {error}")
        finally:
            sys.setprofile(None)

    def lend(self, period: float, due: float) -> None:
        """Let it work for a while, unless the tick that is `due` [s] is too near."""
        window = min(_WINDOW * period, due - time.monotonic() - (1 - 1.5 * _WINDOW) * period)
        if window > 0:
            self._lent.set()
            self._thread.join(window)
            self._lent.clear()
