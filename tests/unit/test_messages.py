"""How messages name settings and commands."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.system import network
from ansible_collections.portside.k8s.plugins.module_utils._model.base import errors
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import intent
from ansible_collections.portside.k8s.plugins.module_utils._ops.health import node_facts
from tests.support.inventories import read


def test_a_module_names_its_options_and_the_inventory_its_variables():
    [problem] = read(kubelet_config={"clusterDomain": "a.local"}).problems.lines()
    assert problem.startswith('portside_kubelet_config: clusterDomain is "a.local" and portside_cluster_domain is')
    config = [{"kind": "KubeletConfiguration", "clusterDomain": "a.local"}]
    with pytest.raises(PortsideError, match=r'^KubeletConfiguration: clusterDomain is "a\.local" and cluster_domain'):
        intent.read({"config": config, "cluster_domain": "b.local"})


def test_node_facts_names_variables_only_where_it_reports_problems(monkeypatch):
    monkeypatch.setattr(network, "interfaces", lambda family: [])
    options = {
        "node_name": "a",
        "node_address": "192.0.2.1",
        "kernel_modules": [],
        "sysctls": [],
        "node_labels": [],
        "etcd_folder": "/none",
    }
    with pytest.raises(PortsideError, match=r"^node_address: 192\.0\.2\.1 matches no address"):
        node_facts.plan({**options, "report_problems": False})
    facts = node_facts.plan({**options, "report_problems": True}).returns["ansible_facts"]["k8s_node"]
    assert facts["problems"][0].startswith("portside_node_address: 192.0.2.1 matches no address")


def test_a_value_that_looks_like_a_setting_is_quoted_as_it_is():
    [problem] = read(kube_proxy_config={"mode": "a pod_cidr b"}).problems.lines()
    assert '"a pod_cidr b" is not a mode' in problem


def test_masking_leaves_commands_whole():
    said = f"token: it has expired. Run {errors.remove_node_command('w2')}, or {errors.RESTORE}."
    assert errors.message_of(PortsideError(said)) == (
        "token: it has expired. Run `ansible-playbook -i INVENTORY portside.k8s.remove_node "
        "-e portside_remove_nodes=w2 -e portside_confirm=true`, or `ansible-playbook -i INVENTORY "
        "portside.k8s.restore -e portside_snapshot=FILE -e portside_confirm=true`."
    )
