"""The manual's nightly job, from its blocks as they are written, in a folder that stands for /srv/cluster."""

import configparser
import os
import re
import shlex
import subprocess

from tests.lab.layout import PROJECT, VENV_BIN
from tests.lab.shell import run, write
from tests.support.playbooks import DEADLINE, Run

# Each of these blocks starts with its file's path.
FILES = {
    path: text for text, path in re.findall(r"(?s)```\w+\n(# (\S+)\n.*?)```", (PROJECT / "docs/backups.md").read_text())
}
SERVICE, TIMER = (f"/etc/systemd/system/portside-backup.{kind}" for kind in ("service", "timer"))
SETTINGS = "group_vars/all/backups.yml"


def new_key(path):
    """Write a private key, and return its public one."""
    run("age-keygen", "-o", path)
    return run("age-keygen", "-y", path).strip()


def install(folder, inventory, recipient):
    write(folder / "inventory.yml", inventory)
    write(folder / SETTINGS, re.sub(r"age1\w+", recipient, FILES[SETTINGS]))


def start(folder, *arguments):
    """Run the service's command with the service's environment, and with our tools as the user's own."""
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(FILES[SERVICE])
    environment = dict(each.split("=", 1) for each in shlex.split(unit["Service"]["Environment"]))
    environment["PATH"] = environment["PATH"].replace("/home/ansible/.local/bin", str(VENV_BIN))
    done = subprocess.run(
        [*shlex.split(unit["Service"]["ExecStart"]), *arguments],
        cwd=folder,
        env={**environment, "HOME": os.environ["HOME"], "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=DEADLINE,
    )
    return Run(done.returncode == 0, done.stdout, 0)
