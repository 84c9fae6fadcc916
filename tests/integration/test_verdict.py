"""What validate.yml prints for a person."""

import json

from tests.support.controller import run
from tests.support.inventories import INI, validated


def test_it_shows_only_what_differs_from_the_defaults_and_ends_with_a_verdict(tmp_path):
    text = INI.replace("w2", "w2 portside_node_labels=disk=ssd")
    done = validated(tmp_path, text, cni="flannel", versions={"runc": "1.3.0"}, swap="allow").succeeded()
    shown = done.output.partition("differ from the defaults:\n")[2].partition("\nok: [")[0].splitlines()
    assert [line for line in shown if "validate_output" not in line] == [
        '  portside_kubernetes_version: "1.34.3"',
        '  portside_versions: {"runc": "1.3.0"}',
        '  portside_swap: "allow"',
        '  w2: portside_node_labels: {"disk": "ssd"}',
        "",
        "The inventory is valid (control planes: 1, workers: 2, warnings: 0). No host was contacted.",
    ]
    assert done.settings["cluster"]["pod_cidr"] == "10.244.0.0/16"


def test_json_output_stays_json(tmp_path):
    (tmp_path / "hosts.ini").write_text(INI)
    (tmp_path / "callback_plugins").mkdir()
    (tmp_path / "callback_plugins/json.py").write_text(
        "from ansible.plugins.callback import CallbackBase\n"
        "class CallbackModule(CallbackBase):\n"
        "    CALLBACK_VERSION, CALLBACK_TYPE = 2.0, 'stdout'\n"
        "    def v2_playbook_on_stats(self, stats): print('{\"ok\": %d}' % len(stats.ok))\n"
    )
    own = {"ANSIBLE_STDOUT_CALLBACK": "json", "ANSIBLE_CALLBACK_PLUGINS": str(tmp_path / "callback_plugins")}
    assert json.loads(run("portside.k8s.validate", tmp_path / "hosts.ini", environment=own).output) == {"ok": 1}
