"""module_defaults for our groups. The modules that run here touch nothing but the test's API server."""

import importlib
import json
import sys

import pytest
import yaml

from ansible_collections.portside.k8s.plugins.plugin_utils.steps.node_action import NodeAction
from tests.lab.layout import PROJECT, PROXY_PASSWORD
from tests.support.playbooks import eventually, tasks

PLUGINS = "ansible_collections.portside.k8s.plugins"
RUNTIME = yaml.safe_load((PROJECT / "meta/runtime.yml").read_text())
GROUPS = RUNTIME["action_groups"]
SHARED = {
    "proxy": {
        *("http_proxy", "https_proxy", "no_proxy", "proxy_username", "proxy_password"),
        *("ca_certificates", "use_proxy"),
    },
    "kubeconfig": {"kubeconfig"},
}


@pytest.mark.parametrize("group", SHARED)
def test_a_group_has_exactly_the_modules_that_take_its_options(group):
    names = sorted(path.stem for path in (PROJECT / "plugins/modules").glob("*.py"))
    options = {name: getattr(importlib.import_module(f"{PLUGINS}.modules.{name}"), "OPTIONS", {}) for name in names}
    assert GROUPS[group] == [name for name in names if SHARED[group] <= options[name].keys()]


def test_each_member_of_the_proxy_group_seals_the_password():
    for name in GROUPS["proxy"]:
        action = RUNTIME["plugin_routing"]["modules"].get(name, {}).get("action_plugin", name).rpartition(".")[2]
        assert issubclass(importlib.import_module(f"{PLUGINS}.action.{action}").ActionModule, NodeAction), name


def test_defaults_reach_the_modules_and_a_task_overrides_them(squid, site, ca, kubeconfig, core, namespace):
    for name in ("proxied", "direct"):
        document = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}}
        site.pages[f"/{name}"] = json.dumps(document).encode()
    in_url = f"http://CORP%5Csvc:a%40b@127.0.0.1:{squid.ports[0]}"
    play = {
        "hosts": "localhost",
        "vars": {"ansible_python_interpreter": sys.executable, "ansible_pipelining": True},
        # Without the defaults, the module would not trust the site.
        "environment": {"SSL_CERT_FILE": "/dev/null"},
        "module_defaults": {
            "group/portside.k8s.proxy": {**squid.options, "http_proxy": in_url, "ca_certificates": ca.read_text()},
            "group/portside.k8s.kubeconfig": {"kubeconfig": kubeconfig},
        },
    }
    steps = [
        ("kube_apply", {"src": f"{site.https}/proxied"}),
        ("kube_apply", {"src": f"{site.by_address}/direct", "http_proxy": ""}),
        ("cluster_nodes", {}),  # has no action plugin, and would refuse a proxy option
    ]
    results, run = tasks(play, steps, "-vvv")

    assert [result.get("msg") for result in results if result["failed"]] == []
    assert {item.metadata.name for item in core.list_namespaced_config_map(namespace).items} == {"proxied", "direct"}
    assert "Via" not in site.seen[-1]

    def is_logged():
        assert ("200", site.https.removeprefix("https://"), squid.ports[1]) in squid.requests()

    eventually(is_logged, 5)
    assert not [secret for secret in (PROXY_PASSWORD, "a%40b") if secret in run.output + json.dumps(results)]
    assert "WARNING]" not in run.output.replace("[WARNING]: No inventory", "").replace("[WARNING]: provided hosts", "")
