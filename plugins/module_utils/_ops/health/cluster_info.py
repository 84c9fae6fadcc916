"""Report a cluster's health, versions, certificates, node ports and drift."""

from __future__ import annotations

import json
from pathlib import Path

from ..._addons.kube_network_policies import enforcement
from ..._host.control_plane import static_pods
from ..._host.kube import key_pair, network_policies
from ..._host.kube.kubectl import Kubectl
from ..._host.lifecycle import expiry
from ..._model.base import masking, urls
from ..._model.base.values import Json, map_texts
from ..._model.control_plane import components
from ..._model.health import health
from ..._model.kubeadm import drift
from ..._model.ports import ports
from ..plan import Options, Plan
from . import cluster_health, cluster_probes, disagreements
from .cluster_reading import Reading


def plan(options: Options) -> Plan:
    cluster, result = Reading(Kubectl(options["kubeconfig"])), Plan()
    context = expiry.context(cluster.kubectl)
    cluster_health.read(cluster)
    details = _details(cluster, context)
    for found in options.get("node_findings") or []:
        cluster.problems += found.get("problems", [])
        cluster.problems += [f"A node could not be tried: {found.get('msg')}"] if found.get("failed") else []
        cluster.not_checked += found.get("not_checked", [])

    def summarise() -> None:
        info = {**details, "healthy": not cluster.problems, "problems": cluster.problems}
        info = map_texts(masking.text, {**info, "not_checked": list(dict.fromkeys(cluster.not_checked))})
        result.returns.update(info, report=health.report(info))
        result.warnings[:] = [*cluster.warnings, *_warnings(info)]

    def probe(may_write: bool) -> None:
        cluster_probes.run(cluster, health.public_ports(options), may_write)
        summarise()

    if options.get("write_probes"):
        # This stands only in check mode, where no step runs.
        cluster.not_checked.append("a write, the kubelets, the pods' traffic, DNS and the public ports: in check mode")
        summarise()
        cluster.not_checked.pop()
        result.then(lambda: probe(may_write=True))
    else:
        probe(may_write=False)
    return result


def _details(cluster: Reading, context: Json) -> Json:
    """What the report has beside the cluster's health."""
    server_version = None
    strays: list[Path] = []
    if cluster.own_node:
        with cluster.reading("this host's manifests"):
            strays = [path for component in components.ALL for path in static_pods.stray_manifests(component)]
    found = disagreements.of_control_planes(cluster)
    if cluster.is_served:
        with cluster.reading("the server's version"):
            server_version = json.loads(cluster.kubectl.raw("/version", seconds=5).stdout)["gitVersion"]
    if cluster.is_served and cluster.own_node:
        with cluster.reading("the NetworkPolicies"):
            policies = network_policies.listed(cluster.kubectl)
            if policies and (cni := network_policies.ignoring_network(cluster.kubectl)):
                cluster.warnings.append(enforcement.warning(policies, cni))
    if cluster.nodes:
        with cluster.reading("the kubelets"):
            found += disagreements.of_kubelets(cluster)

    certificates = _certificates(cluster, context)
    cluster.problems += [health.expiry_sentence(each) for each in certificates if each["days_left"] < 0]
    allowed = cluster.port_rules.get("range")
    is_listed = allowed and ports.enclosing(allowed) == cluster.node_port_range
    node_versions = {name: health.node_versions(each) for name, each in cluster.nodes.items()}
    return {
        "versions": {"server": server_version, "nodes": node_versions},
        "nodes": list(map(health.node, cluster.nodes.values())),
        "node_ports": cluster.node_ports,
        "node_port_range": allowed if is_listed else cluster.node_port_range,
        "stray_manifests": sorted(map(str, strays)),
        "disagreements": found,
        "certificates": certificates,
    }


def _certificates(cluster: Reading, context: Json) -> list[Json]:
    found = []
    local: dict[str, Path] = {}
    if cluster.own_node:
        with cluster.reading("this host's certificates"):
            local = expiry.local_files()
    for name, path in local.items():
        with cluster.reading(f"the certificate in {path}"):
            found.append(health.certificate(name, path, expiry.read(path)))
    if context["client"] and Path(cluster.kubectl.kubeconfig) not in local.values():
        with cluster.reading("the kubeconfig's certificate"):
            found.append(health.certificate("kubeconfig", cluster.kubectl.kubeconfig, context["client"]))
    with cluster.reading("the certificate that the API server presents"):
        found.append(health.certificate("apiserver-served", urls.public(context["server"]), expiry.served(context)))
    with cluster.reading("the ingress's default certificate"):
        if cluster.is_served and (pem := key_pair.in_use(cluster.kubectl)):
            found.append(health.certificate("ingress", "portside_ingress_default_certificate", pem))
    if others := [name for name in cluster.control_planes if name != cluster.own_node]:
        cluster.not_checked.append(f"the certificate files on {', '.join(others)}: they can be read only there")
    return found


def _warnings(info: Json) -> list[str]:
    strays = [
        f"{path} is a second manifest for a control-plane pod, and the kubelet may run it. Move it elsewhere."
        for path in info["stray_manifests"]
    ]
    due = [each for each in info["certificates"] if each["days_left"] >= 0 and health.is_due(each)]
    return [*map(drift.sentence, info["disagreements"]), *strays, *map(health.expiry_sentence, due)]
