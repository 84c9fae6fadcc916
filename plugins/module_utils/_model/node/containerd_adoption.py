"""The configuration of a containerd that the host already has, with only those changes that Kubernetes needs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..base.errors import PortsideError
from ..base.units import CNI_BIN, CNI_FOLDER
from ..base.values import Edits, Json, dig, leaves, merged, patched
from ..proxy.mirrors import HOSTS_FOLDER
from ..releases import versions
from .containerd_config import CONFIGURATION, SOCKET, dumped_value, in_version_2

_CRI = "io.containerd.grpc.v1.cri"
_RUNTIME, _IMAGES = "io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images"
_CRI_PLUGINS = ("cri", _CRI, _RUNTIME, _IMAGES)
_RUNC = "io.containerd.runc.v2"
_STOCK_PAUSE = re.compile(r"(registry\.k8s\.io|k8s\.gcr\.io)/pause:")
# The default of 2.2.0 and 2.2.1. Their pulls take it for one folder, so mirrors need the first alone.
_STOCK_FOLDERS = f"{HOSTS_FOLDER}:/etc/docker/certs.d"
# A file with no version names a plugin by its last word.
_KINDS = {
    "cri": "grpc.v1",
    "linux": "runtime.v1",
    "task": "runtime.v2",
    "scheduler": "gc.v1",
    "cgroups": "monitor.v1",
    "bolt": "metadata.v1",
    "otlp": "tracing.processor.v1",
    "nri": "nri.v1",
    **dict.fromkeys(("opt", "restart", "tracing"), "internal.v1"),
    **dict.fromkeys(("diff-service", "tasks-service"), "service.v1"),
    **dict.fromkeys(("aufs", "blockfile", "btrfs", "devmapper", "native", "overlayfs", "zfs"), "snapshotter.v1"),
}


@dataclass(frozen=True)
class _Layout:
    """Where one version of the file's format keeps the CRI plugin's settings."""

    runtime: tuple[str, ...]
    images: tuple[str, ...]
    pause: tuple[str, ...]


_OLD = _Layout(("plugins", _CRI), ("plugins", _CRI), ("plugins", _CRI, "sandbox_image"))
_NEW = _Layout(("plugins", _RUNTIME), ("plugins", _IMAGES), ("plugins", _IMAGES, "pinned_images", "sandbox"))


def adopted(
    theirs: Json,
    containerd_version: str,
    pause_image: str,
    is_pause_chosen: bool,
    extra: Json,
    has_mirrors: bool = False,
) -> Json:
    """The host's own configuration, with what Kubernetes needs and then the user's `extra` laid over it."""
    found = with_absolute_imports(_versioned(theirs, containerd_version, extra.get("version")))
    layout = _layout(found)
    edits = [*_general(found), *_for_runtimes(found, layout), *_for_network(found, layout)]
    own_pause = dig(found, *layout.pause)
    if is_pause_chosen or not own_pause or _STOCK_PAUSE.match(own_pause):
        edits.append((layout.pause, pause_image))
    folder = (*layout.images, "registry", "config_path")
    if not has_own_mirrors(merged(found, extra)) and (has_mirrors or dig(found, *folder) != _STOCK_FOLDERS):
        edits.append((folder, HOSTS_FOLDER))
    return merged(patched(found, edits), extra)


def with_absolute_imports(configuration: Json) -> Json:
    """The configuration as containerd can read it from a copy in another folder."""
    if "imports" not in configuration:
        return configuration
    paths = [posixpath.join(posixpath.dirname(CONFIGURATION), path) for path in configuration["imports"]]
    # `containerd config dump` lists the file as its own import.
    return {**configuration, "imports": [path for path in paths if path != CONFIGURATION]}


def as_setting(theirs: Json, containerd_version: str, dumped: Json, defaults: Json) -> Json:
    """The containerd_config that keeps a running node as it is, and makes a new one like it.

    `dumped` is what containerd makes of `theirs`, and `defaults` what it makes of no file.
    """
    own, ours = _versioned(theirs, containerd_version), adopted({}, containerd_version, "", False, {})
    layout, is_converted = _layout(own), _layout(own) != _layout(dumped)
    if is_converted:
        dumped, defaults, ours = map(in_version_2, (dumped, defaults, ours))
    section = dig(dumped, *layout.runtime, default={})
    edits = [
        (path, value)
        for path, value in leaves(own)
        if path[0] not in ("version", "imports", "disabled_plugins")
        and path != layout.pause
        and dumped_value(dumped, *path) == value
        and value not in (usual := dumped_value(defaults, *path), dig(ours, *path))
        and (value or usual is not None)
    ]
    # `adopted` would change these, and running pods depend on them.
    for key, folder in (("bin_dir", CNI_BIN), ("conf_dir", CNI_FOLDER)):
        if (used := dig(section, "cni", key) or folder) != folder:
            edits.append(((*layout.runtime, "cni", key), used))
    for name, runtime in dig(section, "containerd", "runtimes", default={}).items():
        if runtime.get("runtime_type") == _RUNC and not dig(runtime, "options", "SystemdCgroup"):
            edits.append(((*layout.runtime, "containerd", "runtimes", name, "options", "SystemdCgroup"), False))
    return patched({"version": 2} if is_converted and edits else {}, edits)


def own_pause_image(dumped: Json) -> str | None:
    """The pause image in `containerd config dump`, unless it is upstream's."""
    image: str | None = dig(dumped, *_layout(dumped).pause)
    return None if _STOCK_PAUSE.match(image or "") else image or None


