"""The add-ons that are Kubernetes objects: flannel and Traefik."""

from __future__ import annotations

from .._host.kubectl import Kubectl
from .._model import addresses, flannel, images, ports, traefik, urls, versions
from .._model.errors import PortsideError, about
from .._model.outcomes import Failure
from .._model.values import option, required
from . import kube_apply, node_proxy
from .plan import Options, Plan


def plan_flannel(options: Options) -> Plan:
    version = required(options, "version", versions.version)
    pod_cidr = required(options, "pod_cidr", addresses.cluster_cidr)
    digest = option(options, "checksum", versions.sha256)
    image, plugin_image = (option(options, name, images.reference) for name in ("image", "cni_plugin_image"))
    source = options["src"] or flannel.manifest_url(version)
    kubectl = Kubectl(options["kubeconfig"])

    def planner(result: Plan) -> None:
        try:
            published = kube_apply.load(source, node_proxy.for_one_call(options), digest)
        except Failure as error:
            if error.outcome != "404":
                raise
            raise PortsideError(f"flannel {version} is not published. {error}") from None
        with about(urls.public(source) if "://" in source else source):
            wanted = flannel.adapted(published, pod_cidr, image, plugin_image, options["tolerations"])
        kube_apply.converge(result, kubectl, wanted, kube_apply.patience(options))

    return kube_apply.once_there_is_a_cluster(kubectl, "install flannel", planner)


def plan_traefik(options: Options) -> Plan:
    http_port, https_port = (required(options, name, ports.public_port) for name in ("http_port", "https_port"))
    if http_port == https_port:
        raise PortsideError(f"http_port and https_port are both {http_port}. Change one of them.")
    image = traefik.image(required(options, "version", versions.version), option(options, "image", images.reference))
    wanted = traefik.objects(image, http_port, https_port, options["tolerations"])
    kubectl = Kubectl(options["kubeconfig"])
    if options["state"] == "present":
        return kube_apply.once_there_is_a_cluster(
            kubectl,
            "install Traefik",
            lambda result: kube_apply.converge(result, kubectl, wanted, kube_apply.patience(options)),
        )
    result = Plan(result={"objects": []})
    # Without our namespace, an IngressClass of that name is somebody else's.
    if kubectl.has_cluster and kubectl.get("namespace", traefik.NAMESPACE):
        kube_apply.delete(result, kubectl, wanted, kube_apply.patience(options))
    return result
