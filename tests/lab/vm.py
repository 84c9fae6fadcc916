"""A node that is a virtual machine under qemu: Debian with its own kernel, udev, AppArmor and a swap disk."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import network, pki
from .host import Host
from .layout import CONTROLLER, GATEWAY, NETWORK6, SSH_SOCKETS, address
from .shell import run, wait_until, write

QEMU_PACKAGES = ("qemu-system-x86", "e2fsprogs")
PACKAGES = ("linux-image-cloud-amd64", "udev", "apparmor", "systemd-resolved", "e2fsprogs")
MEMORY_MIB, CORES, DISK_GIB, SWAP_MIB = 3072, 2, 16, 512
_BOOT_SECONDS = 600
# One thread: with one for each core, the kernel can panic under qemu 7.2 while it patches its own code.
# An old processor: emulating the newest instructions is slower than doing without them.
_EMULATED = ("-accel", "tcg,thread=single", "-cpu", "Westmere")
_SSH = ("-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null", "-oLogLevel=error", "-oConnectTimeout=20")
_SHARED_CONNECTION = ("-oControlMaster=auto", "-oControlPersist=60", "-oServerAliveInterval=10")


@dataclass(frozen=True)
class VirtualMachine(Host):
    @property
    def exists(self) -> bool:
        return (self.folder / "disk.img").exists()

    @property
    def running(self) -> bool:
        return self._pid is not None

    def prepare_root(self) -> None:
        """Give it what a container has from the machine: its addresses, its resolver and its disks."""
        own = address(self.name)
        addresses = f"Address={own}/24\nAddress={NETWORK6}{own.rpartition('.')[2]}/64\n"
        through_gateway = f"Gateway={address(GATEWAY)}\nDNS={address(GATEWAY)}\n"
        write(
            self.root / "etc/systemd/network/lab.network",
            f"[Match]\nName=eth0\n[Network]\n{addresses}{through_gateway}IPv6AcceptRA=no\n",
        )
        run("chroot", self.root, "systemctl", "enable", "systemd-networkd", "systemd-resolved")
        (self.root / "etc/resolv.conf").unlink()
        (self.root / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")
        write(self.root / "etc/fstab", "/dev/vda / ext4 defaults 0 0\n/dev/vdb none swap sw 0 0\n")
        self.mask("apt-daily.timer", "apt-daily-upgrade.timer")

    def define(self, binds: dict[str, tuple[Path, str]]) -> None:
        """Turn the root file system into disks."""
        swap, disk = self.folder / "swap.img", self.folder / "disk.new"
        run("truncate", f"--size={SWAP_MIB}M", swap)
        swap.chmod(0o600)
        run("mkswap", swap)
        run("mkfs.ext4", "-q", "-d", self.root, disk, f"{DISK_GIB}G", timeout=300)
        run("umount", self.root)
        disk.rename(self.folder / "disk.img")

    def start(self) -> None:
        if self.running:
            return
        self.stop()
        network.add_tap(self.name)
        boot = (self.folder / "lower").resolve() / "boot"
        processor = ("-accel", "kvm", "-cpu", "host") if _has_kvm() else _EMULATED
        disks = [f"file={self.folder / name},if=virtio,format=raw,cache=unsafe" for name in ("disk.img", "swap.img")]
        run(
            *("nsenter", f"--net={network.namespace(network.SWITCH)}", "qemu-system-x86_64", *processor),
            *("-nodefaults", "-display", "none", "-smp", str(CORES), "-m", str(MEMORY_MIB)),
            *("-kernel", next(boot.glob("vmlinuz-*")), "-initrd", next(boot.glob("initrd.img-*"))),
            *("-append", "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off"),
            *(word for disk in disks for word in ("-drive", disk)),
            *("-netdev", f"tap,id=lab,ifname={self.name},script=no,downscript=no"),
            *("-device", f"virtio-net-pci,netdev=lab,mac={network.mac(self.name)},romfile=", "-device", "virtio-rng"),
            *("-serial", f"file:{self.folder / 'console.log'}", "-daemonize", "-pidfile", self.folder / "qemu.pid"),
        )

    def wait_for(self, *units: str, timeout: float = _BOOT_SECONDS) -> None:
        super().wait_for(*units, timeout=timeout)

    def command(self, *words: str) -> list[str]:
        SSH_SOCKETS.mkdir(parents=True, exist_ok=True)
        options = (*_SSH, *_SHARED_CONNECTION, f"-oControlPath={SSH_SOCKETS}/%r@%h", "-F/dev/null", f"-i{pki.SSH_KEY}")
        enter = ["nsenter", f"--net={network.namespace(CONTROLLER)}"]
        return [*enter, "ssh", *options, f"root@{address(self.name)}", shlex.join(words)]

    def stop(self) -> None:
        self.close_connections()
        if pid := self._pid:
            with suppress(subprocess.TimeoutExpired):  # a container loses no write either
                subprocess.run(self.command("sync"), capture_output=True, timeout=20)
            self.close_connections()
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda: not self.running, f"qemu of {self.name} to end")
        network.remove_tap(self.name)

    @property
    def _pid(self) -> int | None:
        """qemu's, if the process of that number is still this machine's."""
        with suppress(OSError, ValueError):
            pid = int((self.folder / "qemu.pid").read_text())
            return pid if str(self.folder) in Path(f"/proc/{pid}/cmdline").read_text() else None
        return None


def _has_kvm() -> bool:
    """A machine may have the device without a processor that can use it."""
    flags = Path("/proc/cpuinfo").read_text().split()
    return os.access("/dev/kvm", os.R_OK | os.W_OK) and ("vmx" in flags or "svm" in flags)
