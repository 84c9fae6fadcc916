"""The proxy in the cluster's own pods: given to those that are named, and taken from where kubeadm captured it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.system import files, state
from ..._model.base import urls
from ..._model.base.errors import about
from ..._model.base.values import Json, dig, option
from ..._model.control_plane import components, pod_proxy
from ..._model.control_plane.components import Component
from ..._model.control_plane.static_pod import flags_of
from ..._model.health import health
from ..._model.kube import objects
from ..._model.proxy import no_proxy, proxy
from ..._model.proxy.proxy import ProxySettings
from ..kube import waiting
from ..plan import Options, Plan
from ..proxy import node_proxy

# The settings that each component must have. One that is missing is left alone.
Wanted = Mapping[Component, ProxySettings]
_DEFAULT: Json = {"components": [], "expose_credentials": False, "apiserver_has_its_own": False}


def choose(result: Plan, options: Options, settings: ProxySettings, built_by_us: bool) -> Wanted:
    """Each component's proxy: by the options, or where they are omitted by the stored choice, which this updates."""
    stored = state.load(state.POD_PROXY)
    record = dict(stored or _DEFAULT)
    named = option(options, "proxy_components", components.names)
    if named is not None:
        record.update(components=[each for each in named if each != components.INGRESS], apiserver_has_its_own=False)
    if options["proxy_expose_credentials"] is not None:
        record["expose_credentials"] = options["proxy_expose_credentials"]
    if record["components"]:
        with about("proxy_components"):
            pod_proxy.check_exposure(settings, record["expose_credentials"])
    _store(result, record)
    if named is None and not record["components"] and not built_by_us:
        if any(kubeadm.manifest_value(each.program, r"(?i)name: (\w+_proxy)\b") for each in components.PROXIED):
            result.warnings.append(
                "The control plane's pods have proxy variables that we did not set, and keep them. "
                "Set proxy_components to replace them, or to [] to remove them."
            )
        return {}
    return by_record(record, settings)


def by_record(record: Json | None, settings: ProxySettings) -> Wanted:
    """Each component's proxy, by a stored choice."""
    record = record or _DEFAULT
    managed = components.PROXIED[1:] if record["apiserver_has_its_own"] else components.PROXIED
    return {each: settings if each.name in record["components"] else ProxySettings() for each in managed}


def choose_for_apiserver(result: Plan, options: Options) -> ProxySettings:
    """The API server's own proxy: the options laid over the node's settings.

    Later runs that name no components leave it alone.
    """
    settings = node_proxy.stored().updated(options)
    record = {**(state.load(state.POD_PROXY) or _DEFAULT), "apiserver_has_its_own": True}
    expose = options["proxy_expose_credentials"]
    with about("the API server's proxy"):
        pod_proxy.check_exposure(settings, record["expose_credentials"] if expose is None else expose)
    _store(result, record)
    return settings


def with_cluster_hosts(kubectl: Kubectl, settings: ProxySettings) -> ProxySettings:
    """The settings, with every node and etcd member in no_proxy.

    `kubectl logs` and `exec` break if a kubelet is behind the proxy.
    """
    if not settings.active:
        return settings
    settings = node_proxy.with_cluster(settings, node_proxy.own_cluster_entries(settings))
    pod = kubeadm.apiserver_pod()
    hosts = [urls.parse(url).host for given in flags_of(pod).get("etcd-servers", []) for url in given.split(",")]
    for node in kubectl.get("nodes"):
        hosts += health.internal_addresses(node)
    return node_proxy.with_cluster(
        settings, sorted(host for host in hosts if not no_proxy.bypasses(settings.cluster_no_proxy, host, 0))
    )


def applied(result: Plan, component: Component, pod: Json, settings: ProxySettings, configuration: Json) -> Json:
    """The pod with this proxy. The CA file that it mounts is planned here."""
    pod_proxy.check_declared(configuration, component, settings)
    if file := pod_proxy.ca_file(settings):
        result.file(file, "".join(sorted(settings.ca_certificates)))
    return pod_proxy.applied(pod, settings, pod_proxy.declared(configuration, component))


def remove_unused_ca_files() -> None:
    """Delete the CA files that no manifest mounts, counting those in the records of changes."""
    holders = [*files.matching(kubeadm.MANIFESTS, "*.yaml"), *state.unfinished_changes()]
    for path in files.matching(pod_proxy.CA_FOLDER, "*.crt"):
        if not any(str(path) in (files.read(holder) or "") for holder in (*holders, state.path_of(state.CHECKPOINT))):
            files.remove(path)
    files.prune(pod_proxy.CA_FOLDER)


def _store(result: Plan, record: Json) -> None:
    if record != (state.load(state.POD_PROXY) or _DEFAULT):
        action = partial(state.put, state.POD_PROXY, None if record == _DEFAULT else record)
        result.change("store which pods get the proxy", action)


def converge_kube_proxy(result: Plan, kubectl: Kubectl) -> None:
    """Remove the proxy variables that kubeadm has copied into kube-proxy.

    It talks only to the API server, and its old revisions would keep a password readable.
    """
    found = kubectl.get("daemonsets,controllerrevisions", SYSTEM, "--selector=k8s-app=kube-proxy")
    for item in sorted(found, key=lambda item: item["kind"] != "DaemonSet"):
        containers = dig(item.get("data", item), "spec", "template", "spec", "containers", default=[])
        captured = {
            container["name"]: names
            for container in containers
            if (names := [entry["name"] for entry in container.get("env") or [] if proxy.is_variable(entry["name"])])
        }
        if captured and item["kind"] == "DaemonSet":
            listed = ", ".join(name for names in captured.values() for name in names)
            result.change(f"remove {listed} from {objects.label(item)}", partial(_strip, kubectl, item, captured))
        elif captured:
            delete = partial(kubectl.on, [objects.reference(item)], "delete", "--ignore-not-found")
            result.change(f"delete {objects.label(item)}, which holds captured proxy variables", delete)


def _strip(kubectl: Kubectl, daemon_set: Json, captured: Mapping[str, list[str]]) -> None:
    containers = [
        {"name": container, "env": [{"name": name, "$patch": "delete"} for name in names]}
        for container, names in captured.items()
    ]
    patch = {"spec": {"template": {"spec": {"containers": containers}}}}
    kubectl.patch(patch, "daemonset", daemon_set["metadata"]["name"], SYSTEM, kind="strategic")
    waiting.until_ready(kubectl, [objects.reference(daemon_set)], 300)
