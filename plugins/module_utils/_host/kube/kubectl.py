"""The API server, through the node's own kubectl. It is always asked directly, never through the proxy."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kube import api_paths, objects
from ..system import commands, files, timeouts
from . import api_reads

ADMIN_KUBECONFIG = "/etc/kubernetes/admin.conf"
APPLY = ("apply", "--server-side", "--field-manager=portside", "--force-conflicts")
SYSTEM = "--namespace=kube-system"
# The threads of a survey all ask at once, and would each start kubectl.
_CONTEXT_LOCK = threading.Lock()


class Kubectl:
    """Runs kubectl with one kubeconfig. Simple reads go to the API server directly, which is faster."""

    def __init__(self, kubeconfig: str = ADMIN_KUBECONFIG, *, server: str | None = None) -> None:
        """`server` is asked in place of the one that the kubeconfig names."""
        self.kubeconfig, self._server = kubeconfig, server
        # The usual cache in ~/.kube would outlive a reset, and be written in check mode.
        self._cache = files.scratch()

    @property
    def has_cluster(self) -> bool:
        return os.path.exists(self.kubeconfig)

    @cached_property
    def namespace(self) -> str:
        """Where an object goes that names none."""
        return self.run("config", "view", "--minify", "--output=jsonpath={..namespace}").stdout or "default"

    @cached_property
    def cluster_wide_kinds(self) -> set[tuple[str, str]]:
        """The group and the name of each kind without a namespace. A dead aggregated API leaves only its own out."""
        rows = self.run("api-resources", "--namespaced=false", "--no-headers", check=False).stdout.splitlines()
        return {(version.rpartition("/")[0], kind) for *_, version, _, kind in map(str.split, rows)}

    def context(self) -> tuple[Json, Json]:
        """The cluster and the user of the kubeconfig's current context, with the files that they name read in."""
        self.require_cluster()
        with _CONTEXT_LOCK:
            return _context(self.kubeconfig, Path(self.kubeconfig).read_bytes())

    def require_cluster(self) -> None:
        if not self.has_cluster:
            raise PortsideError(f"there is no kubeconfig at {self.kubeconfig}. Run on a control plane, or name one.")

    def run(self, *arguments: str, stdin: str = "", check: bool = True, timeout: float = 120) -> commands.Result:
        self.require_cluster()
        arguments = tuple(map(_with_scale, arguments))
        # Options come last, so that error messages start with the verb.
        options = (f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self._cache.name}")
        arguments += (f"--server={self._server}",) if self._server else ()
        environment = {"KUBERC": "off"}  # a user's own kubectl preferences
        return commands.run(
            "kubectl", *arguments, *options, stdin=stdin, check=check, timeout=timeout, environment=environment
        )

    def on(self, items: Iterable[Json], *arguments: str, check: bool = True, timeout: float = 600) -> commands.Result:
        """Run a verb on objects, which travel on standard input. With no object, nothing runs."""
        if not (listed := list(items)):
            return commands.Result(True, "", "")
        # The server refuses an unknown field of these kinds by itself, and kubectl would fetch megabytes of schemas.
        if arguments[: len(APPLY)] == APPLY and api_paths.of_objects(listed):
            arguments += ("--validate=false",)
        stdin = "\n".join(map(json.dumps, listed))
        return self.run(*arguments, "--filename=-", stdin=stdin, check=check, timeout=timeout)

    def patch(self, patch: object, *target: str, kind: str = "merge", check: bool = True) -> commands.Result:
        options = (f"--type={kind}", "--patch-file=/dev/stdin")
        return self.run("patch", *target, *options, stdin=json.dumps(patch), check=check)

    def raw(self, path: str, *, server: str | None = None, seconds: int = 120, check: bool = True) -> commands.Result:
        """GET an API path, from the kubeconfig's server or from `server`."""
        if (access := self._access()) and (text := api_reads.text(access, path, server)) is not None:
            return commands.Result(True, text, "")
        options = (f"--request-timeout={seconds}s", *([f"--server={server}"] if server else []))
        return self.run("get", f"--raw={path}", *options, check=check, timeout=seconds + 10)

    def get(self, *arguments: str) -> list[Json]:
        """The objects that `kubectl get` finds with these arguments. A missing one is no error."""
        if (found := self._read(api_paths.of_arguments(arguments))) is not None:
            return found
        return parse(self.run("get", *arguments, "--ignore-not-found", "--output=json"))

    def try_get(self, *arguments: str) -> list[Json]:
        """Like `get`, but a failure gives no objects."""
        if (found := self._read(api_paths.of_arguments(arguments))) is not None:
            return found
        answer = self.run("get", *arguments, "--output=json", check=False)
        return parse(answer) if answer.ok else []

    def lookup(self, items: Iterable[Json], check: bool = True) -> commands.Result:
        """Read the live versions of these objects. `parse` gives those that exist."""
        references = [objects.reference(item) for item in items]
        if (found := self._read(api_paths.of_objects(references))) is not None:
            return commands.Result(True, json.dumps({"kind": "List", "items": found}), "")
        return self.on(references, "get", "--ignore-not-found", "--output=json", check=check, timeout=120)

    @contextmanager
    def temporary(self, pods: list[Json], *delete_options: str) -> Iterator[None]:
        """Create these pods for as long as the block lasts. Those that a killed run has left are deleted first."""
        remove = partial(self.on, list(map(objects.reference, pods)), "delete", "--ignore-not-found", *delete_options)
        if parse(self.lookup(pods)):
            remove()
        try:
            self.on(pods, "create", "--validate=false")
            yield
        finally:
            remove("--wait=false", check=False)

    def services(self) -> list[Json]:
        """All Services. Read raw, as kubectl takes seconds to print the placeholders of a long port list."""
        listed = json.loads(self.raw("/api/v1/services").stdout)["items"]
        return [{"apiVersion": "v1", "kind": "Service", **each} for each in listed]

    def why_not_ready(self, server: str | None = None) -> str | None:
        return self.why_refused("/readyz", server)

    def why_refused(self, path: str, server: str | None = None, seconds: int = 3) -> str | None:
        """Why a GET of this API path fails, or None if it succeeds."""
        answer = self.raw(path, server=server, seconds=seconds, check=False)
        return None if answer.ok else answer.tail(1)[:300]

    def _read(self, reads: list[api_paths.Read] | None) -> list[Json] | None:
        return api_reads.found(access, reads) if reads and (access := self._access()) else None

    def _access(self) -> api_reads.Access | None:
        with suppress(OSError):  # kubectl says why it cannot be read
            access = _access(self.kubeconfig, Path(self.kubeconfig).read_bytes())
            return replace(access, server=self._server) if access and self._server else access
        return None


