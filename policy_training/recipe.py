"""A recipe: everything that decides a training run."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from elevation_bridge.scan import ScanPattern
from surefoot.policy.manifest import CommandLimits
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.files import read_yaml
from surefoot_core.resources import shipped_or_path
from surefoot_core.schema import Range, Record, parse

Layers = tuple[PositiveInt, ...]
TerrainKind = Literal["flat", "rough", "slope", "stairs", "boxes"]


class Bodies(Record):
    """How bodies are drawn around the reference robots. Factors multiply the reference's value."""

    references: tuple[str, ...] = Field(min_length=1)
    """Robot descriptions, by name or path. Repeat one to draw it more often."""
    size: Range = (0.97, 1.03)
    """A factor on the whole body."""
    lengths: Range = (0.95, 1.05)
    """A further factor on each link."""
    base_mass: Range = (0.62, 1.2)
    link_masses: Range = (0.8, 1.25)
    base_inertia: Range = (0.4, 1.4)
    com_shift: NonNegativeFloat = 0.1
    """Of the base, as a share of the standing height; half of it sideways."""
    kp: Range = (0.87, 1.15)
    kd: Range = (0.8, 1.3)
    ideal_drives: float = Field(0.25, ge=0, le=1)
    """The share of bodies whose drive is an ideal PD law instead of their description's."""
    armature: Range = (0.0, 0.01)
    """[kg m^2] added."""
    damping: Range = (0.0, 0.3)
    """[Nm s/rad] added."""
    friction: Range = (0.45, 1.2)
    payload: Range = (0.0, 0.0)
    """[kg] per hand."""
    latency: Range = (0.0, 0.008)
    """[s] from a state to its command."""


class Ground(Record):
    """The terrain curriculum. Heights are at the top level, as shares of the standing height."""

    mix: dict[TerrainKind, PositiveFloat] = Field(
        default={"flat": 0.32, "rough": 0.07, "slope": 0.04, "stairs": 0.52, "boxes": 0.05}, min_length=1
    )
    levels: int = Field(14, ge=1, le=32)
    rise: PositiveFloat = 0.56
    tread: Range = (0.26, 0.37)
    """[m]"""
    bumps: PositiveFloat = 0.22
    blocks: PositiveFloat = 0.42
    gradient: PositiveFloat = 0.45
    """[m/m]"""


class Rewards(Record):
    """Weights of the terms in walking/rewards.py. The reward is gains * exp(penalties / 2.5)."""

    track_velocity: float = 1.0
    track_velocity_closely: float = 1.6
    track_yaw_rate: float = 0.8
    gait: float = 0.5
    clearance: float = -0.5
    swing_load: float = 0.0
    bounce: float = -1.0
    sway: float = -0.04
    tilt: float = -3.0
    height: float = -4.0
    effort: float = -0.8
    action_rate: float = -0.012
    action_jerk: float = -0.004
    overspeed: float = -0.03
    joint_limits: float = -3.0
    posture: float = -0.6
    stand_still: float = -0.4
    slip: float = -0.07
    collision: float = -0.25
    stumble: float = -0.2
    feet_apart: float = 0.0
    flat_feet: float = 0.0


class Timing(Record):
    """Of any task."""

    period: PositiveFloat = 0.02
    """[s] between actions."""
    substeps: PositiveInt = 3
    episode: PositiveFloat = 12.0
    """[s]"""


class Walking(Timing):
    """What the robot is asked to do, and what disturbs it."""

    commands: CommandLimits = CommandLimits(vx=(-1.0, 1.1), vy=(-0.6, 0.6), wz=(-1.0, 1.0))
    action_scale: PositiveFloat = 0.5
    history: int = Field(6, ge=2, le=100)
    """Frames that the estimator reads."""
    gait_period: PositiveFloat = 0.68
    """[s]"""
    linger: NonNegativeFloat = 0.0
    """[s] that the gait's clock runs on at zero command. A biped needs a few more steps to stop."""
    standing: float = Field(0.15, ge=0, le=0.8)
    """The share of commands that are zero."""
    clock_jumps: float = Field(0.0, ge=0, le=1)
    """The share of pushes at which the clock also jumps, as it does at a hand-over from another policy."""
    swing_height: PositiveFloat = 0.18
    """As a share of the standing height."""
    push: NonNegativeFloat = 0.6
    """[m/s], about every 6 s."""
    scan: ScanPattern = ScanPattern(
        nx=17, ny=5, spacing=(0.1, 0.18), centre=(0.1, 0.0), fastest="x", offset=0.5, holes="mean"
    )
    scan_noise: Range = (0.02, 0.1)
    """[m] from which each episode draws the amplitude of the actor's scan noise."""

    @model_validator(mode="after")
    def _scan_is_symmetric(self) -> "Walking":
        if self.scan.centre[1]:
            raise ValueError("the scan must be centred sideways, as training mirrors it")
        return self


