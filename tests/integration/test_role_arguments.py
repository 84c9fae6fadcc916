"""Ansible's validation of the roles' arguments takes what validate.yml takes, and shows no secret."""

import json
import re

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.lab.layout import PROJECT
from tests.support.playbooks import playbook

ROLES = sorted(path.name for path in (PROJECT / "roles").iterdir() if path.name != "node_by_node")
VAULTED = VaultLib().encrypt("hunter2-vaulted", VaultSecret(b"test")).decode().replace("\n", "\n      ")
INVENTORIES = {
    "hosts.ini": """\
[control_plane]
cp1 portside_no_proxy=a.org,10.0.0.0/8 portside_node_labels="{'gpu': True}"
[all:vars]
portside_kubernetes_version=v1.34.3
portside_https_proxy=http://svc:hunter2@proxy.example.com:3128
portside_cni=Calico  # for now
portside_swap=OFF
portside_encrypt_secrets=false
portside_node_port_reserved=81,82
portside_cert_sans=[a.org,b.org]
portside_kubelet_config=maxPods=50
portside_etcd_args=--snapshot-count 5
portside_ingress_mode=HostPort
portside_images=none
portside_control_plane_vip=
""",
    "hosts.yml": f"""\
control_plane: {{hosts: {{cp1: }}}}
all:
  vars:
    portside_kubernetes_version: 1.34.3
    portside_http_proxy: "{{{{ omit }}}}"
    portside_https_proxy: http://proxy.example.com:3128
    portside_proxy_username: 0123
    portside_proxy_password: !vault |
      {VAULTED}
    portside_kubeconfig_proxy_url: !unsafe "http://svc:hunter2%7B@proxy.example.com:3128"
    portside_registry_mirrors:
      docker.io: [{{url: "https://mirror.example.com", username: svc, password: !unsafe "hunter2{{#"}}]
    portside_ingress: no
    portside_cert_sans:
    portside_node_labels: {{build: 1.30, since: 2024-01-01}}
    portside_serial: 2
    portside_drain_timeout: "300"
    portside_control_plane_files: [{{dest: /etc/kubernetes/files/tokens.csv, content: hunter2}}]
    portside_manifests:
      - apiVersion: v1
        kind: Secret
        metadata: {{name: x, annotations: {{made: 2024-01-01}}}}
        stringData: {{key: hunter2}}
""",
}


def validations(folder, inventory, plays):
    """Only the tasks that Ansible adds have the tag `always`, so no other runs and no host is contacted."""
    (folder / inventory).write_text(INVENTORIES[inventory])
    (folder / "password").write_text("test")
    (folder / "play.yml").write_text(json.dumps(plays))
    arguments = ("-i", inventory, "--vault-password-file=password", "--tags=settings", "-vvv")
    return playbook("play.yml", *arguments, cwd=folder, variables={"ansible_ssh_executable": "false"})


def play(*roles):
    return {"hosts": "all", "gather_facts": False, "roles": list(roles)}


@pytest.mark.parametrize("inventory", INVENTORIES)
def test_every_role_takes_values_as_people_type_them(tmp_path, inventory):
    check = {**play(), "tasks": [{"portside.k8s.validate": None, "tags": "settings"}]}
    run = validations(tmp_path, inventory, [play(*(f"portside.k8s.{role}" for role in ROLES)), check]).succeeded()
    assert sorted(set(re.findall(r"TASK \[portside\.k8s\.(\w+) : Validating arguments", run.output))) == ROLES
    assert run.output.count("The arg spec validation passed") == run.output.count("Validating arguments against")
    assert "hunter2" not in run.output
    assert not re.findall(r"WARNING\]: (?!.*portside_).*", run.output)


def test_a_role_takes_any_setting_as_a_parameter_and_a_date_as_the_password(tmp_path):
    (tmp_path / "password.yml").write_text("portside_proxy_password: 2024-01-01")
    role = {"role": "portside.k8s.proxy", "portside_ingress_http_port": 8080}
    run = validations(tmp_path, "hosts.yml", [{**play(role), "vars_files": ["password.yml"]}]).succeeded()
    assert run.output.count("The arg spec validation passed") == 2
    assert "2024-01-01" not in run.output


def test_a_misspelt_role_parameter_is_refused_without_the_password_beside_it(tmp_path):
    role = {"role": "portside.k8s.proxy", "portside_proxy_password": "{{ 'hunter' ~ 2 }}", "portside_noproxy": "a.org"}
    run = validations(tmp_path, "hosts.yml", [play(role)]).failed_with("portside_noproxy. Supported parameters")
    assert "hunter2" not in run.output
