"""Find files in group_vars and host_vars that Ansible silently skips."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ansible import constants

from ....module_utils._host.system.files import head
from ....module_utils._model.base import limits
from ....module_utils._model.base.errors import PREFIX, suggestion
from ..layout import Groups
from ..local_files import is_dangling
from ..problems import Problems

_EXTENSIONS = ["", *constants.config.get_config_value("YAML_FILENAME_EXTENSIONS")]
# A line that is neither a comment nor an empty document.
_CONTENT = re.compile(rb"(?m)^[ \t]*(?!#|(---|\.\.\.|\{\})\s*$)\S")
_SETTING = re.compile(rf"(?m)^({PREFIX}\w+) *:".encode())


def check(sources: Iterable[str], groups: Groups, problems: Problems) -> None:
    """Check the group_vars and host_vars beside each source. `sources` are files and folders, as after -i."""
    found = (Path(source) for source in sources if os.path.exists(source))
    for folder in sorted({(path if path.is_dir() else path.parent).resolve() for path in found}):
        _check_folder(folder / "group_vars", "group", {*groups}, problems)
        _check_folder(folder / "host_vars", "host", {*groups.get("all", []), "localhost"}, problems)


def _check_folder(folder: Path, kind: str, known: set[str], problems: Problems) -> None:
    if is_dangling(folder):
        problems.add(_about_link(folder))
    elif folder.is_file():
        problems.add(f"{folder} is a file, so Ansible reads no variables from it. Make it a folder.")
    for entry in sorted(folder.glob("[!.]*")):
        bare = entry.stem if entry.suffix in _EXTENSIONS else entry.name
        if names := known & {entry.name, bare}:
            _check_entry(entry, max(names), problems)
            continue
        # Another inventory in the same folder may have that group or host.
        for path in _files(entry):
            if is_dangling(path) or PREFIX.encode() in _content(path):
                hint = suggestion(bare, known) if len(known) < 1000 else ""
                problems.warn(f"{path} is not read, as the inventory has no {kind} {bare}.{hint}")


def _check_entry(entry: Path, name: str, problems: Problems) -> None:
    """Refuse a broken link or a file that another hides, and warn of a setting that two files of a folder have.

    Ansible reads only the first that exists of NAME, NAME.yml, NAME.yaml and NAME.json.
    """
    first = next(filter(os.path.exists, (entry.with_name(name + end) for end in _EXTENSIONS)), entry)
    read = list(filter(os.path.exists, _files(first)))
    setters: dict[bytes, Path] = {}
    for path in _files(entry):
        for setting in _SETTING.findall(_content(path)):
            if (earlier := setters.setdefault(setting, path)) != path:
                problems.warn(f"{path} replaces the {setting.decode()} of {earlier}, and adds nothing to it. Keep one.")
        if is_dangling(path):
            problems.add(_about_link(path))
        elif first != entry and _CONTENT.search(_content(path)) and not any(map(path.samefile, read)):
            fix = "Move it into that folder." if first.is_dir() else "Move its variables there, and delete it."
            problems.add(f"{path} is not read, as Ansible stops at {first}. {fix}")


def _files(entry: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """What Ansible would read of a file or a folder. Its own search drops dangling links, which this one keeps."""
    if not os.path.isdir(entry):
        yield entry
    elif entry.resolve() not in above:
        for path in sorted(entry.glob("[!.]*")):
            if path.suffix in ([""] if os.path.isdir(path) else _EXTENSIONS) and not path.name.endswith("~"):
                yield from _files(path, (*above, entry.resolve()))


def _content(path: Path) -> bytes:
    return head(path, limits.MAX_BYTES) if os.path.isfile(path) and os.access(path, os.R_OK) else b""


def _about_link(path: Path) -> str:
    return (
        f"{path} is a link to {os.readlink(path)}, which does not exist, so Ansible would go on without its variables. "
        "Correct the link, or delete it."
    )
