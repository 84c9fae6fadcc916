"""New NetworkPolicies that nothing would enforce. The API server takes them all the same."""

from __future__ import annotations

from contextlib import suppress

from ..._addons.kube_network_policies import enforcement
from ..._host.kube import network_policies
from ..._host.kube.kubectl import Kubectl, parse
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kube import objects
from ..plan import Plan

CHOICES = ALLOW, WARN, REFUSE = "allow", "warn", "refuse"


def check(result: Plan, kubectl: Kubectl, wanted: list[Json], choice: str = WARN) -> None:
    """Warn of or refuse those among these objects. One that exists already is left to verify.yml."""
    policies, cni, new = enforcement.policies(wanted), None, []
    if not policies or choice == ALLOW or enforcement.enforcers(wanted):
        return
    # A user who may not list the DaemonSets may still apply a policy.
    with suppress(*[PortsideError] * (choice == WARN)):
        if cni := network_policies.ignoring_network(kubectl):
            twins = objects.pair(policies, parse(kubectl.lookup(policies)))
            new = [item for item, twin in zip(policies, twins) if twin is None]
    if cni and new and choice == REFUSE:
        raise PortsideError(enforcement.refusal(new, cni))
    if cni and new:
        result.warnings.append(enforcement.warning(new, cni))
