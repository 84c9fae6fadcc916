"""The filters, through the real ansible-playbook. No module runs."""

import json

import pytest

from tests.support.playbooks import playbook


@pytest.fixture
def show(tmp_path):
    def call(*expressions):
        listed = f"{{{{ [{', '.join(expressions)}] | to_json }}}}"
        task = {"ansible.builtin.debug": {"msg": listed}}
        (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}]))
        return playbook(tmp_path / "play.yml", environment={"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"})

    return call


def test_a_list_is_normalised_and_a_url_is_matched(show):
    run = show(
        "'*.A.example.com, 10.0.0.0-10.0.0.3,,' | portside.k8s.no_proxy",
        "none | portside.k8s.no_proxy",
        "'https://192.0.2.10/file' | portside.k8s.bypasses_proxy(['192.0.2.0/24'])",
        "'http://a.example.com' | portside.k8s.bypasses_proxy(no_proxy='a.example.com:443')",
        "'http://localhost:8080' | portside.k8s.bypasses_proxy([])",
    )
    assert '[[".a.example.com", "10.0.0.0/30"], [], true, false, true]' in run.succeeded().text


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("'192.168.*' | portside.k8s.no_proxy", "Write 192.168.0.0/16"),
        ("'a.example.com' | portside.k8s.bypasses_proxy([])", "not a valid http or https URL"),
        ("missing | portside.k8s.no_proxy", "'missing' is undefined"),
    ],
)
def test_bad_input_is_named(show, expression, message):
    show(expression).failed_with(message)
