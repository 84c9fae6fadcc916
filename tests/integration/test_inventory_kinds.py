"""Each kind of mistake, and each way to save a file, through the real ansible-playbook."""

import re
import subprocess

import pytest
import yaml

from tests.lab import pki
from tests.lab.layout import PROJECT, VENV_BIN
from tests.support.inventories import INI, validated

EXAMPLES = PROJECT / "docs/examples"
INVENTORIES = ("one-node", "corporate-proxy", "high-availability", "mirrors-only", "ci-cluster")
VAULT = ("-e", "vault_proxy_password=x vault_mirror_password=x")
YAML = "control_plane: {hosts: {cp1: }}\nall:\n  vars:\n    portside_kubernetes_version: 1.34.3\n"

TAKEN = {
    "yaml": (
        YAML + "    portside_node_labels: {build: 1.30, zip: 0123, gpu: True}\n    portside_ingress: no\n"
        "    portside_cert_sans:\n    portside_node_port_reserved: 80 - 90\n"
        "    portside_kubelet_config: {maxPods: 0110, memoryThrottlingFactor: 0.50}\n",
        (),
        {"node_labels": {"build": "1.30", "zip": "0123", "gpu": "true"}, "ingress": "none", "cert_sans": []}
        | {
            "node_port_reserved": list(range(80, 91)),
            "kubelet_config": {"maxPods": 110, "memoryThrottlingFactor": 0.5},
        },
    ),
    "ini": (
        INI + "portside_node_port_reserved=81,82\nportside_encrypt_secrets=false\nportside_cni=calico  # for now\n"
        "portside_cert_sans=[a.org,b.org]\nportside_control_plane_endpoint=https://[2001:DB8::1]/\n",
        (),
        {"node_port_reserved": [81, 82], "encrypt_secrets": False, "cni": "calico", "cert_sans": ["a.org", "b.org"]}
        | {"control_plane_endpoint": "[2001:db8::1]:6443"},
    ),
    "extra variables": (
        INI,
        ("-e", "portside_etcd_args='--snapshot-count 5' portside_kubelet_config=maxPods=50 portside_node_cidrs=[]"),
        {"etcd_args": {"snapshot-count": ["5"]}, "kubelet_config": {"maxPods": 50}, "node_cidrs": []},
    ),
}
REFUSED = {
    "address plan": (
        INI.replace("w2", "w2 ansible_host=192.0.2.9") + "portside_pod_cidr=10.96.0.0/23\n"
        "portside_control_plane_vip=192.0.2.9",
        (),
        ["overlaps portside_service_cidr", "no /24 for each of 3 nodes", "w2: portside_control_plane_vip 192.0.2.9 is"],
    ),
    "identity": (
        INI.replace("cp1", "cp1 portside_node_name=CP_1").replace("w1\nw2", "w[1:2] portside_node_name=w"),
        (),
        ['cp1: portside_node_name: "CP_1"', '[workers] w1, w2: portside_node_name "w" is given to 2 hosts'],
    ),
    "shape": (
        INI.replace("cp1", "cp1\nw1").replace("w2", "w2 portside_swap=allow portsde_cni=calico"),
        ("--limit", "cp1"),
        ["w1: it is in both", "even number of hosts", "portside_swap differs", "Did you mean portside_cni?"],
    ),
    "cut values": (
        INI + "portside_https_proxy: http://u:a=@p:1\nportside_ca_certificates={{ lookup('file', 'no.crt') }}\n",
        ("-e", "portside_no_proxy=a.org, hunter2"),
        ["write portside_https_proxy=VALUE", "cannot read the file", "cut a value at a space"],
    ),
    "indentation": (
        YAML + "  portside_cni: calico\nworkers:\n  w1:\n",
        (),
        ["w1 stands directly under workers", "portside_cni stands directly under all"],
    ),
    "contradiction and version": (
        INI + "portside_ingress_https_port=80\nportside_apiserver_args=--insecure-port=0\n",
        (),
        ["portside_ingress_https_port", "portside_apiserver_args: insecure-port"],
    ),
}


@pytest.mark.parametrize(("text", "arguments", "expected"), TAKEN.values(), ids=TAKEN)
def test_values_are_normalised(tmp_path, text, arguments, expected):
    run = validated(tmp_path, text, *arguments, name="hosts.ini" if text.startswith("[") else "hosts.yml").succeeded()
    found = {**run.settings["cluster"], **run.settings["hosts"]["cp1"]}
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(("text", "arguments", "phrases"), REFUSED.values(), ids=REFUSED)
def test_mistakes_are_refused_together(tmp_path, text, arguments, phrases):
    run = validated(tmp_path, text, *arguments, name="hosts.ini" if text.startswith("[") else "hosts.yml")
    assert "hunter2" not in run.failed_with(*phrases, "No host was changed").output


