"""The options that the plan implies for each module of site.yml."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._addons.traefik import manifest as traefik
from ...module_utils._model.base import masking
from ...module_utils._model.base.errors import PortsideError, refuse
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.control_plane import components
from ...module_utils._model.health import pod_network
from ...modules import (
    cluster_nodes,
    cluster_verify,
    cni_bridge,
    cni_calico,
    cni_flannel,
    cni_manifests,
    control_plane_vip,
    gateway_api,
    ingress_traefik,
    join_credentials,
    kube_apply,
    kubeadm_init,
    kubeadm_join,
    kubelet_certificates,
    kubelet_config,
    node_diagnose,
    node_health,
    node_marks,
    node_prepare,
    node_proxy,
    node_rollback,
    restore_check,
)
from ..inventory import effective, fetching, inventory, manifests, settings, shape
from ..inventory.variables import plain
from ..support import wanted


@dataclass(frozen=True)
class Scene:
    """One host of a plan. The plan masks secrets, so those come from the variables."""

    host: str
    variables: Json
    reader: inventory.Reader

    @property
    def plan(self) -> Json:
        return self.variables["k8s_plan"]  # type: ignore[no-any-return]

    @property
    def cluster(self) -> Json:
        return self.plan["cluster"]  # type: ignore[no-any-return]

    @property
    def own(self) -> Json:
        return self.plan["hosts"][self.host]  # type: ignore[no-any-return]

    @property
    def is_control_plane(self) -> bool:
        return self.host in self.variables["groups"][shape.CONTROL_PLANE]

    @property
    def hosts_in_play(self) -> list[Json]:
        """Without those that have failed since the plan."""
        return [self.plan["hosts"][host] for host in self.variables["ansible_play_hosts"]]

    def setting(self, name: str) -> Any:
        return inventory.for_module(self.variables, self.reader, name)

    def unmasked(self, name: str) -> Any:
        """A cluster-wide setting as the plan has it, but with its secrets."""
        planned = plain(self.cluster[name])
        if not masking.is_masked(planned):
            return planned
        value = self.setting(name)
        if settings.shown({name: value})[name] != planned:
            raise PortsideError(
                f"{settings.PREFIX}{name} holds a secret, and this task sees another value than the plan did. "
                "Set it in the inventory or for the whole play."
            )
        return value

    def kubeadm_documents(self) -> list[Json]:
        """kubeadm's documents, with their secrets."""
        documents = {name: self.unmasked(name) for name in effective.DOCUMENTS}
        return effective.kubeadm_documents({**plain(self.cluster), **documents})

    def kubelet_fields(self, masked: Json) -> Json:
        """Fields of the kubelet's configuration from the plan or from a result, with their secrets."""
        return dict(masking.restored(plain(masked), self.unmasked("kubelet_config")))


def complete(module: str, scene: Scene, given: Json, checkpoint: bool = False) -> Json:
    """With the module's defaults, as that module would get them."""
    declared, make = _MODULES[module]
    options = {name: value for name, value in plain(make(scene, given)).items() if value is not None}
    checked = ArgumentSpecValidator(declared).validate({**options, **({"checkpoint": True} if checkpoint else {})})
    refuse(checked.error_messages)
    return dict(checked.validated_parameters)


def images(module: str, scene: Scene) -> list[str]:
    """On the first control plane, kubeadm init need not wait for those of the add-ons."""
    found = scene.plan["images"]
    if module == "kubeadm_init":
        return list(found["add_ons"])
    later = found["add_ons"] if scene.host == scene.plan["control_plane"] else []
    return [each for each in found["control_plane" if scene.is_control_plane else "worker"] if each not in later]


def _some(source: Mapping[str, Any], *names: str) -> Json:
    return {name: source[name] for name in names}


def _public_ports(cluster: Json) -> Json:
    if cluster["ingress"] == "none":
        return {}
    return {"http_port": cluster["ingress_http_port"], "https_port": cluster["ingress_https_port"]}


def _node_diagnose(scene: Scene, _: Json) -> Json:
    needs = wanted.of(inventory.read_host(scene.variables, scene.reader), scene.is_control_plane)
    return {"quick": True, "cluster_no_proxy": scene.own["cluster_no_proxy"], "wanted": needs}


def _node_proxy(scene: Scene, _: Json) -> Json:
    secret = ("http_proxy", "https_proxy", "proxy_username", "proxy_password", "ca_certificates", "download_mirrors")
    plain_options = {**_some(scene.own, "no_proxy", "cluster_no_proxy"), **_some(scene.cluster, "allow_irreversible")}
    return {**plain_options, **{name: scene.setting(name) for name in secret}}


