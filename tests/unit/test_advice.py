"""A refusal that proposes a value is followed: the proposal is typed into the YAML file, and must be accepted."""

import re

import pytest
import yaml

from tests.support.inventories import said, typed

# The value in "Write VALUE." or "Did you mean VALUE?", and the first of several.
PROPOSAL = re.compile(r"(?:Write (?!all |it in )(?:it like )?|Did you mean |, like )(\S+?)(?:[.?,;]?(?: |$))")
V6 = "pod_cidr: 10.244.0.0/16,<{}>\nservice_cidr: 10.96.0.0/16,fd00:2::/112"
# The mistake stands between < and >.
MISTAKES = [
    "pod_cidr: <10.244.1.0/16>",
    "pod_cidr: <10.244.0.0>",
    "pod_cidr: <10.244.1.0/24>",
    V6.format("fd00:1::100:0/112"),
    "node_cidrs: <eth0>",
    "node_address: <eth0>",
    "cluster_domain: <my_domain.local>",
    "control_plane_endpoint: '<2001:db8::1:6443>'",
    "control_plane_endpoint: <api.example.com:https>",
    "control_plane_vip: <vip.example.com>",
    "node_port_range: <30000:32767>",
    "node_port_range: <32767-30000>",
    "node_port_range: <all>",
    "no_proxy: [<192.168.*>]",
    "no_proxy: ['<https://git.example.com/x>']",
    "no_proxy: ['<a..b>']",
    "kubernetes_version: <1.34.3-1.1>",
    "kubernetes_version: <latest>",
    "cni: <flanel>",
    "serial: <half>",
    "versions: {<containerdd>: 2.1.4}",
    "images: {traefik: <v3.7.1>}",
    "registry_mirrors: {<dockerhub>: m.example.com}",
    "registry_mirrors: {docker.io: {<urls>: m.example.com}}",
    "proxy_components: <apiservre>",
    "node_labels: {country: <NO>}",
    "node_taints: ['a=b:<NoSchedul>']",
    "node_taints: [{key: a, <efect>: NoSchedule}]",
    "apiserver_args: {<audit-log-maxag>: 14}",
    "apiserver_args: {event-ttl: <2d>}",
    "apiserver_args: {authorization-mode: '<Webhook>'}",
    "apiserver_volumes: [{name: a, hostPath: /a, pathType: <Directry>}]",
    "control_plane_files: [{dest: /etc/a, content: x, mode: <rw>}]",
    "control_plane_files: [{dest: /etc/a, content: x, mode: <77>}]",
    "kubelet_config: {<maxpods>: 200}",
    "kubelet_config: {runtimeRequestTimeout: <120>}",
    "kubelet_config: {runtimeRequestTimeout: <1d>}",
    "kubelet_config: {memoryThrottlingFactor: <most>}",
    "kubelet_config: {containerLogMaxSize: <10m>}",
    "kubelet_config: {systemReserved: {memory: <512m>}}",
    "kubelet_config: {systemReserved: {memory: <512>}}",
    "kubelet_config: {systemReserved: {memory: <512MB>}}",
    "kubelet_config: {systemReserved: {memory: <10%>}}",
    "kubelet_config: {kubeReserved: {cpu: <500>}}",
    "kubelet_config: {kubeReserved: {cpu: <500Mi>}}",
    "kubelet_config: {kubeReserved: {<ephemeralStorage>: 1Gi}}",
    "kubelet_config: {evictionHard: {<memory.availble>: 1Gi}}",
    "kubelet_config: {evictionHard: {nodefs.available: <10>}}",
    "kubelet_config: {evictionHard: {nodefs.available: <0.1>}}",
    "kubelet_config: {evictionHard: {nodefs.available: <110%>}}",
    "kube_proxy_config: {mode: <nftable>}",
]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_value_that_a_refusal_proposes_is_accepted(tmp_path, mistake):
    before, wrong, after = re.split("[<>]", mistake)
    one_host = {"w1": {"node_address": None}} if "node_address" in mistake else None
    problems, _ = said(typed(tmp_path, before + wrong + after, one_host))
    proposal = PROPOSAL.search(problems)
    assert proposal, problems
    assert said(typed(tmp_path, before + proposal[1] + after, one_host))[0] == ""


def test_the_mask_size_that_is_proposed_for_a_small_ipv6_network_is_accepted(tmp_path):
    text = re.sub("[<>]", "", V6.format("fd00:1::/112"))
    flag = re.search(r"or set (node-cidr-mask-size-ipv6: \d+) in", said(typed(tmp_path, text))[0])[1]
    assert said(typed(tmp_path, f"{text}\ncontroller_manager_args: {{{flag}}}")) == ("", "")


@pytest.mark.parametrize(
    ("old", "left_out"),
    [
        ("{apiServer: {timeoutForControlPlane: 4m0s, extraArgs: {v: '2'}}}", "apiServer.timeoutForControlPlane"),
        ("{apiVersion: kubeadm.k8s.io/v1beta3, apiServer: {timeoutForControlPlane: 4m0s}}", "timeoutForControlPlane"),
        ("{kubeletConfiguration: {baseConfig: {maxPods: 50}}, nodeName: cp1}", "nodeName"),
    ],
)
def test_the_settings_that_are_proposed_for_an_old_document_are_accepted(tmp_path, old, left_out):
    problems, _ = said(typed(tmp_path, f"cluster_config: {old}"))
    proposal, _, rest = problems.partition("Write it like this:\n")[2].partition("\nThese keys")
    assert left_out in rest
    assert all(name.startswith("portside_") for name in yaml.safe_load(proposal))
    assert said(typed(tmp_path, proposal.replace("portside_", ""))) == ("", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cert_sans: ['${NODE_NAME}']", ['"${NODE_NAME}" is not a name', "Nothing fills in a shell's variable"]),
        ("node_name: My_Node", ['"My_Node" is not a name']),
        ("node_port_range: 80:30", ['"80:30"']),
        ("kubernetes_version: 1.30", ["1.30"]),
        ("apiserver_args: {oidc-groups-prefix: no}", ["YAML reads yes, no, on and off", "Put it in quotes"]),
        ("node_labels: {node_name: 'a b'}", ['portside_node_labels: node_name: "a b" is not a value']),
        (
            "cluster_config: {apiServer: {extraArgs: [{name: insecure-port, value: '0'}]}}",
            ["portside_cluster_config.apiServer.extraArgs: insecure-port"],
        ),
    ],
)
def test_a_refusal_has_the_users_own_words(tmp_path, text, words):
    problems, _ = said(typed(tmp_path, text))
    assert [each for each in words if each not in problems] == [], problems
    assert len(problems.splitlines()) == 1