def test_a_variable_file_that_ansible_passes_over_is_named(tmp_path):
    (tmp_path / "group_vars/all").mkdir(parents=True)
    for name in ("all.yml", "worker.yml", "all/more.yml"):
        (tmp_path / "group_vars" / name).write_text("portside_swap: allow")
    text = validated(tmp_path, INI).failed_with("all.yml is not read, as Ansible stops at").text
    assert "worker.yml is not read, as the inventory has no group worker. Did you mean workers?" in text


def test_vaulted_values_are_text_with_a_line_end(tmp_path):
    (tmp_path / "password").write_text("test")
    pki.make_ca(tmp_path / "ca.crt")
    pem, key = (tmp_path / "ca.crt").read_text(), ("--vault-password-file", str(tmp_path / "password"))
    text = YAML
    for name, value in {"ingress_http_port": "8080\n", "ca_certificates": pem.replace("\n", "\r\n")}.items():
        command = [VENV_BIN / "ansible-vault", "encrypt_string", *key, "--stdin-name", f"portside_{name}"]
        sealed = subprocess.run(command, input=value, capture_output=True, text=True, check=True).stdout
        text += "".join(f"    {line}\n" for line in sealed.splitlines())
    settings = validated(tmp_path, text, *key, name="hosts.yml").succeeded().settings
    assert (settings["cluster"]["ingress_http_port"], settings["hosts"]["cp1"]["ca_certificates"]) == (8080, [pem])


def test_aliases_and_nesting_past_the_limits_are_refused(tmp_path):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 10)}]\n" for n in range(12))
    (tmp_path / "bomb.yml").write_text(f"l0: &l0 x\n{levels}")
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").write_text(f"l0: &l0 x\n{levels}portside_no_proxy: *l12\n")
    validated(tmp_path, INI, manifests="bomb.yml", containerd_config="[" * 101 + "]" * 101).failed_with(
        "portside_no_proxy: it expands to more than 2000000 values",
        "bomb.yml: it expands to more than 2000000 values",
        "portside_containerd_config: it nests deeper than 100 levels",
    )


@pytest.mark.parametrize("name", INVENTORIES)
def test_an_example_is_valid_and_the_same_in_yaml_and_ini(tmp_path, name):
    runs = [
        validated(tmp_path, path.read_text(), *VAULT, name=path.name).succeeded()
        for path in (EXAMPLES / f"{name}.yml", EXAMPLES / f"{name}.ini")
    ]
    assert runs[0].settings == runs[1].settings
    assert set(runs[0].settings["hosts"]) >= set(
        yaml.safe_load((EXAMPLES / f"{name}.yml").read_text())["control_plane"]["hosts"]
    )
    assert "WARNING]" not in runs[0].output + runs[1].output


@pytest.mark.parametrize("name", [f"{name}.{kind}" for name in INVENTORIES for kind in ("yml", "ini")])
def test_an_example_saved_on_windows_gives_the_same_settings_or_names_the_cause(tmp_path, name):
    def saved(content):
        return validated(tmp_path, content, *VAULT, name=name)

    text = (EXAMPLES / name).read_text()
    windows = text.replace("\n", " \r\n").rstrip()
    clean = saved(text).succeeded().settings
    assert saved(windows).succeeded().settings == clean
    shouting = text.replace("example.com", "EXAMPLE.COM").replace("http://", "HTTP://")
    assert saved(re.sub(r"(?m)^ +", r"\g<0>   ", shouting)).succeeded().settings == clean
    if name.endswith(".yml"):
        assert saved(windows.encode("utf-8-sig")).succeeded().settings == clean
    else:
        saved(windows.encode("utf-8-sig")).failed_with("byte order mark")
    saved(windows.encode("utf-16")).failed_with("Save it as UTF-8")


def test_a_byte_order_mark_that_would_part_a_host_from_its_address_is_refused(tmp_path):
    text = "cp1 ansible_host=192.0.2.11\n[control_plane]\ncp1\n"
    validated(tmp_path, text.encode("utf-8-sig"), name="hosts.ini").failed_with("byte order mark")
