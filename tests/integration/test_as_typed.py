"""A step gets what was typed, wherever it was typed, or the run refuses it. Through the real ansible-playbook."""

import json
import re
import subprocess
import textwrap

import pytest

from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.checks import kubespray
from tests.lab.layout import PROJECT
from tests.support.inventories import INI, validated
from tests.support.playbooks import playbook

TIME = "2024-01-01T10:00:00Z"
TRAPS = f"{{time: {TIME}, clock: 12:30, pin: 0123456, tag: 1.10, letter: y, on: 1e3}}"
AS_TYPED = {"time": TIME, "clock": "12:30", "pin": "0123456", "tag": "1.10", "letter": "y", "on": "1e3"}
AS_KUBECTL = {"time": TIME, "clock": "12:30", "pin": 42798, "tag": 1.1, "letter": True, "true": 1000}
OBJECT = "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: %s}"
SETTINGS = {
    "ingress_extra_args": TRAPS,
    "containerd_config": f"{{a: [{TRAPS}], share: 0.5, size: 16_384}}",
    "control_plane_files": f"[{{dest: /etc/a, mode: 500, content: {TRAPS}}}, {{dest: /etc/b, content: 12:30}}]",
    "manifests": f"[{OBJECT % TRAPS}]",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "password").write_text("secret")
    return tmp_path


def encrypt(folder, name, text):
    (folder / name).write_text(text)
    command = ["ansible-vault", "encrypt", "--vault-password-file", folder / "password", folder / name]
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return (folder / name).read_text()


def for_steps(folder, names, *arguments, ini=""):
    """The settings as the steps get them, after they have been validated."""
    (folder / "hosts.ini").write_text(INI + ini)
    content = "{{ query('portside.k8s.setting', " + ", ".join(map(repr, names)) + ") | to_json }}"
    save = {"copy": {"content": content, "dest": str(folder / "out.json")}, "delegate_to": "localhost"}
    play = {"hosts": "cp1", "gather_facts": False, "tasks": [{"portside.k8s.validate": {}}, save]}
    (folder / "play.json").write_text(json.dumps([play]))
    password = ("--vault-password-file", folder / "password")
    playbook(folder / "play.json", "-i", folder / "hosts.ini", *password, *arguments).succeeded()
    return dict(zip(names, json.loads((folder / "out.json").read_text()), strict=True))


def refusal(folder, variables, *words):
    (folder / "group_vars/all.yml").write_text(textwrap.dedent(variables))
    return validated(folder, INI).failed_with(*words)


@pytest.mark.parametrize("way", ["yaml", "vaulted yaml", "-e", "variable", "ini", "vaulted text", "from_yaml"])
def test_each_way_in_gives_what_was_typed(folder, way):
    lines = [f"portside_{name}: {text}" for name, text in SETTINGS.items()]
    arguments, ini = [], ""
    if way == "-e":
        arguments, lines = [word for line in lines for word in ("-e", f"{{{line}}}")], []
    elif way == "variable":
        lines = [f'my_{name}: {text}\nportside_{name}: "{{{{ my_{name} }}}}"' for name, text in SETTINGS.items()]
    elif way == "ini":
        ini, lines = "".join(f"portside_{name}={text}\n" for name, text in SETTINGS.items()), []
    elif way == "vaulted text":
        vaults = {name: textwrap.indent(encrypt(folder, name, text), "  ") for name, text in SETTINGS.items()}
        lines = [f"portside_{name}: !vault |\n{text}" for name, text in vaults.items()]
    elif way == "from_yaml":
        for name, text in SETTINGS.items():
            (folder / name).write_text(text)
        lines = [f"portside_{name}: \"{{{{ lookup('file', '{name}') | from_yaml }}}}\"" for name in SETTINGS]
    (folder / "group_vars/all.yml").write_text("\n".join(lines))
    if way == "vaulted yaml":
        encrypt(folder, "group_vars/all.yml", "\n".join(lines))

    found = for_steps(folder, list(SETTINGS), *arguments, ini=ini)
    assert found["ingress_extra_args"] == {name: [text] for name, text in AS_TYPED.items()}
    assert found["containerd_config"] == {"a": [AS_TYPED], "share": 0.5, "size": 16384}
    first, second = found["control_plane_files"]
    assert sorted(first["content"].replace("'", "").splitlines()) == sorted(map(": ".join, AS_TYPED.items()))
    assert (first["mode"], second["content"]) == ("0500", "12:30")
    assert found["manifests"][0]["definition"][0]["spec"] == AS_KUBECTL


