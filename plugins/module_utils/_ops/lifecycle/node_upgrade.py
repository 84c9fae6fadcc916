"""One stage of a node's upgrade. Each can be run again, and a record marks the node until the last is through."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import kubeadm
from ..._host.node import cni_files, kubelet, kubelet_unit
from ..._host.releases import programs, staging
from ..._host.system import commands, files, state, systemd
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig, option, required
from ..._model.kube import readiness
from ..._model.kubeadm import kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT_FIELDS
from ..._model.releases import choices, images, versions
from .. import transaction
from ..control_plane import control_plane, pod_change
from ..node import containerd, node_prepare
from ..node.program_source import ProgramSource
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import kubeadm_upgrade, upgrade_checks

_READY_SECONDS = 300


@dataclass(frozen=True)
class _Target:
    version: str
    # What may change in the ClusterConfiguration, by dotted path.
    wanted: Json
    pinned: dict[str, str]
    # What is not installed yet.
    downloads: list[versions.Download]

    @property
    def kubeadm(self) -> str:
        staged = (staging.find(each, self.pinned) for each in self.downloads if each.component == "kubeadm")
        return str(next(staged, None) or "kubeadm")

    @property
    def needs_kubeadm(self) -> bool:
        record = state.load(state.UPGRADE)
        if record and record["version"] == self.version:
            return not record.get("is_applied")
        if not kubeadm_upgrade.is_control_plane():
            return bool(dig(programs.installed(), "kubelet", "version") != self.version)
        recorded = {**kubeadm_upgrade.recorded_values(), f"{CLUSTER}.kubernetesVersion": f"v{self.version}"}
        is_as_wanted = not state.load(state.INIT) or recorded == self.wanted
        return kubeadm_upgrade.pod_versions() != {self.version} or not is_as_wanted

    @property
    def is_pending(self) -> bool:
        return bool(self.downloads or self.needs_kubeadm or state.load(state.UPGRADE))


def plan(options: Options) -> Plan:
    if not kubeadm.is_member():
        raise PortsideError("this host is in no cluster, so it cannot be upgraded.")
    version = required(options, "kubernetes_version", versions.kubernetes)
    chosen = option(options, "versions", choices.component_versions) or choices.DEFAULT_VERSIONS
    pinned = option(options, "checksums", choices.checksums) or {}
    downloads = node_prepare.downloads_for(version, chosen, containerd.origin() or "upstream", replaces_theirs=True)
    asked = kubeadm_upgrade.upgradable_values(kubeadm_config.declare(options, INIT_FIELDS).fixed())
    wanted = asked if options["config"] is not None else {**kubeadm_upgrade.recorded_values(), **asked}
    target = _Target(version, wanted, pinned, [each for each in downloads if not programs.is_current(each, pinned)])
    result = Plan(returns={"pending": target.is_pending, "images": []})
    if target.is_pending:
        _STAGES[options["stage"]](result, target, options)
    return result


def _inspect(result: Plan, target: _Target, options: Options) -> None:
    """Refuse what the new version lacks, and what the upgrade would drop."""

    def check(inner: Plan) -> None:
        kubectl = _cluster_client()
        if kubeadm_upgrade.is_control_plane():
            pod_change.require_server(kubectl)
        elif reason := commands.wait(kubectl.why_not_ready, 3 * pod_change.DOWN_SECONDS, interval=1):
            raise PortsideError(f"this node cannot reach its cluster: {reason}")
        upgrade_checks.check_names(target.version, kubectl, target.wanted)
        # Once kubeadm has begun on this node, its files are of both versions, and were compared before.
        if (target.needs_kubeadm or kubelet_unit.is_theirs()) and not state.load(state.UPGRADE):
            upgrade_checks.check_hand_edits(inner, kubectl, target.wanted, options["on_override"])

    if dig(state.load(state.UPGRADE), "manifests"):
        result.then(kubeadm_upgrade.put_manifests_back)
        result.replan(check)
    else:
        transaction.after_recovery(result, control_plane.SUBJECTS, check)


def _fetch(result: Plan, target: _Target, options: Options) -> None:
    _inspect(result, target, options)
    source = ProgramSource.of(options, target.pinned)
    missing = [each for each in target.downloads if not staging.find(each, target.pinned)]
    source.expect(result, missing)
    for download in missing:
        result.change(f"fetch {download.component} {download.version}")

    def stage(download: versions.Download) -> None:
        source.stage(download)
        files.sync(str(staging.find(download, target.pinned)))

    def fetch() -> None:
        node_proxy.try_proxies(source.settings, source.first_urls(missing))
        commands.in_parallel(stage, missing, 4)
        configuration = kubeadm_upgrade.target_configuration(_cluster_client(), target.wanted)
        own = kubeadm.images({CLUSTER: configuration}, target.kubeadm)
        result.returns["images"] = images.with_tags(options["images"], own)

    if not source.bundle:
        result.not_checked.append("whether the downloads and images exist")
    result.then(fetch)


def _check(result: Plan, target: _Target, options: Options) -> None:
    if kubeadm_upgrade.is_control_plane():
        result.not_checked.append(f"the flags and the configuration, by the programs of {target.version} themselves")
        result.then(partial(upgrade_checks.check_with_programs, result, target.wanted, target.kubeadm))


def _kubeadm(result: Plan, target: _Target, options: Options) -> None:
    result.then(partial(state.forget, state.CHECKPOINT))
    if target.needs_kubeadm:
        result.change(
            f"kubeadm upgrade to {target.version}",
            partial(kubeadm_upgrade.run, target.version, target.wanted, target.kubeadm),
        )
    else:
        result.then(partial(state.save, state.UPGRADE, {"version": target.version, "is_applied": True}))


def _install(result: Plan, target: _Target, options: Options) -> None:
    def require_kubeadm() -> None:
        if not dig(state.load(state.UPGRADE), "is_applied"):
            raise PortsideError("the stage kubeadm comes first, as no kubelet may be newer than its API server.")

    result.then(require_kubeadm)
    node_prepare.name_replaced_programs(result, target.downloads)
    for download in target.downloads:
        result.change(
            f"install {download.component} {download.version}",
            partial(programs.install, [download], target.pinned),
        )


def _restart(result: Plan, target: _Target, options: Options) -> None:
    def obstacle() -> str | None:
        if not systemd.is_active(kubelet.UNIT):
            return kubelet.recent_errors()
        node = kubelet.own_object("node") or {}
        if (running := dig(node, "status", "nodeInfo", "kubeletVersion")) != f"v{target.version}":
            return f"it reports {running or 'nothing'}. {kubelet.recent_errors()}"
        return None if readiness.lacks_network(node) and is_without_network else readiness.pending(node)

    def restart() -> None:
        systemd.restart(kubelet.UNIT)
        kubelet.await_healthy([], trusted=True)
        commands.wait_or_fail(obstacle, _READY_SECONDS, "the new kubelet is not Ready", interval=1)
        files.remove(staging.FOLDER)
        state.forget(state.UPGRADE)

    is_without_network = not cni_files.paths()
    result.change(f"restart {kubelet.UNIT}", restart)


def _cluster_client() -> Kubectl:
    return Kubectl() if kubeadm.has_apiserver() else kubelet.own_kubectl()


_STAGES = {
    "inspect": _inspect,
    "fetch": _fetch,
    "check": _check,
    "kubeadm": _kubeadm,
    "install": _install,
    "restart": _restart,
}
