"""Send traffic as a pod of this node does: from inside that pod's network namespace."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial
from pathlib import Path

from ..._addons.traefik import manifest as traefik
from ..._model.base import addresses, documents
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.health import pod_network
from ..._model.kube import objects
from ..kube import network_policies
from ..kube.kubectl import SYSTEM, Kubectl
from ..node import kubelet
from ..system import commands, files, namespaces, network

_AT_ONCE = 64
_CLOSED_PORT = 9


def add_on_pods(kubectl: Kubectl) -> dict[str, Json]:
    """A pod of Traefik's or CoreDNS's on each node that has one. A user's pod may be behind a NetworkPolicy."""
    ingress = (f"--namespace={traefik.NAMESPACE}", f"--selector=app.kubernetes.io/name={traefik.NAME}")
    return pod_network.targets(
        [*kubectl.get("pods", *ingress), *kubectl.get("pods", SYSTEM, "--selector=k8s-app=kube-dns")]
    )


def between_workers(kubectl: Kubectl, workers: Collection[str]) -> Json:
    """What the workers need to test their pods' traffic: the `pods`, and whether the cluster `has_dns`."""
    found = {} if policies_in_the_way(kubectl) else add_on_pods(kubectl)
    pods = {name: pod for name, pod in found.items() if name in workers}
    return {"pods": pods, "has_dns": bool(kubectl.get("deployment", "coredns", SYSTEM))}


def policies_in_the_way(kubectl: Kubectl) -> list[str]:
    """The NetworkPolicies that may stop the probes on purpose."""
    found, places = network_policies.in_effect(kubectl), ("kube-system", traefik.NAMESPACE)
    return [objects.label(each) for place in places for each in found if each["metadata"]["namespace"] == place]


def unreachable(source: Path, targets: list[Json]) -> dict[str, str]:
    """Each node whose pod does not answer, with why."""
    reasons = commands.in_parallel(partial(_why_unreachable, source), targets, _AT_ONCE)
    return {target["node"]: reason for target, reason in zip(targets, reasons) if reason}


def why_no_dns(source: Path) -> str | None:
    """Ask the server that this node's kubelet gives its pods, for a name that every cluster has."""
    shared = next(iter(documents.read(files.read(kubelet.CONFIGURATION) or "")), {})
    configuration = {**shared, **kubelet.own_fields()}
    if not configuration.get("clusterDNS"):
        raise PortsideError(f"{kubelet.CONFIGURATION} names no clusterDNS.")
    server, name = configuration["clusterDNS"][0], f"kubernetes.default.svc.{configuration.get('clusterDomain')}"
    reason = namespaces.run_in(source, partial(network.why_unresolved, name.rstrip("."), server))
    return (
        reason and f"cannot resolve {name} at {server}: {reason}. Check CoreDNS, its Corefile, and the Services' proxy."
    )


def pause_image() -> str:
    """containerd's pause image, which is the one image that every node has."""
    found = re.search(
        r"""(?m)^\s*sandbox(?:_image)? = ["'](\S+)["']""", commands.run("containerd", "config", "dump").stdout
    )
    if not found:
        raise PortsideError("containerd does not name its pause image.")
    return found[1]


def _why_unreachable(source: Path, target: Json) -> str | None:
    """Why this pod does not answer.

    One that listens on nothing sends a reset, which shows TCP in both directions too.
    """
    for address in target["addresses"]:
        port = target["port"] or _CLOSED_PORT
        ask = network.why_closed if target["port"] else network.why_unreachable
        if reason := namespaces.run_in(source, partial(ask, address, port)):
            return f"{addresses.join_host_port(address, port)}: {reason}"
    return None
