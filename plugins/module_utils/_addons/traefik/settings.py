"""All that the ingress's objects are built from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from ..._model.base.values import Json
from ..._model.control_plane.flags import Flags
from ..._model.kubeadm.kubeadm_config import DEFAULTS
from .services import Published

HOST_PORT, NODE_PORT = "host_port", "node_port"
PING_PORTS = (8080, 8081, 8082)
_FIRST_FURTHER_PORT = 18000


@dataclass(frozen=True)
class Proxy:
    variables: dict[str, str] = field(repr=False)
    certificates: str
    # Changes with the two, and so replaces the pods. A digest would let whoever reads pods guess the password.
    stamp: str


@dataclass(frozen=True)
class Settings:
    image: str
    http_port: int = 80
    https_port: int = 443
    mode: str = HOST_PORT
    redirect_https: bool = False
    gateway_api: bool = False
    extra_args: Flags = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    node_selector: dict[str, str] = field(default_factory=dict)
    tolerations: Sequence[Json] = ()
    # The PEM texts `cert` and `key`, and the Secret that they are from, as namespace/name.
    certificate: dict[str, str] | None = None
    certificate_source: str | None = None
    vip: str | None = None
    services: Sequence[Published] = ()
    cluster_domain: str = DEFAULTS["cluster_domain"]
    # Whether it is among proxy_components, and the proxy that it then gets.
    is_proxied: bool = False
    proxy: Proxy | None = None

    @property
    def public(self) -> dict[str, int]:
        """The port that clients use, by entry point."""
        return {"web": self.http_port, "websecure": self.https_port, **{each.name: each.port for each in self.services}}

    @property
    def of_udp(self) -> set[str]:
        """The entry points that are not for TCP."""
        return {each.name for each in self.services if each.protocol == "udp"}

    @property
    def listening(self) -> dict[str, int]:
        """The port inside the pod, by entry point.

        With Gateway API it is the public one: a listener must name the port in the pod, and people write 80 there.
        """
        web, secure = (self.http_port, self.https_port) if self.gateway_api else (8000, 8443)
        free = (number for number in count(_FIRST_FURTHER_PORT) if number not in (web, secure))
        return {"web": web, "websecure": secure, **dict(zip((each.name for each in self.services), free))}

    @property
    def ping_port(self) -> int:
        """A port for the probes that no entry point uses."""
        return min(set(PING_PORTS) - set(self.listening.values()))
