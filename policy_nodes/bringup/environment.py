"""What a process sets up before it touches DDS."""

import ctypes
import os
from contextlib import suppress
from importlib.metadata import version

from surefoot_core.resources import share

_M_MMAP_THRESHOLD = -3
_LEADS_OFF_THE_MACHINE = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
    "ROS_LOCALHOST_ONLY",
)


def select_fast_dds() -> None:
    """With our profile, unless the user has one. Unitree's SDK clashes with an rclpy on Cyclone DDS in one process."""
    os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
    if not any(name.endswith("_DEFAULT_PROFILES_FILE") for name in os.environ):
        os.environ[_profile_variable()] = str(share("config", "fastdds.xml"))
        # A killed node would leave the locks of shared memory behind.
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")


def _profile_variable() -> str:
    """Fast DDS 3, which came with Kilted's rclpy 9, renamed it, and warns of the old name."""
    return f"{'FASTDDS' if int(version('rclpy').partition('.')[0]) >= 8 else 'FASTRTPS'}_DEFAULT_PROFILES_FILE"


def stay_on_loopback() -> None:
    """Whatever the environment says."""
    select_fast_dds()
    for name in _LEADS_OFF_THE_MACHINE:
        os.environ.pop(name, None)
    # ROS's own LOCALHOST range still listens on every interface, so our profile decides alone.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    os.environ[_profile_variable()] = str(share("config", "fastdds_loopback.xml"))
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"  # Fast DDS would read another from the working directory.


def return_freed_memory() -> None:
    """By default glibc keeps large freed blocks, so each swapped-out policy would leave some of its weights behind."""
    ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 64 << 10)


def take_priority(priority: int) -> bool:
    """Real-time scheduling for every thread, as those of DDS carry the samples. False where it is not allowed."""
    try:
        for thread in os.listdir("/proc/self/task") if priority > 0 else ():
            with suppress(ProcessLookupError):
                os.sched_setscheduler(int(thread), os.SCHED_FIFO, os.sched_param(priority))
    except PermissionError:
        return False
    return priority > 0
