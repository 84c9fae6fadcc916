"""Read a control plane that plain kubeadm has built, and its cluster. kubeadm itself says what is its default."""

from __future__ import annotations

import json
from pathlib import Path

from ..._host.control_plane import static_pods
from ..._host.kube import node_objects
from ..._host.kube.kubectl import SYSTEM, Kubectl
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.system import commands, files
from ..._model.adoption import pod_additions, proxy_variables, readings
from ..._model.adoption.readings import Pod, Reading, Variables
from ..._model.base import addresses, documents, masking
from ..._model.base.errors import PREFIX, PortsideError
from ..._model.base.values import Json, dig
from ..._model.control_plane import components, encryption, file_contents, pod_files, pod_proxy, static_pod
from ..._model.control_plane.components import ETCD, Component
from ..._model.health import health
from ..._model.kubeadm import hand_edits, kubeadm_config
from ..._model.kubeadm.kubeadm_config import CLUSTER, INIT, KUBE_PROXY, KUBELET
from ..kubeadm import cert_sans, kubeadm_objects

# Packages write these.
_OF_THE_SYSTEM = ("/etc/ssl/", "/etc/pki/", "/etc/ca-certificates/", "/usr/share/")
_SECRET_FILE_FLAGS = (encryption.FLAG, "token-auth-file")


def pod_proxies() -> dict[str, Variables]:
    """The proxy variables of each static pod that this node has."""
    return {
        str(static_pods.manifest_path(component)): proxy_variables.of_environment(pod_proxy.variables(pod))
        for component, pod in static_pods.read_all().items()
    }


def read_cluster(found: Reading) -> None:
    for component in components.PROXIED:
        if version := kubeadm.manifest_value(component.program, r"image: \S+:(v[0-9][^@\s\"']*)"):
            found["versions"][f"the {component.title}"] = version
    kubectl = Kubectl()
    if reason := kubectl.why_not_ready():
        raise PortsideError(f"its API server is not ready: {reason}")
    hooks = ("validatingwebhookconfigurations,mutatingwebhookconfigurations", "--output=jsonpath={..clientConfig.url}")
    spellings = proxy_variables.password_spellings([*found["proxies"].values(), *found["pod_proxies"].values()])
    found["cluster"] = {
        "configuration": kubeadm_objects.with_absent_add_ons_disabled(kubectl, kubeadm.cluster_configuration(kubectl)),
        "nodes": {name: _summary(node) for name, node in node_objects.by_name(kubectl).items()},
        "webhook_urls": kubectl.run("get", *hooks).stdout.split(),
        "objects_with_password": _objects_with(kubectl, spellings) if spellings else [],
    }


def read_control_plane(found: Reading) -> None:
    if "cluster" not in found:
        return
    kubectl, configuration = Kubectl(), found["cluster"]["configuration"]
    tree, pods, supplied = kubeadm.local_tree(configuration), {}, {}
    for component, pod in static_pods.read_all().items():
        pods[component.name] = added = _additions(found, component, pod, tree)
        supplied.update(_files(found, added, pod))
        if component == ETCD:
            found["refusals"] += _why_not_etcds_folder(pod, configuration)
    if (port := dig(tree, INIT, "localAPIEndpoint", "bindPort")) != addresses.API_PORT:
        found["unmanaged"].append(
            f"Its API server listens on port {port}. That stays, but a new control plane and a restore use "
            f"{addresses.API_PORT}, and your load balancer or {PREFIX}control_plane_endpoint must then follow."
        )
    printed = documents.read(commands.run("kubeadm", "config", "print", "init-defaults").stdout)
    stored = {KUBELET: config_maps.document(kubectl, config_maps.KUBELET)}
    defaults = {KUBELET: kubeadm.render_kubelet(tree), **{each["kind"]: each for each in printed}}
    if config_maps.text(kubectl, config_maps.KUBE_PROXY) and not dig(configuration, "proxy", "disabled"):
        stored[KUBE_PROXY] = config_maps.document(kubectl, config_maps.KUBE_PROXY)
        defaults[KUBE_PROXY] = documents.read(kubeadm.render_add_on(tree, config_maps.KUBE_PROXY))[0]
    corefile = None if dig(configuration, "dns", "disabled") else config_maps.text(kubectl, config_maps.COREDNS)
    is_stock = not corefile or corefile.split() == kubeadm.render_add_on(tree, config_maps.COREDNS).split()
    found["control_plane"] = {
        "address": static_pod.flags_of(kubeadm.apiserver_pod())["advertise-address"][-1],
        "pods": pods,
        "files": list(supplied.values()),
        "called_urls": _called_urls(kubeadm.apiserver_pod()),
        "certificate_names": sorted(cert_sans.names(Path(configuration["certificatesDir"], "apiserver.crt"))),
        "stored": {kind: kubeadm_config.body(each) for kind, each in stored.items()},
        "defaults": {kind: kubeadm_config.body(each) for kind, each in defaults.items()},
        "corefile": None if is_stock else corefile,
    }


