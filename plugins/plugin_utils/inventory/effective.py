"""Check the settings against each other, and derive values from them. No host is contacted."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._model.base import addresses, errors, values
from ...module_utils._model.base.errors import PREFIX, about, as_variables, refuse
from ...module_utils._model.base.values import Json
from ...module_utils._model.control_plane import components, encryption, flags, pod_proxy
from ...module_utils._model.control_plane.components import APISERVER
from ...module_utils._model.control_plane.flags import Flags
from ...module_utils._model.kubeadm import contradictions, corefile, intent, kubeadm_config, overrides
from ...module_utils._model.kubeadm.kubeadm_config import CLUSTER, KUBELET
from ...module_utils._model.node import containerd_config, kubelet_rules
from ...module_utils._model.proxy import mirrors, no_proxy
from ...module_utils._model.proxy.proxy import ProxySettings
from ...module_utils._model.releases import version_checks
from . import fetching, hardening
from .checks import addressing, control_plane_checks, manifest_checks, networking, policy_checks, pools
from .inventory import Inventory
from .problems import Problems

_FOR_DIAGNOSIS = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "no_proxy", "ca_certificates"),
    *("download_mirrors", "registry_mirrors", "node_name", "node_address", "control_plane_endpoint"),
    *("kubernetes_version", "versions", "checksums", "containerd", "service_cidr", "allow_irreversible"),
    "offline_bundle",
)
DOCUMENTS = {name: kind for kind, name in errors.DOCUMENTS.items()}
_HTTP, _HTTPS = f"{PREFIX}http_proxy", f"{PREFIX}https_proxy"
# The per-host settings that _check_hosts reads.
_PROXY_AND_RUNTIME = (
    *("http_proxy", "https_proxy", "proxy_username", "proxy_password", "no_proxy"),
    *("registry_mirrors", "download_mirrors", "containerd", "containerd_config"),
)


@as_variables()
def check(inventory: Inventory) -> None:
    """Add the settings' contradictions to the inventory's problems, and fill in what the profile and flags imply."""
    cluster, problems = inventory.cluster, inventory.problems
    hardening.apply(inventory)
    # A version that could not be read has a stand-in, which must not be held against the other settings.
    unknown = {"kubernetes_version": None} if problems.is_unread("kubernetes_version") else {}
    listed = {each: cluster[each.args_option] for each in components.ALL}
    tree = {kind: kubeadm_config.body(cluster[name]) for name, kind in DOCUMENTS.items()}
    tree[KUBELET] = {**({"failSwapOn": False} if cluster["swap"] == "allow" else {}), **tree[KUBELET]}
    tree[CLUSTER]["kubernetesVersion"] = None if unknown else cluster["kubernetes_version"]
    with problems.catching():
        _follow_aliases(inventory, unknown)
    with problems.catching():
        asked = init_request(cluster, unknown)
        listed, tree = {each: asked.flags(each) for each in components.ALL}, asked.configuration.tree
    if cluster["swap"] == "allow" and cluster["kubelet_config"].get("failSwapOn"):
        problems.add(f"{PREFIX}swap is allow, and {PREFIX}kubelet_config has failSwapOn: true. Remove that field.")
    with problems.catching():
        encrypted = {encryption.FLAG: [encryption.FILE]} if cluster["encrypt_secrets"] else {}
        every_flag = {**listed, APISERVER: {**listed[APISERVER], **encrypted}}
        problems.extend(contradictions.problems(every_flag, tree, has_all_flags=True), intent.warnings(listed, tree))
        known = kubelet_rules.known_overrides({**tree, "Corefile": cluster["corefile"]})
        problems.extend(warnings=overrides.warn_or_refuse(known, cluster["on_override"]))
    if not unknown:
        with problems.catching():
            fetching.node_images(cluster, is_control_plane=True)
        is_upstream = any(own["containerd"] == "upstream" for own in inventory.hosts.values())
        old = version_checks.containerd_warning(cluster["kubernetes_version"], cluster["versions"]["containerd"])
        if old and is_upstream and not problems.is_unread("containerd"):
            problems.warn(f"{PREFIX}versions: {old}")
    addressing.check(inventory, listed[components.CONTROLLER_MANAGER])
    networking.check(inventory)
    with problems.catching():
        control_plane_checks.check(inventory, listed)
    manifest_checks.check(inventory)
    policy_checks.check(inventory)
    pools.check(inventory, tree)
    if cluster["corefile"]:
        domain = cluster["kubelet_config"].get("clusterDomain") or cluster["cluster_domain"]
        for sentence, is_refused in corefile.findings(cluster["corefile"], domain):
            (problems.add if is_refused else problems.warn)(f"{PREFIX}corefile: {sentence}")
    if cluster["proxy_expose_credentials"] and not set(cluster["proxy_components"]) - {components.INGRESS}:
        problems.warn(f"{PREFIX}proxy_expose_credentials is not used without a static pod in {PREFIX}proxy_components.")
    if components.INGRESS in cluster["proxy_components"] and cluster["ingress"] != components.INGRESS:
        problems.warn(
            f"{PREFIX}proxy_components has {components.INGRESS}, and {PREFIX}ingress is {cluster['ingress']}."
        )
    _check_hosts(inventory, listed[APISERVER])
    problems.extend(warnings=fetching.unused(cluster, inventory.hosts))


def _check_hosts(inventory: Inventory, apiserver: Flags) -> None:
    """Check each host's proxy and containerd settings. Hosts that share them are checked once."""
    cluster, problems = inventory.cluster, inventory.problems
    alike: dict[tuple[int, ...], list[str]] = {}
    for host, own in inventory.hosts.items():
        alike.setdefault(
            (host in inventory.control_planes, *(id(own[name]) for name in _PROXY_AND_RUNTIME)), []
        ).append(host)
    for (is_control_plane, *_), hosts in alike.items():
        own, found = inventory.hosts[hosts[0]], Problems()
        with found.catching():
            needed = cluster_no_proxy(cluster, own, cluster["node_cidrs"])
            proxies = ProxySettings().updated({**own, "cluster_no_proxy": needed})
            if is_control_plane:
                _check_proxied_pods(cluster, proxies, problems)
                problems.extend(warnings=control_plane_checks.unproxied_servers(cluster, apiserver, proxies))
        for name in ("registry_mirrors", "download_mirrors"):
            found.extend(warnings=(f"{PREFIX}{name}: {each}" for each in mirrors.in_clear(own[name])))
        for warning in mirrors.without_api_root(own["registry_mirrors"]):
            found.warn(f"{PREFIX}registry_mirrors: {warning}")
        if own["registry_mirrors"]:
            with found.catching():
                containerd_config.check_hosts_folder(own["containerd_config"])
        with found.catching(f"{PREFIX}containerd_config: "):
            containerd_config.render(extra := own["containerd_config"])
            is_ours = own["containerd"] != "existing"
            refuse(containerd_config.problems(extra, is_ours or bool(own["registry_mirrors"])))
            refuse(containerd_config.unknown_runtime(extra) if is_ours else ())
        is_upstream = own["containerd"] == "upstream" and not problems.is_unread("containerd")
        release = cluster["versions"]["containerd"] if is_upstream else None
        driver = cluster["kubelet_config"].get("cgroupDriver") or "systemd"
        found.extend(warnings=containerd_config.mismatches(release, own["containerd_config"], driver))
        if own["http_proxy"] and not own["https_proxy"]:
            found.warn(f"{_HTTP} is set and {_HTTPS} is not. Downloads and image pulls will go direct.")
        if own["https_proxy"] and not own["http_proxy"]:
            found.warn(f"{_HTTPS} is set and {_HTTP} is not. Package installs will go direct.")
        problems.take(found, hosts)
    has_proxy = any(own["http_proxy"] or own["https_proxy"] for own in inventory.hosts.values())
    if not has_proxy and inventory.given & {"proxy_username", "proxy_password"}:
        problems.warn(f"The proxy's credentials are not used without {_HTTP} or {_HTTPS}.")


