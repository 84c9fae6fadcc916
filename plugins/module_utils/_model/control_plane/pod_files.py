"""Files for the control plane's pods: those that the user supplies, those that flags name, and their mounts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from ..base import addresses, documents, limits, scalars, values
from ..base.errors import PortsideError, about
from ..base.values import Json
from . import encryption
from .flags import Flags
from .static_pod import container_of

MAX_BYTES = 2**20
AUTOMATIC = "portside-file-"
LOG_FLAG = "audit-log-path"
_PATH_TYPES = ("Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
_KUBEADMS = re.compile(
    r"/etc/kubernetes/(manifests/.*|(admin|super-admin|kubelet|controller-manager|scheduler)\.conf|pki/("
    r"ca|sa|apiserver(-etcd-client|-kubelet-client)?|front-proxy-(ca|client)|etcd/(ca|server|peer|healthcheck-client)"
    r")\.(crt|key|pub))"
)
_NAMES_A_FILE = re.compile(r"(\b(ca|cert|key)?file|kubeconfig|certificate|certificate-authority|client-key|cert-key)$")
# In a kubeconfig or an admission configuration.
_REFERENCE = re.compile(
    r"""\b(?:certificate-authority|client-certificate|client-key|tokenFile|kubeConfigFile|path|caBundle|clientKey"""
    r"""|clientCert)"?\s*:\s*["']?(/[^\s"',}]+)"""
)


def supplied(value: object) -> list[Json]:
    """Parse control_plane_files. Each entry has dest, mode, and src or content."""
    found: dict[str, Json] = {}
    for given in _entries(value, ("dest", "src", "content", "mode")):
        dest = values.required(given, "dest", _absolute)
        with about(dest):
            if is_kubeadms(dest) or dest in found:
                raise PortsideError("it is given twice." if dest in found else "kubeadm owns it. Choose another path.")
            if dest in (encryption.FILE, encryption.KEPT_FILE) or dest.startswith("/var/lib/portside/"):
                raise PortsideError("this collection keeps its own state there. Choose another path.")
            if (given.get("src") is None) == (given.get("content") is None):
                raise PortsideError("give either src, a file on the controller, or content.")
            source, parse = ("content", _content) if given.get("src") is None else ("src", values.line)
            mode = values.option(given, "mode", _mode) or "0600"
            found[dest] = {"dest": dest, source: values.required(given, source, parse), "mode": mode}
    return list(found.values())


def volumes(value: object) -> list[Json]:
    """Parse volumes, into the form that kubeadm stores."""
    found: list[Json] = []
    for given in _entries(value, ("name", "hostPath", "mountPath", "readOnly", "pathType")):
        name = values.required(given, "name", addresses.dns_name)
        volume = {"mountPath": given.get("hostPath"), **given, "name": name}
        if not all(str(volume.get(key)).strip().startswith("/") for key in ("hostPath", "mountPath")):
            raise PortsideError(f"{name} needs an absolute hostPath and mountPath.")
        volume.update({key: values.required(volume, key, values.line) for key in ("hostPath", "mountPath")})
        if "." in name or len(name) > 63:
            raise PortsideError(f"{name}: a volume's name has no dot and at most 63 characters.")
        if any(other["name"] == name or other["mountPath"] == volume["mountPath"] for other in found):
            raise PortsideError(f"{name}: another volume has the same name or mountPath.")
        volume["readOnly"] = values.option(given, "readOnly", values.boolean)
        volume["pathType"] = given.get("pathType") and values.required(given, "pathType", values.one_of(*_PATH_TYPES))
        found.append({key: value for key, value in volume.items() if value})
    return found


def check_size(content: str | bytes) -> None:
    if limits.size(content) > MAX_BYTES:
        raise PortsideError(f"it is larger than {MAX_BYTES // 2**20} MiB. Put it on the hosts in another way.")


def is_kubeadms(path: str) -> bool:
    """Whether kubeadm writes that file: a manifest, a kubeconfig, a certificate or a key."""
    return bool(_KUBEADMS.fullmatch(path))


def named_by(given: Flags, strict: Container[str]) -> Iterator[tuple[str, str]]:
    """Each flag with a path that it reads. For the `strict` ones, a path that is not absolute is an error."""
    for name, listed in given.items():
        for value in filter(None, listed):
            if _NAMES_A_FILE.search(name) or (name.endswith("config") and value.startswith("/")):
                with about(name):
                    paths = value.partition(":")[0].split(",") if name == "tls-sni-cert-key" else [value]
                    yield from ((name, _absolute(path)) for path in paths if name in strict or path[:1] == "/")


def referred_to_in(text: str) -> list[str]:
    """The absolute paths that a kubeconfig or an admission configuration names."""
    return [posixpath.normpath(path) for path in _REFERENCE.findall(text)]


def log_folder(given: Flags) -> str | None:
    """The folder to mount for the audit log. None if the log goes to no file."""
    path = given.get(LOG_FLAG, [""])[-1]
    if path in ("", "-") or path.startswith("/dev/"):
        return None
    with about(LOG_FLAG):
        folder = posixpath.dirname(_absolute(path))
        if folder in ("/", "/etc", "/usr", "/usr/local", "/usr/local/bin", "/etc/kubernetes", "/proc", "/sys"):
            raise PortsideError(f"{folder} cannot be mounted for a log. Use /var/log/kubernetes/audit.log.")
    return folder


def on_host(pod: Json, path: str) -> str | None:
    """The host's path for a path in the pod. None if no mount has it, or only one that we added for a flag."""
    mount = _mount_of(pod, path)
    if mount is None:
        return None
    sources = {each["name"]: values.dig(each, "hostPath", "path") for each in pod["spec"].get("volumes") or []}
    inner = PurePosixPath(path).relative_to(mount["mountPath"])
    return str(PurePosixPath(sources.get(mount["name"]) or mount["mountPath"]) / inner)


