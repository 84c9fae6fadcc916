"""The user's extra arguments for Traefik, laid over ours."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._model.base import masking, secret_rule, values
from ..._model.base.errors import PortsideError, about, each
from ..._model.control_plane import flags

_PREFIX = "portside_ingress_"
# ingress-nginx's flags, and those of Traefik's that our objects depend on, each with the setting that does its job.
_SETTINGS = {
    "http_port": r"http-port|entrypoints\.web\.address",
    "https_port": r"https-port|entrypoints\.websecure\.address",
    "default_certificate": r"default-ssl-certificate|tls\.stores\..*",
    "redirect_https": r"(force-)?ssl-redirect|entrypoints\.web\.http\.redirections\.entrypoint\.to",
    "tcp_services": r"tcp-services-configmap",
    "udp_services": r"udp-services-configmap",
    "gateway_api": r"providers\.kubernetesgateway",
}
_REFUSED = {
    r"ping(\.(entrypoint|manualrouting))?|entrypoints\.traefik\.address": "our probes depend on it. Leave it out.",
    r"configfile": "with a configuration file, Traefik ignores every flag. Give its content as flags.",
    r"publish-(service|status-address)|report-node-internal-ip-address": "Ingress status has the nodes' addresses "
    "anyway. For another, set providers.kubernetesingress.ingressendpoint.ip or .hostname.",
    r"[^.]*-.*": "Traefik has no such flag. Its own have dots, like log.level or accesslog.format.",
}
_STATUS_ADDRESSES = ("providers.kubernetesingress.ingressendpoint.", "providers.kubernetesgateway.statusaddress.")


def normalise(value: object) -> flags.Flags:
    """Parse extra_args: a mapping, also a nested one, or a list of --name=value."""
    found: flags.Flags = {}

    def add(pair: tuple[str, object]) -> None:
        written, given = pair
        name = values.word(written).lstrip("-")
        if not re.fullmatch(r"[A-Za-z][^\s=]*", name) or not name.isprintable():
            raise PortsideError(f'"{masking.entry(written)}" is not a flag name. Write it like log.level: DEBUG.')
        with about(name):
            _check(name.lower().replace("_", "-"))
            found.setdefault(name, []).extend(map(_text, given if isinstance(given, list) else [given]))

    each(add, _pairs(value))
    return {name: listed for name, listed in found.items() if listed}


def acme_storage(extra: flags.Flags) -> dict[str, str | None]:
    """The file of each ACME resolver, by the start of its flags in lower case. None where no flag names one."""
    given = {name.lower(): listed[-1] for name, listed in extra.items()}
    starts = (re.match(r"certificatesresolvers\.[^.]+\.acme(?=\.|$)", name) for name in given)
    return {start[0]: given.get(f"{start[0]}.storage") for start in starts if start}


def command_line(own: dict[str, str], extra: flags.Flags) -> list[str]:
    """Our flags and the user's as the container's arguments. The user's replace ours.

    Traefik ignores the case of names, and would join the two values of a repeated one.
    """
    given = {name.lower() for name in extra}
    replaced = tuple(part for part in _STATUS_ADDRESSES if any(name.startswith(part) for name in given))
    kept = {name: [value] for name, value in own.items() if name not in given and not name.startswith(replaced)}
    pairs = [(name, value) for name, listed in {**kept, **extra}.items() for value in listed]
    return [flags.escape(f"--{name}={value}") for name, value in pairs]


def _pairs(value: object) -> Iterator[tuple[str, object]]:
    """Each flag's name and value, in whichever form they were written."""
    if isinstance(value, str) and not re.fullmatch(r"\s*--?[^\s=]+=((?!\s--\w).)*", value, re.DOTALL):
        value = flags.command_words(value.strip()) or values.mapping(value)
    items = values.items(value)
    for item, following in zip(items, [*items[1:], "-"]):
        if isinstance(item, dict):
            yield from ((".".join(map(str, path)), given) for path, given in values.leaves(_switched_on(item)))
        else:
            name, equals, given = values.verbatim(item).rstrip("\r\n").partition("=")
            is_split = not equals and isinstance(following, (str, int)) and not str(following).startswith("-")
            if is_split and re.fullmatch(r"[\w.-]+", name) and secret_rule.is_secret_name(name):
                raise PortsideError(f"{name} has no value. Write {name}=VALUE, as one entry.")
            yield name, given if equals else True


def _switched_on(tree: values.Json) -> values.Json:
    """The tree with true for each empty mapping: in Traefik's own YAML, `accessLog: {}` turns the log on."""
    return {key: (_switched_on(part) or True) if isinstance(part, dict) else part for key, part in tree.items()}


def _check(name: str) -> None:
    """Refuse a flag that a setting replaces, or that would break the ingress."""
    for setting, pattern in _SETTINGS.items():
        if re.fullmatch(pattern, name):
            raise PortsideError(f"set {_PREFIX}{setting} in its place, or the module's option {setting}.")
    for pattern, reason in _REFUSED.items():
        if re.fullmatch(pattern, name):
            raise PortsideError(reason)


def _text(given: object) -> str:
    if given is None:
        raise PortsideError('it has no value. Write true to turn it on, or "" for an empty one.')
    if isinstance(given, bool):
        return str(given).lower()
    if not isinstance(given, (str, int, float)) or "\0" in str(given):
        raise PortsideError("expected one value with no NUL character, or a list of them for a repeated flag.")
    return str(given)
