"""Where launch/, config/, models/ and interfaces/ live."""

from pathlib import Path

from surefoot_core.errors import SurefootError, unknown


def share(*parts: str) -> Path:
    """A path in the shipped data: the checkout's root, or an installation's share/surefoot."""
    root = Path(__file__).resolve().parents[1]
    for folder in (root, *(parent / "share" / "surefoot" for parent in (root, *root.parents))):
        if (folder / "config" / "robots").is_dir():
            return folder.joinpath(*parts)
    raise SurefootError(f"no share/surefoot folder above {root}; reinstall the package")


def shipped(folder: str, suffix: str) -> dict[str, Path]:
    """The shipped files of one kind, by name."""
    return {path.stem: path for path in sorted(share(folder).glob(f"*{suffix}"))}


def shipped_or_path(what: str, name: str, folder: str, suffix: str, *other_forms: str) -> Path:
    """The shipped file of that name, or else a path. A word with no suffix is a mistyped name."""
    known = shipped(folder, suffix)
    if not (path := known.get(name.lower().replace("-", "_"), Path(name))).suffix:
        raise unknown(what, name, [*known, *(other_forms or ["the path of a YAML file"])])
    return path