def is_writable(pod: Json, path: str) -> bool:
    """Whether the pod may write to that path, through a mount other than one that we added for a flag."""
    mount = _mount_of(pod, path)
    return mount is not None and not mount.get("readOnly")


def automatic_volume(path: str, is_log_folder: bool = False) -> Json:
    """The volume that we add for a file that a flag names, or for the audit log's folder."""
    kind = {"pathType": "DirectoryOrCreate"} if is_log_folder else {"pathType": "File", "readOnly": True}
    name = AUTOMATIC + values.digest(path, 10)
    return {"name": name, "hostPath": path, "mountPath": path, **kind}


def _mount_of(pod: Json, path: str) -> Json | None:
    mounts = [each for each in container_of(pod).get("volumeMounts") or [] if not each["name"].startswith(AUTOMATIC)]
    above = [each for each in mounts if PurePosixPath(path).is_relative_to(each["mountPath"])]
    return max(above, key=lambda each: len(each["mountPath"]), default=None)


def _entries(value: object, keys: tuple[str, ...]) -> Iterator[Json]:
    is_text_of_a_list = isinstance(value, str) and value.lstrip().startswith(("[", "- "))  # as INI, -e and Vault do
    for item in documents.read(value, scalars.with_numbers) if is_text_of_a_list else values.items(value):
        yield values.mapping_with(item, keys, scalars.with_numbers)


def _absolute(value: object) -> str:
    path = values.text(value)
    if not path.startswith("/") or path.endswith("/") or not path.isprintable():
        raise PortsideError(f'"{path}" is not the absolute path of a file.')
    return posixpath.normpath("/" + path.lstrip("/"))


def _content(value: object) -> str:
    text = documents.dump(value) if isinstance(value, (dict, list)) else values.verbatim(value)
    check_size(text)
    return text


def _mode(value: object) -> str:
    """Parse a file mode into four octal digits.

    A number may be those digits, as in 640, or their value, as JSON has 0640 for 416. The one that makes sense counts.
    """
    written = re.sub("^0o", "0", values.text(value))
    candidates = [written]
    if type(value) is int and 0 < value <= 0o777:
        candidates = [digits for digits in (written, f"{value:03o}") if _is_sensible(digits)]
        if not candidates:
            raise PortsideError(f'{value} may be read as decimal or as octal. Write it in quotes, like "0600".')
    if not re.fullmatch("0?[0-7]{3}", candidates[0]):
        raise PortsideError(f'"{value}" is not a mode. Write it like "0600".')
    return candidates[0].zfill(4)


def _is_sensible(digits: str) -> bool:
    """Whether a mode lets the owner read, and gives the group no more than the owner, and others no more than that."""
    if not re.fullmatch("[4-7][0-7]{2}", digits):
        return False
    owner, group, others = map(int, digits)
    return not (group & ~owner or others & ~group)
