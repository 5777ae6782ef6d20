"""Finds a subcommand among the entry points, and turns failures into one line."""

import ast
import io
import os
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial, wraps
from importlib.metadata import EntryPoint, entry_points, version
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from surefoot_core.errors import SurefootError, unknown

_EXTRAS = {
    "ros": ("rclpy",),
    "unitree": ("unitree_sdk2py", "cyclonedds"),
    "sim": ("mujoco", "mjbatch", "matplotlib"),
    "console": ("viser",),
    "train": ("torch", "tensorboard", "mink", "scipy", "sklearn", "charset_normalizer"),
}


def _summary(command: EntryPoint) -> str:
    """The first line of its docstring, read without importing it."""
    package, *modules = command.module.split(".")
    spec = find_spec(package)
    source = Path(spec.origin or "").parent.joinpath(*modules).with_suffix(".py") if spec else Path()
    for node in ast.parse(source.read_bytes()).body if source.is_file() else ():
        if isinstance(node, ast.FunctionDef) and node.name == command.attr:
            return (ast.get_docstring(node) or "").partition("\n")[0]
    return ""


def _dispatch(arguments: list[str]) -> None:
    commands = {command.name: command for command in entry_points(group="surefoot.commands")}
    if not arguments or arguments[0] in ("-h", "--help"):
        print("usage: surefoot COMMAND [--help]\n\nRun learned policies on legged robots.\n")
        print("\n".join(f"  {name:<12}{_summary(commands[name])}" for name in sorted(commands)))
    elif arguments[0] == "--version":
        print(version("surefoot"))
    elif arguments[0] not in commands:
        raise unknown("command", arguments[0], sorted(commands))
    else:
        _parsed(commands[arguments[0]].load(), arguments[0], arguments[1:])()


def _parsed(command: Callable[..., None], name: str, arguments: list[str]) -> Callable[[], None]:
    """The command with its arguments. tyro's complaint is a box of many lines, and ours are one."""
    import tyro

    bind = wraps(command)(lambda *given, **flags: partial(command, *given, **flags))
    try:
        with redirect_stderr(complaint := io.StringIO()):
            config = (tyro.conf.FlagCreatePairsOff,)
            return cast(Callable[[], None], tyro.cli(bind, prog=f"surefoot {name}", args=arguments, config=config))
    except SystemExit as exit:
        if not exit.code:
            raise
        words = re.sub(r"\x1b\[[\d;]*m|[\u2500-\u257f]", " ", complaint.getvalue().partition("\n")[2]).split()
        raise SurefootError(" ".join(words)) from exit


def failure_line(error: SurefootError | ModuleNotFoundError) -> str:
    """The cause and the remedy."""
    if isinstance(error, SurefootError):
        return str(error)
    module = (error.name or "").partition(".")[0]
    extra = next((extra for extra, modules in _EXTRAS.items() if module in modules), "all")
    return f"this needs {module}; install Surefoot with its `{extra}` extra: pip install '.[{extra}]'"


def main() -> None:
    """The console script."""
    # The arrays here are tiny. BLAS threads would only spin beside the control loop.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _dispatch(sys.argv[1:])
    except (SurefootError, ModuleNotFoundError) as error:
        sys.exit(f"surefoot: {failure_line(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
