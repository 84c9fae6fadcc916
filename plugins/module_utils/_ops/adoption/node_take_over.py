"""Mark a node of somebody else's cluster as ours. Nothing restarts."""

from __future__ import annotations

from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import config_maps, kubeadm
from ..._host.node import this_node
from ..._host.system import files, state, systemd
from ..._model.adoption import proxy_variables
from ..._model.base import addresses, values
from ..._model.base.errors import PortsideError, as_variables
from ..._model.base.values import Json, nest
from ..._model.kubeadm import intent, kubeadm_config
from ..._model.kubeadm.kubeadm_config import INIT_FIELDS
from ..._model.proxy import proxy_files
from ..kubeadm import kubeadm_init, kubeadm_objects
from ..plan import Options, Plan
from ..proxy import node_proxy


def plan(options: Options) -> Plan:
    if not kubeadm.is_member():
        raise PortsideError("this host is in no cluster, so there is nothing to take over.")
    result = Plan()
    for unit in filter(_has_own_proxy_file, node_proxy.DEFAULT_SERVICES):
        if result.file(systemd.UNITS / f"{unit}.d" / proxy_files.LAST_DROP_IN, proxy_files.LAST_DROP_IN_TEXT):
            result.then(systemd.reload)
    if not files.exists(state.FOLDER):
        result.change("mark the node as ours", state.make_folder)
    # Last, as site.yml runs once each control plane has this record.
    if kubeadm.has_apiserver() and not state.has(state.INIT):
        kubectl = Kubectl()
        stored = kubeadm.cluster_configuration(kubectl)
        live = kubeadm_objects.with_absent_add_ons_disabled(kubectl, stored)
        record = {"finished": True, "fixed": _fixed_values(options["init"], live)}
        for path in values.differing_paths(stored, live):  # or site.yml would make that add-on again
            store = partial(config_maps.edit, kubectl, config_maps.CLUSTER, [(path, True)])
            result.change(f"store {'.'.join(path)} in ConfigMap kube-system/kubeadm-config", store)
        result.change("record the control plane as ours", partial(state.save, state.INIT, record))
    return result


def _has_own_proxy_file(unit: str) -> bool:
    """Whether an EnvironmentFile of the user's has a proxy. It could win over ours, unlike an Environment line."""
    paths = {line.rpartition(" (")[0] for line in systemd.show(unit, "EnvironmentFiles").splitlines()}
    return any(proxy_variables.of_file(files.read(path) or "") for path in paths - {"", proxy_files.ENVIRONMENT_FILE})


@as_variables()
def _fixed_values(init: Json, live: Json) -> Json:
    """The values that a first build with these options would have recorded. Fails if the cluster has others."""
    given = intent.read(init).configuration
    name, interface = this_node.identity(given.get("node_name"), given.get("node_address"), given.get("service_cidr"))
    given = given.overlaid(nest(INIT_FIELDS["node_address"][0], interface.address)).with_defaults({"node_name": name})
    networks = {key: addresses.without_host_bits(each) for key, each in live["networking"].items() if "Subnet" in key}
    # Plain kubeadm needs neither an endpoint nor a network for the pods.
    assumed = {"controlPlaneEndpoint": kubeadm.endpoint(), "networking": {"podSubnet": given.get("pod_cidr")}}
    complete = values.merged(values.merged(assumed, live), {"networking": networks})
    fixed = kubeadm_init.check_running(complete, given, has_config=True).fixed()
    return fixed if "podSubnet" in networks else {**fixed, kubeadm_config.fixed_path("pod_cidr"): None}
