"""The ingress's public ports against what the cluster has."""

from __future__ import annotations

from ..._host.kube.kubectl import Kubectl, parse
from ..._model.base.errors import PortsideError
from ..._model.base.values import dig
from ..._model.kube import objects
from ..._model.ports import placeholders, service_ports
from ..._ops.plan import Plan
from . import options as ingress
from .description import NAMESPACE, TRAEFIK
from .settings import HOST_PORT, Settings

_HOST_PORTS = (
    "--output=jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {.spec.nodeName}"
    '{range .spec.containers[*].ports[*]}{" "}{.hostPort}/{.protocol}{end}{"\\n"}{end}'
)


def check_free(kubectl: Kubectl, settings: Settings) -> None:
    """Refuse a public port that a Service has as a node port, or a pod as a host port.

    The node port would take our traffic, and the scheduler would evict the pod.
    """
    public = {
        f"{number}/{'UDP' if name in settings.of_udp else 'TCP'}": number for name, number in settings.public.items()
    }
    holders = {
        number: f"Service {service_ports.name(service)} has it as a node port"
        for service in kubectl.services()
        if service_ports.name(service) != f"{NAMESPACE}/{TRAEFIK.name}" and not placeholders.is_one(service)
        for number in service_ports.numbers(service)
    }
    selector = settings.node_selector if settings.mode == HOST_PORT else {}
    nodes = {node["metadata"]["name"] for node in ingress.selected(kubectl.get("nodes"), selector)}
    running = f"--field-selector=status.phase!=Succeeded,status.phase!=Failed,metadata.namespace!={NAMESPACE}"
    for row in kubectl.run("get", "pods", "--all-namespaces", running, _HOST_PORTS).stdout.splitlines():
        pod, node, *entries = row.split(" ")
        for entry in (each for each in entries if node in nodes and each in public):
            holders[public[entry]] = f"Pod {pod} has it as a host port on {node}"
    if taken := set(public.values()) & set(holders):
        raise PortsideError(f"the ingress cannot have port {min(taken)}: {holders[min(taken)]}. Move one of them.")


def warn_of_services(result: Plan, kubectl: Kubectl, settings: Settings) -> None:
    """Warn of each port that leads nowhere. Its Service may be somebody else's to make, so that is no failure."""
    asked = [objects.named("v1", "Service", each.service, each.namespace) for each in settings.services]
    for each, service in zip(settings.services, objects.pair(asked, parse(kubectl.lookup(asked)))):
        # A headless Service's name leads to its pods, and so to their own ports.
        key = "targetPort" if dig(service, "spec", "clusterIP") == "None" else "port"
        offered = [f"{port[key]}/{port['protocol'].lower()}" for port in dig(service, "spec", "ports", default=[])]
        start = f"The ingress's port {each.port}/{each.protocol} leads nowhere:"
        name, wanted = f"{each.namespace}/{each.service}", f"{each.service_port}/{each.protocol}"
        if service is None:
            result.warnings.append(f"{start} there is no Service {name}.")
        elif offered and wanted not in offered and all(port[0].isdigit() for port in offered):
            result.warnings.append(f"{start} the Service {name} has no {key} {wanted}. It has {', '.join(offered)}.")
