"""Services that hold the node ports which nobody may get, as the API server takes only one range."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from itertools import groupby

from ..base.errors import PortsideError
from ..base.values import Json, dig
from . import ports

NAMESPACE = "portside-node-ports"
# kube-proxy leaves a Service with this label to another proxy, and so makes no rule for it.
UNPROXIED = {"service.kubernetes.io/service-proxy-name": "portside-none"}
# The ports in one Service. For each port the API server writes its whole port table to etcd, which is why etcd's file
# grows under a long list. A request must end within 34 s on a slow disk too.
_BLOCK = 250
# About the most that has been measured. With more, the API server cannot start if somebody narrows its flag by hand.
MOST_PORTS = 30_000
_ADMISSION = "admissionregistration.k8s.io/v1"


def is_one(service: Json) -> bool:
    """Whether the Service is a placeholder, and not somebody's own in the same namespace."""
    metadata = service["metadata"]
    return metadata.get("namespace") == NAMESPACE and bool(re.fullmatch("ports-[0-9]{5}", metadata.get("name", "")))


def to_hold(allowed: str, reserved: Set[int]) -> set[int]:
    """The ports that need a placeholder: the gaps in the allowed list, and the reserved ports."""
    return ports.port_set(ports.enclosing(allowed)) - (ports.port_set(allowed) - reserved)


def check_size(allowed: str, reserved: Iterable[int]) -> None:
    """Refuse a list that needs too many placeholders."""
    if (count := len(to_hold(allowed, set(reserved)))) > MOST_PORTS:
        raise PortsideError(
            f"{count} ports within {ports.enclosing(allowed)} would need a placeholder, and the limit is {MOST_PORTS}. "
            "Shorten the gaps, or give one plain range."
        )


def services(held: Iterable[int]) -> dict[str, Json]:
    """The placeholders for these ports, by name.

    A port always belongs to the same block, so that a changed list touches only the blocks that differ.
    """
    blocks = groupby(sorted(held), lambda number: f"ports-{number - number % _BLOCK:05}")
    return {name: _service(name, numbers) for name, numbers in blocks}


def is_as_wanted(live: Json, wanted: Json) -> bool:
    """Whether a live placeholder has the wanted ports and our label."""

    def essence(service: Json) -> object:
        return [entry.get("nodePort") for entry in dig(service, "spec", "ports", default=[])]

    return essence(live) == essence(wanted) and UNPROXIED.items() <= dig(live, "metadata", "labels", default={}).items()


def guard(usable: Set[int]) -> list[Json]:
    """An admission policy for the time in which the range is open and its placeholders are not there yet."""
    spans = [word.partition("-") for word in ports.text(usable).split(",") if word]
    test = " || ".join(f"(n >= {low} && n <= {high or low})" for low, _, high in spans) or "false"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"], "operations": ["CREATE", "UPDATE"]}
    held = "{0}.spec.?ports.orValue([]).map(p, p.?nodePort.orValue(0)) + [{0}.spec.?healthCheckNodePort.orValue(0)]"
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": "others", "expression": f"request.namespace != '{NAMESPACE}'"}],
        "variables": [
            {"name": "new", "expression": held.format("object")},
            {"name": "old", "expression": f"oldObject == null ? [] : {held.format('oldObject')}"},
        ],
        "validations": [
            {
                "expression": f"variables.new.all(n, n == 0 || n in variables.old || {test})",
                "message": "portside.k8s is changing the node ports, and this one is not free. Try again later.",
            }
        ],
    }
    binding = {"policyName": NAMESPACE, "validationActions": ["Deny"]}
    return [
        {"apiVersion": _ADMISSION, "kind": kind, "metadata": {"name": NAMESPACE}, "spec": spec}
        for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding))
    ]


def _service(name: str, numbers: Iterable[int]) -> Json:
    metadata = {"name": name, "namespace": NAMESPACE, "labels": UNPROXIED}
    entries = [{"name": f"p{number}", "port": number, "nodePort": number} for number in numbers]
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"type": "NodePort", "ports": entries}}
