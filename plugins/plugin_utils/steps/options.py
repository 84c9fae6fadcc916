"""The options of the steps' modules that are more than a setting passed on. `given` has the task's own arguments."""

from __future__ import annotations

from ...module_utils._addons import registry
from ...module_utils._addons.description import CNI, AddOn
from ...module_utils._addons.kube_network_policies import enforcement
from ...module_utils._addons.traefik import manifest as traefik
from ...module_utils._host.control_plane import etcd
from ...module_utils._model.base import masking
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.hardening import cis
from ...module_utils._model.health import pod_network
from ...module_utils._model.helm import revisions
from ...module_utils._model.kube import objects
from ...module_utils._model.kubeadm.kubeadm_config import CLUSTER, CONTROL_PLANE_TAINT
from ...module_utils._model.node import pod_resolver
from ...module_utils._model.releases.versions import DEFAULT_IMAGE_REPOSITORY
from ...module_utils._ops.kube import unenforced
from ...module_utils._ops.proxy.proxy_namespaces import SECRET
from ..inventory import effective, fetching, layout, manifests
from ..inventory.checks import networking
from . import payload
from .context import StepContext
from .step import Step


def node_diagnose(context: StepContext, given: Json) -> Json:
    decided = {"network_policies": context.cluster["network_policies"]}
    needs = effective.diagnose_options({**context.all_settings(), **decided}, context.is_control_plane)
    needs["is_to_be_cleared"] = context.host in context.plan.cleared
    return {"quick": True, "cluster_no_proxy": context.own["cluster_no_proxy"], "wanted": needs}


def node_proxy(context: StepContext, given: Json) -> Json:
    return {"cluster_no_proxy": context.own["cluster_no_proxy"]}


def node_prepare(context: StepContext, given: Json) -> Json:
    plan, cluster = context.plan, context.cluster
    mode, floats_ingress = cluster["kube_proxy_config"].get("mode"), context.host in plan.ingress_floating
    return {
        "pod_resolver": pod_resolver.is_needed(cluster["kubelet_config"], cluster["corefile"]),
        "control_plane": context.is_control_plane,
        "cni": cluster["cni"],
        "etcd_folder": _etcd_folder(cluster) if context.is_control_plane else None,
        # kube-proxy's own modprobe cannot read every compression that hosts use for their modules.
        "kernel_modules": [*context.own["kernel_modules"], *(["ip_vs"] if mode == "ipvs" else ())],
        "extra_packages": fetching.packages(
            cluster, context.own, floats_ingress or bool(context.is_control_plane and cluster["control_plane_vip"])
        ),
        "image_repository": fetching.cluster_config(cluster).get("imageRepository", DEFAULT_IMAGE_REPOSITORY),
        "firewall_for": {
            **{name: cluster[name] for name in ("pod_cidr", "cni", "control_plane_vip")},
            "node_networks": plan.node_networks,
            "cni_ports": [f"{port}/{protocol}" for protocol, port in registry.further_ports(cluster)],
            "reserved_ports": plan.reserved_ports,
            "add_ons": [each.name for each in registry.chosen(cluster) if each.switch],
            # Under --limit, the plan may lack the networks of the nodes that it does not see.
            "exclusive": bool(cluster["node_cidrs"]) or len(plan.hosts) == len(plan.inventory_hosts),
            "control_plane": context.is_control_plane,
            "public_ports": list(networking.published(cluster, "tcp")),
            "public_udp_ports": list(networking.published(cluster, "udp")),
            "ingress_vip": cluster["ingress_vip"] if floats_ingress else None,
            **({"kubelet_port": cluster["kubelet_config"]["port"]} if "port" in cluster["kubelet_config"] else {}),
        },
    }


def _etcd_folder(cluster: Json) -> str | None:
    given = cluster["cluster_config"].get("etcd")
    return None if dig(given, "external") else dig(given, "local", "dataDir", default=etcd.DEFAULT_FOLDER)


