"""containerd's configuration, built as data and written as TOML."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..base import toml
from ..base.errors import PortsideError, remove_node_command, setting
from ..base.toml import dotted
from ..base.units import CNI_BIN, HEADER
from ..base.values import Json, dig, leaves, merged
from ..proxy.mirrors import HOSTS_FOLDER
from ..releases import versions

CONFIGURATION = "/etc/containerd/config.toml"
SOCKET = "/run/containerd/containerd.sock"
_HOSTS = {"config_path": HOSTS_FOLDER}
_RUNC = {"runtimes": {"runc": {"runtime_type": "io.containerd.runc.v2", "options": {"SystemdCgroup": True}}}}
_OLD_LAYOUT = re.compile(r"plugins\.io\.containerd\.grpc\.v1\.cri\.(containerd|registry|cni|sandbox_image)\b")
# A pattern for `KEY = VALUE`, whether that fails only beside registry.config_path, and why.
REFUSED = (
    (r"\.registry\.mirrors\.", True, "containerd refuses mirrors beside registry.config_path. Move them to {}"),
    (
        r"\.registry\.configs\..*\.tls\.",
        True,
        "containerd refuses that beside registry.config_path. Give the registry's CA in portside_ca_certificates",
    ),
    (r'^disabled_plugins = .*[".]cri"', False, "the kubelet needs the CRI plugin. Take it out of the list"),
    (r"\.systemd_cgroup = true", False, "that is for a runtime which containerd no longer has. Remove it"),
    (r'^grpc\.address = "(?!(/var)?/run/containerd/containerd\.sock")', False, f"the kubelet uses {SOCKET}. Remove it"),
)
_NEW_LAYOUT = re.compile(r"plugins\.io\.containerd\.cri\.v1\.")


def build(containerd_version: str, pause_image: str, extra: Json) -> Json:
    """Our configuration for that version of containerd, with the user's `extra` laid over it."""
    if versions.is_containerd_1(containerd_version):
        cri = {"sandbox_image": pause_image, "registry": _HOSTS, "containerd": _RUNC, "cni": {"bin_dir": CNI_BIN}}
        return merged({"version": 2, "plugins": {"io.containerd.grpc.v1.cri": cri}}, extra)
    plugins = {
        "io.containerd.cri.v1.images": {"pinned_images": {"sandbox": pause_image}, "registry": _HOSTS},
        "io.containerd.cri.v1.runtime": {"containerd": _RUNC},
    }
    return merged({"version": 3, "plugins": plugins}, extra)


def render(configuration: Json) -> str:
    return HEADER + toml.write(configuration)


def ignored(extra: Json, dump: str, file_version: object = None) -> list[str]:
    """The user's keys that are missing from `containerd config dump`, as containerd drops them without a word."""
    known = in_version_2(toml.read(dump)) if file_version == 2 else toml.read(dump)
    return [dotted(path) for path, _ in leaves(extra) if dumped_value(known, *path) is None]


def in_version_2(dumped: Json) -> Json:
    """A dump that also has the CRI plugin's keys where a file of version 2 does. containerd 2 has moved them."""
    runtime, images = (dig(dumped, "plugins", f"io.containerd.cri.v1.{name}") for name in ("runtime", "images"))
    if not (runtime and images):
        return dumped
    renamed = {
        "sandbox_image": dig(images, "pinned_images", "sandbox"),
        "containerd": {key: value for key, value in images.items() if not isinstance(value, dict)},
        "cni": {"bin_dir": dig(runtime, "cni", "bin_dir") or next(iter(dig(runtime, "cni", "bin_dirs") or []), "")},
    }
    return merged(dumped, {"plugins": {"io.containerd.grpc.v1.cri": merged(merged(images, runtime), renamed)}})


def dumped_value(dumped: Json, *path: str) -> Any:
    """A key's value in `containerd config dump`. From 2.3, that has the sockets' keys among the plugins."""
    section, key = path[0], path[-1]
    moved = [("plugins", f"io.containerd.server.v1.{section}", key)]
    if section == "grpc" and key.startswith("tcp_"):
        moved.append(("plugins", "io.containerd.server.v1.grpc-tcp", key.removeprefix("tcp_")))
    if section == "metrics":
        moved.append(("plugins", "io.containerd.metrics.v1.grpc-prometheus", key))
    found = (dig(dumped, *each) for each in (*(moved if len(path) == 2 else ()), path))
    return next((each for each in found if each is not None), None)


