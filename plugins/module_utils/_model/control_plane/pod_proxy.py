"""The proxy and its CAs in a static pod."""

from __future__ import annotations

import copy
from collections.abc import Iterable

from ..base.errors import PortsideError, setting
from ..base.urls import SCHEMES
from ..base.values import Json, dig
from ..proxy import certificates, proxy
from ..proxy.proxy import ProxySettings
from . import flags
from .components import Component
from .static_pod import container_of, replace_named

CA_FOLDER = "/etc/kubernetes/proxy-ca"
_VOLUME = "portside-ca"
_MOUNTED_FOLDER = "/etc/portside-ca"
# Go reads these folders beside the system's bundle. The scheduler's pod has no mount of the host's store.
_CA_VARIABLE = {"name": "SSL_CERT_DIR", "value": f"/etc/ssl/certs:{_MOUNTED_FOLDER}"}


def check_exposure(settings: ProxySettings, expose: bool) -> None:
    """Refuse to put the proxy's password into a pod, unless the user has accepted that."""
    if not expose and any(chosen and chosen.username for chosen in map(settings.proxy, SCHEMES)):
        raise PortsideError(
            "the proxy has a password, and whoever may read pods in kube-system could read it in a proxied pod. "
            f"To accept that, set {setting('proxy_expose_credentials')}: true."
        )


def ca_file(settings: ProxySettings) -> str | None:
    """The path for the CA bundle, or None without CAs.

    It is named by its content, so that a rotation changes the pod and a rollback finds the old file.
    """
    return f"{CA_FOLDER}/{certificates.revision(settings.ca_certificates)}.crt" if settings.ca_certificates else None


def declared(configuration: Json, component: Component) -> set[str]:
    """The names of the variables in the component's extraEnvs. Those are the user's, and stay."""
    given = dig(configuration, *component.section, "extraEnvs", default=[])
    return {str(dig(entry, "name")) for entry in given} if isinstance(given, list) else set()


def check_declared(configuration: Json, component: Component, settings: ProxySettings) -> None:
    """Refuse a variable that both extraEnvs and the proxy settings would set."""
    if both := sorted(declared(configuration, component) & {entry["name"] for entry in _entries(settings)}):
        raise PortsideError(
            f"the {component.title} already gets {', '.join(both)} from {component.section[0]}.extraEnvs "
            f"in {setting('ClusterConfiguration')}. Keep one of the two."
        )


def variables(pod: Json) -> dict[str, str]:
    """The pod's proxy variables, as the process gets them."""
    entries = container_of(pod).get("env") or []
    return {e["name"]: flags.unescape(e["value"]) for e in entries if proxy.is_variable(e["name"]) and "value" in e}


def applied(pod: Json, settings: ProxySettings, keep: Iterable[str] = ()) -> Json:
    """The pod with exactly this proxy. Every other proxy variable goes, unless it is to be kept."""
    result = copy.deepcopy(pod)
    container, file = container_of(result), ca_file(settings)
    ours = {entry["name"] for entry in container.get("env") or [] if _is_ours(entry)}
    volume = {"name": _VOLUME, "hostPath": {"path": file, "type": "File"}}
    mount = {"name": _VOLUME, "mountPath": f"{_MOUNTED_FOLDER}/ca.crt", "readOnly": True}
    replace_named(container, "env", _entries(settings), ours - set(keep))
    replace_named(container, "volumeMounts", [mount] if file else [], {_VOLUME})
    replace_named(result["spec"], "volumes", [volume] if file else [], {_VOLUME})
    return result


def as_patch(pod: Json) -> Json | None:
    """What `applied` has put into this pod, as a strategic merge patch."""
    container = container_of(pod)
    ours = {
        "env": [each for each in container.get("env") or [] if _is_ours(each)],
        "volumeMounts": [each for each in container.get("volumeMounts") or [] if each["name"] == _VOLUME],
    }
    volumes = [each for each in pod["spec"].get("volumes") or [] if each["name"] == _VOLUME]
    return {"spec": {"containers": [{"name": container["name"], **ours}], "volumes": volumes}} if ours["env"] else None


def _is_ours(variable: Json) -> bool:
    return proxy.is_variable(variable["name"]) or variable == _CA_VARIABLE


def _entries(settings: ProxySettings) -> list[Json]:
    found = [{"name": name, "value": value} for name, value in settings.environment().items()]
    return [*found, _CA_VARIABLE] if settings.ca_certificates else found
