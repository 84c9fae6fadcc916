"""The definitions of Gateway API. Those of a later release, or of somebody else's channel, are left alone."""

from __future__ import annotations

from ..._host.kube.kubectl import Kubectl
from ..._model.base.values import dig, required
from ..._model.releases import versions
from ..._ops.kube import kube_apply
from ..._ops.plan import Options, Plan
from ..traefik import manifest as traefik
from .description import GATEWAY_API

_GROUP = "gateway.networking.k8s.io"


def plan(options: Options) -> Plan:
    version, kubectl = required(options, "version", versions.version), Kubectl(options["kubeconfig"])

    def planner(result: Plan) -> None:
        names = [f"{name}.{_GROUP}" for name in (*traefik.GATEWAY_RESOURCES, "referencegrants")]
        notes = [dig(each, "metadata", "annotations", default={}) for each in kubectl.get("crd", *names)]
        installed = [versions.numbers(each.get(f"{_GROUP}/bundle-version", "")) for each in notes]
        if len(notes) == len(names) and min(installed) >= versions.numbers(version):
            return
        channels = {each.get(f"{_GROUP}/channel") for each in notes}
        channel = "experimental" if "experimental" in channels else "standard"
        source = GATEWAY_API.manifest_url.format(version=version).replace("/standard-", f"/{channel}-")
        kube_apply.converge(result, kubectl, kube_apply.load_release(f"Gateway API {version}", source, options), 60)

    return kube_apply.once_there_is_a_cluster(kubectl, "install Gateway API's definitions", planner)
