"""Try what a cluster is for: a write, the kubelets, the pods' traffic, DNS and the public ports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from ..._addons.traefik import manifest as traefik
from ..._addons.traefik import options as ingress
from ..._host.health import pod_traffic
from ..._host.kube import network_policies
from ..._host.kube.kubectl import parse
from ..._host.node import cni_files, kubelet
from ..._host.proxy import web
from ..._host.system import commands, namespaces, timeouts
from ..._model.base import addresses
from ..._model.base.errors import SITE, PortsideError
from ..._model.base.values import Json, dig, digest
from ..._model.control_plane import floating
from ..._model.health import health, pod_network
from ..kube import evidence
from . import node_health
from .cluster_reading import Reading

# The cluster has said no on purpose, which is no sign of sickness.
_DENIED = re.compile(r"\(Forbidden\)|denied the request|denied request")
_FLOATING_ADVICE = (
    f"It floats between the nodes whose Traefik is ready. See `journalctl -u {floating.INGRESS.unit}` there."
)
_CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"


def run(cluster: Reading, ports: Mapping[str, int], may_write: bool) -> None:
    """Add the probes' findings to what cluster_health.read has read. `ports` has the public ports by scheme."""
    if not cluster.nodes:
        return
    takes_writes = may_write and _try_a_write(cluster)
    if not may_write:
        cluster.not_checked.append("a write: it is tried only with write_probes")
    _try_kubelets(cluster)
    earlier = len(cluster.problems)
    with cluster.reading("the pods' traffic and DNS"):
        _try_pods(cluster, takes_writes)
    _try_ports(cluster, ports, has_pod_network=len(cluster.problems) == earlier)


def _try_a_write(cluster: Reading) -> bool:
    name = f"portside-probe-{digest(cluster.own_node or '', 10)}"
    item = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    answer = cluster.kubectl.on([item], "create", f"--raw={_CONFIG_MAPS}", check=False, timeout=45)
    if answer.ok or "(AlreadyExists)" in answer.stderr:  # left by a run that was killed
        answer = cluster.kubectl.run("delete", f"--raw={_CONFIG_MAPS}/{name}", check=False, timeout=45)
    if answer.ok or "(NotFound)" in answer.stderr:
        return True
    if _DENIED.search(answer.stderr):
        cluster.not_checked.append(f"a write: {answer.tail(1)}")
    else:
        cluster.problems.append(f"The cluster does not take a new ConfigMap: {answer.tail(1)}")
    return False


def _try_kubelets(cluster: Reading) -> None:
    nodes = cluster.ready_nodes()
    names = [name for name, node in nodes.items() if dig(node, "status", "addresses")]
    cluster.not_checked += [f"the kubelet on {name}: its Node has no address" for name in nodes if name not in names]
    for name, reason in kubelet.unreachable(cluster.kubectl, names).items():
        if "(Forbidden)" in reason and "cannot get resource" in reason:
            cluster.not_checked.append(f"the kubelet on {name}: {reason}")
        else:
            cluster.problems.append(
                f"The API server cannot reach the kubelet on {name}, so `kubectl logs` and `exec` fail there: {reason}"
            )


def _try_pods(cluster: Reading, may_write: bool) -> None:
    """Send traffic from a pod of this node to one of each other node, and ask DNS.

    The cost so grows with the nodes, and not with their pairs.
    """
    own, nodes = cluster.own_node, set(cluster.ready_nodes())
    if own is None or own not in cluster.nodes or not cni_files.paths():
        raise PortsideError("only root on a node that has a pod network can try them.")
    found = pod_traffic.add_on_pods(cluster.kubectl)
    lacking = sorted({own, *nodes} - found.keys())
    with _probe_pods(cluster, lacking if may_write else []) as made:
        targets = {**found, **made}
        if not may_write and lacking:
            cluster.not_checked.append(f"the pods' traffic on {', '.join(lacking)}: that needs a new pod there")
        source = namespaces.of_address(targets[own]["addresses"][0]) if own in targets else None
        if source is None:
            raise PortsideError(f"there is no pod on {own} that this user can send from.")
        others = [targets[name] for name in sorted(nodes - {own}) if name in targets]
        has_dns = bool(cluster.workload("coredns"))
        problems = node_health.traffic_problems(own, source, others, cluster.cni, has_dns)
    if problems and (policies := pod_traffic.policies_in_the_way(cluster.kubectl)):
        cluster.warnings += problems
        raise PortsideError(f"the probes fail, but {policies[0]} may stop them on purpose.")
    cluster.problems += problems
    if not has_dns:
        cluster.not_checked.append("DNS: the cluster has no CoreDNS")


