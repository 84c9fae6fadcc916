"""kubeadm configuration in the forms that old guides show, rewritten as v1beta4 for the user to paste."""

from __future__ import annotations

import copy
import re
from typing import Any

from ..base import documents, masking, values
from ..base.errors import PortsideError, setting
from ..base.values import Json, dig

_API_VERSIONS = {
    **dict.fromkeys(("Init", "Join", "Cluster"), "kubeadm.k8s.io/v1beta4"),
    "Kubelet": "kubelet.config.k8s.io/v1beta1",
    "KubeProxy": "kubeproxy.config.k8s.io/v1alpha1",
}
_COMPONENTS = ("apiServer", "controllerManager", "scheduler")
# Each entry is old>new. A new path that ends in a dot keeps the old name, and an empty one has no modern equivalent.
_CLUSTER = """apiServerCertSANs>Cluster.apiServer.certSANs api.controlPlaneEndpoint>Cluster.
    api.advertiseAddress>Init.localAPIEndpoint. api.bindPort>Init.localAPIEndpoint.
    apiServer.timeoutForControlPlane>Init.timeouts.controlPlaneComponentHealthCheck
    etcd.endpoints>Cluster.etcd.external. etcd.caFile>Cluster.etcd.external. etcd.certFile>Cluster.etcd.external.
    etcd.keyFile>Cluster.etcd.external. etcd.dataDir>Cluster.etcd.local. etcd.extraArgs>Cluster.etcd.local.
    etcd.serverCertSANs>Cluster.etcd.local. etcd.peerCertSANs>Cluster.etcd.local. kubeProxy.config>KubeProxy
    kubeletConfiguration.baseConfig>Kubelet nodeName>Init.nodeRegistration.name criSocket>Init.nodeRegistration.
    imagePullPolicy>Init.nodeRegistration. token>Init.bootstrapTokens. tokenTTL>Init.bootstrapTokens.ttl
    tokenUsages>Init.bootstrapTokens.usages tokenGroups>Init.bootstrapTokens.groups
    authorizationModes>Cluster.apiServer.extraArgs noTaintMaster>Init.nodeRegistration.taints
    etcd.image> etcd.local.image> etcd.selfHosted> dns.type> useHyperKubeImage> unifiedControlPlaneImage> auditPolicy>
    cloudProvider> privilegedPods> featureGates.CoreDNS> featureGates.SelfHosting> featureGates.StoreCertsInSecrets>
    featureGates.HighAvailability> featureGates.DynamicKubeletConfig> featureGates.Auditing> featureGates.IPv6DualStack>
""" + " ".join(f"{c}Extra{what}>Cluster.{c}.extra{what}" for c in _COMPONENTS for what in ("Args", "Volumes"))
_MASTER = """nodeRegistration>Init. bootstrapTokens>Init. apiServer>Cluster. controllerManager>Cluster. dns>Cluster.
    scheduler>Cluster. etcd.local>Cluster.etcd. etcd.external>Cluster.etcd. networking>Cluster. featureGates>Cluster.
    kubernetesVersion>Cluster. controlPlaneEndpoint>Cluster. certificatesDir>Cluster. imageRepository>Cluster.
    clusterName>Cluster."""
_JOIN = """discovery.timeout>Join.timeouts.discovery discoveryTimeout>Join.timeouts.discovery
    discoveryFile>Join.discovery.file.kubeConfigPath tlsBootstrapToken>Join.discovery.
    discoveryToken>Join.discovery.bootstrapToken.token token>Join.discovery.bootstrapToken.
    discoveryTokenAPIServers>Join.discovery.bootstrapToken.apiServerEndpoint
    discoveryTokenCACertHashes>Join.discovery.bootstrapToken.caCertHashes
    discoveryTokenUnsafeSkipCAVerification>Join.discovery.bootstrapToken.unsafeSkipCAVerification
    nodeName>Join.nodeRegistration.name criSocket>Join.nodeRegistration. clusterName> featureGates> apiEndpoint>"""
# For each kind: the document that keeps the keys which do not move, and the moves.
_KINDS = {
    "InitConfiguration": ("Init", "apiEndpoint>Init.localAPIEndpoint"),
    "JoinConfiguration": ("Join", _JOIN),
    "ClusterConfiguration": ("Cluster", _CLUSTER),
    "MasterConfiguration": (None, f"{_CLUSTER} {_MASTER}"),
    "NodeConfiguration": (None, f"{_JOIN} nodeRegistration>Join. caCertPath>Join."),
}
_FLAG_LISTS = [
    *(("Cluster", *name.split("."), "extraArgs") for name in (*_COMPONENTS, "etcd.local")),
    *((kind, "nodeRegistration", "kubeletExtraArgs") for kind in ("Init", "Join")),
]


