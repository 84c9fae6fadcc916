"""Folders for kustomize. The node's kubectl builds them, so the controller needs no program."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..._model.base import documents, limits, scalars, urls, values
from ..._model.base.errors import PortsideError, about
from ..._model.base.masking import MASK
from ..._model.base.values import Json
from ..._model.kube import objects
from ..._model.proxy.proxy import ProxySettings
from ..proxy import trust
from ..system import commands, files
from . import packed_files

_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# The fields that name files. Those of the second kind configure a plugin, and may name further ones.
_WITH_FILES = (
    *("resources", "bases", "components", "crds", "configurations", "openapi", "replacements"),
    *("patches", "patchesStrategicMerge", "patchesJson6902", "configMapGenerator", "secretGenerator"),
)
_WITH_PLUGINS = ("generators", "transformers", "validators")
# Its complaint about a generator repeats all of its literals, which may be a Secret's.
_LITERALS = re.compile(r"(?s)(?<=literal sources ).*")
_REMOTE = re.compile(r"(?i)[\w+]+://|git::|\w+@[\w.-]+:|github\.com[/:]")
_WITH_FOLDERS = (*_WITH_FILES[:3], *_WITH_PLUGINS)


def folder_of(name: str) -> Path | None:
    """The folder to build, if this is one with a kustomization, or that file itself."""
    path = Path(os.path.realpath(os.path.expanduser(name)))
    folder = path.parent if path.name in _NAMES else path
    return folder if _kustomization(folder) else None


def pack(folder: Path, reader: packed_files.Reader) -> Json:
    """The files that the folder's kustomization names, also in its bases, and its own path among them.

    Not all of the folder, which may be the inventory's, with its vault and its backups.
    """
    found: dict[Path, None] = {}
    links: dict[Path, Path] = {}
    _collect(folder, reader, found, links)
    top = Path(os.path.commonpath([path.parent for path in (*found, *links)]))
    return {
        "folder": str(folder.relative_to(top)),
        "files": packed_files.pack(found, top, reader),
        "links": {str(link.relative_to(top)): str(target.relative_to(top)) for link, target in links.items()},
    }


def build_packed(packed: Json, settings: ProxySettings, kubectl: str = "kubectl") -> list[Json]:
    with files.scratch() as top:
        packed_files.unpack(packed["files"], Path(top))
        for link, target in packed["links"].items():
            files.link(*(packed_files.inside(Path(top), each) for each in (link, target)))
        for path in (path for name in _NAMES for path in Path(top).rglob(name) if settings.download_mirrors):
            files.edit(path, _mirrored(files.read(path) or "", settings))
        try:
            return build(Path(top, packed["folder"]), settings, kubectl)
        except PortsideError as error:
            raise PortsideError(str(error).replace(f"{top}/", "").replace(top, ".")) from None


def build(folder: Path, settings: ProxySettings, kubectl: str = "kubectl") -> list[Json]:
    with trust.environment(settings) as variables, files.private(trust.whole_bundle(settings.ca_certificates)) as cas:
        # kubectl starts git for a base in a repository, and git does not look for CAs where Go does.
        variables = {**variables, "KUBERC": "off", "GIT_TERMINAL_PROMPT": "0", "GIT_SSL_CAINFO": cas}
        done = commands.run(kubectl, "kustomize", str(folder), check=False, timeout=600, environment=variables)
    if not done.ok:
        raise PortsideError(f"`kubectl kustomize {folder}` failed: {_LITERALS.sub(MASK, done.tail())}")
    return objects.read(done.stdout)


def with_copies(packed: Json, built: Callable[[str], bytes]) -> Json:
    """The packed folder with a file in place of each remote resource. `built` gives the objects at a URL."""
    found = dict(packed["files"])

    def localised(path: Path, name: object) -> object:
        if not _REMOTE.match(str(name)):
            return name
        copy = path.with_name(f"portside-{values.digest(str(name))}.yaml")
        found[str(copy)] = base64.b64encode(built(str(name))).decode()
        return copy.name

    for path in (path for path in map(Path, packed["files"]) if path.name in _NAMES):
        for document in documents.read(documents.decode(base64.b64decode(found[str(path)]))):
            for name in (*_WITH_FILES[2:], *_WITH_PLUGINS):
                for url in filter(_REMOTE.match, _texts(document.get(name))):
                    raise PortsideError(
                        f"{path} has {urls.public(url)} in {name}, and an offline bundle holds only remote resources. "
                        "Copy it into the folder."
                    )
            listed = {name: values.items(document[name]) for name in _WITH_FILES[:2] if document.get(name)}
            if (local := {name: [localised(path, each) for each in listed[name]] for name in listed}) != listed:
                found[str(path)] = base64.b64encode(documents.dump({**document, **local}).encode()).decode()
    return {**packed, "files": found}


def _mirrored(text: str, settings: ProxySettings) -> str:
    """A kustomization with its resources' URLs at their mirrors. Those in a label or a patch are the user's text."""
    for document in documents.read(text):
        listed = {name: document[name] for name in _WITH_FOLDERS if document.get(name)}
        if (mirrored := values.map_texts(settings.mirrored, listed)) != listed:
            return documents.dump({**document, **mirrored})
    return text


def _kustomization(folder: Path) -> Path | None:
    return next((folder / name for name in _NAMES if os.path.isfile(folder / name)), None)


def _collect(folder: Path, reader: packed_files.Reader, found: dict[Path, None], links: dict[Path, Path]) -> None:
    """Add the files of this folder's kustomization, and the links to its bases. kustomize names a missing one."""

    def named_in(value: object) -> list[Path]:
        # A generator's file may be written as KEY=PATH.
        names = [name for text in _texts(value) for name in (text, text.partition("=")[2]) if name and "\n" not in name]
        return [Path(os.path.normpath(folder / name)) for name in names if not os.path.isabs(name)]

    def parsed(path: Path) -> list[Json]:
        with about(str(path)):
            return documents.read(documents.decode(reader(path, limits.MAX_BYTES)), scalars.as_typed)

    if (own := _kustomization(folder)) is None or own in found:
        return
    found[own] = None
    for document in parsed(own):
        for name in (*_WITH_FILES, *_WITH_PLUGINS):
            for path in named_in(document.get(name)):
                if os.path.isfile(path):
                    further = named_in(parsed(path)) if name in _WITH_PLUGINS else []
                    found.update(dict.fromkeys(filter(os.path.isfile, (path, *further))))
                elif name in _WITH_FOLDERS and _kustomization(base := Path(os.path.realpath(path))):
                    links.update({path: base} if base != path else {})
                    _collect(base, reader, found, links)


def _texts(value: object) -> Iterator[str]:
    for item in values.items(value):
        if isinstance(item, dict):
            yield from _texts(list(item.values()))
        else:
            yield str(item)
