"""crane and skopeo, which copy images from a registry as they are, so that their digests hold."""

from __future__ import annotations

import shutil
from pathlib import Path

from ...module_utils._host.proxy.registries import Place
from ...module_utils._host.system import commands, files
from ...module_utils._model.base.errors import PortsideError

_MANIFEST_SECONDS = 300
_COPY_SECONDS = 3600


class Crane:
    def manifest(self, place: Place, version: str) -> bytes:
        """The manifest or the index. `version` is :TAG or @DIGEST."""
        return _run("crane", place, _MANIFEST_SECONDS, "manifest", *self._options(place), place.repository + version)

    def copy(self, place: Place, digest: str, folder: Path) -> None:
        """Put a manifest's configuration and layers into the folder's blobs/sha256. It skips those that are there."""
        arguments = ("--format=oci", *self._options(place), f"{place.repository}@sha256:{digest}", str(folder))
        _run("crane", place, _COPY_SECONDS, "pull", *arguments)

    def _options(self, place: Place) -> list[str]:
        return ["--insecure"] * place.is_plain


class Skopeo(Crane):
    def manifest(self, place: Place, version: str) -> bytes:
        arguments = ("--raw", *self._options(place), f"docker://{place.repository}{version}")
        return _run("skopeo", place, _MANIFEST_SECONDS, "inspect", *arguments)

    def copy(self, place: Place, digest: str, folder: Path) -> None:
        # Into an OCI layout, it would convert a manifest of Docker's.
        source, copied = f"docker://{place.repository}@sha256:{digest}", folder / "skopeo"
        options = ("--insecure-policy", "--quiet", "--retry-times=3", *self._options(place, "src-"))
        _run("skopeo", place, _COPY_SECONDS, "copy", *options, source, f"dir:{copied}")
        for blob in copied.glob("[0-9a-f]" * 64):
            blob.replace(folder / "blobs/sha256" / blob.name)
        files.remove(copied)

    def _options(self, place: Place, prefix: str = "") -> list[str]:
        return [f"--{prefix}authfile={place.logins}", *[f"--{prefix}tls-verify=false"] * place.is_plain]


def installed() -> Crane:
    if shutil.which("crane"):
        return Crane()
    if shutil.which("skopeo"):
        return Skopeo()
    raise PortsideError(
        "it needs the program crane or skopeo on the controller. Install one with `sudo apt install skopeo` or "
        "`sudo dnf install skopeo`."
    )


def _run(program: str, place: Place, seconds: int, *arguments: str) -> bytes:
    # Neither the login's credentials nor its mirrors count.
    files.write(empty := place.logins.with_name("registries.conf"), "")
    own = {"DOCKER_CONFIG": str(place.logins.parent), "CONTAINERS_REGISTRIES_CONF": str(empty)}
    done = commands.run(program, *arguments, check=False, timeout=seconds, environment={**place.variables, **own})
    if not done.ok:
        raise PortsideError(f"`{program} {arguments[0]}` failed: {done.tail(2)}")
    return done.stdout.encode()
