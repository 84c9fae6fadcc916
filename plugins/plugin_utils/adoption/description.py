"""A running cluster as settings, with what they cannot stand for."""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils._model.base import masking
from ..inventory.problems import Findings, first_few
from . import cluster_settings, node_settings, proxy_settings, variables_file
from .members import Members
from .references import Secret, Vault


@dataclass(frozen=True)
class Description:
    # The text of the variables file, and the secret for each variable that it refers to.
    variables: str
    secrets: dict[str, Secret]
    # The lines of the report.
    unmanaged: list[str]
    open_password: list[str]


def of(members: Members) -> Description:
    unmanaged, exposed, vault = Findings(), Findings(), Vault()
    if members.unread:
        unmanaged.add(f"This run has not read {first_few(members.unread)}, so the settings lack what differs there.")
    cluster = {**cluster_settings.derive(members, unmanaged), **proxy_settings.of_apiserver(members, unmanaged)}
    hosts, shared = proxy_settings.of_hosts(members, cluster, unmanaged), cluster_settings.shared_kubelet(members)
    for host, reading in members.readings.items():
        hosts[host].update(node_settings.derive(members, host, shared, unmanaged))
        for sentence in reading["unmanaged"]:
            unmanaged.add(sentence, host)
        for path in reading["files_with_password"]:
            exposed.add(path, host)
    for name in members.cluster["objects_with_password"]:
        exposed.add(name)
    text = variables_file.text(cluster, hosts, vault)
    return Description(text, vault.secrets, list(map(masking.text, unmanaged.lines())), exposed.lines())
