"""The API server, through the node's own kubectl. It is always asked directly, never through the proxy."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable
from functools import cached_property

from .._model import objects
from .._model.errors import PortsideError
from .._model.values import Json
from . import commands

ADMIN_KUBECONFIG = "/etc/kubernetes/admin.conf"
APPLY = ("apply", "--server-side", "--field-manager=portside", "--force-conflicts")


class Kubectl:
    def __init__(self, kubeconfig: str = ADMIN_KUBECONFIG) -> None:
        self.kubeconfig = kubeconfig
        # The usual cache in ~/.kube would outlive a reset, and be written in check mode.
        self._cache = tempfile.TemporaryDirectory(prefix="portside-")

    @property
    def has_cluster(self) -> bool:
        return os.path.exists(self.kubeconfig)

    @cached_property
    def namespace(self) -> str:
        """Where an object goes that names none."""
        return self.run("config", "view", "--minify", "--output=jsonpath={..namespace}").stdout or "default"

    def require_cluster(self) -> None:
        if not self.has_cluster:
            raise PortsideError(f"there is no kubeconfig at {self.kubeconfig}. Run on a control plane, or name one.")

    def run(self, *arguments: str, stdin: str = "", check: bool = True, timeout: float = 120) -> commands.Result:
        self.require_cluster()
        # Options come last, so that error messages start with the verb.
        options = (f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self._cache.name}")
        environment = {"KUBERC": "off"}  # a user's own kubectl preferences
        return commands.run(
            "kubectl", *arguments, *options, stdin=stdin, check=check, timeout=timeout, environment=environment
        )

    def on(self, items: Iterable[Json], *arguments: str, check: bool = True, timeout: float = 600) -> commands.Result:
        """Run a verb on objects, which travel on standard input."""
        stdin = "\n".join(map(json.dumps, items))
        return self.run(*arguments, "--filename=-", stdin=stdin, check=check, timeout=timeout)

    def get(self, *arguments: str) -> list[Json]:
        return parse(self.run("get", *arguments, "--ignore-not-found", "--output=json"))

    def lookup(self, items: Iterable[Json], check: bool = True) -> commands.Result:
        references = map(objects.reference, items)
        return self.on(references, "get", "--ignore-not-found", "--output=json", check=check, timeout=120)

    def services(self) -> list[Json]:
        """Raw, as kubectl takes seconds to print the placeholders of a long port list."""
        listed = json.loads(self.run("get", "--raw=/api/v1/services").stdout)["items"]
        return [{"apiVersion": "v1", "kind": "Service", **each} for each in listed]

    def why_not_ready(self, *arguments: str) -> str | None:
        answer = self.run("get", "--raw=/readyz", "--request-timeout=3s", *arguments, check=False)
        return None if answer.ok else answer.tail(1)[:300]


def parse(result: commands.Result) -> list[Json]:
    if not result.stdout.strip():
        return []
    document = json.loads(result.stdout)
    return list(document["items"]) if document["kind"] == "List" else [document]