def _summary(node: Json) -> Json:
    return {
        "version": dig(node, "status", "nodeInfo", "kubeletVersion"),
        "runtime": dig(node, "status", "nodeInfo", "containerRuntimeVersion"),
        "socket": dig(node, "metadata", "annotations", readings.SOCKET_ANNOTATION),
        "labels": dig(node, "metadata", "labels", default={}),
        "taints": dig(node, "spec", "taints", default=[]),
        "addresses": health.internal_addresses(node),
    }


def _objects_with(kubectl: Kubectl, spellings: set[str]) -> list[str]:
    """The objects in kube-system that have one of these texts. The pods of one controller count as one."""
    quoted, found = [json.dumps(each)[1:-1] for each in spellings], []
    for item in kubectl.get("pods,daemonsets,deployments,controllerrevisions,configmaps", SYSTEM):
        text, start = json.dumps(item), item["metadata"].get("generateName")
        if any(each in text for each in quoted):
            found.append(f"{item['kind']} kube-system/{f'{start}*' if start else item['metadata']['name']}")
    return list(dict.fromkeys(found))


def _why_not_etcds_folder(pod: Json, configuration: Json) -> list[str]:
    """A sentence if etcd's data is not where the ConfigMap has it, as after a snapshot was restored by hand."""
    stored = dig(configuration, *ETCD.section, "dataDir", default="").rstrip("/")
    named = static_pod.flags_of(pod).get("data-dir", [stored])[-1].rstrip("/")
    if (used := pod_files.on_host(pod, named) or named) == named == stored:
        return []
    return [
        f"etcd's data is in {used}, and an upgrade or a restore would look in {stored}. Name the same folder as "
        "etcd.local.dataDir in ConfigMap kube-system/kubeadm-config, and as --data-dir and its mount in etcd.yaml."
    ]


def _called_urls(pod: Json) -> list[str]:
    named = pod_files.named_by(static_pod.flags_of(pod), strict=())
    paths = [(flag, pod_files.on_host(pod, path) or path) for flag, path in named]
    return [
        url
        for flag, path in paths
        if files.is_file(path)
        for url in file_contents.servers(flag, files.read(path) or "")
    ]


def _additions(found: Reading, component: Component, pod: Json, tree: Json) -> Pod:
    """What settings can stand for in this pod. Its other edits go among what is unmanaged."""
    stored = tree[CLUSTER]
    stock = kubeadm.render_pod(component, {**tree, CLUSTER: pod_additions.without_additions(stored, component)})
    added = pod_additions.of(component, pod, stock, stored)
    request = static_pod.Request(added["flags"], volumes=added["volumes"], envs=added["envs"])
    configured = static_pod.configured(stored, component, request)
    generated = kubeadm.render_pod(component, {**tree, CLUSTER: configured})
    found["unmanaged"] += hand_edits.of_pod(component, kubeadm.node_name(), pod, generated, configured, None)
    return added


def _files(found: Reading, added: Pod, pod: Json) -> dict[str, Json]:
    """The files that the added flags name, and those that they name in turn. A secret one is only reported."""
    queue, seen, supplied = list(pod_files.named_by(added["flags"], strict=())), set(), {}
    for flag, named in queue:
        path = pod_files.on_host(pod, named) or named
        if path in seen or pod_files.is_kubeadms(path) or path.startswith(_OF_THE_SYSTEM) or not files.is_file(path):
            continue
        seen.add(path)
        content = files.head(path, pod_files.MAX_BYTES + 1)
        text = content.decode(errors="replace")
        queue += [(flag, inner) for inner in pod_files.referred_to_in(text)]
        if flag in _SECRET_FILE_FLAGS or _may_hold_secret(text):
            found["unmanaged"].append(
                f"{path} may hold a secret, so it stays on the host alone. To have new control planes get it, add "
                f'{{dest: {path}, content: "{{{{ vault_NAME }}}}"}} to {PREFIX}control_plane_files.'
            )
        elif files.link_target(path) or len(content) > pod_files.MAX_BYTES or text.encode() != content:
            found["unmanaged"].append(
                f"{path} is a link, larger than 1 MiB or no text, so it stays on the host alone. "
                "Copy it to each new control plane."
            )
        else:
            supplied[path] = {"dest": path, "mode": f"{files.mode(path) & 0o777:04o}", "content": text}
    return supplied


def _may_hold_secret(text: str) -> bool:
    is_bare_value = ":" not in text and "-----BEGIN " not in text  # as a kubeconfig's tokenFile
    return is_bare_value or masking.text(text) != text or bool(masking.secrets_in_file(text))
