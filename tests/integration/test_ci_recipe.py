"""The control flow of the manual's CI script. molecule/installed runs it on real hosts."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.lab.layout import PROJECT
from tests.support.inventories import INI
from tests.support.playbooks import eventually

SCRIPT = PROJECT / "docs/examples/ci/with_cluster.py"
# Notes each call. The variable of its step, such as SITE, is a shell command that decides how it ends.
ANSIBLE_PLAYBOOK = """\
import json, os, pathlib, sys
step = sys.argv[1].removeprefix("portside.k8s.") if sys.argv[1].startswith("portside.k8s.") else "check"
with open("calls", "a") as calls:
    print(json.dumps([step, *sys.argv[2:]]), file=calls)
if step == "site":
    folder = pathlib.Path(json.loads(sys.argv[-1].partition("=")[2])["portside_artifacts_dir"])
    folder.mkdir()
    (folder / "admin.conf").write_text("the kubeconfig")
os.execvp("sh", ["sh", "-c", os.environ.get(step.upper(), "true")])
"""
# Answers for a host and runs nothing. The one that W2 describes is in use or down.
SSH = """\
#!/bin/sh
case "$W2 $*" in down*" w2 "*) echo "No route to host" >&2; exit 255;; esac
echo "$*" | grep -o 'BECOME-SUCCESS-[a-z]*'
case "$W2 $*" in used*" w2 "*/var/lib/etcd/member*) exit 1;; esac
"""
HANG = "echo $$ >pid.new; mv pid.new pid; exec sleep 60"
EVERY_STEP = ["check", "site", "reset"]
AFTER_FAILURE = ["check", "site", "diagnose", "reset"]


class Pipeline:
    def __init__(self, folder):
        self.folder, self.temporary = folder, folder / "tmp dir"
        self.temporary.mkdir()
        (folder / "bin").mkdir()
        self.program("ansible-playbook", f"#!{sys.executable}\n{ANSIBLE_PLAYBOOK}")

    def program(self, name, text):
        (self.folder / "bin" / name).write_text(text)
        (self.folder / "bin" / name).chmod(0o755)

    def start(self, *arguments, **environment):
        own = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "TMPDIR": str(self.temporary)}
        return subprocess.Popen(
            [sys.executable, SCRIPT, "-i", "hosts.ini", *arguments],
            cwd=self.folder,
            env={**os.environ, **own, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def finish(self, process):
        # The pipe closes only when every child has ended too.
        self.output = process.communicate(timeout=40)[0]
        return process.returncode

    def run(self, *arguments, **environment):
        return self.finish(self.start(*arguments, **environment))

    def hanging(self):
        return int(eventually((self.folder / "pid").read_text, 20))

    @property
    def calls(self):
        path = self.folder / "calls"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def steps(self):
        return [call[0] for call in self.calls]

    @property
    def left(self):
        return [path.name for path in self.temporary.rglob("*")]


@pytest.fixture
def pipeline():
    # Ansible puts a socket into TMPDIR, and pytest's folders are too long for that.
    with tempfile.TemporaryDirectory() as folder:
        yield Pipeline(Path(folder))


@pytest.mark.parametrize(
    ("command", "status"),
    [(["true"], 0), (["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -9 $$"], 137), (["./missing"], 127), (["/"], 126)],
)
def test_the_status_is_the_commands_and_the_hosts_are_reset(pipeline, command, status):
    assert pipeline.run("--", *command) == status
    assert (pipeline.steps, pipeline.left) == (AFTER_FAILURE if status else EVERY_STEP, [])


def test_the_bundle_goes_where_it_is_asked_for_and_its_failure_changes_no_status(pipeline):
    assert pipeline.run("--bundle=logs.tar.gz", "--", "sh", "-c", "exit 7", DIAGNOSE="exit 2") == 7
    assert f'"portside_support_bundle": "{pipeline.folder}/logs.tar.gz"' in pipeline.calls[2][-1]
    assert (pipeline.steps, pipeline.output) == (AFTER_FAILURE, "with_cluster: there is no support bundle.\n")


@pytest.mark.parametrize("state", [(), ("--state", "tmp dir/job")])
def test_the_command_gets_its_arguments_and_a_private_kubeconfig_in_any_folder(pipeline, state):
    script = 'cd /; cat "$KUBECONFIG"; stat -c " %a" "${KUBECONFIG%/*/*}"; printf "[%s]" "$@"'
    assert pipeline.run(*state, "--", "sh", "-c", script, "sh", "a b", "-i", KUBECONFIG="/another") == 0
    assert (pipeline.output, pipeline.left) == ("the kubeconfig 700\n[a b][-i]", [])


def test_each_playbook_gets_the_users_arguments_and_only_the_reset_is_confirmed(pipeline):
    pipeline.run("-i", "more.yml", "-e", "portside_artifacts_dir=mine", "--", "true")
    theirs = ["--inventory=hosts.ini", "--inventory=more.yml", "--extra-vars=portside_artifacts_dir=mine"]
    assert [call[1:-1] for call in pipeline.calls] == [theirs] * 3
    assert ['"portside_confirm": true' in call[-1] for call in pipeline.calls] == [False, False, True]


@pytest.mark.parametrize(("failing", "steps"), [("CHECK", ["check"]), ("SITE", AFTER_FAILURE)])
def test_a_failed_build_is_reset_and_refused_hosts_are_not(pipeline, failing, steps):
    assert pipeline.run("--", "echo", "it ran", **{failing: "exit 2"}) == 125
    assert (pipeline.steps, pipeline.left, "it ran" in pipeline.output) == (steps, [], False)


@pytest.mark.parametrize(("command", "status"), [("exit 0", 125), ("exit 7", 7)])
def test_a_failed_reset_is_a_failure_and_can_be_tried_again(pipeline, command, status):
    assert pipeline.run("--", "sh", "-c", command, RESET="exit 4") == status
    assert "admin.conf" not in pipeline.left
    again = ("--state", re.search("NOT RESET.* --state (.*) --clean-up", pipeline.output)[1], "--clean-up")
    assert (pipeline.run(*again, RESET="exit 4"), pipeline.run(*again)) == (125, 0)
    assert (pipeline.steps, pipeline.left) == ([*(AFTER_FAILURE if status == 7 else EVERY_STEP), "reset", "reset"], [])


@pytest.mark.parametrize(
    ("step", "number", "status", "steps"),
    [
        ("CHECK", signal.SIGINT, 130, ["check"]),
        ("SITE", signal.SIGINT, 130, EVERY_STEP),
        ("SITE", signal.SIGTERM, 143, EVERY_STEP),
        ("COMMAND", signal.SIGINT, 130, EVERY_STEP),
        ("COMMAND", signal.SIGTERM, 143, EVERY_STEP),
        ("COMMAND", signal.SIGHUP, 129, EVERY_STEP),
    ],
)
def test_a_signal_ends_the_step_and_the_hosts_are_reset(pipeline, step, number, status, steps):
    process = pipeline.start("--", "sh", "-c", 'eval "$COMMAND"', **{step: HANG})
    pipeline.hanging()
    process.send_signal(number)
    assert (pipeline.finish(process), pipeline.steps, pipeline.left) == (status, steps, [])


def test_a_command_that_ignores_the_signal_is_killed_before_the_reset(pipeline):
    process = pipeline.start("--", "sh", "-c", f"trap '' TERM; {HANG}", RESET="! kill -0 $(cat pid)")
    pipeline.hanging()
    process.terminate()
    assert (pipeline.finish(process), pipeline.steps, pipeline.left) == (143, EVERY_STEP, [])


def test_what_the_command_leaves_in_the_background_is_ended(pipeline):
    assert pipeline.run("--", "sh", "-c", "(sleep 3; echo survived) &") == 0
    assert pipeline.output == ""


def test_a_signal_to_the_whole_job_does_not_stop_the_reset(pipeline):
    process = pipeline.start("--", "true", RESET="echo $$ >pid; sleep 1; echo finished")
    eventually((pipeline.folder / "pid").stat, 20)
    os.killpg(process.pid, signal.SIGTERM)
    assert (pipeline.finish(process), pipeline.output, pipeline.left) == (0, "finished\n", [])


@pytest.mark.parametrize(("step", "steps"), [("CHECK", ["check"]), ("SITE", EVERY_STEP)])
def test_after_a_kill_a_later_step_resets_only_hosts_that_the_job_had_taken(pipeline, step, steps):
    state = ("--state", pipeline.temporary / "job")
    process = pipeline.start(*state, "--", "true", **{step: HANG})
    child = pipeline.hanging()
    process.kill()
    os.kill(child, signal.SIGKILL)
    pipeline.finish(process)
    assert (pipeline.run(*state, "--clean-up"), pipeline.run(*state, "--clean-up")) == (0, 0)
    assert (pipeline.steps, pipeline.left) == (steps, [])


def test_a_folder_of_the_users_is_neither_taken_nor_emptied(pipeline):
    (pipeline.temporary / "mine").touch()
    state = ("--state", pipeline.temporary)
    assert (pipeline.run(*state, "--", "true"), pipeline.run(*state, "--clean-up")) == (125, 0)
    assert (pipeline.steps, pipeline.left) == ([], ["mine"])


@pytest.mark.parametrize(
    "arguments", [(), ("--clean-up",), ("--state=job", "--clean-up", "--", "true"), ("--limit=w1", "--", "true")]
)
def test_wrong_arguments_start_nothing(pipeline, arguments):
    assert (pipeline.run(*arguments), pipeline.steps, pipeline.left) == (2, [], [])


@pytest.mark.parametrize(("w2", "status"), [("blank", 0), ("used", 125), ("down", 125)])
def test_the_real_check_passes_only_when_every_host_answers_and_is_blank(pipeline, w2, status):
    pipeline.program("ssh", SSH)
    (pipeline.folder / "hosts.ini").write_text(INI)
    real = Path(sys.executable).with_name("ansible-playbook")
    check = f"{real} job/portside-check.json -i hosts.ini"
    ansible = {
        "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections"),
        "ANSIBLE_SSH_EXECUTABLE": str(pipeline.folder / "bin/ssh"),
    }
    assert pipeline.run("--state=job", "--", "true", CHECK=check, W2=w2, **ansible) == status, pipeline.output
    assert re.search(r"w1 +: ok=1 +changed=0 +unreachable=0 +failed=0", pipeline.output)
    assert pipeline.steps == (["check"] if status else EVERY_STEP)


def test_the_manuals_jobs_call_the_script_as_it_expects(pipeline):
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (PROJECT / "docs/ci.md").read_text())
    github, gitlab = (yaml.safe_load(block) for block in blocks if "with_cluster.py" in block)
    pipeline.program("make", "#!/bin/sh\n")
    for lines in (
        [step.get("run", "") for step in github["jobs"]["e2e"]["steps"]],
        gitlab["e2e"]["script"] + gitlab["e2e"]["after_script"],
    ):
        job, clean_up = (line.partition("with_cluster.py")[2] for line in lines if "with_cluster.py" in line)
        # The reset of the job fails, so that the later step has one to do.
        for line, reset, status in ((job, "false", 125), (clean_up, "true", 0)):
            words = shlex.split(re.sub(r"\$RUNNER_TEMP|\$CI_BUILDS_DIR", str(pipeline.folder), line))
            assert pipeline.run(*words, RESET=reset) == status, pipeline.output
    assert pipeline.steps == [*EVERY_STEP, "reset"] * 2
