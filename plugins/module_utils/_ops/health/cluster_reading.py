"""A reading of a cluster in which one part that cannot be read does not hide the others."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kube import objects, readiness


@dataclass
class Reading:
    """What the health check has found so far."""

    kubectl: Kubectl
    # This host's name as a node, if the kubeconfig leads to its own cluster.
    own_node: str | None = None
    # The nodes that the run answers for. Empty for all.
    scope: Collection[str] = ()
    is_served: bool = False
    nodes: dict[str, Json] = field(default_factory=dict)
    control_planes: list[str] = field(default_factory=list)
    pods: dict[str, Json] = field(default_factory=dict)
    configuration: Json | None = None
    cni: str | None = None
    # The DaemonSets and Deployments of kubeadm's add-ons and of ours.
    add_ons: list[Json] = field(default_factory=list)
    node_ports: list[Json] = field(default_factory=list)
    node_port_range: str | None = None
    port_rules: Json = field(default_factory=dict)
    # Each URL of a public port that was asked, with its status.
    answers: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)

    def ready_nodes(self) -> dict[str, Json]:
        """The Ready nodes that the run covers."""
        return {name: node for name, node in self.nodes.items() if self.covers(name) and readiness.is_ready(node)}

    def workload(self, name: str) -> Json:
        """The add-on's DaemonSet or Deployment of that name. Empty where the cluster has none."""
        return next((each for each in self.add_ons if each["metadata"]["name"] == name), {})

    def covers(self, node: str) -> bool:
        return not self.scope or node in self.scope

    def problem_of(self, node: str, text: str) -> None:
        """Add a node's problem. For a node outside the run, as under --limit, it is only a warning."""
        (self.problems if self.covers(node) else self.warnings).append(text)

    def get(self, *arguments: str) -> dict[str, Json]:
        return objects.by_name(self.kubectl.get(*arguments, "--request-timeout=30s"))

    @contextmanager
    def reading(self, subject: str, vital: bool = False) -> Iterator[None]:
        """Note an error in this block as "not checked" and go on. For a `vital` subject, it is a problem."""
        try:
            yield
        except (PortsideError, OSError) as error:
            reason = " ".join(str(error).split())[:400]
            if vital:
                self.problems.append(f"Could not read {subject}: {reason}")
            else:
                self.not_checked.append(f"{subject}: {reason}")