def images_to_pull(context: StepContext, module: str) -> list[str]:
    """The images that a new node pulls beside this module, so that no later wait has to last through a slow pull.

    In a first build, kubeadm init does not wait for the add-ons'.
    """
    plan = context.plan
    if plan.offline or not (plan.overlaps or context.host in plan.new_hosts):
        return []
    is_first = plan.overlaps and context.host == plan.control_plane
    of_add_ons = fetching.add_on_images(context.cluster) if is_first else []
    if module == "node_prepare":
        return [
            each for each in fetching.node_images(context.cluster, context.is_control_plane) if each not in of_add_ons
        ]
    return of_add_ons if module == "kubeadm_init" else []


def control_plane_vip(context: StepContext, given: Json) -> Json:
    return {"state": "present" if context.cluster["control_plane_vip"] else "absent"}


def control_plane_hardening(context: StepContext, given: Json) -> Json:
    enforces = context.cluster["apiserver_args"].get(cis.ADMISSION_FLAG) == [cis.ADMISSION]
    return {
        "list_pods": enforces and context.host in context.plan.control_planes[:1],
        "keep_encryption": context.plan.keeps_encryption,
    }


def kubeadm_init(context: StepContext, given: Json) -> Json:
    plan, cluster = context.plan, context.cluster
    has_workers = len(plan.inventory_hosts) > len(context.variables["groups"][layout.CONTROL_PLANE])
    chosen = cluster["schedule_on_control_planes"]
    schedulable = not has_workers if chosen is None else chosen
    return {
        "schedulable": schedulable and CONTROL_PLANE_TAINT not in context.own["node_taints"],
        "control_plane_endpoint": None if context.host in plan.moving else cluster["control_plane_endpoint"],
        "corefile": context.setting("corefile") or "",
        "node_port_reserved": plan.reserved_ports,
        # The ingress role moves it to ports that the new range has.
        "node_port_exempt": [f"{traefik.NAMESPACE}/{traefik.NAME}"],
        "encrypt_secrets": None if plan.encrypts_in_stages else cluster["encrypt_secrets"],
        "config": context.kubeadm_documents(),
    }


def kubeadm_join(context: StepContext, given: Json) -> Json:
    names = ("token", "ca_cert_hashes", "cluster_id", "certificate_key", "handover")
    credentials = {name: given["credentials"].get(name) for name in names}
    return {**credentials, "control_plane": context.is_control_plane}


def kubelet_config(context: StepContext, given: Json) -> Json:
    return {"config": context.kubelet_fields(given["patch"])}


def node_upgrade(context: StepContext, given: Json) -> Json:
    return {
        "config": context.kubeadm_documents(),
        "images": fetching.node_images(context.cluster, context.is_control_plane),
    }


def cluster_restore(context: StepContext, given: Json) -> Json:
    found = {"config": [each for each in context.kubeadm_documents() if each["kind"] == CLUSTER]}
    if given.get("stage") != "install":
        return found
    return {**found, "supplied_paths": [entry["dest"] for entry in context.setting("control_plane_files")]}


def restore_check(init: Step, context: StepContext, given: Json) -> Json:
    """What site.yml will ask for once the backup is in place. `init` is the step that will build the cluster."""
    return {
        "policy_problems": list(context.plan.policy_problems),
        "init": init.complete_options(context, {}),
        "cni": context.cluster["cni"],
        "public_ports": networking.public_ports(context.cluster),
        "manifest_urls": [] if context.plan.offline else fetching.manifest_urls(context.all_settings()),
    }


def node_take_over(init: Step, context: StepContext, given: Json) -> Json:
    """`init` is the step that would have built the cluster."""
    return {"init": init.complete_options(context, {}) if context.is_control_plane else None}


def node_marks(context: StepContext, given: Json) -> Json:
    return {"nodes": context.plan.labels_and_taints}


