"""The program helm. It reads nothing of the login's, and keeps nothing on the host."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ..._model.base.errors import PortsideError
from ..._model.releases import versions
from ..system import commands, files, processes


class Helm:
    def __init__(self, program: str, kubeconfig: str) -> None:
        self._program, self._kubeconfig, self._home = program, kubeconfig, files.scratch()
        # For the charts that it works on.
        self.folder = self._home.name

    @property
    def version(self) -> tuple[int, ...]:
        """Empty if the program does not run."""
        try:
            return versions.numbers(self.run("version", "--template={{.Version}}"))
        except (PortsideError, OSError):
            return ()

    def run(self, *arguments: str, stdin: str = "", timeout: float = 300, extra: Mapping[str, str] = {}) -> str:
        """What helm prints. Only a call that fetches gets the proxy, as `extra` variables."""
        homes = ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECACHEDIR", "DOCKER_CONFIG")
        environment = {
            **{name: None for name in os.environ if name.startswith("HELM_")},
            **dict.fromkeys(homes, self.folder),
            "KUBECONFIG": self._kubeconfig,
            **extra,
        }
        done = commands.run(
            self._program, *arguments, stdin=stdin, check=False, timeout=timeout, environment=environment
        )
        if not done.ok:
            # What comes before the error are the API server's warnings.
            said = re.sub(r"(?s)^(.*?\n)??Error: (\w+ FAILED: )?", "", done.stderr.strip())
            raise PortsideError(f"`helm {arguments[0]}` failed: {said.replace(f'{self.folder}/', '')[:4000]}")
        return done.stdout


def is_working_on(release: str) -> bool:
    """Whether a helm on this host has that name among its arguments, as one does that has outlived a killed run."""
    return any(release in arguments for arguments in processes.named("helm").values())
