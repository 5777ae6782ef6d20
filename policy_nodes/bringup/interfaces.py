"""Message packages that the machine lacks, built once into a cache."""

import ctypes
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from surefoot_core.errors import SurefootError
from surefoot_core.resources import share

OWN = "surefoot_msgs"
NEEDED = {
    "unitree": (OWN, "tf2_msgs"),
    "anymal": (OWN, "tf2_msgs", "any_msgs", "anymal_msgs", "series_elastic_actuator_msgs"),
    "maps": ("grid_map_msgs",),
}
"""Each after those that it uses."""

_prefixes: dict[str, Path] = {}


def _definitions(package: str) -> Path:
    return share("interfaces", package) if package == OWN else share("interfaces", "stand_ins", package)


def _cache(package: str) -> Path:
    """One folder per set of definitions and ROS installation."""
    ros = find_spec("rclpy")
    if ros is None or ros.origin is None:
        raise ModuleNotFoundError(name="rclpy")
    digest = hashlib.sha256(f"{ros.origin} {os.stat(ros.origin).st_mtime} {sys.version}".encode())
    for file in sorted(_definitions(package).rglob("*.*")):
        digest.update(file.name.encode() + file.read_bytes())
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "surefoot", "interfaces")
    return root / f"{package}-{digest.hexdigest()[:16]}"


def _stage(package: str, folder: Path) -> None:
    """A stand-in is only its definitions; it borrows the rest from our own package."""
    shutil.copytree(_definitions(package), folder, copy_function=shutil.copyfile)
    used = {name for file in folder.glob("*/*") for name in re.findall(r"^(\w+)/", file.read_text(), re.MULTILINE)}
    manifest = share("interfaces", OWN, "package.xml").read_text().replace(OWN, package)
    depends = "\n".join(f"<depend>{name}</depend>" for name in sorted(used))
    (folder / "package.xml").write_text(re.sub("<depend>.*</depend>", depends, manifest))
    shutil.copyfile(share("interfaces", OWN, "CMakeLists.txt"), folder / "CMakeLists.txt")


def _build(package: str, prefix: Path) -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    for tool, what in ((os.environ.get("CXX", "c++"), "a C++ compiler"), ("cmake", "CMake")):
        if not shutil.which(tool, path=path):
            raise SurefootError(
                f"building the ROS messages {package} needs {what}, and `{tool}` was not found; "
                "on Debian or Ubuntu: sudo apt install build-essential cmake python3-dev"
            )
    print(f"Building the ROS messages {package}, once (about 10 s) ...", file=sys.stderr, flush=True)
    search = [*map(str, _prefixes.values()), *filter(None, [os.environ.get("AMENT_PREFIX_PATH")]), sys.prefix]
    env = os.environ | {"PATH": path} | dict.fromkeys(("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"), ":".join(search))
    log = prefix.with_suffix(".log")
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        _stage(package, Path(scratch, "source"))
        options = {
            "CMAKE_INSTALL_PREFIX": prefix,
            "PYTHON_INSTALL_DIR": "python",
            "CMAKE_INSTALL_RPATH": ";".join(str(each / "lib") for each in (prefix, *_prefixes.values())),
            "CMAKE_PROJECT_INCLUDE": share("interfaces", "wheel_fixes.cmake"),
            "Python3_EXECUTABLE": sys.executable,
            "BUILD_TESTING": "OFF",
        }
        generator = ["-GNinja"] if shutil.which("ninja", path=path) else []
        configure = ["cmake", "-S", "source", "-B", "build", *generator, *(f"-D{k}={v}" for k, v in options.items())]
        for command in (configure, ["cmake", "--build", "build", "--target", "install"]):
            if subprocess.run(command, cwd=scratch, env=env, stdout=output, stderr=output, check=False).returncode:
                raise SurefootError(f"building the ROS messages {package} failed; {log} says why")
    (prefix / "complete").touch()


def provide(packages: Iterable[str]) -> list[Path]:
    """Make these packages importable in this process. The machine's own always win. Returns the cached prefixes."""
    for package in packages:
        if package in _prefixes or find_spec(package):
            continue
        prefix = _cache(package)
        if not (prefix / "complete").exists():
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with prefix.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not (prefix / "complete").exists():
                    _build(package, prefix)
        # ROS opens these by bare name, which finds a library that is already loaded.
        for library in prefix.glob("lib/lib*__rosidl_typesupport_*.so"):
            ctypes.CDLL(str(library))
        sys.path.append(str(prefix / "python"))
        invalidate_caches()
        _prefixes[package] = prefix
    return list(_prefixes.values())