def _with_scale(argument: str) -> str:
    """The argument, which is lengthened if it is one of kubectl's own time-outs."""
    found = re.fullmatch(r"(--(?:request-)?timeout=)([0-9]+)s", argument)
    return found[1] + timeouts.duration(int(found[2])) if found else argument


@lru_cache
def _context(kubeconfig: str, _content: bytes) -> tuple[Json, Json]:
    """The current cluster and user. Cached by content, as a renewal or a new endpoint rewrites the file."""
    view = json.loads(Kubectl(kubeconfig).run("config", "view", "--minify", "--flatten", "--output=json").stdout)
    return view["clusters"][0]["cluster"], (view.get("users") or [{}])[0].get("user") or {}


@lru_cache
def _access(kubeconfig: str, content: bytes) -> api_reads.Access | None:
    """How to ask the server directly."""
    with suppress(PortsideError, ValueError, LookupError, TypeError, OSError):
        plain = api_reads.only_context(content)
        return (api_reads.access_for(*plain) if plain else None) or api_reads.access_for(*Kubectl(kubeconfig).context())
    return None


def parse(result: commands.Result) -> list[Json]:
    """The objects in kubectl's JSON output."""
    if not result.stdout.strip():
        return []
    document = json.loads(result.stdout)
    return list(document["items"]) if document["kind"] == "List" else [document]