@contextmanager
def _probe_pods(cluster: Reading, nodes: list[str]) -> Iterator[dict[str, Json]]:
    """Run a pod on each of these nodes for as long as the block lasts."""
    if not nodes:
        yield {}
        return
    kubectl, image = cluster.kubectl, pod_traffic.pause_image()
    pods = [
        pod_network.probe_pod(f"portside-probe-{digest(f'{cluster.own_node} {node}', 10)}", node, image)
        for node in nodes
    ]
    live: list[Json] = []

    def starting() -> list[Json]:
        live[:] = parse(kubectl.lookup(pods))
        return [pod for pod in live if pod["status"]["phase"] != "Failed" and not pod_network.targets([pod])]

    with kubectl.temporary(pods, "--force"):
        commands.wait(lambda: "starting" if starting() else None, health.CATCH_UP_SECONDS, interval=0.2)
        for pod in starting():
            said, waited = " ".join(evidence.about(kubectl, [pod])), timeouts.scaled(health.CATCH_UP_SECONDS)
            cluster.problems.append(
                f"A new pod does not start on {pod['spec']['nodeName']} in {waited} s. {said}".strip()
            )
        for pod in (each for each in live if each["status"]["phase"] == "Failed"):  # as on a node that is full
            cluster.not_checked.append(
                f"the pods' traffic on {pod['spec']['nodeName']}: {pod['status'].get('message')}"
            )
        yield pod_network.targets(live)


def _try_ports(cluster: Reading, ports: Mapping[str, int], has_pod_network: bool) -> None:
    controller = cluster.workload(traefik.NAME)
    selector = dig(controller, "spec", "template", "spec", "nodeSelector", default={})
    if not ports:
        cluster.not_checked.append("the public ports: none was named")
        return
    if not ingress.selected(cluster.nodes.values(), selector):
        cluster.problems.append(str(ingress.no_node_matches(selector)))
    asked = [
        (node["metadata"]["name"], port, f"{scheme}://{addresses.join_host_port(address, port)}/")
        for node in ingress.selected(cluster.ready_nodes().values(), selector)
        for scheme, port in ports.items()
        for address in health.internal_addresses(node)
    ]

    if vip := dig(controller, "metadata", "annotations", traefik.VIP):
        urls = {port: f"{scheme}://{addresses.join_host_port(vip, port)}/" for scheme, port in ports.items()}
        asked = [(vip, port, url) for port, url in urls.items()] + asked

    with ThreadPoolExecutor(kubelet.ASKED_AT_ONCE) as pool:
        answers = [pool.submit(web.status, url) for *_, url in asked]
        silent = [url for (*_, url), answer in zip(asked, answers) if answer.exception()]
        # An Ingress for every host name passes the request on to a pod, which a policy may shield on purpose.
        again = silent if silent and _has_enforced_policies(cluster) else []
        of_ingress = {url: pool.submit(web.status, url, of_server=True) for url in again}
    for (name, port, url), answer in zip(asked, answers):
        try:
            cluster.answers[url] = answer.result()
        except PortsideError as error:
            if url in of_ingress and not of_ingress[url].exception():
                cluster.warnings.append(
                    f"The ingress answers on port {port}, but its app for {url} does not. "
                    f"Check that your NetworkPolicies let the namespace {traefik.NAMESPACE} reach that app."
                )
            elif has_pod_network:
                advice = (
                    _FLOATING_ADVICE if name == vip else _advice(controller, port, bool(cluster.workload("kube-proxy")))
                )
                advice = _blocking_policy(cluster) or advice
                cluster.problems.append(f"Port {port} of {name} does not answer: {error}\n{advice}")
            else:  # the ingress waits for a pod that it cannot reach
                cluster.not_checked.append(f"{url}: it does not answer while the pods' traffic fails")


def _has_enforced_policies(cluster: Reading) -> bool:
    with suppress(PortsideError):
        return bool(network_policies.in_effect(cluster.kubectl))
    return False


def _blocking_policy(cluster: Reading) -> str | None:
    with suppress(PortsideError):
        for name in pod_traffic.policies_in_the_way(cluster.kubectl):
            if f" {traefik.NAMESPACE}/" in name:
                return f"Check that {name} lets the nodes reach the ingress, and that no firewall drops the port."
    return None


def _advice(controller: Json, port: int, has_kube_proxy: bool) -> str:
    if not controller:
        return f"The cluster has no ingress of ours. {SITE} installs it."
    if port not in traefik.host_ports(controller):
        return "Check that no firewall drops it, and that kube-proxy, or what replaces it, runs there."
    if not has_kube_proxy:
        return "Check that no firewall drops it, and that what replaces kube-proxy maps host ports (docs/add-ons.md)."
    if unmapped := cni_files.without_port_mapping():
        return (
            f"The CNI has no port mapping, so it ignores the ingress's hostPort: {unmapped} lacks the portmap plugin. "
            "Add that, as Cilium's cni.chainingMode does, or set portside_ingress_mode: node_port."
        )
    return "Check that no firewall drops it, and that the CNI there maps host ports with the portmap plugin."