def _node_prepare(scene: Scene, _: Json) -> Json:
    plan, cluster = scene.plan, scene.cluster
    return {
        **_some(cluster, "kubernetes_version", "versions", "swap", "node_port_range", "firewall"),
        **_some(scene.own, "checksums", "containerd", "node_name", "node_address"),
        **{name: scene.setting(name) for name in ("registry_mirrors", "containerd_config")},
        "extra_packages": [*plan["packages"], *scene.own["packages"]],
        "image_repository": plan["image_repository"],
        "pause_image": cluster["images"].get("pause"),
        "firewall_for": {
            **_some(plan, "node_networks", "reserved_ports"),
            **_some(cluster, "pod_cidr", "cni", "control_plane_vip"),
            # Under --limit, the plan may lack the networks of the nodes that it does not see.
            "exclusive": bool(cluster["node_cidrs"]) or len(plan["hosts"]) == len(plan["inventory_hosts"]),
            "control_plane": scene.is_control_plane,
            "public_ports": list(_public_ports(cluster).values()),
            **({"kubelet_port": cluster["kubelet_config"]["port"]} if "port" in cluster["kubelet_config"] else {}),
        },
    }


def _control_plane_vip(scene: Scene, _: Json) -> Json:
    address = scene.cluster["control_plane_vip"]
    return {"state": "present" if address else "absent", "address": address, "node_address": scene.own["node_address"]}


def _kubeadm_init(scene: Scene, given: Json) -> Json:
    plan, cluster = scene.plan, scene.cluster
    return {
        **_some(cluster, "kubernetes_version", "pod_cidr", "service_cidr", "cluster_name", "cluster_domain"),
        **{each.args_option: scene.unmasked(each.args_option) for each in components.ALL},
        **_some(cluster, "apiserver_args_exclusive", "apiserver_volumes", "cert_sans", "node_port_range"),
        **_some(cluster, "on_override", "allow_irreversible", "proxy_expose_credentials"),
        **_some(scene.own, "schedulable", "node_name", "node_address"),
        "control_plane_endpoint": None if scene.host in plan["moving"] else cluster["control_plane_endpoint"],
        "corefile": scene.unmasked("corefile") or "",
        "node_port_reserved": plan["reserved_ports"],
        # The ingress role moves it to ports that the new range has.
        "node_port_exempt": [f"{traefik.NAMESPACE}/{traefik.NAME}"],
        "encrypt_secrets": cluster["encrypt_secrets"] if plan["encrypts_alone"] else None,
        "control_plane_files": scene.setting("control_plane_files"),
        # In a rehearsal the node still has its old proxy, by which the pods must not be judged.
        "proxy_components": [] if given.get("is_rehearsal") else cluster["proxy_components"],
        "config": scene.kubeadm_documents(),
    }


def _kubeadm_join(scene: Scene, given: Json) -> Json:
    """`given` is the result of join_credentials."""
    credentials = ("token", "ca_cert_hashes", "certificate_key", "handover")
    return {
        **{name: given.get(name) for name in credentials},
        **_some(scene.own, "node_name", "node_address"),
        "endpoint": scene.cluster["control_plane_endpoint"],
        "control_plane": scene.is_control_plane,
        "taints": scene.own["node_taints"],
    }


def _kubelet_certificates(scene: Scene, _: Json) -> Json:
    return {"nodes": {own["node_name"]: own["node_address"].split(",") for own in scene.hosts_in_play}}


def _node_health(scene: Scene, given: Json) -> Json:
    """`given` has the `traffic` that a control plane has found. Each worker tries the way to the next."""
    pods, facts = dig(given, "traffic", "pods", default={}), scene.variables["ansible_facts"]["k8s_node"]
    options = {"report_problems": given.get("report_problems")}
    if scene.is_control_plane or not given["traffic"]:
        return options
    return {
        **options,
        "source": dig(pods, facts["name"], "addresses", default=[None])[0],
        "targets": [pods[name] for name in pod_network.following(facts["name"], pods)],
        "has_dns": given["traffic"]["has_dns"],
    }


def _restore_check(scene: Scene, _: Json) -> Json:
    return {
        "init": complete("kubeadm_init", scene, {}),
        "cni": scene.cluster["cni"],
        "public_ports": list(_public_ports(scene.cluster).values()),
        "manifest_urls": fetching.manifest_urls(inventory.read_host(scene.variables, scene.reader)),
    }


def _kubelet_config(scene: Scene, given: Json) -> Json:
    return {**given, "config": scene.kubelet_fields(given["config"])}


