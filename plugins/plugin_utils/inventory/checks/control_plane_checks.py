"""Check the flags and fields of the control plane against its files, its proxy and the number of hosts."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ....module_utils._model.base import addresses, urls, values
from ....module_utils._model.base.errors import PREFIX, PortsideError
from ....module_utils._model.base.values import Json
from ....module_utils._model.control_plane import file_contents, pod_files
from ....module_utils._model.control_plane.components import APISERVER, ETCD, Component
from ....module_utils._model.control_plane.flags import Flags
from ....module_utils._model.proxy import no_proxy
from ....module_utils._model.proxy.proxy import ProxySettings
from ..inventory import Inventory

Listed = Mapping[Component, Flags]
# etcd's flags that tell one member from the others, and any component's for where it listens.
_OF_ONE_MEMBER = ("name", "advertise-client-urls", "initial-advertise-peer-urls", "initial-cluster")
_LISTENING = r"bind-address|listen-.*-urls"
_LISTENING_FIELDS = {
    "kubelet_config": ("address", "healthzBindAddress"),
    "kube_proxy_config": ("bindAddress", "healthzBindAddress", "metricsBindAddress"),
}
# How alike two paths are where one is a slip of the other, such as .yml for .yaml.
_SLIP = 0.93


def check(inventory: Inventory, listed: Listed) -> None:
    problems = inventory.problems
    problems.extend(_of_one_host(inventory, listed))
    supplied = _supplied(inventory.cluster)
    named = [
        (component, flag, path)
        for component, given in listed.items()
        for flag, path in pod_files.named_by(given, strict=())
    ]
    texts = "\n".join(supplied.values())
    unused = [path for path in supplied if path not in texts and all(path != each for _, _, each in named)]
    for component, flag, path in named:
        if path in supplied:
            found = list(file_contents.problems(flag, supplied[path]))
            if flag == "admission-control-config-file":
                enabled = values.words(listed[component].get("enable-admission-plugins"))
                lacking = file_contents.unconfigured_plugins(enabled, supplied[path])
                found += [f"the API server does not start without an entry for {name}. Add one." for name in lacking]
            problems.extend(f"{PREFIX}control_plane_files: {path}: {each}" for each in found)
        elif not pod_files.is_kubeadms(path):
            for meant in difflib.get_close_matches(path, unused, n=1, cutoff=_SLIP):
                problems.warn(
                    f"{PREFIX}{component.args_option}: {flag} names {path}, and {PREFIX}control_plane_files has "
                    f"{meant}, which no flag names. Make the two the same."
                )


def _supplied(cluster: Json) -> dict[str, str]:
    """The content of each supplied file, by its path on the host and by that in a volume of the API server's."""
    found = {entry["dest"]: entry.get("content", "") for entry in cluster["control_plane_files"] if "content" in entry}
    for volume in cluster["apiserver_volumes"]:
        source, target = volume["hostPath"].rstrip("/"), volume["mountPath"].rstrip("/")
        for path in [path for path in found if f"{path}/".startswith(f"{source}/")]:
            found[target + path.removeprefix(source)] = found.pop(path)
    return found


def _of_one_host(inventory: Inventory, listed: Listed) -> Iterator[str]:
    """A sentence for each value that fits only one host, and that several would get."""
    count = len(inventory.control_planes)
    if count > 1:
        for component, given in listed.items():
            subject = f"{PREFIX}{component.args_option}"
            for flag, written in ((flag, ",".join(each)) for flag, each in given.items()):
                if component == ETCD and flag in _OF_ONE_MEMBER:
                    yield f'{subject}: {flag} is "{written}" on all {count} members, and each needs its own. Remove it.'
                elif re.fullmatch(_LISTENING, flag) and (address := _host_address(written)):
                    yield _about_address(f"{subject}: {flag}", address, f"{count} control planes")
                elif flag == "leader-elect" and written == "false":
                    yield f"{subject}: with {flag} false, all {count} control planes would act at once. Remove it."
    if len(inventory.hosts) > 1:
        for name, fields in _LISTENING_FIELDS.items():
            for field in fields:
                if address := _host_address(str(inventory.cluster[name].get(field))):
                    yield _about_address(f"{PREFIX}{name}: {field}", address, f"{len(inventory.hosts)} nodes")


def _host_address(written: str) -> str | None:
    """The first address in a list of addresses, HOST:PORT or URLs that only one host can have."""
    for entry in written.split(","):
        site = entry.strip().rpartition("://")[2].rstrip("/")
        address = addresses.as_address(site) or addresses.as_address(site.rpartition(":")[0].strip("[]"))
        if address and not (address.is_loopback or address.is_unspecified):
            return str(address)
    return None


def _about_address(subject: str, address: str, hosts: str) -> str:
    anywhere = "0.0.0.0" if addresses.family(address) == 4 else '"::"'
    return f"{subject} has {address}, and only one of {hosts} can have that. Remove it, or write {anywhere}."


def unproxied_servers(cluster: Json, given: Flags, proxies: ProxySettings) -> Iterator[str]:
    """A warning for each server that the API server calls directly, although the host itself would take the proxy."""
    if APISERVER.name in cluster["proxy_components"] or not proxies.proxy("https"):
        return
    supplied = _supplied(cluster)
    called = [("oidc-issuer-url", url) for url in given.get("oidc-issuer-url", [])]
    for flag, path in pod_files.named_by(given, strict=()):
        called += [(flag, url) for url in file_contents.servers(flag, supplied.get(path, ""))]
    for flag, url in called:
        with suppress(PortsideError):  # the server refuses such a URL itself
            site = urls.parse(url)
            if not no_proxy.bypasses(proxies.effective_no_proxy, site.host, site.port):
                yield (
                    f"{PREFIX}apiserver_args: {flag} leads to {site.host}, and the API server has no proxy. "
                    f"Add apiserver to {PREFIX}proxy_components, or, if it is internal, that host to {PREFIX}no_proxy."
                )
