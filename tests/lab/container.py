"""The OCI runtime specification of one host: what it may do, and how much it may use."""

from __future__ import annotations

from pathlib import Path

from . import network

# Left out on purpose: SYS_BOOT, SYS_MODULE, SYS_TIME, SYS_RAWIO and SYS_RESOURCE.
CAPABILITIES = (
    *("AUDIT_WRITE", "BPF", "CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "IPC_LOCK"),
    *("IPC_OWNER", "KILL", "LEASE", "MKNOD", "NET_ADMIN", "NET_BIND_SERVICE", "NET_BROADCAST", "NET_RAW"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_ADMIN", "SYS_CHROOT", "SYS_NICE", "SYS_PTRACE"),
)
MEMORY_BYTES = 3 * 2**30
PROCESSES = 4096
# null, zero, full, random, urandom, tty, ptmx and tun, as major:minor.
HARMLESS_DEVICES = ("1:3", "1:5", "1:7", "1:8", "1:9", "5:0", "5:2", "10:200")


def specification(name: str, binds: dict[str, tuple[Path, str]]) -> dict[str, object]:
    """`binds` maps a path in the host to a folder of the machine and "ro" or "rw"."""
    mounts = [
        _mount("/proc", "proc"),
        _mount("/dev", "tmpfs", "mode=755"),
        _mount("/dev/pts", "devpts", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5"),
        _mount("/dev/shm", "tmpfs", "mode=1777"),
        _mount("/run", "tmpfs", "mode=755"),
        _mount("/sys", "sysfs", "ro"),
        _mount("/sys/fs/cgroup", "cgroup", "rw"),
        *({**_mount(path, "bind", "bind", access), "source": str(source)} for path, (source, access) in binds.items()),
    ]
    capabilities = [f"CAP_{capability}" for capability in CAPABILITIES]
    return {
        "ociVersion": "1.0.2",
        "hostname": name,
        "root": {"path": "root"},
        "mounts": mounts,
        "process": {
            "args": ["/usr/sbin/host-init"],
            "cwd": "/",
            "env": ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "container=lab"],
            "capabilities": dict.fromkeys(("bounding", "effective", "permitted"), capabilities),
        },
        "linux": {
            "cgroupsPath": f"lab-{name}",
            "resources": {"devices": _devices(), "memory": {"limit": MEMORY_BYTES}, "pids": {"limit": PROCESSES}},
            "namespaces": [
                *({"type": kind} for kind in ("pid", "ipc", "uts", "mount", "cgroup")),
                {"type": "network", "path": str(network.namespace(name))},
            ],
            "maskedPaths": ["/proc/sysrq-trigger", "/proc/kcore"],
            "seccomp": {
                "defaultAction": "SCMP_ACT_ALLOW",
                "syscalls": [{"names": ["swapon", "swapoff"], "action": "SCMP_ACT_ERRNO"}],
            },
        },
    }


def _devices() -> list[dict[str, object]]:
    """Deny every disk, and every other device that the machine has.

    Denying by default is not possible: cgroup v1 then refuses to start any privileged pod, kube-proxy included.
    """
    rules: list[dict[str, object]] = [{"allow": True, "access": "rwm"}, {"allow": False, "type": "b", "access": "rw"}]
    for device in sorted(Path("/sys/dev/char").iterdir()):
        if device.name not in HARMLESS_DEVICES:
            major, minor = map(int, device.name.split(":"))
            rules.append({"allow": False, "type": "c", "major": major, "minor": minor, "access": "rw"})
    return rules


def _mount(destination: str, kind: str, *options: str) -> dict[str, object]:
    return {"destination": destination, "type": kind, "source": kind, "options": options}