def mismatches(containerd_version: str | None, extra: Json, cgroup_driver: str) -> Iterator[str]:
    """A warning for each of the user's settings that does not fit containerd's version or the cgroup driver.

    The version is None for a distribution's package.
    """
    given = dict(leaves(extra))
    if containerd_version and "version" not in extra:
        foreign = _NEW_LAYOUT if versions.is_containerd_1(containerd_version) else _OLD_LAYOUT
        for path in given:
            if foreign.match(".".join(path)):
                yield (
                    f"{setting('containerd_config')}: containerd {containerd_version} has another layout, and "
                    f"will refuse {dotted(path)}. `containerd config default` shows its own."
                )
    switches = (value for path, value in given.items() if path[-3:] == ("runc", "options", "SystemdCgroup"))
    is_systemd = next(switches, True)
    if is_systemd != (cgroup_driver == "systemd"):
        yield (
            f"cgroupDriver in {setting('kubelet_config')} is {cgroup_driver}, and SystemdCgroup in "
            f"{setting('containerd_config')} is {json.dumps(is_systemd)}. "
            "Pods keep restarting where the two disagree. Remove both."
        )


def problems(extra: Json, has_our_folder: bool) -> Iterator[str]:
    """A sentence for each key with which containerd starts, but without its CRI plugin, or not where the kubelet looks.

    `has_our_folder` says that registry.config_path is set unless the user empties it.
    """
    given = {dotted(path): value for path, value in leaves(extra)}
    folders = [value for key, value in given.items() if key.endswith(".registry.config_path")]
    has_folder = folders[-1] if folders else has_our_folder
    for pattern, needs_folder, reason in REFUSED:
        found = [key for key, value in given.items() if re.search(pattern, f"{key} = {json.dumps(value)}")]
        if found and (has_folder or not needs_folder):
            yield f"{found[0]}: {reason.format(setting('registry_mirrors'))}."


def unknown_runtime(extra: Json) -> Iterator[str]:
    """A sentence if the default runtime is not among ours and the user's."""
    for path, name in leaves(extra):
        if path[-1] == "default_runtime_name" and name != "runc" and not dig(extra, *path[:-1], "runtimes", str(name)):
            yield f'{dotted(path)} is "{name}", and there is no such runtime. Add runtimes.{name} beside it.'


def has_registry_settings(extra: Json) -> bool:
    return any("registry" in path for path, _ in leaves(extra))


def check_hosts_folder(extra: Json) -> None:
    """Refuse a config_path of the user's, with which containerd would not find our mirrors."""
    for path, value in leaves(extra):
        if path[-2:] == ("registry", "config_path") and value != HOSTS_FOLDER:
            raise PortsideError(
                f"{setting('registry_mirrors')} would be ignored, as {setting('containerd_config')} sets "
                f"{dotted(path)}. Keep one of the two."
            )


def conflict(installed: str | None, wanted: str, packages: Iterable[str] = ()) -> str | None:
    """Why containerd cannot come from `wanted` on a host that has it from `installed`, and gets these packages."""
    name = setting("containerd")
    if (installed, wanted) == (None, "existing") and not any("containerd" in each for each in packages):
        return (
            f'{name} is "existing", but the host has none. '
            'Install it, name its package in portside_packages, or choose "upstream" or "package".'
        )
    if installed == "package" and wanted == "upstream":
        return (
            f'{name} is "upstream", but the host has a containerd of its own. '
            'Choose "package", or "existing" to keep its settings, or remove it.'
        )
    if installed == "upstream" and wanted != "upstream":
        return f'{name} cannot change from "upstream" to "{wanted}". Set it back, or run {remove_node_command()} first.'
    return None


def for_revision(text: str) -> str:
    """The part of a configuration that its revision is made from. Any user may read that, so it has no password.

    Running daemons carry their revision. If this followed the rule of secrets, a change of that would restart them.
    """
    names = "password|proxy_password|token|tlsBootstrapToken|auth|authorization|identitytoken|certificateKey"
    text = re.sub(r"(?<=://)[^/\s]*@", "********@", text)
    text = re.sub(r"\b([a-z0-9]{6}\.)[a-z0-9]{16}\b", r"\g<1>********", text)
    return re.sub(rf'(?im)^([ \t]*"?(?:{names}|client-key-data)"?[ \t]*[:=][ \t]*)[^\s{{].*', r"\g<1>********", text)