def kubelet_certificates(context: StepContext, given: Json) -> Json:
    return {"nodes": {own["node_name"]: own["node_address"].split(",") for own in context.hosts_in_play}}


def add_on(described: AddOn, context: StepContext, given: Json) -> Json:
    """Those of the usual options that the add-on's module has."""
    is_chosen = described.is_chosen(context.cluster)
    usual = {
        "state": "present" if is_chosen else "absent",
        "tolerations": context.plan.tolerations,
        # Only the pod network must be ready for the next step. The verify role waits for all others at once.
        "wait": not is_chosen or described.setting == CNI or "verify" not in context.plan.parts,
        "nodes": dig(context.plan.survey, "nodes"),
        "proxied": described.name in context.cluster["proxy_components"],
    }
    return {name: value for name, value in usual.items() if name in payload.module(described.module).options}


def network_policy_rules(context: StepContext, given: Json) -> Json:
    return {"state": "present" if context.cluster["network_policies"] else "absent"}


def _unenforced_policies(context: StepContext) -> str:
    """A dry run has not installed what will enforce them, so the node cannot tell."""
    plan, is_on = context.plan, context.cluster["network_policies"]
    if is_on is False or plan.lists_enforcer or (is_on and CNI in plan.parts):
        return unenforced.ALLOW
    return unenforced.REFUSE if is_on is None and context.cluster["cni"] in enforcement.NETWORKS else unenforced.WARN


def manifests_entry(context: StepContext, given: Json) -> Json:
    entry = context.setting("manifests")[given["entry"]]
    return {
        "manifest": manifests.with_objects([entry])[0],
        "label": manifests.labels([entry])[0],
        "unenforced_policies": _unenforced_policies(context),
    }


def manifests_review(context: StepContext, given: Json) -> Json:
    """What stays although no entry has applied it: the pod network's releases, and what the proxy's namespaces hold."""
    of_network = [each for each in context.reader.value(context.variables, "cni_manifests") if "chart" in each]
    kept = [revisions.reference(each["release"], each["namespace"]) for each in of_network]
    return {
        "kept": kept + [objects.named("v1", "Secret", SECRET, name) for name in context.cluster["proxy_namespaces"]]
    }


def ingress_vip(context: StepContext, given: Json) -> Json:
    return {"state": "present" if context.host in context.plan.ingress_floating else "absent"}


def cluster_verify(context: StepContext, given: Json) -> Json:
    """The settings of a part that the tags leave out are not held against the cluster."""
    plan, cluster = context.plan, context.cluster

    def covers(part: str) -> bool:
        return part in plan.parts or list(plan.parts) == ["verify"]

    return {
        **dict(zip(("http_port", "https_port"), networking.published(cluster, "tcp") if covers("ingress") else ())),
        "nodes": [own["node_name"] for own in context.hosts_in_play],
        "write_probes": True,
        "spread_dns": bool(plan.joining_control_planes),
        "require_network": cluster["cni"] != "none" and covers("cni"),
        "kubelet_config": context.kubelet_fields(plan.kubelet_config) if covers("control_plane") else None,
        "node_kubelet_config": {
            own["node_name"]: {name: value for name, value in fields.items() if not masking.is_masked(value)}
            for own in context.hosts_in_play
            if covers("node") and (fields := own["node_kubelet_config"])
        },
    }


def node_health(context: StepContext, given: Json) -> Json:
    """`given` has the `traffic` that a control plane has found. Each worker tries the way to the next."""
    if context.is_control_plane or not given["traffic"]:
        return {}
    pods, name = given["traffic"]["pods"], context.variables["ansible_facts"]["k8s_node"]["name"]
    return {
        "source": dig(pods, name, "addresses", default=[None])[0],
        "targets": [pods[each] for each in pod_network.next_node(name, pods)],
        "has_dns": given["traffic"]["has_dns"],
    }