def _release(scene: Scene, component: str) -> Json:
    return {"version": scene.cluster["versions"][component], "checksum": scene.own["checksums"].get(component)}


def _pod_network(scene: Scene) -> Json:
    return {"pod_cidr": scene.cluster["pod_cidr"], "tolerations": scene.plan["tolerations"]}


def _cni_flannel(scene: Scene, _: Json) -> Json:
    images = scene.cluster["images"]
    chosen = {"image": images.get("flannel"), "cni_plugin_image": images.get("flannel_cni_plugin")}
    return {**_pod_network(scene), **_release(scene, "flannel"), **chosen}


def _cni_calico(scene: Scene, _: Json) -> Json:
    return {**_pod_network(scene), **_release(scene, "calico"), "images": scene.cluster["images"]}


def _cni_manifests(scene: Scene, _: Json) -> Json:
    return {**_pod_network(scene), **_some(scene.cluster, "service_cidr"), "sources": scene.setting("cni_manifests")}


def _kube_apply(scene: Scene, given: Json) -> Json:
    return manifests.with_objects([scene.setting("manifests")[given["entry"]]])[0]


def _ingress_traefik(scene: Scene, _: Json) -> Json:
    cluster = scene.cluster
    named = ("mode", "http_port", "https_port", "redirect_https", "gateway_api", "labels", "node_selector")
    return {
        **{name: cluster[f"ingress_{name}"] for name in named},
        "extra_args": scene.unmasked("ingress_extra_args"),
        "state": "absent" if cluster["ingress"] == "none" else "present",
        "version": cluster["versions"]["traefik"],
        "image": cluster["images"].get("traefik"),
        "default_certificate": scene.setting("ingress_default_certificate"),
        "tolerations": scene.plan["tolerations"],
        # Its pods start as soon as each node has a pod network. The verify role waits for them.
        "wait": cluster["ingress"] == "none",
    }


def _cluster_verify(scene: Scene, _: Json) -> Json:
    return {
        **_public_ports(scene.cluster),
        "nodes": [own["node_name"] for own in scene.hosts_in_play],
        "write_probes": True,
        "spread_dns": bool(scene.plan["joining_control_planes"]),
        "require_network": scene.cluster["cni"] != "none",
        "kubelet_config": scene.kubelet_fields(scene.plan["kubelet_config"]),
        "on_override": scene.cluster["on_override"],
    }


_MODULES: dict[str, tuple[Json, Callable[[Scene, Json], Json]]] = {
    "node_diagnose": (node_diagnose.OPTIONS, _node_diagnose),
    "node_proxy": (node_proxy.OPTIONS, _node_proxy),
    "node_prepare": (node_prepare.OPTIONS, _node_prepare),
    "node_rollback": (node_rollback.OPTIONS, lambda _, given: given),
    "control_plane_vip": (control_plane_vip.OPTIONS, _control_plane_vip),
    "kubeadm_init": (kubeadm_init.OPTIONS, _kubeadm_init),
    "join_credentials": (join_credentials.OPTIONS, lambda _, given: given),
    "kubeadm_join": (kubeadm_join.OPTIONS, _kubeadm_join),
    "kubelet_config": (kubelet_config.OPTIONS, _kubelet_config),
    "gateway_api": (gateway_api.OPTIONS, lambda scene, _: _release(scene, "gateway_api")),
    "node_marks": (node_marks.OPTIONS, lambda scene, _: {"nodes": scene.plan["marks"]}),
    "cni_flannel": (cni_flannel.OPTIONS, _cni_flannel),
    "cni_calico": (cni_calico.OPTIONS, _cni_calico),
    "cni_manifests": (cni_manifests.OPTIONS, _cni_manifests),
    "cluster_nodes": (cluster_nodes.OPTIONS, lambda scene, _: {"expect": scene.plan["node_names"]}),
    "cni_bridge": (cni_bridge.OPTIONS, lambda scene, given: {"pod_cidr": scene.cluster["pod_cidr"], **given}),
    "kube_apply": (kube_apply.OPTIONS, _kube_apply),
    "ingress_traefik": (ingress_traefik.OPTIONS, _ingress_traefik),
    "kubelet_certificates": (kubelet_certificates.OPTIONS, _kubelet_certificates),
    "node_health": (node_health.OPTIONS, _node_health),
    "restore_check": (restore_check.OPTIONS, _restore_check),
    "cluster_verify": (cluster_verify.OPTIONS, _cluster_verify),
}
NAMES = list(_MODULES)
