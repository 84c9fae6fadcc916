"""Flags that Traefik ignores, or cannot follow in our pod, which has few ports, no disk, and few rights."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._model.base import values
from ..._model.base.errors import PREFIX, suggestion
from ..._model.base.values import Json, dig
from ..._model.control_plane.flags import Flags
from .description import NAMESPACE, TRAEFIK
from .settings import Settings

_OWN_ENTRY_POINTS = ("web", "websecure", "traefik")
_OWN_CONTROLLER = f"or run a controller of your own, with {PREFIX}ingress: none"
_BINDING = f"in {PREFIX}manifests, bind a role for them to the ServiceAccount {NAMESPACE}/{TRAEFIK.name}"


class Limit(NamedTuple):
    # Patterns for the flag's name in lower case, and for a value that does not work.
    name: str
    value: str
    reason: str
    needs_rights: bool = False
    # An image of the user's may have the file.
    is_refused: bool = True


_ON = "(?!false$).*"
# In a folder that a volume can replace.
_STORAGE = r"(?!/(etc|usr|usr/local|usr/local/bin|proc|sys|certificate|services)/[^/]*$)(/[\w-][\w.-]*){2,}"
_NO_DEVICE = "(?!/dev/).+"
# The first part of each flag's name.
SECTIONS = (
    *("accesslog", "api", "certificatesresolvers", "configfile", "core", "entrypoints", "experimental", "global"),
    *("hostresolver", "log", "metrics", "ocsp", "ping", "providers", "serverstransport", "spiffe"),
    *("tcpserverstransport", "tracing"),
)
LIMITS = (
    Limit(
        r"log\.level",
        "(?i)(?!(trace|debug|info|warn|error|fatal|panic|disabled|-?[0-9])$).+",
        "Traefik would log at ERROR. Write TRACE, DEBUG, INFO, WARN, ERROR, FATAL or PANIC",
    ),
    Limit(
        r"(access)?log\.format",
        "(?!(json|common|genericCLF)$).+",
        "Traefik would keep its usual format. Write json or common, in lower case",
    ),
    Limit(r"(access)?log\.filepath", _NO_DEVICE, "the pod cannot write a file. Remove it, and read `kubectl logs`"),
    Limit(
        r"experimental\.plugins\..*",
        _ON,
        f"the pod has no folder for plugins. Remove it, {_OWN_CONTROLLER}",
    ),
    Limit(
        r"providers\.(kubernetescrd|knative)(\..*)?",
        _ON,
        f"Traefik may not read that provider's objects. Remove it, or {_BINDING}",
        needs_rights=True,
    ),
    Limit(
        r"providers\.kubernetesgateway\..*",
        _ON,
        f"Traefik may not read Gateways. Set {PREFIX}ingress_gateway_api: true",
        needs_rights=True,
    ),
    Limit(r"entrypoints\.[^.]+\.http3(\..*)?", _ON, "no UDP port of a node leads to the pod. Remove it"),
    Limit(r"providers\.kubernetesingress", "false", "no Ingress would be served. Remove it", is_refused=False),
    Limit(r"providers\.(docker|swarm)", _ON, "the pod has no socket of Docker's. Remove it"),
    Limit(
        r"providers\.file\.(filename|directory)",
        ".+",
        f"the pod has no such file. Remove it, {_OWN_CONTROLLER}",
        is_refused=False,
    ),
    Limit(
        r".*\.(rootcas|tls\.(ca|cert|key))",
        r"(?!/etc/ssl/|/var/run/secrets/)/\S+",
        "the pod has no such file. Give the PEM text in its place",
        is_refused=False,
    ),
)


def findings(settings: Settings, objects: Sequence[Json] | None) -> Iterator[tuple[str, bool]]:
    """A sentence for each such flag, and whether it is sure to fail.

    The user's `objects` may give Traefik rights, or publish a further port. Where they are not known, they might.
    """
    extra_args, has_gateway_api = settings.extra_args, settings.gateway_api
    given = {name.lower(): listed for name, listed in extra_args.items()}
    has_rights = objects is None or any(map(_binds_traefik, objects))
    for name, listed in extra_args.items():
        # Another version or image of Traefik may know it.
        if (section := name.lower().partition(".")[0]) not in SECTIONS:
            yield f"{name}: Traefik has no flag that starts with {section}.{suggestion(section, SECTIONS)}", False
        for limit in LIMITS:
            is_allowed = limit.needs_rights and (has_rights or (has_gateway_api and "gateway" in limit.name))
            is_met = re.fullmatch(limit.name, name.lower()) and any(re.fullmatch(limit.value, each) for each in listed)
            if is_met and not is_allowed:
                yield f"{name}: {limit.reason}.", limit.is_refused
    for resolver in _sections(extra_args, r"certificatesresolvers\.[^.]+\.acme"):
        storage = given.get(f"{resolver.lower()}.storage", [""])[-1]
        if settings.is_proxied and storage and not re.fullmatch(_STORAGE, storage):
            yield f"{resolver}.storage: the pod cannot write there. Remove it, or write /data/acme.json.", True
        elif settings.is_proxied:
            yield (
                (
                    f"{resolver}: each pod asks for its own certificates, and again when it is replaced. "
                    "With several nodes, use a DNS challenge, or let cert-manager keep them in Secrets."
                ),
                False,
            )
        elif not storage.startswith("/dev/"):
            yield (
                (
                    f"{resolver}: the pods have no disk for ACME's storage, and each would ask for its own "
                    f"certificates. Remove it, and let cert-manager keep them in Secrets. "
                    f"To have ACME all the same, add {TRAEFIK.name} to {PREFIX}proxy_components."
                ),
                any(re.match(rf"{re.escape(resolver.lower())}\.(storage|\w+challenge)", name) for name in given),
            )
    yield from ((sentence, True) for sentence in _dangling(given))
    for section in _sections(extra_args, r"entrypoints\.[^.]+"):
        name = section.partition(".")[2].lower()
        is_for_metrics = name in map(str.lower, given.get("metrics.prometheus.entrypoint", []))
        if name in _OWN_ENTRY_POINTS:
            continue
        if name in (each.name for each in settings.services):
            if f"{section.lower()}.address" in given:
                yield f"{section}.address: the port of that Service depends on ours. Remove it.", True
        elif f"{section.lower()}.address" not in given:
            yield f"{section}: there is no such entry point. Write web or websecure.", True
        elif not is_for_metrics and not _is_published(given[f"{section.lower()}.address"][-1], objects):
            for_metrics = f" For Prometheus, add metrics.prometheus.entrypoint: {name}." * ("metric" in name)
            yield (
                (
                    f"{section}: no port of a node leads to a further entry point. Remove it, and publish the "
                    f"application with {PREFIX}ingress_tcp_services or {PREFIX}ingress_udp_services, or add a Service "
                    f"for it in the namespace {NAMESPACE} to {PREFIX}manifests.{for_metrics}"
                ),
                True,
            )


def _dangling(given: Flags) -> Iterator[str]:
    """A sentence for each flag that names a provider or a resolver that no other flag turns on."""
    for name, listed in given.items():
        needed = [f"providers.{each}" for value in listed for each in re.findall(r"\w@(kubernetescrd|file)$", value)]
        needed += [f"certificatesresolvers.{value}." for value in listed if name.endswith(".certresolver") and value]
        for start in (start for start in needed if not any(other.startswith(start.lower()) for other in given)):
            yield f"{name}: it needs {start.rstrip('.')}, which no flag turns on. Remove it."


def _is_published(address: str, objects: Sequence[Json] | None) -> bool:
    """Whether a Service in Traefik's namespace may lead to the port of this entry point."""
    port = address.rpartition(":")[2].partition("/")[0]
    services = [
        each for each in objects or () if (each["kind"], each["metadata"].get("namespace")) == ("Service", NAMESPACE)
    ]
    listed = [entry for each in services for entry in values.items(dig(each, "spec", "ports"))]
    return objects is None or port in [str(dig(entry, "targetPort", default=dig(entry, "port"))) for entry in listed]


def _sections(extra_args: Flags, pattern: str) -> list[str]:
    """The starts of the flags' names that match, each once and as it was typed."""
    found = (re.match(rf"(?i){pattern}(?=\.|$)", name) for name in extra_args)
    return list({each[0].lower(): each[0] for each in found if each}.values())


def _binds_traefik(item: Json) -> bool:
    subjects = item.get("subjects") if item["kind"].endswith("RoleBinding") else None
    named = [(dig(each, "namespace"), dig(each, "name")) for each in subjects] if isinstance(subjects, list) else []
    return (NAMESPACE, TRAEFIK.name) in named