class MotionFile(Record):
    """A retargeted motion."""

    csv: str
    rate: float = Field(ge=1, le=1000)
    """[Hz] of its rows."""


class Tracking(Timing):
    """The motions to imitate, and what disturbs them."""

    motions: dict[Annotated[str, Field(pattern=r"^\w{1,64}$")], str | MotionFile] = Field(min_length=1, max_length=32)
    """By the name that operators use: a shipped motion, a file of keyframes, or a CSV file."""
    gains: dict[str, tuple[PositiveFloat, PositiveFloat]] = Field(default_factory=dict)
    """kp and kd in place of the description's, for the joints whose names hold the key."""
    push: NonNegativeFloat = 0.25
    """[m/s], about every 3 s; a third of it on one leg."""


class TrackingRewards(Record):
    """Weights of the terms in tracking/rewards.py. The reward is gains * exp(penalties / 2.5)."""

    imitation: float = 3.0
    balance: float = 1.0
    footing: float = 0.6
    slip: float = -1.5
    flat_feet: float = -15.0
    feet_apart: float = -10.0
    sway: float = -0.1
    action_rate: float = -0.02
    overload: float = -3.0
    joint_limits: float = -6.0


class Prediction(Record):
    """PAO's objective. docs/motions.md explains each."""

    latent: int = Field(16, ge=1, le=512)
    """Its width, for the baselines too."""
    decoder: Layers = (192, 192)
    discount: float = Field(0.85, gt=0, lt=1)
    flow_steps: int = Field(4, ge=1, le=100)
    kl: NonNegativeFloat = 0.005
    target_rate: float = Field(0.02, gt=0, le=1)
    memory: int = Field(12, ge=1, le=1000)
    """Rollouts in the replay buffer."""
    updates: PositiveInt = 6
    """Per rollout."""
    batch: PositiveInt = 512


class Learning(Record):
    """PPO and the networks."""

    robots: int = Field(512, ge=8, le=65536)
    """Per process."""
    horizon: int = Field(24, ge=2, le=1024)
    epochs: PositiveInt = 4
    minibatches: PositiveInt = 4
    actor: Layers = (256, 128, 64)
    critic: Layers = (256, 128)
    estimator: Layers = (128, 64)
    learning_rate: PositiveFloat = 1e-3
    """The most that it adapts to."""
    kl: PositiveFloat = 0.02
    """Per update, at the start. It falls to a quarter by the end."""
    clip: PositiveFloat = 0.2
    discount: float = Field(0.98, gt=0, lt=1)
    gae: float = Field(0.95, ge=0, le=1)
    entropy: NonNegativeFloat = 0.006
    """At the start. It falls to a quarter by the end."""
    action_noise: PositiveFloat = 0.5


class _Run(Record):
    samples: PositiveInt
    seed: int = Field(0, ge=0)
    bodies: Bodies
    learning: Learning = Learning()


class WalkingRecipe(_Run):
    """A file in config/recipes whose policy takes velocities."""

    method: Literal["moral", "moral_plus", "ppal"]
    """Who sees the height scan: nobody, the critic, or also (with noise) the actor."""
    ground: Ground = Ground()
    task: Walking = Walking()
    rewards: Rewards = Rewards()


class TrackingRecipe(_Run):
    """A file in config/recipes whose policy plays motions."""

    method: Literal["pao", "sh", "lsh", "lsh_large", "a_rma"]
    """What trains the history encoder: prediction, nothing (there is none), PPO, or a privileged teacher."""
    task: Tracking
    rewards: TrackingRewards = TrackingRewards()
    prediction: Prediction = Prediction()


Recipe = WalkingRecipe | TrackingRecipe
_KINDS = {method: kind for kind in get_args(Recipe) for method in get_args(kind.model_fields["method"].annotation)}


def parse_recipe(fields: dict[str, Any], source: object) -> Recipe:
    """Its method decides which keys it may have."""
    if (method := str(fields.get("method")).lower()) not in _KINDS:
        raise SurefootError(f"{source}: {unknown('method', fields.get('method'), _KINDS)}")
    recipe: Recipe = parse(_KINDS[method], fields, source)
    return recipe


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    sections = {k: base[k] | v for k, v in changes.items() if isinstance(v, dict) and isinstance(base.get(k), dict)}
    return base | changes | sections


def _fields(name: str, depth: int = 0) -> dict[str, Any]:
    path = shipped_or_path("recipe", name, "config/recipes", ".yaml")
    if depth > 8:
        raise SurefootError(f"{path}: recipes extend one another more than 8 deep")
    fields = read_yaml(path)
    return _merged(_fields(str(fields.pop("extends")), depth + 1), fields) if "extends" in fields else fields


def load_recipe(name: str, **changes: Any) -> Recipe:
    """A shipped recipe by name, or a file. `extends: NAME` in it starts from another recipe."""
    given = {key: value for key, value in changes.items() if value is not None}
    return parse_recipe(_merged(_fields(name), given), name)