def has_own_mirrors(configuration: Json) -> bool:
    """Whether the file sets mirrors or their certificates in a way that rules out our hosts folder."""
    registries = [dig(configuration, "plugins", name, "registry", default={}) for name in ("cri", _CRI, _IMAGES)]
    return any(
        registry.get("mirrors")
        or (registry.get("config_path") or HOSTS_FOLDER) not in (HOSTS_FOLDER, _STOCK_FOLDERS)
        or any("tls" in each for each in registry.get("configs", {}).values())
        for registry in registries
    )


def uses_systemd(cri: Json) -> bool:
    """Whether the default runtime has SystemdCgroup, by the CRI section of a file or by the daemon's report."""
    section = cri.get("containerd", {})
    name = section.get("default_runtime_name") or section.get("defaultRuntimeName") or "runc"
    return dig(section, "runtimes", name, "options", "SystemdCgroup") is True


def runtime_section(configuration: Json) -> Json:
    """The CRI plugin's section about runtimes and CNI, wherever the file's version keeps it."""
    return dict(dig(configuration, *_layout(configuration).runtime, default={}))


def problems(wanted: Json, dumped: Json, needs_hosts_folder: bool) -> Iterator[str]:
    """A sentence for each thing that the cluster needs and containerd would not have.

    `dumped` is what containerd makes of `wanted`, in which an import can replace the whole CRI section.
    """
    if (socket := dumped_value(dumped, "grpc", "address") or SOCKET) not in (SOCKET, f"/var{SOCKET}"):
        yield f"it listens on {socket}, and the kubelet will ask at {SOCKET}. Remove grpc.address from {CONFIGURATION}."
    if needs_hosts_folder and has_own_mirrors(wanted):
        yield f"registry_mirrors would be ignored, as {CONFIGURATION} has mirrors of its own. Keep one of the two."
        return
    section, layout = runtime_section(dumped), _layout(dumped)
    undone = {
        "CRI enabled": any(name in _CRI_PLUGINS for name in dumped.get("disabled_plugins") or []),
        "SystemdCgroup = true": uses_systemd(runtime_section(wanted)) and not uses_systemd(section),
        f"CNI programs from {CNI_BIN}": CNI_BIN not in _cni_folders(section)
        and CNI_BIN in _cni_folders(runtime_section(wanted)),
        f'config_path = "{HOSTS_FOLDER}"': needs_hosts_folder
        and dig(dumped, *layout.images, "registry", "config_path") != HOSTS_FOLDER,
    }
    for need in (need for need, is_undone in undone.items() if is_undone):
        yield (
            f"the cluster needs {need}, and a file that {CONFIGURATION} imports undoes that "
            f"({', '.join(wanted.get('imports', []))}). Set it there too, or move that file's settings."
        )


def _layout(configuration: Json) -> _Layout:
    return _NEW if configuration.get("version", 1) >= 3 else _OLD


def _versioned(theirs: Json, containerd_version: str, asked: object = None) -> Json:
    """The configuration in version 2 or later.

    Without a version, containerd 1 skips every section with a full name, and SystemdCgroup with it.
    """
    found = dict(theirs)
    if found.get("version", 1) < 2:
        sections: Json = {}
        # The short names come last, as theirs are the values in effect.
        for name in sorted(found.get("plugins", {}), key=lambda name: "." not in name):
            sections = merged(sections, {_full_name(name): found["plugins"][name]})
        found.update(version=2, plugins=sections)
        for key in {"disabled_plugins", "required_plugins"} & set(found):
            found[key] = list(map(_full_name, found[key]))
    # containerd 2 converts older sections as it loads them, but only in a file of that older version.
    is_free = not found.get("plugins") and asked != 2
    if found["version"] == 2 and is_free and not versions.is_containerd_1(containerd_version):
        found["version"] = 3
    return found


def _full_name(name: str) -> str:
    if "." not in name and name not in _KINDS:
        raise PortsideError(f'it has no version, and names the unknown plugin "{name}". Convert it to version = 2.')
    return name if "." in name else f"io.containerd.{_KINDS[name]}.{name}"


def _general(found: Json) -> Edits:
    yield (
        ("disabled_plugins",),
        [name for name in found.get("disabled_plugins", []) if name not in _CRI_PLUGINS] or None,
    )


def _for_runtimes(found: Json, layout: _Layout) -> Edits:
    path = (*layout.runtime, "containerd", "runtimes")
    yield (*layout.runtime, "systemd_cgroup"), None  # of a removed runtime; the CRI plugin does not load with it
    yield (*path, "runc", "runtime_type"), _RUNC
    for name, runtime in {**dig(found, *path, default={}), "runc": {"runtime_type": _RUNC}}.items():
        if runtime.get("runtime_type") == _RUNC:
            yield (*path, name, "options", "SystemdCgroup"), True


def _for_network(found: Json, layout: _Layout) -> Edits:
    path = (*layout.runtime, "cni")
    own = dig(found, *path, default={})
    if own.get("bin_dirs"):
        yield (*path, "bin_dirs"), list(dict.fromkeys([CNI_BIN, *own["bin_dirs"]]))
    elif layout is _OLD or own.get("bin_dir"):
        yield (*path, "bin_dir"), CNI_BIN
    if "conf_dir" in own:
        yield (*path, "conf_dir"), CNI_FOLDER


def _cni_folders(section: Json) -> list[str]:
    return [dig(section, "cni", "bin_dir", default=""), *dig(section, "cni", "bin_dirs", default=[])]
