"""The roles' argument specs and READMEs, against the settings and the roles themselves."""

import re

import pytest
import yaml

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS
from tests.lab.layout import PROJECT
from tools import role_specs, runtime

ROLES = sorted(path.name for path in (PROJECT / "roles").iterdir() if path.name != "node_by_node")


def read(role, name):
    return (PROJECT / "roles" / role / name).read_text()


def options(role):
    """Those that the role uses, as against those that it only hands to the plan."""
    listed = yaml.safe_load(read(role, "meta/argument_specs.yml"))["argument_specs"]["main"]["options"]
    return {name: option for name, option in listed.items() if isinstance(option["description"], list)}


@pytest.mark.parametrize("role", ROLES)
def test_the_spec_is_current(role):
    assert read(role, "meta/argument_specs.yml") == role_specs.text_of(role), "Run `make specs`."


def test_the_runtime_file_is_current():
    assert (PROJECT / "meta/runtime.yml").read_text() == runtime.text(), "Run `make specs`."


@pytest.mark.parametrize("role", ROLES)
def test_the_spec_has_each_setting_that_the_tasks_name(role):
    tasks = "".join(path.read_text() for path in (PROJECT / "roles" / role / "tasks").iterdir())
    named = SETTINGS.keys() & re.findall(r"(?:k8s_plan\.cluster\.|k8s_plan\.hosts\[[\w.]+\]\.|setting', ')(\w+)", tasks)
    assert {f"portside_{name}" for name in named} <= options(role).keys(), "Add it in tools/role_specs.py."


def test_only_the_playbooks_own_settings_belong_to_no_role():
    listed = {name.removeprefix("portside_") for role in ROLES for name in options(role)}
    assert SETTINGS.keys() - listed == {
        "support_bundle",
        "validate_output",
        "also_reset",
        "adopt_output",
        "take_over",
        "architectures",
    }


@pytest.mark.parametrize("name", ["containerd", "swap", "firewall", "cni", "on_override", "ingress", "ingress_mode"])
def test_the_description_names_every_choice(name):
    with pytest.raises(PortsideError) as refusal:
        SETTINGS[name].parse("?")
    choices = re.search(r"one of ([\w, ]+)", str(refusal.value))[1].split(", ")
    assert set(re.findall(r"C\((\w+)\)", role_specs.option(name)["description"][0])) == set(choices)


def test_ansible_templates_no_secret_before_the_plan_has_checked_it():
    assert not [name for name in options("plan") if SETTINGS[name.removeprefix("portside_")].mask]
    for role in set(ROLES) - {"plan"}:
        dependencies = yaml.safe_load(read(role, "meta/main.yml"))["dependencies"]
        assert [each["role"] for each in dependencies] == ["portside.k8s.plan"]


@pytest.mark.parametrize("role", ROLES)
def test_the_readme_has_a_play_with_the_role_and_its_own_settings(role):
    play = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", read(role, "README.md"))[1])[0]
    assert play["roles"][-1] == f"portside.k8s.{role}"
    assert play.get("vars", {}).keys() <= options(role).keys()
