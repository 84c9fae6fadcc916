"""The lab as a whole: bringing hosts up, acting as the controller, and taking everything down."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from . import gateway, host, hosts, inventory, layout, machine, network, node, pki, programs, upstream, vm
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


def up(names: Sequence[str], system: str = "debian13", vms: Sequence[str] = ()) -> None:
    """Start the gateway, these containers, and the virtual machines `vms`."""
    if not (names or vms):
        raise LabError("Name a node, as in `labctl up cp1 w1`.")
    for name in (*names, *vms):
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
        front, *nodes = map(hosts.named, (layout.GATEWAY, *(name for name in names if name not in vms)))
        if not front.exists:
            gateway.create(front)
        for each in nodes:
            if not each.exists:
                node.create(each, tree)
        _boot([front, *nodes, *map(_virtual_machine, vms)])


def _virtual_machine(name: str) -> host.Host:
    """The virtual machine of that name, which is made if there is none."""
    found = vm.VirtualMachine(name)
    if host.Host(name).exists:
        raise LabError(f"{name} is a container. Run `labctl remove {name}` first.")
    if not found.exists:
        machine.install_packages(vm.QEMU_PACKAGES)
        node.create(found, programs.node_tree(layout.SUITES["debian13"]), programs.vm_tree(vm.PACKAGES))
    return found


def doctor() -> None:
    machine.load_bridge_filter()
    machine.require_lab()


def start(name: str) -> None:
    with exclusive():
        _boot([hosts.existing(name)])


def stop(name: str) -> None:
    with exclusive():
        hosts.existing(name).stop()


def remove(name: str) -> None:
    layout.node_address(name)
    with exclusive():
        hosts.existing(name).remove()
        inventory.refresh()


def down() -> None:
    if not layout.RUN.exists() and not network.namespace(network.SWITCH).exists():
        return
    with exclusive():
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda each: each.remove(), hosts.all_hosts()))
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


def _boot(listed: Sequence[host.Host]) -> None:
    for each in listed:
        each.start()
    for each in listed:
        if each.name == layout.GATEWAY:
            gateway.wait_until_serving(each)
        else:
            each.wait_for("multi-user.target", "ssh.service")
    inventory.refresh()