def test_a_variables_text_stays_text_in_a_manifest(folder):
    spec = '{sha: "{{ sha }}", list: ["{{ sha }}", 12e34], clock: "{{ clock }}", legend: !unsafe "{{ namespace }}"}'
    (folder / "group_vars/all.yml").write_text(f"sha: 12e34\nclock: 12:30\nportside_manifests: [{OBJECT % spec}]")
    [entry] = for_steps(folder, ["manifests"])["manifests"]
    expected = {"sha": "12e34", "list": ["12e34", 12e34], "clock": "12:30", "legend": "{{ namespace }}"}
    assert entry["definition"][0]["spec"] == expected


def test_a_module_gets_its_options_as_typed(kubeconfig, core, namespace, tmp_path):
    data = f"{{clock: 12:30, time: {TIME}, y: '1'}}"
    definition = f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a, namespace: {namespace}}}, data: {data}}}"
    task = f"{{portside.k8s.kube_apply: {{kubeconfig: {kubeconfig}, definition: {definition}}}, check_mode: true}}"
    (tmp_path / "play.yml").write_text(f"[{{hosts: localhost, gather_facts: false, tasks: [{task}]}}]")
    output = playbook(tmp_path / "play.yml", "--diff").succeeded().output
    assert re.findall(r"(?m)^\+  (clock|time|'true'): (.*)", output) == [
        ("clock", "'12:30'"),
        ("time", f"'{TIME}'"),
        ("'true'", "'1'"),
    ]


def test_what_would_become_another_text_is_refused(folder):
    (folder / "a.j2").write_text(OBJECT % "{legend: '{{ namespace }}'}")
    (folder / "b.j2").write_text(".:53 {\n{{ app | to_json }}\n}")
    run = refusal(
        folder,
        f"""
        app: {{tag: 1.10}}
        pin: 0123456
        tag: "{{{{ app.tag }}}}"
        portside_corefile: "{{{{ lookup('template', 'b.j2') }}}}"
        portside_manifests: [{OBJECT % '{legend: "{{ namespace }}/x"}'}]
        portside_cni_manifests: "{{{{ lookup('template', 'a.j2') }}}}"
        portside_images: {{traefik: "example.com/traefik:{{{{ tag }}}}"}}
        portside_proxy_password: "{{{{ pin | string }}}}"
        portside_ingress_labels: {{a: "{{{{ environment }}}}"}}
        portside_ingress_extra_args: {{a: "{{{{ pod }}}}"}}
        """,
        "portside_manifests: {{ namespace }} is no variable of yours",
        "portside_cni_manifests: {{ namespace }} is no variable of yours",
        "portside_ingress_labels: {{ environment }} is no variable of yours",
        "portside_images: it makes text of app,",
        "portside_corefile: it makes text of app,",
        "portside_proxy_password: it makes text of pin",
        "'pod' is undefined. Define it, or load its file. If another program is to read the braces, mark the text as",
    )
    assert "!unsafe" in run.text
    assert not re.search("0123456|42798", run.output)


def test_a_template_may_calculate_with_such_a_number_or_hand_it_on(folder):
    variables = "pods: 1_000\nhalf: 0.50\nunused: 0644\nportside_cluster_name: \"{{ lookup('pipe', 'date +%N') }}\"\n"
    variables += 'portside_kubelet_config: {maxPods: "{{ pods // 4 }}", memoryThrottlingFactor: "{{ half }}"}'
    (folder / "group_vars/all.yml").write_text(variables)
    found = validated(folder, INI).succeeded().settings["cluster"]
    assert found["kubelet_config"] == {"maxPods": 250, "memoryThrottlingFactor": 0.5}


def test_a_setting_in_two_files_of_one_group_is_named(folder):
    (folder / "group_vars/all").mkdir()
    for name, flag in (("a.yml", "event-ttl: 2h"), ("b.yml", "profiling: false")):
        (folder / "group_vars/all" / name).write_text(f"portside_apiserver_args: {{{flag}}}")
    assert "all/b.yml replaces the portside_apiserver_args of" in validated(folder, INI).succeeded().text


def test_a_vaulted_file_needs_the_password_and_is_then_decrypted(folder):
    encrypt(folder, "thing.yml", OBJECT % "{a: 1}")
    encrypt(folder, "token.csv", "token,user,1\n")
    variables = "portside_cni: manifests\nportside_cni_manifests: thing.yml\n"
    variables += "portside_control_plane_files: [{dest: /etc/a, src: token.csv}]"
    refusal(folder, variables, "thing.yml: Ansible cannot decrypt it", "token.csv: Ansible cannot decrypt it")
    found = for_steps(folder, ["cni_manifests", "control_plane_files"])
    assert found["cni_manifests"][0]["definition"][0]["spec"] == {"a": 1}
    assert found["control_plane_files"][0]["content"] == "token,user,1\n"


