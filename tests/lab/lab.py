"""The lab as a whole: bringing hosts up, acting as the controller, and taking everything down."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from . import gateway, host, inventory, layout, machine, network, node, pki, programs, upstream
from .shell import LabError, run


@contextmanager
def exclusive() -> Iterator[None]:
    machine.require_root()
    os.umask(0o022)  # hosts run services as other users, who must read what we write
    layout.HOME.mkdir(parents=True, exist_ok=True)
    if layout.HOME.lstat().st_uid != 0:
        raise LabError(f"{layout.HOME} belongs to another user, and the lab runs what is in it as root. Remove it.")
    with (layout.HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def up(names: Sequence[str], system: str = "debian13") -> None:
    for name in names:
        layout.node_address(name)
    doctor()
    with exclusive():
        programs.install_tools()
        with ThreadPoolExecutor() as pool:
            sites = pool.submit(upstream.build)
            tree = programs.node_tree(layout.SUITES[system])
            sites.result()
        pki.build()

        network.create_switch()
        if not network.namespace(layout.CONTROLLER).exists():
            network.attach(layout.CONTROLLER)
        front, *nodes = (host.Host(name) for name in (layout.GATEWAY, *names))
        if not front.exists:
            gateway.create(front)
        for each in nodes:
            if not each.exists:
                node.create(each, tree)
        _boot([front, *nodes])


def doctor() -> None:
    machine.load_bridge_filter()
    machine.require_lab()


def start(name: str) -> None:
    with exclusive():
        _boot([host.existing(name)])


def stop(name: str) -> None:
    with exclusive():
        host.existing(name).stop()


def remove(name: str) -> None:
    layout.node_address(name)
    with exclusive():
        host.existing(name).remove()
        inventory.refresh()


def down() -> None:
    if not layout.RUN.exists() and not network.namespace(network.SWITCH).exists():
        return
    with exclusive():
        with ThreadPoolExecutor() as pool:
            list(pool.map(host.Host.remove, host.all_hosts()))
        network.detach(layout.CONTROLLER)
        network.detach(network.SWITCH)
        network.release()
        run("rm", "-rf", "--one-file-system", layout.RUN)


def as_controller(*command: str) -> list[str]:
    """The command line that runs a command on the lab's network, with the project's tools."""
    if not network.namespace(layout.CONTROLLER).exists():
        raise LabError("The lab is not up. Run `labctl up cp1 w1 w2`.")
    # The machine's own proxy, if it has one, cannot be reached from the lab.
    unset = [f"--unset={name}" for name in os.environ if name.lower().endswith("_proxy")]
    settings = {
        "ANSIBLE_COLLECTIONS_PATH": os.environ.get("ANSIBLE_COLLECTIONS_PATH", f"{layout.PROJECT}/collections"),
        "PATH": f"{layout.VENV_BIN}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
    }
    enter = ["nsenter", f"--net={network.namespace(layout.CONTROLLER)}"]
    return [*enter, "env", *unset, *(f"{name}={value}" for name, value in settings.items()), *command]


def _boot(hosts: Sequence[host.Host]) -> None:
    for each in hosts:
        each.start()
    for each in hosts:
        if each.name == layout.GATEWAY:
            gateway.wait_until_serving(each)
        else:
            each.wait_for("multi-user.target", "ssh.service")
    inventory.refresh()
