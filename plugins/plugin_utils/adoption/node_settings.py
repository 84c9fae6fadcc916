"""The settings that describe one running node, beside its proxy."""

from __future__ import annotations

import re

from ...module_utils._model.base import addresses, values
from ...module_utils._model.base.errors import PortsideError, as_variables
from ...module_utils._model.base.values import Json
from ...module_utils._model.node import node_fields
from ..inventory.problems import Findings
from . import cluster_settings
from .members import Members

# No other host gets these, even where all that were read agree.
OF_ONE_NODE = ("node_name", "node_address", "node_labels", "node_taints", "node_kubelet_config")
# The labels and taints that the kubelet, kubeadm and well-known controllers keep. A setting would fight them.
_AUTOMATIC = re.compile(
    r"""((beta\.)?kubernetes\.io | (.+\.)?(node|cloudprovider)\.kubernetes\.io | node\.cilium\.io | nvidia\.com
       | node\.cluster\.x-k8s\.io | (.+\.)?kubevirt\.io)/(?!gpu$).*
       | node-role\.kubernetes\.io/control-plane | \w+(By|Of)ClusterAutoscaler""",
    re.VERBOSE,
)


def derive(members: Members, host: str, shared_kubelet: Json, unmanaged: Findings) -> Json:
    """The host's settings, with those that have their default."""
    reading, node, name = members.readings[host], members.node(host), members.facts[host]["name"]
    taints = [each for each in node["taints"] if not _AUTOMATIC.fullmatch(each["key"])]
    # A distribution has its containerd under this name.
    if reading["packages"][:1] != ["containerd"]:
        source = f"the package {reading['packages'][0]}" if reading["packages"] else "no package"
        unmanaged.add(f"Its containerd is from {source}. Give a new node that, or its repository, yourself.", host)
    return {
        "containerd": "existing",
        # So that a new node gets the same containerd.
        "packages": reading["packages"],
        "containerd_config": reading["containerd_config"],
        "node_name": None if name == reading["host_name"] else name,
        "node_address": address(members, host),
        "node_labels": {key: value for key, value in node["labels"].items() if not _AUTOMATIC.fullmatch(key)},
        "node_taints": list(map(_taint, taints)),
        "node_kubelet_config": _kubelet_fields(members, host, shared_kubelet, unmanaged),
    }


def address(members: Members, host: str) -> str | None:
    """The address that the node is known by, unless that is the one of its default route."""
    reading, own = members.readings[host], members.facts[host]["all_addresses"]
    known = [values.dig(reading, "control_plane", "address"), *members.node(host)["addresses"]]
    used = reading["node_ip"] or next((each for each in known if each in own), None)
    return None if not used or reading["default_address"] in addresses.by_family(used).values() else used


def _taint(taint: Json) -> str:
    value = taint.get("value", "")
    return f"{taint['key']}{value and '='}{value}:{taint['effect']}"


@as_variables()
def _kubelet_fields(members: Members, host: str, shared: Json, unmanaged: Findings) -> Json:
    reading, found = members.readings[host], []
    for path, value in cluster_settings.differences(reading["kubelet"], shared):
        try:
            if reading["has_kubelet_folder"]:
                raise PortsideError("its --config-dir would hide our file. Move the field into that folder.")
            node_fields.parse(values.nest(path, value))
            found.append((path, value))
        except PortsideError as error:
            unmanaged.add(f"Its kubelet has its own {'.'.join(path)}, which an upgrade would drop: {error}", host)
    return values.patched({}, found)
