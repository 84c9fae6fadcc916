"""Check flags with the component's own binary, without starting it."""

from __future__ import annotations

import re
from contextlib import nullcontext
from functools import partial

from ..._model.base import masking
from ..._model.base.errors import PortsideError, suggestion
from ..._model.control_plane.components import ETCD, Component
from ..._model.control_plane.flags import Flags
from ..releases import image_files
from ..system import commands, namespaces, processes

_COMPLAINT = re.compile(r'(?m)^(?:Error: (.*)|E[0-9]{4} .* err="(.*)"|((?:flag provided|invalid|bad flag).*))')
# An address for documentation, which the check's own network does not have.
_CANNOT_LISTEN = ("--bind-address=192.0.2.1", "--secure-port=1")
# The first is how a check ends well. For the rest, the check lacks the mounts that the new pod will have.
_NOT_OF_THE_FLAGS = re.compile(
    "failed to listen on 192.0.2.1|no such file or directory|does not exist|read-only file system|permission denied"
)
_UNKNOWN = re.compile(r"(?:unknown flag|not defined): -+(\S+)|unrecognized feature gate: (\w+)")
_KNOWN = re.compile(r"(?m)^\s+(?:-\w, )?--([a-z0-9-]+)|(\w+)=true\|false")


def check(component: Component, wanted: Flags, image: str, is_running: bool = True, are_all: bool = True) -> list[str]:
    """Fail if the component refuses these flags. Returns a warning if there was no binary to ask.

    With `is_running`, the binary of a running container is used, which spares mounting the image.
    Unless the flags `are_all` that its pod has, each is only parsed.
    """
    pids = filter(processes.is_the_hosts_root, processes.named(component.program) if is_running else ())
    with nullcontext(f"/proc/{pid}/root/") if (pid := next(pids, None)) else image_files.mounted(image) as root:
        if program := image_files.find(root, component.program):
            namespaces.run_isolated(partial(ask, component, wanted, "chroot", str(root), program, are_all=are_all))
    return [] if program else [f"The flags of the {component.title} were not checked: its image cannot be read."]


def ask(component: Component, wanted: Flags, *command: str, are_all: bool = True) -> None:
    """Run the command with these flags, and fail with its complaint.

    Kubernetes' programs check their flags against each other before they listen, which they are kept from doing.
    etcd would open its data first, so it only parses them, as it does before it prints its version.
    """
    arguments = [f"--{name}={value}" for name, given in wanted.items() for value in given]
    ending = _CANNOT_LISTEN if are_all and component != ETCD else ("--version",)
    complaint = _COMPLAINT.search(commands.run(*command, *arguments, *ending, check=False).stderr)
    if complaint is None or _NOT_OF_THE_FLAGS.search(complaint[0]):
        return
    reason, hint = "".join(complaint.groups("")).replace('\\"', '"').rstrip("."), ""
    if unknown := _UNKNOWN.search(reason):
        usage = commands.run(*command, "--help", check=False)
        kind = 0 if unknown[1] else 1
        known = {found[kind] for found in _KNOWN.findall(usage.stdout + usage.stderr)}
        hint = suggestion(unknown[1] or unknown[2], known)
    reason = masking.text(reason, masking.secrets_in(wanted))
    raise PortsideError(f"{component.program} refuses its flags: {reason}.{hint}")
