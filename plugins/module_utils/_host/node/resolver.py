"""The name servers that the kubelet would give to pods on this host."""

from __future__ import annotations

from ..._model.node import pod_resolver
from ..system import files, network, systemd


def replacement(node_address: str) -> str | None:
    """A resolv.conf for pods, or None if the kubelet's own will do."""
    return pod_resolver.replacement(_kubelets_text(), _hosts_text(), node_address)


def answers_only_on_loopback(node_address: str) -> bool:
    """Whether the host's one resolver is out of the pods' reach. The control plane's pods would lose it with ours."""
    own = _kubelets_text()
    if pod_resolver.reachable(own) or pod_resolver.reachable(_hosts_text()):
        return False
    return any(map(_answers, pod_resolver.servers(own) or ["127.0.0.1"])) and not _answers(node_address)


def _answers(server: str) -> bool:
    return (network.why_unresolved("localhost", server) or network.ANSWERS).startswith(network.ANSWERS)


def _hosts_text() -> str:
    return files.read(pod_resolver.HOSTS_OWN) or ""


def _kubelets_text() -> str:
    """kubeadm chooses between the two files in this way."""
    has_resolved = files.exists(pod_resolver.OF_RESOLVED) and systemd.is_active("systemd-resolved.service")
    return (files.read(pod_resolver.OF_RESOLVED) or "") if has_resolved else _hosts_text()
