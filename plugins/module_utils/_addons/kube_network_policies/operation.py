"""Install or remove kube-network-policies."""

from __future__ import annotations

from ..._host.kube import network_policies
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import refuse
from ..._model.base.values import option, required
from ..._model.releases import images, versions
from ..._ops.kube import add_on, kube_apply
from ..._ops.plan import Options, Plan
from . import enforcement, manifest
from .description import NETWORK_POLICIES

_PLACE = NETWORK_POLICIES.setting


def plan(options: Options) -> Plan:
    kubectl, timeout = Kubectl(options["kubeconfig"]), kube_apply.wait_seconds(options)
    usual = NETWORK_POLICIES.images[NETWORK_POLICIES.name].format(
        version=required(options, "version", versions.version)
    )
    wanted = manifest.build(images.chosen(option(options, "image", images.reference), usual))

    def install(result: Plan) -> None:
        theirs = [item for item in network_policies.enforcers(kubectl) if not manifest.is_ours(item)]
        refuse(map(enforcement.second_enforcer, theirs))
        add_on.converge(result, kubectl, _PLACE, NETWORK_POLICIES.name, wanted, timeout)

    if options["state"] == "present":
        return kube_apply.once_there_is_a_cluster(kubectl, f"install {manifest.NAME}", install)
    result = Plan(returns={"objects": [], "node_ports": []})
    if kubectl.has_cluster and network_policies.is_installed(kubectl):
        add_on.remove(result, kubectl, _PLACE, wanted, timeout)
    return result
