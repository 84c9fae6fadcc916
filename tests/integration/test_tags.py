"""Tags that are refused, and tags in a user's playbook. The hosts cannot be reached, which shows whether a play ran."""

import json
import re

import pytest

from tests.support.controller import inventory, run

PARTS = {"proxy", "node", "control_plane", "workers", "cni", "manifests", "ingress", "verify"}


@pytest.fixture
def hosts(tmp_path):
    return inventory(tmp_path / "hosts.json", cp1="192.0.2.1")


def test_the_tags_are_listed(hosts):
    listed = re.findall(r"TASK TAGS: \[(.*)\]", run("portside.k8s.site", hosts, "--list-tags").succeeded().output)[-1]
    assert set(listed.split(", ")) >= PARTS


@pytest.mark.parametrize("flag", ["--tags", "--skip-tags"])
def test_a_misspelt_tag_is_refused(hosts, flag):
    run("portside.k8s.site", hosts, flag, "manifest").failed_with("There is no tag", "Did you mean manifests?")


def test_a_tag_that_ansibles_configuration_skips_everywhere_is_no_mistake(hosts):
    assert (
        "plan : Read the hosts]" in run("portside.k8s.site", hosts, environment={"ANSIBLE_SKIP_TAGS": "debug"}).output
    )


@pytest.mark.parametrize("name", ["restore", "upgrade"])
@pytest.mark.parametrize("flag", ["--tags", "--skip-tags"])
def test_a_playbook_that_ends_with_site_must_run_whole(hosts, name, flag):
    run(f"portside.k8s.{name}", hosts, flag, "control_plane", confirm=True).failed_with("must run whole")


@pytest.mark.parametrize(
    ("own", "arguments", "runs"),
    [
        ([], ["--tags", "app"], False),
        ([], ["--tags", "cni"], True),
        ([], ["--skip-tags", "app,cni"], True),
        (["k8s"], ["--tags", "k8s"], True),
        (["k8s"], ["--skip-tags", "k8s"], False),
        (["never", "k8s"], [], False),
        (["never", "k8s"], ["--tags", "k8s"], True),
    ],
)
def test_a_users_own_tags_on_the_import_decide_whether_site_runs(hosts, tmp_path, own, arguments, runs):
    (tmp_path / "mine.yml").write_text(json.dumps([{"import_playbook": "portside.k8s.site", "tags": own}]))
    done = run(tmp_path / "mine.yml", hosts, *arguments)
    assert ("plan : Read the hosts]" in done.output, done.ok) == (runs, not runs), done.output
