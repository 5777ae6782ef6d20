"""The guards' thresholds."""

from pydantic import Field

from surefoot_core.schema import Record


class GuardSettings(Record):
    """Each is a parameter of the policy node."""

    state_timeout: float = Field(
        0.1, gt=0, le=1, description="[s] of absent, frozen or corrupt state, after which the motors are damped."
    )
    velocity_timeout: float = Field(
        0.5, gt=0, le=5, description="[s] after which a silent source of velocity commands no longer counts."
    )
    max_tilt: float = Field(1.0, gt=0, le=1.5, description="[rad] from upright that counts as a fall.")
    max_motion_lean: float = Field(
        0.1, gt=0, description="[rad] that the base may lean away from a motion's pose; more hands over to the reserve."
    )
    max_jump: float = Field(
        2.8, gt=0, description="[rad] that a policy's target may move in a tick; more hands over to the reserve."
    )
    max_biped_jump: float = Field(1.6, gt=0, description="[rad] The same for a biped, whose joints are stiffer.")
    torque_margin: float = Field(
        1.5, ge=1, le=3, description="Times a motor's torque limit that a command may ask for; more is cut back."
    )
    reserve_speed: float = Field(
        0.5, ge=0, description="[m/s, and rad/s of yaw] that the reserve may be asked for after a fault."
    )
    heat_warning: float = Field(0.85, gt=0, le=1, description="The share of a temperature limit that is warned of.")
    heat_rest: float = Field(0.95, gt=0, le=1, description="The share of a temperature limit that leads to `rest`.")
    stuck_error: float = Field(
        0.6, gt=0, description="[rad] that a joint may lag behind the stand ramp before the ramp aborts."
    )
