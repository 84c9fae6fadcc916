"""Services that the ingress publishes on TCP and UDP ports of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError, about, each
from ..._model.base.values import Json
from ..._model.ports import ports

PROTOCOLS = ("tcp", "udp")
# Each is an entry point, and an argument of Traefik's.
MOST = 500


@dataclass(frozen=True)
class Published:
    protocol: str
    port: int
    namespace: str
    service: str
    service_port: int

    @property
    def name(self) -> str:
        """That of its entry point, and of its port in the pod."""
        return f"{self.protocol}-{self.port}"


def parse(value: object, protocol: str = "tcp") -> dict[str, str]:
    """Parse a mapping of public ports to NAMESPACE/SERVICE:PORT. The Service's port is by default the public one."""
    given, found = values.mapping(value), dict[int, str]()
    if len(given) > MOST:
        raise PortsideError(f"it has more than {MOST} ports. Publish a range with NodePort Services.")

    def add(key: str) -> None:
        port = ports.public_port(values.text(key).lower().removesuffix(f"/{protocol}"))
        with about(str(port)):
            target = _target(given[key], port)
            if found.setdefault(port, target) != target:
                raise PortsideError("it is given twice. Keep one.")

    each(add, given)
    return {str(port): found[port] for port in sorted(found)}


def published(options: Mapping[str, Any], prefix: str = "") -> list[Published]:
    """The Services in the options tcp_services and udp_services, whose names may have a prefix."""
    found = []
    for protocol in PROTOCOLS:
        parsed = values.option(options, f"{prefix}{protocol}_services", partial(parse, protocol=protocol))
        for port, target in (parsed or {}).items():
            namespace, service, number = re.split("[/:]", target)
            found.append(Published(protocol, int(port), namespace, service, int(number)))
    return found


def routes(listed: Iterable[Published], cluster_domain: str) -> Json:
    """Build Traefik's dynamic configuration. Traefik resolves a name per connection, so a Service can be made later."""
    found: Json = {}
    for one in listed:
        section = found.setdefault(one.protocol, {"routers": {}, "services": {}})
        rule = {"rule": "HostSNI(`*`)"} if one.protocol == "tcp" else {}
        section["routers"][one.name] = {"entryPoints": [one.name], "service": one.name, **rule}
        # The final dot keeps the lookup out of the node's search domains, where a wildcard record could answer.
        server = {"address": f"{one.service}.{one.namespace}.svc.{cluster_domain}.:{one.service_port}"}
        section["services"][one.name] = {"loadBalancer": {"servers": [server]}}
    return found


def _target(value: object, public_port: int) -> str:
    written = values.word(value)
    if re.search(r"(?i):PROXY\b", written):
        raise PortsideError(f'"{written}" asks for the PROXY protocol, which is not offered here. Remove that word.')
    if not (found := re.fullmatch(r"([^/:\s]+) ?/ ?([^/:\s]+)(?: ?: ?(\S+))?", written)):
        raise PortsideError(f'"{written}" names no Service. Write NAMESPACE/SERVICE:PORT, like shop/postgres:5432.')
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", found[2]):
        raise PortsideError(f'"{found[2]}" cannot name a Service. Give its name alone, in lower case.')
    return f"{addresses.namespace(found[1])}/{found[2]}:{ports.port(found[3] or public_port)}"
