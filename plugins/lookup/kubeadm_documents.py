# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: kubeadm_documents
short_description: The kubeadm documents that the settings imply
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

from typing import Any, cast

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar

from ..module_utils._model.base.errors import PortsideError, message_of
from ..plugin_utils.inventory.inventory import Reader
from ..plugin_utils.steps.planned_options import Scene


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[Any]:
        available = variables or {}
        if "k8s_plan" not in available:
            raise AnsibleError("there is no plan. Run the role portside.k8s.plan first.")
        reader = Reader(cast(Templar, self._templar), cast(DataLoader, self._loader))
        try:
            return Scene(available["inventory_hostname"], available, reader).kubeadm_documents()
        except PortsideError as error:
            raise AnsibleError(message_of(error)) from None
