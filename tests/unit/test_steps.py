"""The roles' tasks, which are written by hand, against the list of steps."""

import re
from dataclasses import replace

import pytest
import yaml

from ansible_collections.portside.k8s.plugins.plugin_utils.cluster.desired_state import DesiredState
from ansible_collections.portside.k8s.plugins.plugin_utils.steps import payload, site, survey, tags, waits
from tests.lab.layout import PROJECT
from tests.unit.test_cluster_life import BLANK, planned

ROLES = PROJECT / "roles"
TASK_FILES = sorted(ROLES.glob("*/tasks/*.yml"))
ON_NODES = [path.stem for path in (PROJECT / "plugins/modules").glob("*.py") if "MODULE = " in path.read_text()]


def flattened(tasks):
    for task in tasks:
        yield task
        for section in ("block", "rescue", "always", "tasks"):
            yield from flattened(task.get(section, []))


def included(path):
    """The task files that this one names."""
    for task in flattened(yaml.safe_load(path.read_text())):
        for kind in ("import", "include"):
            if "{{" not in (name := str(task.get(f"ansible.builtin.{kind}_tasks", "{{"))) and "file" not in name:
                yield path.with_name(name)
            if role := task.get(f"ansible.builtin.{kind}_role"):
                yield ROLES / role["name"].rpartition(".")[2] / f"tasks/{role.get('tasks_from', 'main')}.yml"
        if name := task.get("vars", {}).get("_k8s_tasks"):
            yield path.with_name(name)
        if "_k8s_drain" in task.get("vars", {}):
            yield ROLES / "node_by_node/tasks/drained.yml"


def reached(path):
    return {path}.union(*map(reached, included(path)))


def file_of(tasks):
    return ROLES / f"{tasks.replace('/', '/tasks/')}.yml"


@pytest.mark.parametrize("step", site.STEPS, ids=lambda step: f"{step.tasks} {step.module}")
def test_a_step_has_a_task_that_names_its_module(step):
    assert re.search(rf"portside\.k8s\.{step.module}\b", "".join(p.read_text() for p in reached(file_of(step.tasks))))


def test_every_task_file_belongs_to_a_step_or_to_a_roles_main_file():
    starts = [*(file_of(step.tasks) for step in site.STEPS), *ROLES.glob("*/tasks/main.yml")]
    assert set(TASK_FILES) == set().union(*map(reached, starts))


def test_site_has_a_tag_for_each_role_of_a_step():
    play = yaml.safe_load((PROJECT / "playbooks/site.yml").read_text())[1]
    assert re.findall(r"'(\w+)'", play["tags"][0].partition("|")[0]) == tags.PARTS


@pytest.mark.parametrize("path", [*TASK_FILES, *sorted(PROJECT.glob("playbooks/*.yml"))], ids=lambda path: path.stem)
def test_a_task_gives_its_module_the_options_that_it_has_and_needs(path):
    for task in flattened(yaml.safe_load(path.read_text())):
        for name in (name for name in ON_NODES if f"portside.k8s.{name}" in task):
            given, declared = dict(task[f"portside.k8s.{name}"] or {}), payload.module(name).options
            if given.pop("from_plan", False):
                assert given.keys() <= {*declared, *site.BY_MODULE[name].inputs}
                assert given.keys() >= {*site.BY_MODULE[name].inputs}
            else:
                assert {each for each in declared if declared[each].get("required")} <= given.keys() <= declared.keys()


def test_no_role_names_a_path_in_another():
    assert [path for path in TASK_FILES if "../" in path.read_text()] == []


def test_a_role_reads_no_variable_that_a_user_may_have():
    texts = "".join(path.read_text() for path in [*ROLES.rglob("*.yml"), *PROJECT.glob("playbooks/*.yml")])
    assert set(re.findall(r"(?<!\w)k8s_\w+", texts)) == {"k8s_plan", "k8s_node"}


def plan_of(**arguments):
    found = DesiredState(**planned(cni="bridge", **arguments))
    return replace(found, play="this", parts=tags.PARTS, changes_kubelets=True)


def work_left(plan, done):
    hosts = list(plan.hosts)
    surveys = {host: {"_k8s_survey": {"play": "this", "done": done}} for host in hosts}
    return survey.work_left(plan, {"ansible_play_hosts": hosts, "ansible_play_hosts_all": hosts, "hostvars": surveys})


EVERY_STEP = [f"{step.tasks} {step.module}" for step in site.STEPS]


def test_a_run_with_nothing_to_do_only_keeps_the_artifacts_and_verifies():
    assert work_left(plan_of(), EVERY_STEP) == (["control_plane/artifacts", "verify/cluster"], False)


def test_a_step_that_the_survey_has_not_cleared_has_work_to_do():
    done = [each for each in EVERY_STEP if not each.startswith("node/")]
    assert work_left(plan_of(), done) == (
        ["proxy/check", "node/change", "control_plane/artifacts", "verify/cluster"],
        True,
    )


def test_the_survey_of_an_earlier_play_clears_nothing():
    assert "cni/bridge" in work_left(replace(plan_of(), play="later"), EVERY_STEP)[0]


def test_a_new_worker_is_prepared_and_joined_before_the_pod_network():
    steps = work_left(plan_of(hosts={"w2": BLANK}), [])[0]
    assert steps.index("node/new") < steps.index("workers/join") < steps.index("cni/bridge")


@pytest.mark.parametrize("name", ON_NODES)
def test_every_announcement_names_a_limit(name):
    declared = payload.module(name).options
    defaults = {option: each.get("default", "x") for option, each in declared.items()}
    variants = [{key: choice} for key in ("stage", "state") for choice in declared.get(key, {}).get("choices", [])]
    said = [waits.announcement(name, {**defaults, **each}, False) for each in ({}, *variants)]
    assert [each for each in said if each and not re.search(r"at most \d+ (s|min)\b", each)] == []
