"""The steps of site.yml, in their order. The roles, the tags, the survey and the roles' specs follow this list."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial

from ...module_utils._addons.description import CNI, HELM_SETTINGS, INGRESS, AddOn
from ...module_utils._addons.registry import ADD_ONS
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.control_plane import components
from ...module_utils._model.node import node_fields
from ..cluster.desired_state import DesiredState
from . import options, payload
from .context import StepContext
from .step import Step

Hosts = Callable[[DesiredState], Sequence[str]]
CHANGE = "control_plane/change"


def _pass_on(names: str, **renamed: str) -> dict[str, str]:
    """The setting for each option. An option in `names` has the name of its setting."""
    return {**{name: name for name in names.split()}, **renamed}


def _every_host(plan: DesiredState) -> list[str]:
    return [*plan.members, *plan.new_hosts]


def _once_if(condition: Callable[[DesiredState], object]) -> Hosts:
    """The hosts of a step that one control plane does for the cluster: that one, if the condition holds."""
    return lambda plan: [plan.control_plane] if condition(plan) else []


def _one_plain_call(context: StepContext) -> list[Json]:
    """The survey of a step whose task calls its module once, with `from_plan` alone."""
    return [{}]


def _if_current(arguments: Callable[[StepContext], Json]) -> Callable[[StepContext], list[Json] | None]:
    """Survey only a host that is not known to have old settings, as planning its change would take long."""
    return lambda context: None if context.host in dig(context.plan.survey, "outdated") else [arguments(context)]


def _if_all_current(arguments: Callable[[StepContext], Json]) -> Callable[[StepContext], list[Json] | None]:
    return lambda context: None if dig(context.plan.survey, "outdated") else [arguments(context)]


def _needs_rehearsal(plan: DesiredState, work: Collection[str]) -> bool:
    """Whether to try the settings first. A lone control plane's change needs no trial if it is all the work.

    The trial also tells whether the node must be drained first.
    """
    if plan.survey and set(work) == {CHANGE} and len(plan.control_planes) == 1:
        return node_fields.may_need_empty_node(plan.kubelet_config, plan.survey["kubelet_patch"] or {})
    return bool(work)


def _add_on(described: AddOn, is_early: bool) -> Step:
    """An add-on's early or late step. One that is not chosen is removed early, as the manifests may need its ports."""

    def hosts(plan: DesiredState) -> Sequence[str]:
        if described.is_chosen(plan.cluster):
            runs = described.is_early == is_early
        else:
            is_off = plan.is_built and plan.cluster[described.setting] is not None
            runs = is_early and is_off and "state" in payload.module(described.module).options
        return [] if not runs else _every_host(plan) if described.is_per_node else [plan.control_plane]

    tasks = f"{described.role}/{described.name}"
    return Step(
        tasks, described.module, hosts, described.options, partial(options.add_on, described), survey=_one_plain_call
    )


def _add_ons(role: str) -> list[Step]:
    return [_add_on(each, is_early=False) for each in ADD_ONS.values() if each.role == role]


# The modules that several steps call.
_prepare = partial(
    Step,
    module="node_prepare",
    settings=_pass_on(
        "kubernetes_version versions checksums node_name node_address containerd containerd_config registry_mirrors "
        "swap firewall node_port_range sysctls kernel_modules crictl hardening",
        kubelet_config="node_kubelet_config",
        pause_image="images.pause",
    ),
    options=options.node_prepare,
)
_init = partial(
    Step,
    module="kubeadm_init",
    settings=_pass_on(
        "kubernetes_version node_name node_address pod_cidr service_cidr cluster_name cluster_domain cert_sans "
        "apiserver_args_exclusive apiserver_volumes control_plane_files node_port_range on_override allow_irreversible "
        "proxy_components proxy_expose_credentials cluster_ca",
        **{each.args_option: each.args_option for each in components.ALL},
    ),
    options=options.kubeadm_init,
)
_FIRST_START = _init("control_plane/init", hosts=_once_if(lambda plan: not plan.is_built))
_join = partial(
    Step,
    module="kubeadm_join",
    settings=_pass_on("node_name node_address", endpoint="control_plane_endpoint", taints="node_taints"),
    options=options.kubeadm_join,
    inputs=["credentials"],
)
_kubelets = partial(
    Step,
    module="kubelet_config",
    options=options.kubelet_config,
    inputs=["patch"],
    survey=_if_current(lambda context: {"patch": dig(context.plan.survey, "kubelet_patch")}),
)

