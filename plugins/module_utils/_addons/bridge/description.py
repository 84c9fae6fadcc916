"""A pod network from the standard CNI plugins and static routes, which needs no image."""

from __future__ import annotations

from ..description import CNI, AddOn, PodNetwork
from . import configuration

BRIDGE = AddOn(
    name="bridge",
    title="the bridge network",
    role=CNI,
    module="cni_bridge",
    options={"pod_cidr": "pod_cidr", "mtu": "cni_mtu"},
    is_per_node=True,
    units=[configuration.UNIT.removesuffix(".service")],
    interfaces=[configuration.INTERFACE],
    network=PodNetwork(
        configuration_file=configuration.CONFIGURATION_FILE,
        name="portside",
        advice="The bridge network needs the nodes to forward packets that have a pod's address, and the network "
        "between them to pass those: check firewalls, security groups and source address checks.",
        needs_one_subnet=True,
        unmanaged=[configuration.INTERFACE],
    ),
)
