"""A reading of a cluster in which one part that cannot be read does not hide the others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .._host.kubectl import Kubectl
from .._model import objects
from .._model.errors import PortsideError
from .._model.values import Json


@dataclass
class Survey:
    kubectl: Kubectl
    # This host's name as a node, if the kubeconfig leads to its own cluster.
    own_node: str | None
    nodes: dict[str, Json] = field(default_factory=dict)
    control_planes: list[str] = field(default_factory=list)
    pods: dict[str, Json] = field(default_factory=dict)
    configuration: Json | None = None
    node_port_range: str | None = None
    port_rules: Json = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)

    def get(self, *arguments: str) -> dict[str, Json]:
        return objects.by_name(self.list_of(*arguments))

    def list_of(self, *arguments: str) -> list[Json]:
        return self.kubectl.get(*arguments, "--request-timeout=30s")

    @contextmanager
    def reading(self, subject: str, vital: bool = False) -> Iterator[None]:
        """A cluster is not called healthy while something `vital` is unknown."""
        try:
            yield
        except (PortsideError, OSError) as error:
            reason = " ".join(str(error).split())[:400]
            if vital:
                self.problems.append(f"Could not read {subject}: {reason}")
            else:
                self.not_checked.append(f"{subject}: {reason}")
