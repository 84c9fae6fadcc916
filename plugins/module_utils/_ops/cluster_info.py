"""Report a cluster's health, versions, certificates, node ports and drift. It changes nothing."""

from __future__ import annotations

import json
import time
from pathlib import Path

from .._host import expiry, kubeadm, records, static_pods
from .._host.config_maps import SYSTEM
from .._host.kubectl import Kubectl
from .._model import components, drift, health, masking, ports, service_ports, urls
from .._model.values import Json, map_texts
from . import disagreements, node_ports
from .plan import Options, Plan
from .survey import Survey


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])
    context = expiry.context(kubectl)
    survey = Survey(kubectl, own_node=None)
    info: Json = {"versions": {"server": None, "nodes": {}}, "nodes": [], "node_ports": [], "stray_manifests": []}
    with survey.reading("this host's files"):
        if expiry.is_own_ca(context["ca"]):
            survey.own_node = kubeadm.node_name()
            strays = (path for component in components.ALL for path in static_pods.stray_manifests(component))
            info["stray_manifests"] = sorted(map(str, strays))

    answer = kubectl.run("get", "--raw=/readyz", "--request-timeout=5s", check=False, timeout=15)
    if answer.ok:
        _ask_server(survey, info)
    else:
        survey.problems.append(health.server_problem(answer.stderr))
        survey.not_checked.append("nodes, pods, node ports, ConfigMaps and kubelets: the API server is not ready")
    info["disagreements"] = disagreements.of_control_planes(survey)
    if survey.nodes:
        with survey.reading("the kubelets"):
            info["disagreements"] += disagreements.of_kubelets(survey)
    certificates = info["certificates"] = _certificates(survey, context)
    survey.problems += [health.expiry_sentence(each) for each in certificates if each["days_left"] < 0]

    if (allowed := survey.port_rules.get("range")) and ports.enclosing(allowed) == survey.node_port_range:
        survey.node_port_range = allowed
    info.update(healthy=not survey.problems, problems=survey.problems, node_port_range=survey.node_port_range)
    info = map_texts(masking.text, {**info, "not_checked": list(dict.fromkeys(survey.not_checked))})
    return Plan(result={**info, "report": health.report(info)}, warnings=_warnings(info))


def _ask_server(survey: Survey, info: Json) -> None:
    with survey.reading("the server's version"):
        version = survey.kubectl.run("get", "--raw=/version", "--request-timeout=5s").stdout
        info["versions"]["server"] = json.loads(version)["gitVersion"]
    with survey.reading("the nodes", vital=True):
        survey.nodes = survey.get("nodes")
        info["nodes"] = list(map(health.node, survey.nodes.values()))
        info["versions"]["nodes"] = {name: health.node_versions(node) for name, node in survey.nodes.items()}
        survey.control_planes = [node["name"] for node in info["nodes"] if node["control_plane"]]
        survey.problems += health.node_problems(survey.nodes.values())
    with survey.reading("the control plane's pods", vital=True):
        survey.pods = survey.get("pods", SYSTEM, "--selector=tier=control-plane")
        survey.problems += health.pod_problems(survey.control_planes, survey.pods)
    with survey.reading("kube-proxy and CoreDNS", vital=True):
        add_ons = survey.list_of("daemonset/kube-proxy", "deployment/coredns", SYSTEM)
        survey.problems += health.add_on_problems(add_ons)
    with survey.reading("the node ports"):
        services = survey.list_of("services", "--all-namespaces")
        info["node_ports"] = service_ports.listed(services)
        survey.port_rules = records.load(survey.kubectl, records.NODE_PORTS)
        if survey.port_rules and (unheld := node_ports.unheld(survey.kubectl, survey.port_rules, services)):
            survey.problems.append(
                f"No placeholder holds the node ports {ports.text(unheld)}, so a Service can get them. Run site.yml."
            )
    with survey.reading("kubeadm-config"):
        survey.configuration = kubeadm.cluster_configuration(survey.kubectl)


def _certificates(survey: Survey, context: Json) -> list[Json]:
    found = []

    def add(name: str, path: object, pem: str) -> None:
        found.append(health.certificate(name, str(path), expiry.of(pem), time.time()))

    local: dict[str, Path] = {}
    if survey.own_node:
        with survey.reading("this host's certificates"):
            local = expiry.local_files()
    for name, path in local.items():
        with survey.reading(f"the certificate in {path}"):
            add(name, path, expiry.read(path))
    if context["client"] and Path(survey.kubectl.kubeconfig) not in local.values():
        with survey.reading("the kubeconfig's certificate"):
            add("kubeconfig", survey.kubectl.kubeconfig, context["client"])
    with survey.reading("the certificate that the API server presents"):
        add("apiserver-served", urls.public(context["server"]), expiry.served(context))
    if others := [name for name in survey.control_planes if name != survey.own_node]:
        survey.not_checked.append(f"the certificate files on {', '.join(others)}: they can be read only there")
    return found


def _warnings(info: Json) -> list[str]:
    return [
        *map(drift.sentence, info["disagreements"]),
        *(
            f"{path} is a second manifest for a control-plane pod, and the kubelet may run it. Move it elsewhere."
            for path in info["stray_manifests"]
        ),
        *(
            health.expiry_sentence(each)
            for each in info["certificates"]
            if 0 <= each["days_left"] < health.WARNING_DAYS
        ),
    ]
