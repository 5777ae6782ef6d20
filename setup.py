"""Metadata and entry points, here because colcon reads them here."""

from pathlib import Path

from setuptools import find_packages, setup

PACKAGES = ("surefoot_core", "elevation_bridge", "estimator", "surefoot", "policy_nodes", "policy_training")
SHARED = ("launch", "config", "models", "interfaces")
ROS_WHEELS = (
    "rclpy[fastrtps]",
    "common-interfaces",
    # To build the message packages that have no wheels.
    "ament-cmake",
    "ament-cmake-ros",
    "ament-cmake-ros-core",
    "ament-cmake-include-directories",
    "ament-package",
    "rosidl-default-generators",
    "rosidl-core-generators",
    "rosidl-typesupport-fastrtps-c",
    "rosidl-typesupport-fastrtps-cpp",
)
EXTRAS = {
    "ros": [*(f"ros-{name}" for name in ROS_WHEELS), "catkin-pkg", "cmake>=3.22", "ninja"],
    "unitree": ["unitree-sdk2py-dimos==1.0.3"],
    "console": ["viser==1.1.1"],
}
EXTRAS["sim"] = [*EXTRAS["console"], "mjbatch==0.1.4", "matplotlib"]
EXTRAS["train"] = [
    *EXTRAS["sim"],
    "torch>=2.6,<2.17",  # It is removing TorchScript, which the importer reads.
    "tensorboard",
    "mink>=1",
    "scipy>=1.14",
    "charset-normalizer",
    "scikit-learn",
]
EXTRAS["all"] = sorted({requirement for extra in EXTRAS.values() for requirement in extra})
EXTRAS["dev"] = [
    *EXTRAS["train"],
    *EXTRAS["unitree"],
    *("pytest", "pytest-rerunfailures", "hypothesis", "psutil", "playwright"),
    *("ruff==0.17.8", "mypy==2.5.0", "import-linter", "types-PyYAML", "types-protobuf"),
]
COMMANDS = {
    "surefoot.cli.policies": ("import_", "inspect", "diff", "check"),
    "surefoot.cli.replay": ("replay",),
    "surefoot.cli.evaluate": ("evaluate",),
    "policy_nodes.cli.start": ("run", "demo", "interfaces"),
    "policy_nodes.cli.operate": ("status", "mode", "motion", "stop", "swap", "rollback", "release"),
    "policy_nodes.cli.verify": ("doctor", "drill"),
    "policy_training.cli": ("train", "export", "study"),
}

setup(
    name="surefoot",
    version="0.1.0",
    description="Run, swap and train learned policies on ANYmal and the Unitree H1-2, under ROS 2.",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[pattern for name in PACKAGES for pattern in (name, f"{name}.*")]),
    package_data={name: ["py.typed", "console/*.html"] for name in PACKAGES},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/surefoot"]),
        ("share/surefoot", ["package.xml", "resource/path.dsv"]),
        *(
            (f"share/surefoot/{file.parent}", [str(file)])
            for folder in SHARED
            for file in Path(folder).rglob("*")
            if file.is_file() and file.suffix != ".pyc"
        ),
    ],
    install_requires=[
        "numpy>=1.24",
        "onnxruntime>=1.20",
        "onnx>=1.16",
        "pydantic>=2.7",
        "PyYAML",
        "rich",
        "tyro>=1",
        "rosbags>=0.11",
        "mcap>=1.7",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": [
            "surefoot = surefoot.cli.main:main",
            "surefoot_policy_node = policy_nodes.entry:policy_node",
            "surefoot_elevation_node = policy_nodes.entry:elevation_node",
            "surefoot_recorder = policy_nodes.entry:recorder",
            "surefoot_player = policy_nodes.entry:player",
            "surefoot_console = policy_nodes.entry:console",
            "surefoot_simulator = policy_nodes.entry:simulator",
        ],
        "surefoot.commands": [
            f"{name.rstrip('_')} = {module}:{name}" for module, names in COMMANDS.items() for name in names
        ],
    },
)
