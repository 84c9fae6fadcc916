"""What follows from the settings together, with no host contacted."""

from __future__ import annotations

from collections.abc import Iterable

from ..module_utils._model import (
    addresses,
    components,
    containerd_config,
    flags,
    intent,
    kubelet_rules,
    no_proxy,
    overrides,
    pod_proxy,
    values,
)
from ..module_utils._model.components import APISERVER
from ..module_utils._model.kubeadm_config import CLUSTER, KUBE_PROXY, KUBELET
from ..module_utils._model.proxy import ProxySettings
from ..module_utils._model.values import Json
from . import fetching, networking, settings
from .inventory import Inventory, Problems
from .settings import PREFIX

DOCUMENTS = {"cluster_config": CLUSTER, "kubelet_config": KUBELET, "kube_proxy_config": KUBE_PROXY}


def check(inventory: Inventory) -> list[str]:
    """Refuse settings that contradict each other. Returns warnings."""
    cluster, problems = inventory.cluster, Problems()
    warnings: list[str] = []
    with problems.catching():
        _follow_flags(inventory)
        asked = request(cluster)
        known = kubelet_rules.known_overrides(asked.configuration.tree)
        warnings += asked.warnings() + overrides.judged(known, cluster["on_override"], PREFIX)
        fetching.pulled(cluster, is_control_plane=True)
    networking.check(inventory, problems, warnings)

    for host, own in inventory.hosts.items():
        with problems.catching(PREFIX, host):
            needed = cluster_no_proxy(cluster, own, cluster["node_cidrs"])
            way_out = ProxySettings().updated({**own, "cluster_no_proxy": needed})
            if host == inventory.control_plane:
                _check_proxied_pods(cluster, way_out, problems, warnings)
        if own["registry_mirrors"]:
            with problems.catching(PREFIX, host):
                containerd_config.check_hosts_folder(own["containerd_config"])
        with problems.catching(f"{PREFIX}containerd_config: ", host):
            containerd_config.render(own["containerd_config"])
    problems.raise_any()

    for has, lacks, effect in (("http", "https", "Downloads and image pulls"), ("https", "http", "Package installs")):
        if any(own[f"{has}_proxy"] and not own[f"{lacks}_proxy"] for own in inventory.hosts.values()):
            warnings.append(f"{PREFIX}{has}_proxy is set and {PREFIX}{lacks}_proxy is not. {effect} will go direct.")
    return warnings + fetching.unused(cluster, inventory.hosts)


def _follow_flags(inventory: Inventory) -> None:
    """A flag that stands for a setting takes the place of that setting's default."""
    cluster = inventory.cluster
    chosen = {name: value for name, value in cluster.items() if name in inventory.given}
    cluster.update(intent.implied({each: cluster[each.args_option] for each in components.ALL}, chosen))
    if "node_port_range" not in chosen:
        written = request({**cluster, "node_port_range": None}).flags(APISERVER)
        cluster["node_port_range"] = written.get(flags.NODE_PORT_RANGE, [networking.default_range(cluster)])[0]


def _check_proxied_pods(cluster: Json, way_out: ProxySettings, problems: Problems, warnings: list[str]) -> None:
    named = [each for each in components.PROXIED if each.name in cluster["proxy_components"]]
    if named and not way_out.active:
        warnings.append(f"{PREFIX}proxy_components is set, but the control plane has no proxy to give them.")
    for component in named:
        with problems.catching(f"{PREFIX}proxy_components: "):
            pod_proxy.check_exposure(way_out, cluster["proxy_expose_credentials"], PREFIX)
            pod_proxy.check_declared(cluster["cluster_config"], component, way_out)


def kubeadm_documents(cluster: Json) -> list[Json]:
    given = {kind: cluster[name] for name, kind in DOCUMENTS.items()}
    given[CLUSTER] = fetching.cluster_config(cluster)
    if cluster["swap"] == "allow":
        given[KUBELET] = values.merged({"failSwapOn": False}, given[KUBELET])
    return [{"kind": kind, **document} for kind, document in given.items() if document]


def request(cluster: Json, node: Json | None = None) -> intent.Intent:
    """What kubeadm_init will be asked for."""
    extra = {"config": kubeadm_documents(cluster), "corefile": cluster["corefile"] or ""}
    return intent.read({**cluster, **(node or {}), **extra})


def cluster_no_proxy(cluster: Json, own: Json, networks: Iterable[str], api_addresses: Iterable[str] = ()) -> list[str]:
    """`own` may still lack the node's name and address."""
    endpoint = cluster["control_plane_endpoint"]
    known = filter(addresses.as_address, addresses.by_family(own["node_address"]).values())
    return no_proxy.for_cluster(
        domain=cluster["cluster_domain"],
        networks=[cluster["pod_cidr"], cluster["service_cidr"], *networks],
        hosts=[own["node_name"], *known, endpoint and addresses.split_host_port(endpoint)[0], *api_addresses],
    )


def shown(inventory: Inventory) -> Json:
    cluster = dict(inventory.cluster)
    primary = next(iter(addresses.by_family(cluster["service_cidr"])))
    address = addresses.by_family(inventory.hosts[inventory.control_plane]["node_address"]).get(primary, "")
    if not cluster["control_plane_endpoint"] and addresses.as_address(address):
        cluster["control_plane_endpoint"] = addresses.join_host_port(address, addresses.API_PORT)
    hosts = {
        host: {
            **settings.shown(own),
            "no_proxy": no_proxy.combine(own["no_proxy"], cluster_no_proxy(cluster, own, cluster["node_cidrs"])),
        }
        for host, own in inventory.hosts.items()
    }
    return {"cluster": settings.shown(cluster), "hosts": hosts}
