"""Run the real ansible-playbook, and read what it did."""

import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.lab.layout import PROJECT, VENV_BIN

DEADLINE = 1800


@dataclass
class Run:
    ok: bool
    output: str
    seconds: float

    @property
    def text(self):
        """The output on one line, as Ansible wraps its messages."""
        return " ".join(self.output.split())

    @property
    def changed(self):
        return {host: int(count) for host, count in re.findall(r"(?m)^(\S+) +: ok=\d+ +changed=(\d+)", self.output)}

    @property
    def task_count(self):
        return len(re.findall(r"(?m)^TASK ", self.output))

    def succeeded(self):
        assert self.ok, self.output[-6000:]
        return self

    def failed_with(self, *phrases):
        assert not self.ok, self.output[-6000:]
        for phrase in phrases:
            assert phrase in self.text, self.output[-6000:]
        assert "Traceback" not in self.output
        return self


def playbook(name, *arguments, variables=None, environment=None, cwd=PROJECT, kill_when=None):
    """`kill_when` is asked while the playbook runs, and must end it, as `kill -9` would."""
    # Molecule's own Ansible settings must not shape the runs under test.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("ANSIBLE_")}
    settings = {
        "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections"),
        "ANSIBLE_NOCOLOR": "1",
        "MOLECULE_PROJECT_DIRECTORY": str(PROJECT),
        "PATH": f"{VENV_BIN}:{os.environ['PATH']}",
    }
    # A file keeps secrets out of the process list.
    with tempfile.NamedTemporaryFile("w", suffix=".json") as extra, tempfile.TemporaryFile("w+") as output:
        json.dump(variables or {}, extra)
        extra.flush()
        started, was_killed = time.monotonic(), False
        with subprocess.Popen(
            [VENV_BIN / "ansible-playbook", name, "-e", f"@{extra.name}", *arguments],
            cwd=cwd,
            env={**inherited, **settings, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        ) as child:
            try:
                while kill_when and child.poll() is None and time.monotonic() - started < DEADLINE:
                    if kill_when():
                        child.kill()
                        was_killed = True
                    time.sleep(0.2)
                child.wait(DEADLINE)
            finally:
                child.kill()
        output.seek(0)
        run = Run(child.returncode == 0, output.read(), time.monotonic() - started)
        # A run that fails by itself must not pass for a killed one.
        assert was_killed or not kill_when, f"The moment to kill it never came:\n{run.output[-6000:]}"
        return run


def tasks(play, steps, *arguments, environment=None):
    """Run (module, options) or (module, options, keywords) steps on one host. Returns their results and the run."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "results.json")
        listed = [
            {f"portside.k8s.{module}": options, "register": f"result{n}", "ignore_errors": True, **dict(*keywords)}
            for n, (module, options, *keywords) in enumerate(steps)
        ]
        content = "{{ [" + ", ".join(f"result{n}" for n in range(len(steps))) + "] | to_json }}"
        save = {
            "ansible.builtin.copy": {"content": content, "dest": str(report)},
            "delegate_to": "localhost",
            "become": False,
            "check_mode": False,
            "diff": False,
            "no_log": True,
        }
        document = [{"gather_facts": False, **play, "tasks": [*listed, save]}]
        Path(folder, "play.yml").write_text(json.dumps(document, indent=1))
        run = playbook(f"{folder}/play.yml", *arguments, environment=environment).succeeded()
        return json.loads(report.read_text()), run


def eventually(check, seconds=60):
    """Retry a check until it passes, and return its value."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except (AssertionError, OSError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
