"""An application in the lab: its chart, its ports, and the address that leads to them."""

import json

from tests.lab import layout, pki
from tests.support import charts
from tests.support.cluster import PROXY_URL, command, on

VIP = "10.99.0.101"
DEMO = str(layout.PROJECT / "tests/lab/demo-app.yml")
LOGIN = {"username": layout.MIRROR_USER, "password": layout.MIRROR_PASSWORD}


def push(place, version):
    """Put the chart into the lab's registry, through the proxy."""
    proxy = PROXY_URL.replace(layout.PROXY_HOST, layout.address(layout.GATEWAY))
    options = (f"--ca-file={pki.PUBLIC_CA}", *(f"--{name}={value}" for name, value in LOGIN.items()))
    command(
        "env",
        f"HTTPS_PROXY={proxy}",
        "helm",
        "push",
        charts.archive(place, version),
        f"oci://{layout.REGISTRY}/charts",
        *options,
    )


def shop(**values):
    """The entry of the scenario `apps`, with other values."""
    source = {"chart": f"oci://{layout.REGISTRY}/charts/shop", "version": "1.0.0", **LOGIN}
    return {**source, "namespace": "shop", "values": {"web": True, "greeting": "first-greeting", **values}}


def helm(*words):
    return json.loads(on("cp1", f"helm {' '.join(words)} --output=json"))


def holders(hosts, address=VIP):
    return [host for host in hosts if f" {address}/" in on(host, "ip -o address")]
