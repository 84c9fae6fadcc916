"""A made-up add-on: a pod on each node that greets, and leaves a file there."""

from ..description import INGRESS, AddOn

GREETER = AddOn(
    name="greeter",
    title="the greeter",
    role=INGRESS,
    module="greeter",
    options={"cluster_name": "cluster_name"},
    switch="greeter",
    pod_prefixes=["kube-system_greeter-"],
    paths=["/var/lib/greeter"],
)
