"""A mistake in --limit must not widen a run."""

import json
import re

import pytest

from tests.support.controller import run


@pytest.fixture
def hosts(tmp_path):
    (tmp_path / "hosts.ini").write_text("[control_plane]\ncp5\n[workers]\nw1\nw2\n[spare]\n")
    return tmp_path / "hosts.ini"


def test_a_reset_names_every_part_that_matches_no_host_and_no_other(hosts, tmp_path):
    (tmp_path / "kept").write_text("!w1\n\n!w11\n")
    wrong = ["!cp55", "wrokers", "!db*", r"!~cp\d\d", "!workers[5:9]"]
    right = ["all", "!spare", "!sp*", "&workers", "!~w1", "!workers[0]", "localhost", f"@{tmp_path}/kept"]
    refused = run("playbooks/reset.yml", hosts, "--limit", ",".join(wrong + right), confirm=True)
    refused.failed_with("Did you mean cp5?", "No host was changed")
    named = re.findall(r'--limit: "(\S+)" matches no host', refused.text.replace('\\"', '"').replace("\\\\", "\\"))
    assert set(named) == {*wrong, "!w11"}
    assert "Remove the cluster" not in refused.output


def test_an_empty_limit_is_refused(hosts):
    run("playbooks/reset.yml", hosts, "--limit", "", confirm=True).failed_with("so Ansible would take them all")


def test_the_plan_of_the_roles_refuses_it_too(hosts, tmp_path):
    play = {"hosts": "all", "gather_facts": False, "tasks": [{"portside.k8s.cluster_plan": None, "run_once": True}]}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    run(tmp_path / "play.yml", hosts, "--limit", "!w1:!w22").failed_with("!w22", "matches no host of the inventory")
