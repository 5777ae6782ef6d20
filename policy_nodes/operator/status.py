"""A surefoot_msgs/Status for people and for scripts."""

from datetime import datetime
from typing import Any


def as_fields(status: Any) -> dict[str, Any]:
    """What `ask` gave, ready for JSON."""
    return {name: value for name, value in vars(status).items() if name != "header"} | {
        "estimates": {estimate.name: estimate.values for estimate in status.estimates},
        "candidate_gap": dict(zip(status.joint_names, status.candidate_gap, strict=False)),
    }


def _numbers(values: Any) -> str:
    return " ".join(f"{value:.2f}" for value in values)


def in_words(status: Any) -> dict[str, str]:
    """The rows that have something to say."""
    rows = {name: getattr(status, name) for name in ("mode", "policy", "reserve", "previous", "motion")} | {
        "motions": ", ".join(status.motions),
        "fault": f"{status.fault} (at {datetime.fromtimestamp(status.fault_time):%X})" if status.fault else "none",
        "alarms": "; ".join(status.alarms),
        "robot": f"{status.robot} ({status.link})",
        "velocity": f"{_numbers(status.velocity)} {status.velocity_source}",
        "map": status.map,
        "ticks": f"{status.rate:.1f} Hz, {status.latency * 1000:.2f} ms from sample to command",
        "pid": f"{status.pid} (standby: {status.standby_pid or 'none'})",
    }
    rows |= {estimate.name: _numbers(estimate.values) for estimate in status.estimates}
    if status.candidate:
        rows["shadow"] = f"{status.candidate}: {status.candidate_failure}{status.candidate_cost * 1000:.2f} ms a tick"
        gaps = zip(status.joint_names, status.candidate_gap, strict=False)
        rows |= {f"  {joint}": f"{gap:.2f} rad from the live target" for joint, gap in gaps}
    return {name: text for name, text in rows.items() if text}
