"""kubeadm's commands, and the files that it leaves on a node."""

from __future__ import annotations

import base64
import hashlib
import re
import statistics
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..._model.base import addresses, documents, masking
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, merged, nest
from ..._model.control_plane import components, flags, static_pod
from ..._model.control_plane.components import ETCD, Component
from ..._model.kubeadm import drift, kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT, JOIN, UPGRADE
from ..._model.releases import field_names
from ..._model.releases.images import stored_name
from ..kube.kubectl import Kubectl
from ..node import image_store
from ..system import commands, files, network, timeouts
from . import config_maps

FOLDER = Path("/etc/kubernetes")
MANIFESTS = FOLDER / "manifests"
APISERVER_MANIFEST = MANIFESTS / "kube-apiserver.yaml"
KUBELET_KUBECONFIG = FOLDER / "kubelet.conf"
BOOTSTRAP_KUBECONFIG = FOLDER / "bootstrap-kubelet.conf"
KUBELET_CERTIFICATE = Path("/var/lib/kubelet/pki/kubelet-client-current.pem")
CA = FOLDER / "pki/ca.crt"
NAME_FLAG = "hostname-override"
KUBELET_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"
# kubeadm's own time-outs in seconds, by the kind of document. Each is its default, but for two:
# - Since May 2026, init gives a new API server only the time of kubernetesAPICall, which was one minute.
# - join would spend five minutes on a wrong token.
_EVERYWHERE = {"kubernetesAPICall": 60, "etcdAPICall": 120}
_STARTING = {**_EVERYWHERE, "controlPlaneComponentHealthCheck": 240, "kubeletHealthCheck": 240}
_TIMEOUTS = {
    INIT: {**_STARTING, "kubernetesAPICall": 240},
    JOIN: {**_STARTING, "tlsBootstrap": 300, "discovery": 30},
    UPGRADE: {**_STARTING, "upgradeManifests": 300},
}
# The period of a static pod's startup probe.
_PROBE_SECONDS = 10


def version() -> str:
    return commands.run("kubeadm", "version", "--output=short").stdout.strip()


def run(tree: Json, *arguments: str, timeout: float = 120, watch: Callable[[], None] | None = None) -> list[str]:
    """Run with these documents as the configuration. Returns kubeadm's warnings."""
    said = masking.text(_call(tree, *arguments, timeout=timeout, watch=watch).stderr, masking.secrets_in(tree))
    return [line.strip() for line in said.splitlines() if re.match(r"\s*\[WARNING|W[0-9]{4} ", line)]


def printed(tree: Json, *arguments: str) -> str:
    """Like `run`, but returns kubeadm's output."""
    return _call(tree, *arguments).stdout


def validate(tree: Json, program: str = "kubeadm") -> None:
    """Fail if kubeadm finds fault with these documents.

    init and join would drop an unknown field with only a warning.
    """
    _call(tree, "config", "validate", program=program, timeout=120)


def with_timeouts(tree: Json, kind: str) -> Json:
    """The documents, with each time-out that the one of that kind leaves open."""
    ours = {name: timeouts.duration(seconds) for name, seconds in _TIMEOUTS[kind].items()}
    return merged({kind: {"timeouts": ours}}, tree)


def tolerating_lost_found(tree: Json, kind: str, folders: Iterable[str]) -> Json:
    """The documents, set to pass those of these folders that are empty disks. kubeadm takes lost+found for data."""
    disks = [each for each in folders if files.is_folder(f"{each}/lost+found") and not files.contents(each)]
    path = (kind, "nodeRegistration", "ignorePreflightErrors")
    ignored = dig(tree, *path, default=[])
    if not disks or "all" in map(str.lower, ignored):
        return tree
    return merged(tree, nest(path, [*ignored, *(f"DirAvailable-{each.replace('/', '-')}" for each in disks)]))


def upgrade(program: str, verb: str, settings: Json) -> None:
    """Run `kubeadm upgrade apply` or `node`. `settings` is that section of its UpgradeConfiguration."""
    confirmed = ["--yes"] if verb == "apply" else []
    # kubeadm's test Job has a fixed 15 s and tolerates no taint of the user's. With this node drained, it fails in a
    # healthy cluster whose other nodes are tainted, full or slow.
    tree = with_timeouts({UPGRADE: {verb: {**settings, "ignorePreflightErrors": ["CreateJob"]}}}, UPGRADE)
    _call(tree, "upgrade", verb, *confirmed, program=program, timeout=1800)


def images(tree: Json, program: str = "kubeadm") -> dict[str, str]:
    """The image references that kubeadm would run, by each image's name."""
    listed = _call(tree, "config", "images", "list", program=program).stdout.split()
    return {reference.partition("@")[0].rpartition("/")[2].partition(":")[0]: reference for reference in listed}


def has_images(tree: Json) -> bool:
    """Whether the node has them all. `kubeadm config images pull` would ask the registry all the same."""
    return image_store.names().issuperset(map(stored_name, images(tree).values()))


def render_pod(component: Component, tree: Json) -> Json:
    """The static pod that kubeadm would write."""
    phase = ("etcd", "local") if component == ETCD else ("control-plane", component.program.removeprefix("kube-"))
    return _dry_run(tree, phase, f"{component.program}.yaml")


