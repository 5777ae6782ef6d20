"""A copy of a policy that goes wrong after a while, so that no fault needs a hook in the node."""

from dataclasses import replace
from typing import Literal

from onnx import parser

from estimator.stage import Wiring
from surefoot.policy.file import PolicyFile

Flaw = Literal["nan", "jump", "overrun"]
AFTER_TICKS = 150
"""Past the end of any trace that import or export records."""

_DAMAGE = {
    "nan": "nan = Div(zero, zero)  error = Where(due, nan, zero)",
    "jump": "error = Where(due, leap, zero)",
    "overrun": """
        rounds = Where(due, many, none)
        error = Loop(rounds, , zero) <body = spin (int64 i, bool go, float[1] x) => (bool on, float[1] y) {
            on = Identity(go)  y = Sin(x)
        }>""",
}


def sabotaged(policy: PolicyFile, flaw: Flaw) -> PolicyFile:
    """One more network, after the actor, counts the ticks."""
    manifest = policy.manifest
    width, leap = len(manifest.actions), 4.0 / min(abs(action.scale) for action in manifest.actions)
    model = parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        sabotage (float[1, {width}] sound, float[1] ticks_in) => (float[1, {width}] action, float[1] ticks_out)
        <float[1] zero = {{0}}, float[1] one = {{1}}, float[1] after = {{{AFTER_TICKS}}}, float[1] leap = {{{leap}}},
         int64[1] many = {{30000}}, int64[1] none = {{0}}> {{
            ticks_out = Add(ticks_in, one)
            due = Greater(ticks_out, after)
            {_DAMAGE[flaw]}
            action = Add(sound, error)
        }}""")
    networks = [
        stage.model_copy(update={"outputs": {k: "sound" if v == "action" else v for k, v in stage.outputs.items()}})
        for stage in manifest.networks
    ]
    last = Wiring(
        name="sabotage", inputs={"sound": "sound"}, outputs={"action": "action"}, state={"ticks_in": "ticks_out"}
    )
    return replace(
        policy,
        manifest=manifest.model_copy(update={"networks": (*networks, last)}),
        networks=policy.networks | {"sabotage": model.SerializeToString()},
    )