def advice(document: Json) -> str | None:
    """A message that shows the document in today's form. None if it has nothing old in it."""
    if str(document.get("kind")) not in _KINDS:
        return None
    home, moves = _KINDS[document["kind"]]
    rest = copy.deepcopy({key: value for key, value in document.items() if key not in ("apiVersion", "kind")})
    pairs = [move.split(">") for move in moves.split()]
    taken = [(old, new, value) for old, new in pairs for value in _take(rest, *old.split("."))]
    tree: Json = {home: rest} if home else {}
    stale = any(_old_flags(dig(tree, *path)) for path in _FLAG_LISTS)
    if home and not (taken or stale or re.search(r"/v1(alpha|beta)[1-3]$", str(document.get("apiVersion")))):
        return None
    lost, origins = [] if home else _names(rest), {}
    # Old guides list every key, most of them empty. An empty etcd.caFile must not make etcd an external one.
    for old, new, value in taken:
        path = (new + old.split(".")[-1] if new.endswith(".") else new).split(".")
        origins[".".join(path)] = old
        if value not in (None, "", [], {}) and (old, value) != ("noTaintMaster", False):
            lost += [] if new and _put(tree, path, _converted(old, value)) else [old]
    if dig(tree, "Cluster", "etcd", "external"):
        lost += [name for local in _take(tree, "Cluster", "etcd", "local") for name in _names({"etcd.local": local})]
    if isinstance(dig(tree, "Init", "bootstrapTokens"), dict):
        tree["Init"]["bootstrapTokens"] = [tree["Init"]["bootstrapTokens"]]
    for *parent, key in _FLAG_LISTS:
        if isinstance(dig(tree, *parent, key), (dict, list)):
            dig(tree, *parent)[key] = _flags(dig(tree, *parent, key))
    if _is_for_inventory():  # it has no setting for these two
        lost += [origins.get(name, name) for kind in ("Init", "Join") for name in _names({kind: tree.pop(kind, {})})]
    text = _render(
        tree or {"Join" if document["kind"] == "NodeConfiguration" and not _is_for_inventory() else "Cluster": {}}
    )
    secrets = f"Put your own values in place of {masking.MASK}.\n" if masking.MASK in text else ""
    gone = masking.text(f"These keys have no place in it and are left out: {', '.join(sorted(lost))}.") if lost else ""
    return f"Write it like this:\n{text}\n{secrets}{gone}".rstrip()


def _take(tree: Any, key: str, *below: str) -> list[Any]:
    """Remove a value, if it is there, and the parents that this leaves empty."""
    if not isinstance(tree, dict) or key not in tree:
        return []
    found = _take(tree[key], *below) if below else [tree.pop(key)]
    if below and found and not tree[key]:
        del tree[key]
    return found


def _put(tree: Any, path: list[str], value: Any) -> bool:
    """Set a value at that path, and say whether it fits beside what is already there."""
    if not isinstance(tree, dict) or (path[0] in _API_VERSIONS and not path[1:] and not isinstance(value, dict)):
        return False
    key, there = path[0], tree.get(path[0])
    if path[1:]:
        tree[key] = {} if there is None else there
        return _put(tree[key], path[1:], value)
    if key == "extraArgs" and all(isinstance(each, (dict, list)) for each in (there, value)):
        tree[key] = _flags(there) + _flags(value)
    elif isinstance(there, dict) and isinstance(value, dict):
        fitted = [_put(there, [name], inner) for name, inner in value.items()]
        return all(fitted)
    elif there is None:
        tree[key] = value
    else:
        return bool(there == value)
    return True


def _names(tree: Json) -> list[str]:
    return [".".join(map(str, path)) for path, _ in values.leaves(tree)]


def _converted(old: str, value: Any) -> Any:
    """The value of an old key, in the form that its new key takes."""
    if old.endswith("ExtraVolumes") and isinstance(value, list):
        # These volumes were read-only unless they said otherwise. Now it is the other way round.
        return [{"readOnly": not v.pop("writable", False), **v} if isinstance(v, dict) else v for v in value]
    if old == "authorizationModes":
        return {"authorization-mode": ",".join(map(str, value)) if isinstance(value, list) else value}
    if old == "discoveryTokenAPIServers" and isinstance(value, list):
        return value[0]  # kubeadm never used the others
    return [] if old == "noTaintMaster" else value


def _old_flags(given: object) -> bool:
    return isinstance(given, dict) or (isinstance(given, list) and any(isinstance(entry, str) for entry in given))


def _flags(given: Any) -> list[Any]:
    if isinstance(given, dict):
        pairs = [(name, v) for name, each in given.items() for v in (each if isinstance(each, list) else [each])]
        given = [given] if set(given) == {"name", "value"} else [{"name": n, "value": v} for n, v in pairs]
    return [_flag(entry) for entry in given]


def _flag(entry: Any) -> Any:
    if isinstance(entry, str):
        name, value = [*re.split(r"=|\s+", entry.strip(), maxsplit=1), "true"][:2]
        entry = {"name": name, "value": value}
    if not isinstance(entry, dict) or set(entry) != {"name", "value"}:
        return entry
    given = "" if entry["value"] is None else entry["value"]
    scalar = isinstance(given, (int, float))
    return {"name": str(entry["name"]).lstrip("-"), "value": str(given).lower() if scalar else given}


def _is_for_inventory() -> bool:
    return setting("ClusterConfiguration") != "ClusterConfiguration"


def _render(tree: Json) -> str:
    """The documents, or for an inventory the settings that hold them."""
    masked = {kind: masking.tree(tree[kind]) for kind in _API_VERSIONS if kind in tree}
    if _is_for_inventory():
        return documents.dump({setting(f"{kind}Configuration"): body for kind, body in masked.items()})
    found = [{**masked[kind], "apiVersion": _API_VERSIONS[kind], "kind": f"{kind}Configuration"} for kind in masked]
    try:
        return "---\n".join(map(documents.dump, found))
    except PortsideError:  # no PyYAML, but JSON is YAML too
        return "---\n".join(map(values.pretty, found))
