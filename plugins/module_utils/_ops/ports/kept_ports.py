"""A Service keeps its node ports: through a change, through being recreated, and after being deleted."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ..._host.kube import records
from ..._host.kube.kubectl import APPLY, SYSTEM, Kubectl, parse
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json, dig
from ..._model.kube import objects
from ..._model.ports import service_ports
from ..._model.ports.service_ports import has_node_ports, numbers
from ..plan import Plan

_IMMUTABLE = re.compile(r"may not change once set|is immutable|may not be set to 'None'")
_OUT_OF_RANGE = "not in the valid range"


class KeptPorts:
    """Keeps the node ports of the Services in one apply.

    A kubeconfig may be confined to a namespace, so what lies outside it is read and written only where allowed.
    """

    def __init__(self, result: Plan, kubectl: Kubectl) -> None:
        self._result, self._kubectl = result, kubectl

        # The user's own version of each Service whose ports come from our record.
        self._recalled: dict[str, Json] = {}
        # The Services that no dry run would pass while a placeholder has their port.
        self.held_up: set[tuple[str, str, str, str]] = set()

    def filled_in(self, wanted: list[Json], live: list[Json]) -> list[Json]:
        """The wanted objects, with the ports that each Service has or had. Refuses a port that another holds."""
        pairs = list(zip(wanted, objects.pair(wanted, live)))
        record = self._record() if any(has_node_ports(item) and not twin for item, twin in pairs) else {}
        named: dict[int, str] = {}
        for item, twin in (pair for pair in pairs if has_node_ports(pair[0])):
            for number in sorted(numbers(item) - numbers(twin or {})):
                self._plan_claim(item, number, named.get(number) or self._holders.get(number))
                named[number] = objects.label(item).removeprefix("Service ")

        def filled(item: Json, twin: Json | None) -> Json:
            if not has_node_ports(item):
                return item
            return service_ports.with_earlier_ports(item, twin) if twin else self._recall(item, record, named)

        return [filled(item, twin) for item, twin in pairs]

    def must_be_recreated(self, item: Json, live: Json) -> bool:
        """Whether an update is refused for a field that cannot change. Fails if a new Service is refused too."""
        refusal = self._kubectl.on([item], *APPLY, "--dry-run=server", check=False)
        if refusal.ok or not _IMMUTABLE.search(refusal.stderr):
            return False
        answer = self._kubectl.on([service_ports.for_dry_run(item, live)], "create", "--dry-run=server", check=False)
        if not answer.ok:
            raise PortsideError(f"{objects.label(live)} must be recreated, and the API server refuses: {answer.tail()}")
        return True

    def recreate(self, item: Json, live: Json) -> None:
        """Delete the Service and create the new one. If that is refused, the old one comes back."""
        old = objects.for_apply(live)
        self._check_range(old, numbers(item) & numbers(live))
        self.remember([live])
        self._kubectl.on([objects.reference(live)], "delete", "--ignore-not-found", "--timeout=120s")
        answer = self._kubectl.on([item], *APPLY, check=False)
        if not answer.ok:
            self._kubectl.on([old], *APPLY)
            raise PortsideError(f"{objects.label(live)} is back as it was, as the new one is refused: {answer.tail()}")

    def apply(self, items: list[Json], apply: Callable[[list[Json]], None]) -> None:
        """Apply the objects, without those remembered ports that are now out of range. No dry run shows that."""
        recalled = [item for item in items if objects.label(item) in self._recalled]
        for item in recalled:
            if _OUT_OF_RANGE in self._kubectl.on([item], *APPLY, check=False).stderr:
                self._result.warnings.append(
                    f"{objects.label(item)} gets new node ports: its old ones are out of range."
                )
                items = [self._recalled[objects.label(item)] if each is item else each for each in items]
        apply(items)

    def remember(self, services: list[Json]) -> None:
        """Record these Services' ports in the cluster.

        An entry goes when another Service gets its port, so the record stays smaller than the range.
        """
        entries = {_key(each): service_ports.ports_only(each) for each in services if numbers(each)}
        if not entries:
            return
        record, taken = self._record(), set(service_ports.holders(services))
        changes = {**{key: None for key, entry in record.items() if numbers(entry) & taken}, **entries}
        if any(record.get(key) != entry for key, entry in changes.items()):
            with suppress(PortsideError):
                records.update(self._kubectl, records.SERVICE_PORTS, changes)

    def report(self, wanted: list[Json], are_applied: bool = True) -> None:
        """Put the Services' node ports into the result, and record them once they are applied."""
        services = [item for item in wanted if has_node_ports(item)]
        if are_applied:
            services = parse(self._kubectl.lookup(services))
            self.remember(services)
        self._result.returns["node_ports"] = service_ports.listed(map(self._with_namespace, services))

    def _plan_claim(self, item: Json, number: int, holder: str | None) -> None:
        """Refuse a port that another Service holds.

        A placeholder may go in an earlier step, or in an earlier task of a dry run, so that check waits.
        """

        def refuse(found: str | None) -> None:
            if found:
                text = service_ports.holder_text(found)
                raise PortsideError(f"{objects.label(item)} cannot have node port {number}: it is held by {text}.")

        if holder and service_ports.is_placeholder(holder):
            self._result.not_checked.append(f"node port {number}: a placeholder holds it now")
            self.held_up.add(objects.identity(item))
            self._result.then(lambda: refuse(service_ports.holders(self._kubectl.services()).get(number)))
        else:
            refuse(holder)

    def _recall(self, item: Json, record: Json, named: dict[int, str]) -> Json:
        earlier = record.get(_key(self._with_namespace(item)), {})
        inherited = numbers(service_ports.with_earlier_ports(item, earlier)) - numbers(item)
        lost = {number: holder for number in inherited if (holder := named.get(number) or self._holders.get(number))}
        self._result.warnings += [
            f"{objects.label(item)} gets a new node port: its old one, {number}, is held by "
            f"{service_ports.holder_text(holder)}."
            for number, holder in lost.items()
        ]
        if inherited - set(lost):
            self._recalled[objects.label(item)] = item
        return service_ports.with_earlier_ports(item, earlier, set(lost))

    def _check_range(self, old: Json, kept: set[int]) -> None:
        """Refuse to recreate a Service whose port is outside the range.

        Creating a Service that exists always fails, but for the range first if its port is outside.
        """
        if not kept:
            return
        for number in {min(kept), max(kept)}:
            probe = {**objects.reference(old), "spec": {"type": "NodePort", "ports": [{"port": 1, "nodePort": number}]}}
            if _OUT_OF_RANGE in self._kubectl.on([probe], "create", check=False).stderr:
                raise PortsideError(
                    f"{objects.label(old)} must be recreated, and would lose its node port {number}, which is outside "
                    "the range. Widen node_port_range, or name another nodePort."
                )

    @cached_property
    def _holders(self) -> dict[int, str]:
        """The Service that holds each node port. Empty for a user who may not list them all."""
        with suppress(PortsideError):
            return service_ports.holders(self._kubectl.services())
        return {}

    def _record(self) -> Json:
        may_read = self._kubectl.run("auth", "can-i", "get", "configmaps", SYSTEM, check=False).ok
        return records.load(self._kubectl, records.SERVICE_PORTS) if may_read else {}

    def _with_namespace(self, item: Json) -> Json:
        placed = copy.deepcopy(item)
        placed["metadata"]["namespace"] = dig(item, "metadata", "namespace") or self._kubectl.namespace
        return placed


def _key(service: Json) -> str:
    return service_ports.name(service).replace("/", ".")
