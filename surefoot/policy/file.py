"""NAME.policy: a zip of manifest.json, ONNX networks, trace.npz and, if it has any, motions.npz."""

import hashlib
import io
import json
import math
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.policy.manifest import FORMAT_VERSION, Manifest
from surefoot.policy.trace import Trace
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.files import read_bytes, written_whole
from surefoot_core.resources import shipped
from surefoot_core.schema import parse

MAX_BYTES = 64 << 20
"""Of the file, and of its members unpacked."""
MAX_MANIFEST_BYTES = 1 << 20
MAX_MEMBERS = 64
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


def find_policy(name: str | Path) -> Path:
    """A path as it is, or the file of a shipped policy."""
    path, known = Path(name), shipped("models", ".policy")
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    if path.name not in known:
        raise unknown("policy", name, [*known, "the path of a .policy file"])
    return known[path.name]


def _unpack(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_BYTES:
            raise SurefootError(f"it unpacks past the limit of {MAX_BYTES >> 20} MiB in {MAX_MEMBERS} members")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("a member is neither stored nor deflated")
        # Reading the declared size, not to the end, bounds what a lying header can inflate.
        return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}


def _array(content: bytes) -> Array:
    """Unlike `np.load`, this never allocates what a header claims."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    try:
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    except Exception as error:  # The header is Python source, and NumPy passes on whatever its parser raises.
        raise ValueError("an array's header is unreadable") from error
    if dtype.kind != "f" or not shape:
        raise ValueError("its trace or motions hold something other than arrays of numbers")
    values = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
    return values.reshape(shape, order="F" if fortran else "C")


def _arrays(content: bytes) -> dict[str, Array]:
    return {Path(name).stem: _array(member) for name, member in _unpack(content).items()}


def _packed(arrays: dict[str, Array]) -> bytes:
    contiguous: dict[str, Any] = {name: np.ascontiguousarray(value) for name, value in arrays.items()}
    np.savez(content := io.BytesIO(), **contiguous)
    return content.getvalue()


def _hashes(manifest: dict[str, Any], members: dict[str, bytes]) -> dict[str, str]:
    contents = members | {"manifest.json": json.dumps(manifest).encode()}
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


@dataclass(frozen=True)
class PolicyFile:
    """The content of a policy file. Reading one runs no pickle and opens no other file."""

    manifest: Manifest
    networks: dict[str, bytes]
    trace: Trace
    motions: dict[str, Array] = field(default_factory=dict)
    """A table of `Poses` by name."""
    digest: str = ""
    """The SHA-256 of the file, if it was read from one."""

    @classmethod
    def read(cls, path: Path) -> "PolicyFile":
        """Read a file, and verify its hashes."""
        return cls.parse(read_bytes(path, MAX_BYTES), path)

    @classmethod
    def parse(cls, content: bytes, path: object) -> "PolicyFile":
        """From a file's bytes. Errors call it `path`."""
        try:
            return replace(cls._from_members(_unpack(content)), digest=hashlib.sha256(content).hexdigest())
        except SurefootError as error:
            raise SurefootError(f"{path}: {error}") from error
        except _DAMAGE as error:
            raise SurefootError(
                f"{path} is truncated, damaged or not a policy file ({error}); "
                "copy it again, or make one with `surefoot import`"
            ) from error

    @classmethod
    def _from_members(cls, members: dict[str, bytes]) -> "PolicyFile":
        text = members.pop("manifest.json", b"null")
        if len(text) > MAX_MANIFEST_BYTES:
            raise SurefootError(f"its manifest is past the limit of {MAX_MANIFEST_BYTES >> 20} MiB")
        fields = json.loads(text)
        if not isinstance(fields, dict) or not isinstance(recorded := fields.pop("hashes", None), dict):
            raise ValueError("it has no manifest with hashes")
        if fields.get("format_version") != FORMAT_VERSION:
            raise SurefootError(
                f"its format version is {fields.get('format_version')!r}, and this release reads {FORMAT_VERSION}; "
                "upgrade Surefoot"
            )
        actual = _hashes(fields, members)
        if altered := sorted(name for name in actual | recorded if actual.get(name) != recorded.get(name)):
            raise SurefootError(f"{altered[0]} was altered (its hash differs); import or export the policy again")
        manifest = parse(Manifest, fields, "manifest.json")
        wanted = {stage.name: f"{stage.name}.onnx" for stage in manifest.networks}
        if absent := {"trace.npz", *wanted.values()} - set(members):
            raise ValueError(f"it lacks {min(absent)}")
        networks = {name: members[member] for name, member in wanted.items()}
        motions = _arrays(members["motions.npz"]) if "motions.npz" in members else {}
        return cls(manifest, networks, _arrays(members["trace.npz"]), motions)

    def write(self, path: Path) -> None:
        """Write the file, whole or not at all."""
        members = {f"{name}.onnx": model for name, model in self.networks.items()} | {"trace.npz": _packed(self.trace)}
        if self.motions:
            members["motions.npz"] = _packed(self.motions)
        fields = self.manifest.model_dump(mode="json")
        members["manifest.json"] = json.dumps(fields | {"hashes": _hashes(fields, members)}, indent=1).encode()
        if sum(map(len, members.values())) > MAX_BYTES:
            raise SurefootError(f"the policy is larger than the limit of {MAX_BYTES >> 20} MiB")
        with written_whole(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
