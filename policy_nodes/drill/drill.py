"""Running the rows."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import uses_maps
from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.drill.rows import ROWS, Result, Row
from policy_nodes.drill.sabotage import sabotaged
from surefoot.loop.admission import load_crew
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError, unknown

_VELOCITY = (0.6, 0.0, 0.0)


def run_drill(robot: str, policy: str, reserve: str | None, only: tuple[str, ...] = ()) -> Iterator[tuple[Row, Result]]:
    """Each row that applies to this stack, or those that are named."""
    body = load_robot(robot)
    pilot, spare = load_crew(body, policy, reserve, hardware=False, unrehearsed=True)
    scans = "terrain" in pilot.needs
    has = {
        "": True,
        "unitree": body.protocol == "unitree",
        "map": scans,
        "elevation": uses_maps(Settings(), body, scans),
    }
    rows = {row.fault: row for row in ROWS if has[row.needs]}
    for name in set(only) - set(rows):
        raise unknown("fault", name, rows)
    interfaces.provide(interfaces.NEEDED[body.protocol])
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        stack = None
        for row in (row for row in rows.values() if row.fault in only or not only):
            file = find_policy(policy)
            if row.flaw:
                sabotaged(PolicyFile.read(file), row.flaw).write(file := Path(scratch, file.name))
            try:
                if stack is None or row.parameters or row.flaw:
                    running.close()
                    parameters = {"reserve": spare.path, "velocity": _VELOCITY} | row.parameters
                    stack = running.enter_context(LiveStack(robot, file, **parameters))
                    time.sleep(0.5)
                result = row.run(stack)
            except SurefootError as error:
                result = Result(False, str(error), None, False)
            stack = stack if row.harmless and result.passed else None
            yield row, result
