"""A cluster's objects, summed up as facts, problems and a report."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..base.values import Json, dig
from ..control_plane import components
from ..kube import objects, readiness
from ..node import labels_and_taints
from ..proxy import certificates

WARNING_DAYS = 30
# After the API server restarts, a kubelet or kube-proxy backs off twice, for up to a minute each, before it syncs.
CATCH_UP_SECONDS = 150
# Each of kubeadm's add-ons, with its section of the ClusterConfiguration.
ADD_ON_SECTIONS = {"kube-proxy": "proxy", "coredns": "dns"}
_PORTS_IN_REPORT = 20


def node(item: Json) -> Json:
    """A Node, summed up for cluster_info."""
    return {
        "name": item["metadata"]["name"],
        "ready": readiness.is_ready(item),
        "control_plane": labels_and_taints.CONTROL_PLANE in dig(item, "metadata", "labels", default={}),
        "schedulable": not dig(item, "spec", "unschedulable"),
        "address": next(iter(internal_addresses(item)), None),
    }


def node_versions(item: Json) -> Json:
    info = dig(item, "status", "nodeInfo", default={})
    return {"kubelet": info.get("kubeletVersion") or None, "runtime": info.get("containerRuntimeVersion") or None}


def server_problem(answer: str) -> str:
    """A sentence with the checks that fail in /readyz's answer, which lists every check."""
    failed = re.findall(r"\[-\](\S+)", answer)
    reason = f"these checks fail: {', '.join(failed)}." if failed else answer.strip().rpartition("\n")[2][:300]
    return f"The API server is not ready: {reason}"


def pod_problems(name: str, pods: dict[str, Json], answers: Callable[[components.Component], bool]) -> Iterator[str]:
    """A sentence for each component of one control plane that does not work.

    One that `answers` its probes works, although the kubelet may say so only 20 s later.
    """
    stacked = any(each.startswith("etcd-") for each in pods)
    for component in components.ALL if stacked else components.PROXIED:
        pod = pods.get(f"{component.program}-{name}")
        if (pod and readiness.is_ready(pod)) or answers(component):
            continue
        if pod is None:
            yield f"The {component.title} on {name} has no pod."
        else:
            yield " ".join([f"The {component.title} on {name} is not ready.", *readiness.pod_problems([pod])])


def kubeadm_add_ons(configuration: Json) -> dict[str, Json]:
    """The workload of each of kubeadm's add-ons that the ClusterConfiguration does not turn off."""
    return {
        name: objects.named("apps/v1", kind, name, "kube-system")
        for name, kind in (("kube-proxy", "DaemonSet"), ("coredns", "Deployment"))
        if not dig(configuration, ADD_ON_SECTIONS[name], "disabled")
    }


def required_objects(add_on: str) -> list[Json]:
    """The objects beside its workload that one of kubeadm's add-ons cannot do without."""
    named = [("ConfigMap", add_on), *([("Service", "kube-dns")] if add_on == "coredns" else [])]
    return [objects.named("v1", kind, name, "kube-system") for kind, name in named]


def certificate(name: str, path: object, pem: str) -> Json:
    """A certificate's entry in a result, with its days left."""
    expires = certificates.not_after(pem)
    when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expires))
    return {"name": name, "path": str(path), "expires": when, "days_left": int((expires - time.time()) // 86400)}


def is_due(found: Json) -> bool:
    """Whether a certificate expires soon enough for a warning."""
    return bool(found["days_left"] < WARNING_DAYS)


def public_ports(options: Mapping[str, Any]) -> dict[str, int]:
    """The ingress's ports by scheme, from a module's http_port and https_port."""
    return {scheme: port for scheme in ("http", "https") if (port := options.get(f"{scheme}_port"))}


def expiry_sentence(found: Json) -> str:
    verb = "expired" if found["days_left"] < 0 else "expires"
    return f"The certificate {found['name']} ({found['path']}) {verb} at {found['expires']}. Renew it."


def internal_addresses(node: Json) -> list[str]:
    return [entry["address"] for entry in dig(node, "status", "addresses", default=[]) if entry["type"] == "InternalIP"]


def report(info: Json) -> list[str]:
    """The lines of cluster_info's report."""
    versions, ports = info["versions"], info["node_ports"]
    lines = [f"The cluster is {'healthy' if info['healthy'] else 'NOT healthy'}."]
    lines += [f"Problem: {problem}" for problem in info["problems"]]
    lines.append(f"API server: {versions['server'] or 'version unknown'}")
    for each in info["nodes"]:
        facts = [
            "Ready" if each["ready"] else "NOT Ready",
            "control plane" if each["control_plane"] else None,
            None if each["schedulable"] else "cordoned",
            each["address"],
            *versions["nodes"][each["name"]].values(),
        ]
        lines.append(f"Node {each['name']}: {', '.join(filter(None, facts))}")
    if info["certificates"]:
        first = min(info["certificates"], key=lambda each: each["expires"])
        lines.append(
            f"Certificates: {len(info['certificates'])} read. The first to expire is {first['name']}, "
            f"at {first['expires']}, with {max(first['days_left'], 0)} days left."
        )
    lines.append(f"Node ports: {len(ports)} in use, range {info['node_port_range'] or 'unknown'}")
    for port in ports[:_PORTS_IN_REPORT]:
        name = "(health check)" if port["health_check"] else port["name"]
        lines.append(f"  {port['node_port']}/{port['protocol']} {port['namespace']}/{port['service']} {name}".rstrip())
    if ports[_PORTS_IN_REPORT:]:
        lines.append(f"  and {len(ports) - _PORTS_IN_REPORT} more")
    lines.append(f"Disagreements: {len(info['disagreements'])}. Stray manifests: {len(info['stray_manifests'])}.")
    return lines + [f"Not checked: {reason}" for reason in info["not_checked"]]