STEPS = [
    _init("plan/rehearsal", hosts=lambda plan: list(plan.rehearsals.values()), is_needed=_needs_rehearsal),
    Step(
        "proxy/check",
        "node_diagnose",
        _every_host,
        options=options.node_diagnose,
        is_needed=lambda plan, work: any(each.startswith(("proxy/", "node/")) for each in work),
    ),
    Step(
        "proxy/set",
        "node_proxy",
        _every_host,
        _pass_on(
            "http_proxy https_proxy proxy_username proxy_password no_proxy ca_certificates download_mirrors "
            "allow_irreversible"
        ),
        options.node_proxy,
        survey=_one_plain_call,
    ),
    # Where the steps overlap, the first control plane goes ahead, and the others have the time of its kubeadm init.
    _prepare("node/first", hosts=_once_if(lambda plan: plan.overlaps)),
    _prepare("node/new", hosts=lambda plan: [] if plan.overlaps else plan.new_hosts),
    _prepare("node/change", hosts=lambda plan: [] if plan.overlaps else plan.members, survey=_one_plain_call),
    Step(
        "node/images",
        "image_import",
        lambda plan: plan.members if plan.offline else [],
        survey=lambda context: [{"unpin_others": True}],
        needed_by=[CNI, "manifests", INGRESS],
    ),
    Step(
        "control_plane/vip",
        "control_plane_vip",
        lambda plan: [host for host in plan.control_planes if host in plan.floating],
        _pass_on("node_address", address="control_plane_vip"),
        options.control_plane_vip,
        survey=_one_plain_call,
    ),
    Step(
        "control_plane/hardening",
        "control_plane_hardening",
        lambda plan: [] if plan.keeps_encryption is None else [*plan.control_planes, *plan.joining_control_planes],
        options=options.control_plane_hardening,
        survey=_if_current(lambda _: {}),
    ),
    _FIRST_START,
    Step("control_plane/etcd_quota", "etcd_maintenance", _once_if(lambda plan: plan.etcd_quota is not None)),
    Step("control_plane/endpoint", "cluster_endpoint", lambda plan: plan.moving),
    _init(CHANGE, hosts=lambda plan: plan.control_planes if plan.is_built else [], survey=_if_current(lambda _: {})),
    _kubelets(CHANGE, hosts=lambda plan: plan.workers if plan.is_built else []),
    Step("control_plane/encryption", "secret_encryption", _once_if(lambda plan: plan.encryption)),
    Step(
        "control_plane/stale_nodes",
        "node_remove",
        _once_if(lambda plan: plan.stale_nodes or plan.dead_members),
        needed_by=["workers"],
    ),
    _join("control_plane/join", hosts=lambda plan: plan.joining_control_planes),
    Step(
        "control_plane/artifacts",
        "artifacts",
        _once_if(lambda plan: plan.is_built or "control_plane" in plan.parts),
        is_needed=lambda plan, work: True,
    ),
    *(_add_on(each, is_early=True) for each in ADD_ONS.values()),
    _join("workers/join", hosts=lambda plan: plan.joining_workers),
    Step(
        "workers/labels",
        "node_marks",
        _once_if(lambda plan: plan.labels_and_taints),
        options=options.node_marks,
        survey=_one_plain_call,
    ),
    _kubelets(
        "workers/kubelets", hosts=lambda plan: plan.workers if plan.is_built and not plan.changes_kubelets else []
    ),
    Step(
        "workers/certificates",
        "kubelet_certificates",
        _once_if(lambda plan: plan.cluster["kubelet_config"].get("serverTLSBootstrap")),
        options=options.kubelet_certificates,
        survey=_one_plain_call,
    ),
    *_add_ons(CNI),
    Step(
        "cni/policy_rules",
        "network_policy_rules",
        lambda plan: {True: _every_host(plan), False: plan.members, None: []}[plan.cluster["network_policies"]],
        options=options.network_policy_rules,
        survey=_one_plain_call,
    ),
    Step(
        "manifests/proxy",
        "proxy_namespaces",
        _once_if(lambda plan: plan.is_built or (plan.cluster["proxy_namespaces"] and "control_plane" in plan.parts)),
        {"namespaces": "proxy_namespaces"},
        survey=_one_plain_call,
        needed_by=["proxy"],
    ),
    Step(
        "manifests/apply",
        "manifests_entry",
        _once_if(lambda plan: plan.cluster["manifests"]),
        HELM_SETTINGS,
        options.manifests_entry,
        inputs=["entry"],
        survey=lambda context: [{"entry": entry} for entry in range(len(context.cluster["manifests"]))],
    ),
    Step(
        "manifests/apply",
        "manifests_review",
        _once_if(lambda plan: plan.cluster["manifests"] or plan.is_built),
        {**HELM_SETTINGS, "prune": "prune"},
        options.manifests_review,
        survey=_one_plain_call,
        collects="applied",
    ),
    *_add_ons(INGRESS),
    Step(
        "ingress/vip",
        "ingress_vip",
        lambda plan: [*plan.ingress_floating, *plan.ingress_not_floating],
        {"address": "ingress_vip"},
        options.ingress_vip,
        survey=_one_plain_call,
    ),
    Step(
        "verify/cluster",
        "cluster_verify",
        _once_if(lambda plan: "verify" in plan.parts),
        _pass_on("on_override"),
        options.cluster_verify,
        survey=_if_all_current(lambda _: {}),
        is_needed=lambda plan, work: True,
    ),
    Step(
        "verify/cluster",
        "node_health",
        lambda plan: [*plan.workers, *plan.joining_workers] if "verify" in plan.parts else [],
        options=options.node_health,
        inputs=["traffic"],
        survey=_if_all_current(lambda context: {"traffic": dig(context.plan.survey, "traffic")}),
        is_needed=lambda plan, work: True,
    ),
]
# Not a step of site.yml. The upgrade role calls it once for each stage.
_UPGRADE = Step(
    "upgrade/node",
    "node_upgrade",
    lambda plan: plan.members,
    _pass_on("kubernetes_version versions checksums on_override"),
    options.node_upgrade,
)
_RESTORE = [
    Step("restore/main", "cluster_restore", _every_host, options=options.cluster_restore),
    Step("restore/main", "restore_check", _every_host, options=partial(options.restore_check, _FIRST_START)),
]
_TAKE_OVER = Step("adopt", "node_take_over", _every_host, options=partial(options.node_take_over, _FIRST_START))
# A task finds its options by its module's name.
BY_MODULE = {step.module: step for step in (*STEPS, _UPGRADE, *_RESTORE, _TAKE_OVER)}


def of(plan: DesiredState) -> list[Step]:
    """The steps of this run. One that changes no host runs with any part."""
    selected = [step for step in STEPS if step.is_needed or {step.role, *step.needed_by} & set(plan.parts)]
    return [step for step in selected if plan.parts and step.hosts(plan)]
