"""The proxy that Traefik gets as one of proxy_components."""

from __future__ import annotations

import uuid
from dataclasses import replace

from ..._host.kube.kubectl import Kubectl, parse
from ..._model.base.values import dig
from ..._model.kube import objects
from ..._ops.plan import Options
from ..._ops.proxy import proxy_namespaces
from . import manifest as traefik
from . import pod
from .settings import Proxy

# Traefik reaches each backend by its address, also one outside the cluster, and an ACME server by its name.
_EVERY_ADDRESS = ["0.0.0.0/0", "::/0"]


def wanted(kubectl: Kubectl, options: Options) -> Proxy:
    """The host's proxy. It keeps the stamp of the running pods for as long as nothing in it changes."""
    settings = proxy_namespaces.settings_for_pods(kubectl, options)
    variables = replace(settings, cluster_no_proxy=[*settings.cluster_no_proxy, *_EVERY_ADDRESS]).environment()
    certificates = "".join(settings.ca_certificates)
    asked = [
        traefik.DAEMON_SET,
        *(objects.named("v1", kind, pod.PROXY, traefik.NAMESPACE) for kind in ("Secret", "ConfigMap")),
    ]
    daemon_set, secret, config_map = objects.pair(asked, parse(kubectl.lookup(asked)))
    stamp = dig(daemon_set, "spec", "template", "metadata", "annotations", pod.PROXY_STAMP)
    # The Secret's own copy tells of a run that was killed between the Secret and the DaemonSet.
    is_same = (
        dig(secret, "metadata", "annotations", pod.PROXY_STAMP) == stamp
        and dig(secret, "data", default={}) == traefik.encoded(variables)
        and dig(config_map, "data", "ca.crt") == certificates
    )
    return Proxy(variables, certificates, stamp if stamp and is_same else uuid.uuid4().hex[:12])