def _follow_aliases(inventory: Inventory, unknown: Json) -> None:
    """Replace a setting's default by the field or the flag that stands for it, such as networking.podSubnet."""
    cluster = inventory.cluster
    for name, ((kind, *path), parse) in kubeadm_config.INIT_FIELDS.items():
        written = values.dig(cluster["cluster_config"], *path) if kind == CLUSTER else None
        if written and name not in {*inventory.given, "kubernetes_version"}:
            with about(f"{PREFIX}cluster_config.{'.'.join(path)}"):
                cluster[name] = parse(written)
    chosen = {name: value for name, value in cluster.items() if name in inventory.given}
    cluster.update(intent.implied({each: cluster[each.args_option] for each in components.ALL}, chosen))
    if "node_port_range" not in chosen:
        cluster["node_port_range"] = networking.default_range(cluster)
        written = init_request({**cluster, "node_port_range": None}, unknown).flags(APISERVER)
        cluster["node_port_range"] = written.get(flags.NODE_PORT_RANGE, [cluster["node_port_range"]])[0]


def _check_proxied_pods(cluster: Json, proxies: ProxySettings, problems: Problems) -> None:
    """Check that the pods in proxy_components can be given the control plane's proxy."""
    named = [each for each in components.PROXIED if each.name in cluster["proxy_components"]]
    if cluster["proxy_components"] and not proxies.active:
        problems.warn(f"{PREFIX}proxy_components is set, but the control plane has no proxy to give them.")
    for component in named:
        with problems.catching(f"{PREFIX}proxy_components: "):
            pod_proxy.check_exposure(proxies, cluster["proxy_expose_credentials"])
            pod_proxy.check_declared(cluster["cluster_config"], component, proxies)


