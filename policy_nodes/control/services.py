"""The services of the active node."""

import time
from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from policy_nodes.control.loader import Loader
from policy_nodes.links.link import Link
from policy_nodes.ros.polling import Later
from policy_nodes.ros.services import SERVICES
from surefoot.loop.loop import Loop
from surefoot.loop.modes import Answer, Mode
from surefoot.loop.requests import Requests
from surefoot_core.errors import SurefootError

_RELEASE_PATIENCE, _RELEASE_EVERY = 6.0, 1.0
"""[s]"""


def _filled(response: Any, answer: Answer) -> Any:
    if isinstance(response, Trigger.Response):
        response.success, response.message = answer.accepted, answer.reason
    else:
        response.accepted, response.reason = answer.accepted, answer.reason
    return response


class Services:
    """Each passes a request to the loop. One that takes time is a job, which is polled after each tick."""

    def __init__(self, node: Any, loop: Loop, requests: Requests, link: Link, remember: Callable[[], object]) -> None:
        """`remember` records the loop's state for a successor, which must happen before anyone is told of it."""
        self._loop, self._requests, self._link, self._remember = loop, requests, link, remember
        self.loader: Loader | None = None
        self._job: tuple[Callable[[], Answer | None], Later, Any] | None = None
        jobs = {
            "swap": self._swap,
            "rollback": self._rollback,
            "play_motion": self._play_motion,
            "release": self._release,
        }
        for name, serve in ({"set_mode": self._set_mode} | {n: self._as_job(job) for n, job in jobs.items()}).items():
            node.create_service(SERVICES[name], f"surefoot/{name}", serve)

    def poll(self) -> None:
        """Move the job on, and answer if it is done."""
        if self._job is None:
            # A rollback from the remote has nobody waiting for its answer.
            if self._loop.crew.promoting and (outcome := self._requests.swap_outcome()):
                self._noted(outcome)
        elif answer := self._job[0]():
            _, later, response = self._job
            self._job = None
            self._remember()
            later.send(_filled(response, self._noted(answer)))

    def _noted(self, answer: Answer) -> Answer:
        if not answer.accepted:
            self._loop.events.append(f"refused: {answer.reason}")
        return answer

    def _set_mode(self, request: Any, response: Any) -> Any:
        answer = self._noted(self._requests.set_mode(request.mode, "a service call"))
        self._remember()
        return _filled(response, answer)

    def _as_job(self, start: Callable[[Any], Callable[[], Answer | None]]) -> Callable[[Any, Any], Any]:
        def serve(request: Any, response: Any) -> Any:
            if self._job:
                return _filled(response, Answer(False, "another request is under way; ask again when it is done"))
            self._job = (start(request), Later(), response)
            return self._job[1]

        return serve

    def _swap(self, request: Any) -> Callable[[], Answer | None]:
        loader = self.loader = Loader(request.path, self._loop.walking)

        def progress() -> Answer | None:
            if self.loader is None:
                return self._requests.swap_outcome(expected=loader.result)
            if loader.result is None:
                return None
            self.loader = None
            if isinstance(loader.result, SurefootError):
                return Answer(False, str(loader.result))
            answer = self._requests.swap(loader.result, request.shadow)
            return answer if request.shadow or not answer.accepted else None

        return progress

    def _rollback(self, _request: Any) -> Callable[[], Answer | None]:
        answer = self._requests.rollback()
        return self._requests.swap_outcome if self._loop.crew.promoting else lambda: answer

    def _play_motion(self, request: Any) -> Callable[[], Answer | None]:
        answer = self._requests.play_motion(request.name)
        return lambda: self._requests.motion_outcome(request.name) if answer.accepted else answer

    def _release(self, request: Any) -> Callable[[], Answer | None]:
        loop, started, asked = self._loop, time.monotonic(), [-_RELEASE_EVERY]

        def progress() -> Answer | None:
            elapsed = time.monotonic() - started
            if not request.supported:
                return Answer(False, "releasing drops a standing robot; hang it or lay it down, then add --supported")
            if loop.mode is not Mode.IDLE:
                return Answer(False, f"the stack is in {loop.mode.value}; release only from idle")
            if loop.state_guard.lost:
                return Answer(False, f"{loop.state_guard.lost}; see `surefoot doctor`")
            if elapsed > 0.5 and not loop.other_controller:
                return Answer(True, "released: no other controller has the robot")
            if elapsed > _RELEASE_PATIENCE:
                return Answer(False, f"not released: {loop.other_controller}")
            if elapsed - asked[0] >= _RELEASE_EVERY:
                asked[0] = elapsed
                return None if (answer := self._link.release()).accepted else answer
            return None

        return progress
