"""Build a throwaway cluster with portside.k8s, run a command with KUBECONFIG set, and reset the hosts.

    python3 with_cluster.py -i INVENTORY [-e VARIABLES] [--state FOLDER] [--bundle FILE] -- COMMAND...
    python3 with_cluster.py -i INVENTORY [-e VARIABLES] --state FOLDER --clean-up

The exit status is the command's. It is 125 if there was no cluster for it, or if it succeeded and the reset did not.
If the build or the command fails, the nodes' logs are saved as a support bundle before the reset.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

FAILED = 125
GRACE_SECONDS = 5
BUNDLE = "support-bundle.tar.gz"
# What kubeadm, kubespray, RKE, k3s and this collection leave on a host. site.yml would update a cluster of its own,
# and the reset would delete any.
TRACES = (
    "/etc/kubernetes/*.conf /etc/kubernetes/manifests/* /etc/kubernetes/pki/* /etc/kubernetes/ssl/* "
    "/var/lib/etcd/member /var/lib/portside /var/lib/rancher/*"
)
REFUSE_USED_HOSTS = [
    {"name": "Check the inventory", "ansible.builtin.import_playbook": "portside.k8s.validate"},
    {
        "name": "Refuse hosts that are in use",
        "hosts": "{{ ['control_plane', 'workers'] | select('in', groups) }}",
        "gather_facts": False,
        "become": True,
        "tasks": [
            {
                "name": "Look for traces of a cluster",
                "ansible.builtin.raw": f"for path in {TRACES}; do "
                'if [ -e "$path" ]; then echo "This host is in use: it has $path"; exit 1; fi; done',
                "changed_when": False,
            }
        ],
    },
]

signals: list[int] = []


def say(text: str) -> None:
    with suppress(OSError):  # a log that has gone away must not stop the reset
        print(f"with_cluster: {text}", file=sys.stderr, flush=True)


def run(command: list[str], *, stoppable: bool = True, **environment: str) -> int:
    """In a session of its own, it has no terminal to prompt on, and gets only the signals that we send."""
    try:
        child = subprocess.Popen(
            command, env={**os.environ, **environment}, stdin=subprocess.DEVNULL, start_new_session=True
        )
    except OSError as error:
        say(f"{command[0]}: {error.strerror}.")
        return 127 if isinstance(error, FileNotFoundError) else 126
    while child.poll() is None and not (stoppable and signals):
        time.sleep(0.05)
    # The whole group, so that nothing stays behind, such as a `kubectl port-forward`.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
    status = child.wait()
    return status if status >= 0 else 128 - status


class Job:
    def __init__(self, state: Path, arguments: list[str]) -> None:
        self.state, self.arguments = state, arguments
        self.artifacts, self.check = state / "portside-artifacts", state / "portside-check.json"
        # While this file exists, what is on the hosts is this job's to delete.
        self.claim = state / "portside-claim"

    def playbook(self, name: str, **variables: object) -> list[str]:
        # Ours come last and so win: an artifacts folder that the inventory names is never touched.
        ours = json.dumps({"portside_artifacts_dir": str(self.artifacts), **variables})
        return ["ansible-playbook", name, *self.arguments, f"--extra-vars={ours}"]

    def work(self, command: list[str], bundle: Path) -> int:
        self.check.write_text(json.dumps(REFUSE_USED_HOSTS))
        if run(self.playbook(str(self.check))) or signals:
            say("the inventory or the hosts did not pass the check, so no host was changed.")
            return FAILED
        self.claim.touch()
        if run(self.playbook("portside.k8s.site")) or signals:
            say("the cluster was not built, so the command was not run.")
            status = FAILED
        else:
            status = run(command, KUBECONFIG=str(self.artifacts / "admin.conf"))
        if status and not signals:  # a runner gives a cancelled job little time, and the reset needs that
            self.save(bundle)
        return status

    def save(self, bundle: Path) -> None:
        run(self.playbook("portside.k8s.diagnose", portside_support_bundle=str(bundle)))
        say(f"the support bundle is {bundle}." if bundle.exists() else "there is no support bundle.")

    def clean_up(self) -> bool:
        reset = self.playbook("portside.k8s.reset", portside_confirm=True)
        is_clean = not self.claim.exists() or run(reset, stoppable=False) == 0
        shutil.rmtree(self.artifacts, ignore_errors=True)
        self.check.unlink(missing_ok=True)
        if is_clean:
            self.claim.unlink(missing_ok=True)
            with suppress(OSError):
                self.state.rmdir()
        else:
            say(f"THE HOSTS WERE NOT RESET. Try again with --state {self.state} --clean-up and no command.")
        return is_clean


def parse() -> argparse.Namespace:
    # There is no --limit: the check must see every host that site.yml could act through.
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-i", "--inventory", action="append", required=True, help="as for ansible-playbook")
    parser.add_argument("-e", "--extra-vars", action="append", default=[], help="as for ansible-playbook")
    parser.add_argument("--state", type=Path, help="a folder to make for this job; by default a temporary one")
    parser.add_argument("--bundle", type=Path, default=Path(BUNDLE), help=f"after a failure; by default {BUNDLE}")
    parser.add_argument("--clean-up", action="store_true", help="only reset what a killed run with --state has left")
    parser.add_argument("command", nargs="*", help="after --")
    options = parser.parse_args()
    if options.clean_up == bool(options.command) or (options.clean_up and not options.state):
        parser.error("give either a command after --, or --state and --clean-up")
    return options


def main() -> int:
    options = parse()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    arguments = [f"--inventory={each}" for each in options.inventory]
    arguments += [f"--extra-vars={each}" for each in options.extra_vars]
    job = Job(Path(options.state or tempfile.mkdtemp(prefix="with-cluster-")).absolute(), arguments)
    if options.clean_up:
        return 0 if job.clean_up() else FAILED
    try:
        if options.state:
            job.state.mkdir(mode=0o700)
    except OSError as error:
        say(f"--state {job.state}: {error.strerror}. Name a new folder in one that exists.")
        return FAILED
    try:
        status = job.work(options.command, options.bundle.absolute())
        if signals:
            status = 128 + signals[0]
    finally:
        is_clean = job.clean_up()
    return status or (0 if is_clean else FAILED)


if __name__ == "__main__":
    sys.exit(main())
