"""kubeadm's v1beta4 documents, built from options and from the user's own documents."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from ..base import addresses, documents, errors, masking, values
from ..base.errors import PortsideError, about, collecting, each, refuse, setting, suggestion
from ..base.values import Json, dig, merged, nest, option
from ..control_plane import flags
from ..node import labels_and_taints
from ..releases import field_names, field_types, versions
from . import legacy_config

INIT, JOIN, CLUSTER = "InitConfiguration", "JoinConfiguration", "ClusterConfiguration"
KUBELET, KUBE_PROXY = "KubeletConfiguration", "KubeProxyConfiguration"
UPGRADE = "UpgradeConfiguration"
API_VERSIONS = {
    **dict.fromkeys((INIT, JOIN, CLUSTER, UPGRADE), "kubeadm.k8s.io/v1beta4"),
    KUBELET: "kubelet.config.k8s.io/v1beta1",
    KUBE_PROXY: "kubeproxy.config.k8s.io/v1alpha1",
}
CRI_SOCKET = "unix:///var/run/containerd/containerd.sock"
CONTROL_PLANE_TAINT = {"key": labels_and_taints.CONTROL_PLANE, "effect": "NoSchedule"}
DEFAULTS = {
    "pod_cidr": "10.244.0.0/16",
    "service_cidr": "10.96.0.0/12",
    "cluster_name": "kubernetes",
    "cluster_domain": "cluster.local",
}

Fields = Mapping[str, tuple[tuple[str, ...], Callable[[Any], Any]]]


def token(value: object) -> str:
    """Parse a bootstrap token."""
    written = re.sub(r"^--token[= ]+", "", values.word(value))
    if not re.fullmatch(r"[a-z0-9]{6}\.[a-z0-9]{16}", written):
        raise PortsideError(
            "a token is 6 and 16 lower-case letters or digits around a dot. Try `kubeadm token generate`."
        )
    return written


def certificate_key(value: object) -> str:
    """Parse the key with which a joining control plane decrypts the cluster's certificates."""
    written = re.sub(r"^--certificate-key[= ]+", "", values.word(value))
    if not re.fullmatch(r"[0-9a-fA-F]{64}", written):
        raise PortsideError("a certificate key is 64 hex digits. join_credentials makes one, with control_plane: true.")
    return written


def ca_hashes(value: object) -> list[str]:
    """Parse the hashes of the cluster's CA, also as `kubeadm token create` and `openssl dgst` print them."""
    words = [
        word.rpartition("=")[2] for word in values.words(value) if word not in ("--discovery-token-ca-cert-hash", "\\")
    ]
    return [f"sha256:{digest}" for digest in dict.fromkeys(each(versions.sha256, filter(None, words)))]


def corefile(value: object) -> str:
    """Parse CoreDNS's Corefile. A file's name, or a text that has lost its line ends, is refused."""
    written = values.verbatim(value)
    if written.strip() and ("{" not in written or ("\\n" in written and "\n" not in written.strip())):
        raise PortsideError(
            "it is not a Corefile, with a block like .:53 { ... } on several lines. "
            "For a file, write \"{{ lookup('file', 'Corefile') }}\"."
        )
    return written


