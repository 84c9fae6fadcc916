"""Offline bundles in the lab."""

from tests.lab import layout, pki
from tests.support.cluster import on, run

# The lab's controller has neither the proxy's name nor the sites' CA.
CONNECTED = {
    "https_proxy": f"http://{layout.address(layout.GATEWAY)}:{layout.PROXY_PORT}",
    "ca_certificates": f"{{{{ lookup('ansible.builtin.file', '{pki.PUBLIC_CA}') }}}}",
}


def write_bundle(*arguments, **settings):
    return run("playbooks/offline_bundle.yml", *arguments, **CONNECTED, **settings)


def images_on(host):
    """Each image's name, with whether it is pinned."""
    rows = [line.split() for line in on(host, "ctr --namespace=k8s.io images list").splitlines()[1:]]
    return {row[0]: "io.cri-containerd.pinned=pinned" in row[-1] for row in rows if not row[0].startswith("sha256:")}