def render_kubelet(tree: Json) -> Json:
    """The kubelet configuration that kubeadm would write."""
    return _dry_run(tree, ("kubelet-start",), "config.yaml")


def render_add_on(tree: Json, place: config_maps.Place) -> str:
    """What kubeadm would put into an add-on's ConfigMap."""
    manifest = printed(tree, "init", "phase", "addon", place.name, "--print-manifest")
    return str(next(item["data"][place.key] for item in documents.read(manifest) if item["kind"] == "ConfigMap"))


def local_tree(configuration: Json) -> Json:
    """The documents for this control plane. Without its name, address and port, kubeadm would guess them."""
    own = static_pod.flags_of(apiserver_pod())
    local = {"advertiseAddress": own["advertise-address"][-1], "bindPort": int(own["secure-port"][-1])}
    init = {"localAPIEndpoint": local, "nodeRegistration": {"name": node_name()}, "timeouts": _timeouts_of_pods()}
    return {CLUSTER: configuration, INIT: init}


def _timeouts_of_pods() -> Json:
    """The time-out from which kubeadm has made the startup probes. Where they differ, the rarer ones were edited."""
    texts = (files.read(MANIFESTS / f"{each.program}.yaml") or "" for each in components.ALL)
    found = [re.search(r"startupProbe:\s+failureThreshold: ([1-9][0-9]*)", text) for text in texts]
    counts = [int(each[1]) for each in found if each]
    return {"controlPlaneComponentHealthCheck": f"{statistics.mode(counts) * _PROBE_SECONDS}s"} if counts else {}


def apiserver_pod() -> Json:
    return documents.read(files.read(APISERVER_MANIFEST) or "")[0]


def node_name() -> str:
    """This host's name as a node. A member keeps the one that it joined with, whatever the host is called now."""
    return kubelet_flag(NAME_FLAG) or (is_member() and _certified_name()) or network.host_name()


def _certified_name() -> str | None:
    pem = files.read(KUBELET_CERTIFICATE) or ""
    found = re.search(r"CN=system:node:([^,\s]+)", certificate_subject(pem)) if pem else None
    return found[1] if found else None


@lru_cache
def certificate_subject(pem: str) -> str:
    answer = commands.run("openssl", "x509", "-noout", "-subject", "-nameopt", "RFC2253", stdin=pem, check=False)
    return answer.stdout.partition("=")[2].strip()


def cluster_configuration(kubectl: Kubectl) -> Json:
    return kubeadm_config.body(config_maps.document(kubectl, config_maps.CLUSTER))


def is_member() -> bool:
    """Whether this host has joined a cluster."""
    return KUBELET_KUBECONFIG.exists()


def has_apiserver() -> bool:
    return APISERVER_MANIFEST.exists()


def kubelet_flag(name: str) -> str | None:
    """A flag that kubeadm gave the kubelet of this member."""
    given = flags.from_environment_file(files.read(KUBELET_FLAGS) or "") if is_member() else {}
    return next(iter(given.get(name, [])), None)


def manifest_value(component: str, pattern: str) -> str | None:
    """Read from a static pod by pattern, for callers that run before PyYAML is installed."""
    match = re.search(pattern, files.read(MANIFESTS / f"{component}.yaml") or "")
    return match[1] if match else None


def endpoint() -> str | None:
    """The API endpoint that this member uses."""
    kubeconfig = files.read(FOLDER / "admin.conf") or files.read(KUBELET_KUBECONFIG) or ""
    match = re.search(r"server: https://(\S+:[0-9]+)", kubeconfig)
    return match[1] if match else None


def local_server() -> str:
    """The URL of this control plane's own API server."""
    own = drift.local_endpoint(apiserver_pod())
    return f"https://{addresses.join_host_port(own['advertiseAddress'], own['bindPort'])}"


def has_ca_key() -> bool:
    return CA.with_suffix(".key").exists()


def ca_hash() -> str | None:
    """The hash of the cluster CA's public key, which is how kubeadm names a cluster."""
    if not CA.exists():
        return None
    pem = commands.run("openssl", "x509", "-noout", "-pubkey", "-in", str(CA)).stdout
    return "sha256:" + hashlib.sha256(base64.b64decode(pem.split("-----")[2])).hexdigest()


def _call(tree: Json, *arguments: str, program: str = "kubeadm", **keywords: Any) -> commands.Result:
    with files.private(kubeadm_config.render(tree)) as path:
        done = commands.run(program, *arguments, f"--config={path}", check=False, **keywords)
    if not done.ok:
        raise _failure(
            " ".join(arguments), field_names.with_suggestions(masking.text(done.tail(25), masking.secrets_in(tree)))
        )
    return done


def _dry_run(tree: Json, phase: tuple[str, ...], name: str) -> Json:
    with files.scratch() as folder:
        _call(tree, "init", "phase", *phase, "--dry-run", environment={"KUBEADM_INIT_DRYRUN_DIR": folder})
        return documents.read(next(Path(folder).rglob(name)).read_text(encoding="utf-8"))[0]


def _failure(command: str, said: str) -> PortsideError:
    """The error for a failed command, without kubeadm's advice on flags that our user cannot pass."""
    lines = [line for line in said.splitlines() if not re.search(r"--v=5|--ignore-preflight-errors", line)]
    return PortsideError(f"`kubeadm {command}` failed:\n" + "\n".join(lines))
