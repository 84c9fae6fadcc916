"""Compare kubeadm's ConfigMaps with the static pods, their processes and the kubelets."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ..._host.control_plane import static_pods
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.node import kubelet
from ..._host.system import files, processes
from ..._model.base import documents
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import components, flags, static_pod
from ..._model.control_plane.components import APISERVER, ETCD, Component
from ..._model.control_plane.flags import Flags
from ..._model.kube import readiness
from ..._model.kubeadm import drift
from ..._model.kubeadm.kubeadm_config import CLUSTER, CRI_SOCKET, INIT
from ..._model.node import node_fields
from ..._model.ports import ports
from .cluster_reading import Reading


def of_control_planes(cluster: Reading) -> list[Json]:
    """Where the control planes' flags differ from kubeadm's ConfigMap.

    It also notes the node port range: that of a process, or else of a pod.
    """
    found: list[Json] = []
    mirrored = list(cluster.control_planes)
    if cluster.own_node:
        with cluster.reading("this host's manifests"):
            if manifests := _manifests(cluster):
                found += _of_this_host(cluster, cluster.own_node, manifests)
                mirrored = [name for name in mirrored if name != cluster.own_node]
    for name in mirrored:
        found += _of_mirror_pods(cluster, name)
    if mirrored:
        cluster.not_checked.append(
            f"the processes on {', '.join(mirrored)}, and their flags outside extraArgs: "
            "only root on that control plane can read them"
        )
    return found


def of_kubelets(cluster: Reading) -> list[Json]:
    """Where the kubelets run with other values than their ConfigMap has."""
    wanted = config_maps.document(cluster.kubectl, config_maps.KUBELET)
    with ThreadPoolExecutor(kubelet.ASKED_AT_ONCE) as pool:
        answers = {name: pool.submit(_configz, cluster, name) for name in cluster.nodes}
    found = []
    for name, answer in answers.items():
        with cluster.reading(f"the kubelet on {name}"):
            shared = node_fields.without(wanted, node_fields.annotated(cluster.nodes[name]))
            found += drift.of_kubelet(name, shared, answer.result())
    return found


def _configz(cluster: Reading, name: str) -> Json:
    if readiness.is_silent(cluster.nodes[name]):
        raise PortsideError("it has stopped reporting.")  # asking would only wait for the deadline
    return kubelet.configz(cluster.kubectl, name)


def _manifests(cluster: Reading) -> dict[Component, Json]:
    found = {}
    for component in components.ALL:
        path = static_pods.manifest_path(component)
        if (text := files.read(path)) is None:
            continue
        try:
            pod = documents.read(text)[0]
            static_pod.flags_of(pod)
            found[component] = pod
        except (PortsideError, LookupError, TypeError, AttributeError):
            cluster.problems.append(f"{path} is not a valid pod with a command.")
    return found


def _of_this_host(cluster: Reading, node: str, manifests: dict[Component, Json]) -> list[Json]:
    found = []
    for component, pod in manifests.items():
        manifest = static_pod.flags_of(pod)
        process = _process(component, manifest)
        if process is None:
            cluster.problems.append(f"The {component.title} on {node} has no process.")
        if component == APISERVER:
            _note_range(cluster, manifest if process is None else process)
        generated = _generate(cluster, component, node, manifests.get(APISERVER, {}))
        stored = _extra_args(cluster, component) if generated is None else generated
        found += drift.of_flags(component, node, stored, manifest, process, complete=generated is not None)
    return found


def _process(component: Component, manifest: Flags) -> Flags | None:
    """The flags of the running process that is most like the manifest.

    A workload may run an etcd or an API server of its own.
    """
    running = map(flags.from_command, processes.named(component.program).values())
    return min(running, key=lambda each: len(static_pod.differing(each, manifest)), default=None)


def _generate(cluster: Reading, component: Component, node: str, apiserver: Json) -> Flags | None:
    if cluster.configuration is None or (component == ETCD and dig(cluster.configuration, "etcd", "external")):
        return None
    with cluster.reading(f"the flags outside extraArgs of the {component.title} on {node}"):
        # No flag depends on the socket. Without one, kubeadm looks for it and fails where it finds two.
        registration = {"name": node, "criSocket": CRI_SOCKET}
        init = {"localAPIEndpoint": drift.local_endpoint(apiserver), "nodeRegistration": registration}
        return static_pod.flags_of(kubeadm.render_pod(component, {CLUSTER: cluster.configuration, INIT: init}))
    return None


def _of_mirror_pods(cluster: Reading, node: str) -> list[Json]:
    found = []
    for component in components.ALL:
        pod = cluster.pods.get(f"{component.program}-{node}")
        if pod and "command" in static_pod.container_of(pod):
            manifest = static_pod.flags_of(pod)
            if component == APISERVER:
                _note_range(cluster, manifest)
            found += drift.of_flags(component, node, _extra_args(cluster, component), manifest, None, complete=False)
    return found


def _extra_args(cluster: Reading, component: Component) -> Flags | None:
    if cluster.configuration is not None:
        with cluster.reading(f"the extraArgs of the {component.title}"):
            return drift.extra_args(cluster.configuration, component)
    return None


def _note_range(cluster: Reading, apiserver: Flags) -> None:
    cluster.node_port_range = cluster.node_port_range or apiserver.get(flags.NODE_PORT_RANGE, [ports.DEFAULT_RANGE])[-1]
