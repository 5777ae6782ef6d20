"""What a robot is: descriptions, state and command, rotations, kinematics, wire codecs, networks."""

import os

from surefoot_core.errors import SurefootError

__all__ = ["SurefootError"]

# Unless it finds this when it loads, onnxruntime keeps a device id and a database, and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