# Each option, with its place in kubeadm's documents.
INIT_FIELDS: Fields = {
    "kubernetes_version": ((CLUSTER, "kubernetesVersion"), lambda value: f"v{versions.kubernetes(value)}"),
    "pod_cidr": ((CLUSTER, "networking", "podSubnet"), addresses.cluster_cidr),
    "service_cidr": ((CLUSTER, "networking", "serviceSubnet"), addresses.cluster_cidr),
    "cluster_domain": ((CLUSTER, "networking", "dnsDomain"), addresses.cluster_domain),
    "cluster_name": ((CLUSTER, "clusterName"), values.line),
    "cert_sans": ((CLUSTER, "apiServer", "certSANs"), addresses.certificate_names),
    "control_plane_endpoint": ((CLUSTER, "controlPlaneEndpoint"), addresses.endpoint),
    "node_name": ((INIT, "nodeRegistration", "name"), addresses.node_name),
    "node_address": ((INIT, "localAPIEndpoint", "advertiseAddress"), addresses.node_address),
    "corefile": (("Corefile",), corefile),
}
JOIN_FIELDS: Fields = {
    "endpoint": ((JOIN, "discovery", "bootstrapToken", "apiServerEndpoint"), addresses.endpoint),
    "token": ((JOIN, "discovery", "bootstrapToken", "token"), token),
    "ca_cert_hashes": ((JOIN, "discovery", "bootstrapToken", "caCertHashes"), ca_hashes),
    "certificate_key": ((JOIN, "controlPlane", "certificateKey"), certificate_key),
    "node_name": ((JOIN, "nodeRegistration", "name"), addresses.node_name),
}
_FIXES = {
    "kubernetes_version": f"Run {errors.UPGRADE} to get there, or set it back.",
    "control_plane_endpoint": f"Set it back. To move, run {errors.BACKUP}, change it, and run {errors.RESTORE}.",
}

