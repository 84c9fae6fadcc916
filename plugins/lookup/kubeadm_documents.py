# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: kubeadm_documents
short_description: Internal. The kubeadm documents that the settings imply
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - For this collection's roles. It reads the result of M(portside.k8s.cluster_plan) from the variable C(k8s_plan).
  - Secrets are B(not) masked, which is why the plan does not hold these documents.
"""

EXAMPLES = r"""
- name: Fetch the programs of the next version
  portside.k8s.node_upgrade:
    stage: fetch
    kubernetes_version: 1.36.1
    config: "{{ query('portside.k8s.kubeadm_documents') }}"
"""

RETURN = r"""
_raw:
  description: The ClusterConfiguration, KubeletConfiguration and KubeProxyConfiguration, each if it has a field.
  type: list
  elements: dict
"""

from ..module_utils._model.base.values import Json
from ..plugin_utils.inventory.inventory import Reader
from ..plugin_utils.runner.lookup import Lookup
from ..plugin_utils.steps.context import StepContext


class LookupModule(Lookup):
    def look_up(self, terms: list[str], variables: Json, options: Json) -> list[Json]:
        return StepContext(variables["inventory_hostname"], variables, Reader(*self.templating)).kubeadm_documents()