def test_a_repeated_key_or_variable_is_refused_with_its_line(folder):
    (folder / "extra.json").write_text('{"portside_scheduler_args": {"v": 1,\n "v": 2}}')
    (folder / "group_vars/all.yml").write_text(
        "portside_cni: calico\nportside_cni: flannel\nmine: 1\nmine: 2\nportside_etcd_args:\n  a: 1\n  a: 2\n"
    )
    ini = (
        INI.replace("w1", "w1 portside_node_name=a portside_node_name=b") + "portside_swap=allow\nportside_swap=fail\n"
    )
    ini += "portside_ingress_labels={'a': 1, 'a': 2}\nportside_kubelet_config=maxPods=1,maxPods=2\n"
    run = validated(folder, ini, "-e", f"@{folder}/extra.json").failed_with(
        'all.yml: line 2 repeats the key "portside_cni"',
        'all.yml: line 7 repeats the key "a"',
        'extra.json: line 2 repeats the key "v"',
        "hosts.ini: line 4 sets portside_node_name again",
        "hosts.ini: line 9 sets portside_swap again",
        'hosts.ini: line 10 repeats the key "a"',
        "portside_kubelet_config: maxPods is given twice",
    )
    assert 'key "mine"' not in run.text


def test_a_repeated_group_is_refused(folder):
    text = "control_plane: {hosts: {cp1: }}\nworkers: {hosts: {w1: }}\nworkers: {hosts: {w2: }}\n"
    validated(folder, text, name="hosts.yml", kubernetes_version="1.34.3").failed_with('3 repeats the key "workers"')


def test_a_host_with_a_nodes_settings_is_named_if_it_is_in_neither_group(folder):
    groups = "[gpu]\nw1\ng1\n[gpu:vars]\nportside_node_labels=gpu=true\n[spare]\ns1 portside_containerd=package\n"
    groups += "[site]\nw2\ndb1\n[site:vars]\nportside_no_proxy=.example.com\n"
    run = validated(folder, INI + 'portside_node_name="{{ inventory_hostname }}"\n' + groups).succeeded()
    assert re.findall(r"(\w+): it has (\w+), but is in neither", run.text) == [
        ("g1", "portside_node_labels"),
        ("s1", "portside_containerd"),
    ]


def test_kubesprays_variables_are_named_with_our_settings(folder):
    left = "kube_network_plugin=calico\nkube_encrypt_secret_data=true\nkube_oidc_url=https://id.example.com\n"
    left += "kubelet_fail_swap_on=false\nkube_version=1.34.3\nportside_apiserver_args=v=2\n"
    run = validated(folder, INI + left).succeeded()
    assert dict(re.findall(r"(\w+) is kubespray's, and has no effect here. Set (.*?), or remove it", run.text)) == {
        "kube_network_plugin": "portside_cni",
        "kube_encrypt_secret_data": "portside_encrypt_secrets",
        "kube_oidc_url": "oidc-issuer-url in portside_apiserver_args",
        "kubelet_fail_swap_on": "portside_swap: allow",
    }


def test_the_manual_has_a_row_for_each_of_kubesprays_variables():
    rows = (PROJECT / "docs/migrating.md").read_text().splitlines()
    for name, ours in {**kubespray.REPLACED, **kubespray.COMMON}.items():
        row = next(row for row in rows if f"`{name}`" in "".join(row.split("|")[1:2]))
        assert f"portside_{ours.split()[0]}" in row or "[Flags and files]" in row, name
    assert "`false` is `allow`" in next(row for row in rows if "kubelet_fail_swap_on" in row)


def test_a_lookup_finds_a_file_beside_the_inventory(folder, ca):
    (folder / "proxy-ca.crt").write_text(ca.read_text())
    (folder / "group_vars/all.yml").write_text("portside_ca_certificates: \"{{ lookup('file', 'proxy-ca.crt') }}\"")
    assert validated(folder, INI).succeeded().settings["hosts"]["w1"]["ca_certificates"] == [ca.read_text()]


def test_a_lookup_runs_once_unless_it_reads_what_differs_between_hosts(folder):
    count = "{{ lookup('pipe', 'echo >> %s; echo %s') }}"
    (folder / "shared.j2").write_text(count % (folder / "shared", "shop"))
    (folder / "own.j2").write_text(count % (folder / "own", "node") + "-{{ rack | default('none') }}")
    variables = {"portside_cluster_name": "shared.j2", "portside_node_name": "own.j2"}
    templated = {name: f"{{{{ lookup('template', '{file}') }}}}" for name, file in variables.items()}
    (folder / "group_vars/all.json").write_text(json.dumps(templated))
    ini = INI.replace("w1", "w1 rack=a").replace("w2", "w2 rack=b")
    found = validated(folder, ini).succeeded().settings
    assert (found["cluster"]["cluster_name"], (folder / "shared").read_text()) == ("shop", "\n")
    assert [own["node_name"] for own in found["hosts"].values()] == ["node-none", "node-a", "node-b"]
    (folder / "shared.j2").write_text("{{ rack | default('shop') }}")
    validated(folder, ini).failed_with("portside_cluster_name differs between cp1 and [workers] w1, w2")
