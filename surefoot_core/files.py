"""Bounded reads, whole writes, and YAML as inert data."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from surefoot_core.errors import SurefootError

MAX_YAML_BYTES = 1 << 20
MAX_YAML_DEPTH = 32
MAX_YAML_VALUES = 200_000


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's content, unless it has more than `limit` bytes."""
    try:
        if path.is_fifo():
            raise SurefootError(f"cannot read {path}: it is a pipe, which might never end; save it as a file")
        with path.open("rb") as file:
            content = file.read(limit + 1) if os.fstat(file.fileno()).st_size <= limit else None
    except OSError as error:
        raise SurefootError(f"cannot read {path}: {error.strerror}") from error
    if content is None or len(content) > limit:
        raise SurefootError(f"{path} is larger than the limit of {limit >> 20} MiB")
    return content


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise SurefootError(f"cannot write {path}: {error.strerror}") from error


class _InertLoader(yaml.SafeLoader):
    """Reads Python tags as plain data, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _untagged(loader: yaml.SafeLoader, _tag: str, node: Any) -> object:
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    return loader.construct_scalar(node)


_InertLoader.add_multi_constructor("tag:yaml.org,2002:python/", _untagged)


def _check_extent(root: yaml.Node, path: Path) -> None:
    """Count values as aliases expand them: a small file can describe a huge one."""
    pending, count = [(root, 0)], 1
    while pending:
        node, depth = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            continue
        children = node.value if isinstance(node, yaml.SequenceNode) else [value for _, value in node.value]
        count += len(children)
        if depth > MAX_YAML_DEPTH or count > MAX_YAML_VALUES:
            raise SurefootError(f"{path} is past the limit of {MAX_YAML_DEPTH} levels or {MAX_YAML_VALUES} values")
        pending += [(child, depth + 1) for child in children]


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. Nothing in the file is run."""
    try:
        loader = _InertLoader(read_bytes(path, MAX_YAML_BYTES))
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise SurefootError(f"{path} must hold `key: value` lines")
        _check_extent(root, path)
        return dict(loader.construct_document(root))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SurefootError(f"{path}, line {line}, is not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise SurefootError(f"{path} is not valid YAML in UTF-8 or UTF-16: {str(error).splitlines()[0]}") from error
    except RecursionError as error:
        raise SurefootError(f"{path} is past the limit of {MAX_YAML_DEPTH} levels") from error
