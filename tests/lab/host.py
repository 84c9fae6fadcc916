"""One host: an overlay on a Debian tree, booted by runc into systemd."""

from __future__ import annotations

import json
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from . import container, network
from .layout import GATEWAY, HOSTS, INTERNAL_MIRROR, PROXY_HOST, RUN, SSH_SOCKETS, address
from .programs import CONDA
from .shell import LabError, run, wait_until, write

RUNC = (str(CONDA / "bin/runc"), "--root", str(RUN / "runc"))
# These would act on the machine's kernel or disks, or only add noise.
MASKED_UNITS = (
    *(f"systemd-{name}.service" for name in ("binfmt", "modules-load", "remount-fs", "udevd", "pstore", "random-seed")),
    *(f"{name}.timer" for name in ("fstrim", "e2scrub_all", "apt-daily", "apt-daily-upgrade")),
    *(f"sys-kernel-{name}.mount" for name in ("config", "debug", "tracing")),
    *("getty@.service", "console-getty.service", "proc-sys-fs-binfmt_misc.automount", "proc-sys-fs-binfmt_misc.mount"),
)


@dataclass(frozen=True)
class Host:
    name: str

    @property
    def folder(self) -> Path:
        return HOSTS / self.name

    @property
    def root(self) -> Path:
        return self.folder / "root"

    @property
    def exists(self) -> bool:
        return (self.folder / "config.json").exists()

    @property
    def running(self) -> bool:
        state = self.exists and run(*RUNC, "state", self.name, check=False)
        return bool(state and json.loads(state)["status"] == "running")

    def create_disk(self, tree: Path) -> None:
        self.remove()
        for name in ("upper", "work", "root", "containerd"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "lower").symlink_to(tree)
        self._mount()
        write(self.root / "etc/hostname", f"{self.name}\n")
        write(self.root / "etc/machine-id", f"{uuid.uuid4().hex}\n")
        write(self.root / "etc/hosts", f"127.0.0.1 localhost\n{address(GATEWAY)} {PROXY_HOST} {INTERNAL_MIRROR}\n")
        write(self.root / "etc/resolv.conf", f"nameserver {address(GATEWAY)}\n")
        self.prepare_root()

    def prepare_root(self) -> None:
        shutil.copy(Path(__file__).with_name("host-init"), self.root / "usr/sbin")
        self.mask(*MASKED_UNITS)

    def mask(self, *units: str) -> None:
        for unit in units:
            (self.root / "etc/systemd/system" / unit).symlink_to("/dev/null")

    def define(self, binds: dict[str, tuple[Path, str]]) -> None:
        """The last step of making a host: it exists from here on."""
        write(self.folder / "config.json", json.dumps(container.specification(self.name, binds)))

    def start(self) -> None:
        if self.running:
            return
        self.stop()
        self._mount()
        network.attach(self.name)
        log = self.folder / "console.log"
        with log.open("w") as console:
            command = [*RUNC, "run", "--detach", "--bundle", str(self.folder), self.name]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=console, stderr=console, timeout=60)
        if done.returncode:
            raise LabError(f"runc could not start {self.name}:\n{log.read_text()}")

    def wait_for(self, *units: str, timeout: float = 60) -> None:
        def active() -> bool:
            if not self.running:
                raise LabError(f"{self.name} stopped while booting:\n{(self.folder / 'console.log').read_text()}")
            return run(*self.command("systemctl", "is-active", *units), check=False).split() == ["active"] * len(units)

        wait_until(active, f"{' and '.join(units)} on {self.name}", timeout)

    def command(self, *words: str) -> list[str]:
        return [*RUNC, "exec", self.name, *words]

    def close_connections(self) -> None:
        """End the multiplexed ones. One to a host that is gone would hang the next playbook."""
        for socket in SSH_SOCKETS.glob(f"*{address(self.name)}*"):
            run("ssh", "-S", socket, "-O", "exit", self.name, check=False)

    def stop(self) -> None:
        self.close_connections()
        if (RUN / "runc" / self.name).exists():
            run(*RUNC, "delete", "--force", self.name)
        network.detach(self.name)

    def remove(self) -> None:
        self.stop()
        if self.root.is_mount():
            run("umount", self.root)
        run("rm", "-rf", "--one-file-system", self.folder, timeout=300)

    def _mount(self) -> None:
        if not self.root.is_mount():
            layers = ",".join(f"{name}dir={(self.folder / name).resolve()}" for name in ("lower", "upper", "work"))
            run("mount", "-t", "overlay", "overlay", "-o", layers, self.root)
