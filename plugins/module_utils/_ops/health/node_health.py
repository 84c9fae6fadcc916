"""The part of the health check that only a node itself can do: its pods' traffic, its DNS, its certificates."""

from __future__ import annotations

from pathlib import Path

from ..._host.health import pod_traffic
from ..._host.kubeadm import kubeadm
from ..._host.node import cni_files
from ..._host.system import commands, namespaces
from ..._model.base.errors import PortsideError, refuse
from ..._model.base.values import Json
from ..._model.health import health, pod_network
from ..plan import Options, Plan
from ..proxy import node_proxy


def plan(options: Options) -> Plan:
    result = Plan(returns={"problems": [], "not_checked": []})

    def obstacle() -> str | None:
        result.returns.update(problems=[], not_checked=[])
        try:
            result.returns["problems"] = _try_traffic(options)
        except PortsideError as error:
            result.returns["not_checked"] = [f"the traffic and DNS of pods on {kubeadm.node_name()}: {error}"]
        return "\n".join(result.returns["problems"])

    def require() -> None:
        commands.wait(obstacle, options["wait_timeout"], interval=1)
        refuse(result.returns["problems"])

    if options["report_problems"]:
        obstacle()
        problems, result.warnings = of_trusted_cas()
        result.returns["problems"] += problems
    else:
        result.not_checked.append("whether this node's pods reach the next node's, and DNS")
        result.then(require)
    return result


def traffic_problems(node: str, source: Path, targets: list[Json], cni: str | None, has_dns: bool) -> list[str]:
    """Send traffic to the target pods and ask DNS, from `source`, the network namespace of a pod."""
    if reasons := pod_traffic.unreachable(source, targets):
        return [pod_network.failure(node, reasons, cni)]  # DNS may fail for the same cause
    reason = pod_traffic.why_no_dns(source) if has_dns else None
    return [f"Pods on {node} {reason}"] if reason else []


def of_trusted_cas() -> tuple[list[str], list[str]]:
    """The problems and the warnings of ca_certificates. One that has expired may have its successor beside it."""
    found = [
        health.certificate(kubeadm.certificate_subject(pem), "portside_ca_certificates", pem)
        for pem in node_proxy.stored().ca_certificates
    ]
    due = [f"On {kubeadm.node_name()}: {health.expiry_sentence(each)}" for each in found if health.is_due(each)]
    return (due, []) if all(each["days_left"] < 0 for each in found) else ([], due)


def _try_traffic(options: Options) -> list[str]:
    if options["targets"] is None:
        return []
    source = namespaces.of_address(options["source"]) if options["source"] else None
    if source is None:
        raise PortsideError("it has no pod of ours to send from, so they were tried only from a control plane.")
    return traffic_problems(kubeadm.node_name(), source, options["targets"], cni_files.known(), options["has_dns"])
