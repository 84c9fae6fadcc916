"""Turn a control plane's admin.conf into the one for the controller."""

from __future__ import annotations

import base64

from ...module_utils._model.base import documents
from ...module_utils._model.base.values import Json
from ...module_utils._model.kubeadm import cluster_ca
from ...module_utils._model.proxy import certificates
from . import artifact_files

CA = "certificate-authority-data"


def for_controller(text: str, earlier: str, name: str | None, proxy_url: str | None, chain: str | None) -> str:
    """The kubeconfig with the user's names, proxy-url and chain of CAs.

    Without a `chain`, that of the `earlier` file stays, as the user may drop the CA from the inventory.
    """
    document = documents.read(text)[0]
    issuers = certificates.readable(chain) or authorities(earlier)
    for cluster in (entry["cluster"] for entry in document["clusters"]):
        if proxy_url:
            cluster["proxy-url"] = proxy_url
        _add_issuers(cluster, issuers)
    if name:
        _rename(document, name)
    return text if document == documents.read(text)[0] else documents.dump(document)


def authorities(text: str) -> list[str]:
    """The CAs that a kubeconfig trusts, as PEM. A damaged one trusts none."""
    return certificates.readable(artifact_files.kubeconfig_cluster(text).get(CA))


def _add_issuers(cluster: Json, issuers: list[str]) -> None:
    """Add the CA's issuers to it. Clients that use OpenSSL, such as Python's, trust a server only with its root."""
    own = certificates.readable(cluster.get(CA))
    if len(own) == 1 and (chain := cluster_ca.with_issuers(own[0], issuers)) != own[0]:
        cluster[CA] = base64.b64encode(chain.encode()).decode()


def _rename(document: Json, name: str) -> None:
    """Give this name to the current context, its cluster and its user."""
    context = next(each for each in document["contexts"] if each["name"] == document["current-context"])
    for kind in ("cluster", "user"):
        for entry in document[f"{kind}s"]:
            if entry["name"] == context["context"][kind]:
                document[f"{kind}s"] = [{**entry, "name": name}]
        context["context"][kind] = name
    document.update({"contexts": [{**context, "name": name}], "current-context": name})
