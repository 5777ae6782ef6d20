"""A stack's services, by their names under `surefoot/`."""

from std_srvs.srv import Trigger
from surefoot_msgs.srv import Disturb, PlayMotion, Release, SetMode, Swap

SERVICES = {
    "set_mode": SetMode,
    "swap": Swap,
    "rollback": Trigger,
    "play_motion": PlayMotion,
    "release": Release,
    "sim/disturb": Disturb,
}
