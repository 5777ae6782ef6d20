"""What a tick's command depends on besides its inputs, so that a replay can start from any tick that has it."""

import json
from typing import Any

import numpy as np

from surefoot.loop.blend import Blend
from surefoot.loop.loop import Loop
from surefoot.loop.ramp import Ramp
from surefoot.policy.controller import Controller
from surefoot_core.state import JointCommand


def _lists(command: JointCommand) -> list[Any]:
    return [command.position.tolist(), command.kp.tolist(), command.kd.tolist()]


def capture(loop: Loop) -> str:
    """As JSON, between `tick` and `settle`, while no history has yet taken the tick in."""
    crew, memory = loop.crew, dict[str, Any]()
    if loop.piloted:
        memory["controller"] = [np.ravel(values).tolist() for values in crew.active.controller.memory]
        if blend := crew.blend:
            memory["blend"] = [
                _lists(blend.last),
                blend.ticks - 1,
                None if blend.gap is None else blend.gap.tolist(),
            ]
    elif ramp := loop.ramp:
        memory["ramp"] = [ramp.start.tolist(), _lists(ramp.goal), ramp.ticks - 1]
    return json.dumps(memory)


def restore(text: str, controller: Controller | None, period: float) -> Blend | Ramp | None:
    """Put the controller back as it was. Returns the blend or the ramp that was under way."""
    memory = json.loads(text)
    if controller:
        controller.memory = [np.array(values) for values in memory["controller"]]
        if "blend" in memory:
            last, ticks, gap = memory["blend"]
            blend = Blend(JointCommand(*np.array(last)), controller)
            blend.ticks, blend.gap = ticks, None if gap is None else np.array(gap)
            return blend
    elif "ramp" in memory:
        start, goal, ticks = memory["ramp"]
        ramp = Ramp(np.array(start), JointCommand(*np.array(goal)), period)
        ramp.ticks = ticks
        return ramp
    return None
