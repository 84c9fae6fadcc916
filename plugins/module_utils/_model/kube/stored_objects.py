"""The few facts that a restore needs of the objects in a backup, read from etcd's values without an API server."""

from __future__ import annotations

from collections.abc import Iterable

from ..base import protobuf

# What the API server puts before an object that it has not encrypted.
_MAGIC = b"k8s\0"
# Field numbers, from Kubernetes' generated.proto.
_RAW, _METADATA, _NAME, _NAMESPACE = 2, 1, 1, 3
_DATA, _KEY, _VALUE = 2, 1, 2
_SPEC, _PORTS, _NODE_PORT, _HEALTH_CHECK_NODE_PORT = 2, 1, 5, 12


def config_map_data(values: Iterable[bytes]) -> dict[str, str]:
    """The data of the ConfigMaps in these values."""
    entries = [entry for item in _objects(values) for entry in protobuf.parts(item, _DATA)]
    return {protobuf.text(entry, _KEY): protobuf.text(entry, _VALUE) for entry in entries}


def node_ports(values: Iterable[bytes]) -> dict[str, list[int]]:
    """The node ports of each Service that has any, by namespace/name."""
    found = {}
    for item in _objects(values):
        numbers = [protobuf.number(port, _NODE_PORT) for port in protobuf.parts(item, _SPEC, _PORTS)]
        numbers += [protobuf.number(spec, _HEALTH_CHECK_NODE_PORT) for spec in protobuf.parts(item, _SPEC)]
        if any(numbers):
            name = f"{protobuf.text(item, _METADATA, _NAMESPACE)}/{protobuf.text(item, _METADATA, _NAME)}"
            found[name] = sorted(set(filter(None, numbers)))
    return found


def _objects(values: Iterable[bytes]) -> list[bytes]:
    plain = [value.removeprefix(_MAGIC) for value in values if value.startswith(_MAGIC)]
    return [item for value in plain for item in protobuf.parts(value, _RAW)]