# These steer one run of kubeadm or can change later, so they say nothing lasting about a cluster.
_NOT_FIXED = re.compile(
    rf"""(
        {CLUSTER}\.(apiServer|controllerManager|scheduler|etcd\.local)\.extra(Args|Volumes|Envs)
      | {CLUSTER}\.apiServer\.certSANs
      | {INIT}\.(bootstrapTokens|certificateKey|timeouts|skipPhases)
      | {INIT}\.nodeRegistration\.(ignorePreflightErrors|imagePullPolicy|imagePullSerial)
      | {KUBELET}(?!\.(cgroupDriver|cgroupRoot|cgroupsPerQOS)$)
      | {KUBE_PROXY} | Corefile
    )(\.|$)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Configuration:
    """What the user asked for: each kind of document, without apiVersion and kind."""

    tree: Json
    fields: Fields

    def get(self, name: str) -> Any:
        """The value of that option, from its place in the documents."""
        return dig(self.tree, *self.fields[name][0])

    def overlaid(self, tree: Json) -> Configuration:
        """A copy with these documents merged over it."""
        return Configuration(merged(self.tree, tree), self.fields)

    def with_defaults(self, defaults: Mapping[str, Any]) -> Configuration:
        """A copy in which each of these options that is unset has its default."""
        result = self
        for name, value in defaults.items():
            if self.get(name) is None:
                result = result.overlaid(nest(self.fields[name][0], value))
        return result

    def fixed(self) -> Json:
        """The values that cannot change once the cluster runs, by dotted path."""
        by_path = {".".join(map(str, path)): value for path, value in values.leaves(self.tree)}
        return {path: value for path, value in by_path.items() if not _NOT_FIXED.match(path)}


def fixed_path(option_name: str) -> str:
    """The key of an option of kubeadm_init among the fixed values."""
    return ".".join(INIT_FIELDS[option_name][0])


def declare(options: Mapping[str, Any], fields: Fields) -> Configuration:
    """Merge the options into the documents of `config`. A value given in both must agree."""
    kinds = (JOIN,) if fields is JOIN_FIELDS else (INIT, CLUSTER, KUBELET, KUBE_PROXY)
    with about("config"):
        tree = _by_kind(documents.read(options.get("config") or []), kinds)

    def one(name: str) -> Json:
        path, parse = fields[name]
        place = setting(".".join(path))
        raw = dig(tree, *path)
        with about(place):
            written = None if raw is None else parse(raw)
        given = option(options, name, parse)
        if given and written and given != written:
            shown = "" if masking.is_masked(masking.tree([given, written], name)) else f" ({given} and {written})"
            raise PortsideError(f"{setting(name)} and {place} differ{shown}. Set only {setting(name)}.")
        return {} if given is None and written is None else nest(path, written or given)

    return Configuration(reduce(merged, each(one, fields), tree), fields)


def refused_changes(wanted: Json, current: Json, removable: Iterable[str]) -> dict[str, str]:
    """A sentence for each fixed path that differs. Leaving a path out is a change only if it is `removable`."""
    names = {fixed_path(name): name for name in INIT_FIELDS}
    removed = [path for path in removable if path not in wanted and path not in names]
    problems = {}
    for path in (*wanted, *removed):
        old, new = current.get(path), wanted.get(path)
        if names.get(path) == "pod_cidr" and current.get(path, "") is None:
            continue  # an adopted cluster whose kubeadm never had one
        if path in names and old:
            with suppress(PortsideError):  # the cluster may have it in another spelling
                old = INIT_FIELDS[names[path]][1](old)
        if old != new and not (path in names and not old and not new):
            shown = f" from {json.dumps(masking.tree(old, path))} to {json.dumps(masking.tree(new, path))}"
            fix = _FIXES.get(names.get(path, ""), f"Set it back. {errors.NEW_CLUSTER}")
            problems[path] = f"{setting(names.get(path, path))} cannot change{shown} on a running cluster. {fix}"
    return problems


def for_init(configuration: Configuration, schedulable: bool | None, node_ip: str | None = None) -> Json:
    """The documents for `kubeadm init`, with the node's registration filled in."""
    tree = _with_registration(configuration.tree, INIT, node_ip or configuration.get("node_address"))
    if schedulable and dig(tree, INIT, "nodeRegistration", "taints") is None:
        tree = merged(tree, nest((INIT, "nodeRegistration", "taints"), []))
    return tree


def for_join(configuration: Configuration, address: str) -> Json:
    """The document for `kubeadm join`, with the node's registration filled in."""
    return _with_registration(configuration.tree, JOIN, address)


def render(tree: Json) -> str:
    """The documents as the text of kubeadm's configuration file."""
    kinds = [kind for kind in API_VERSIONS if kind in tree]
    return "---\n".join(values.pretty({"apiVersion": API_VERSIONS[kind], "kind": kind, **tree[kind]}) for kind in kinds)


def body(given: Json) -> Json:
    """A document without apiVersion and kind."""
    return {key: value for key, value in given.items() if key not in ("apiVersion", "kind")}


def _with_registration(tree: Json, kind: str, address: str) -> Json:
    """The tree with our defaults for nodeRegistration, and the kubelet's node-ip."""
    defaults = {"criSocket": CRI_SOCKET, "imagePullSerial": False}
    tree = merged({kind: {"nodeRegistration": defaults}}, tree)
    path = (kind, "nodeRegistration", "kubeletExtraArgs")
    with about(".".join(path)):
        kubelet = flags.from_extra_args(dig(tree, *path))
    return merged(tree, nest(path, flags.to_extra_args({"node-ip": [address], **kubelet})))


def document(kind: str, given: Json) -> Json:
    """Check one document of a known kind without kubeadm, and return it with the types that Go expects."""
    if given.get("kind", kind) != kind:
        advice = legacy_config.advice(given) or "Move it."
        raise PortsideError(f"its kind is {json.dumps(given['kind'])}, and only {kind} belongs here. {advice}")
    modern = legacy_config.advice({**given, "kind": kind})
    if given.get("apiVersion", API_VERSIONS[kind]) != API_VERSIONS[kind]:
        advice = modern or "`kubeadm config migrate` converts older ones."
        raise PortsideError(f"{kind} must be {API_VERSIONS[kind]}, not {given['apiVersion']}. {advice}")
    if modern:
        raise PortsideError(f"{kind} has fields in an old form. {modern}")
    problems = field_names.misspelt(kind, body(given))
    with collecting(problems):
        given = {**given, **field_types.coerced(kind, body(given))}
    refuse(problems)
    return given


def _by_kind(given: Iterable[Json], kinds: tuple[str, ...]) -> Json:
    def one(found: Json) -> Json:
        kind = found.get("kind")
        if kind not in kinds:
            modern = legacy_config.advice(found)
            hint = f" {modern}" if modern else suggestion(str(kind), kinds)
            raise PortsideError(f"a document's kind is {json.dumps(kind)}, not one of {', '.join(kinds)}.{hint}")
        return {kind: body(document(kind, found))}

    return reduce(merged, each(one, given), {})