def kubeadm_documents(cluster: Json) -> list[Json]:
    """The user's kubeadm documents, with the fields that the settings `images` and `swap` add."""
    given = {kind: cluster[name] for name, kind in DOCUMENTS.items()}
    given[CLUSTER] = fetching.cluster_config(cluster)
    if cluster["swap"] == "allow":
        given[KUBELET] = values.merged({"failSwapOn": False}, given[KUBELET])
    return [{"kind": kind, **document} for kind, document in given.items() if document]


def init_request(cluster: Json, node: Json | None = None) -> intent.Intent:
    """The settings as kubeadm_init will read them. `node` adds or replaces options."""
    extra = {"config": kubeadm_documents(cluster), "corefile": cluster["corefile"] or ""}
    return intent.read({**cluster, **(node or {}), **extra})


def api_hosts(cluster: Json) -> list[str]:
    """The host of the control plane endpoint and the floating address, as far as they are set."""
    endpoint = cluster["control_plane_endpoint"]
    return list(filter(None, [endpoint and addresses.split_host_port(endpoint)[0], cluster["control_plane_vip"]]))


def cluster_no_proxy(cluster: Json, own: Json, networks: Iterable[str], api_addresses: Iterable[str] = ()) -> list[str]:
    """The no_proxy entries that the cluster needs on one host. `own` may still lack its name and address."""
    known = filter(addresses.as_address, addresses.by_family(own["node_address"]).values())
    return no_proxy.for_cluster(
        domain=cluster["cluster_domain"],
        networks=[cluster["pod_cidr"], cluster["service_cidr"], *networks],
        hosts=[own["node_name"], *known, *api_hosts(cluster), *api_addresses],
    )


def diagnose_options(given: Json, is_control_plane: bool) -> Json:
    """The option `wanted` of node_diagnose. `given` has all settings, as the host's variables have them."""
    return {
        **{name: given[name] for name in _FOR_DIAGNOSIS},
        "cluster_no_proxy": cluster_no_proxy(given, given, given["node_cidrs"]),
        "has_registry_config": containerd_config.has_registry_settings(given["containerd_config"]),
        "images": fetching.node_images(given, is_control_plane),
        "urls": fetching.manifest_urls(given) if is_control_plane else [],
        "charts": fetching.chart_sources(given) if is_control_plane else [],
    }
