"""The kubelet configuration that all nodes share: what kubeadm makes of it, and what the kubelets run with."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._host.kubeadm import claims, config_maps, kubeadm
from ..._host.node import kubelet
from ..._model.base import masking, values
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kubeadm import overrides, owned_fields
from ..._model.kubeadm.kubeadm_config import KUBELET
from ..._model.node import kubelet_rules, node_fields, serving_requests
from ..node import kubelet_config
from ..plan import Plan


def generate(result: Plan, tree: Json, policy: str) -> Json:
    """The kubelet configuration that kubeadm makes of these documents. Reports what it rewrites."""
    generated = kubeadm.render_kubelet(tree)
    result.report_overrides(overrides.between(tree.get(KUBELET, {}), generated, KUBELET, "kubeadm rewrites it"), policy)
    return generated


def converge(result: Plan, kubectl: Kubectl, tree: Json, policy: str) -> None:
    """Update the ConfigMap and this node's kubelet. The result's kubelet_patch is for the other nodes."""
    wanted, record = tree.get(KUBELET, {}), claims.load(claims.KUBELET_PART)
    # A field stays ours after its removal, as a node that missed that run still has the old value.
    owned = owned_fields.paths(wanted, record.get("paths", []))
    edits = owned_fields.edits(owned, generate(result, tree, policy)) if owned else []
    patch = owned_fields.as_patch(edits)
    result.returns["kubelet_patch"] = masking.tree(patch)
    stored = config_maps.document(kubectl, config_maps.KUBELET)
    claimed = {**record, "paths": owned, "patch": patch}
    new_stored, patched = values.patched(stored, edits), record.get("patched", [])
    # The roles set a checkpoint, and there the inventory rules, as on a worker. A play of single modules may set
    # fields on this node beside kubeadm_init's, and would restart the kubelet twice in each run.
    if result.checkpoint:
        edits = [*owned_fields.edits(patched, new_stored), *edits]
        claimed.update(patched=[], own=[])
    elif patched:
        result.may_find_changes = True  # so that site.yml does not end early, before the call that has the checkpoint
    kubelet_config.warn_of_lost_fields(result, patched, edits)
    kubelet_config.converge(result, edits, stored, new_stored, claimed, unreported=patched)
    if not wanted.get(serving_requests.FIELD):  # it would serve nothing before its certificate is approved
        shared = node_fields.without(wanted, node_fields.names(kubelet.own_fields()))
        result.then(partial(read_back, result, kubectl, {kubeadm.node_name(): shared}, policy))


def read_back(result: Plan, kubectl: Kubectl, by_node: Mapping[str, Json], policy: str) -> None:
    """Report the values that are wanted of each node, and that its kubelet does not run with."""
    wanted = {node: node_fields.without(fields, kubelet_rules.NOT_REPORTED) for node, fields in by_node.items()}
    with ThreadPoolExecutor(kubelet.ASKED_AT_ONCE) as pool:
        answers = {node: pool.submit(kubelet.configz, kubectl, node) for node in wanted if wanted[node]}
    found = []
    for node, answer in answers.items():
        reason = f"the kubelet on {node} runs so: a default, a flag or a drop-in file wins there"
        try:
            found += overrides.between(wanted[node], answer.result(), KUBELET, reason)
        except PortsideError as error:
            result.warnings.append(f"The configuration of the kubelet on {node} was not read back: {error}")
    result.report_overrides(found, policy)
