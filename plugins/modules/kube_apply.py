#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_apply
short_description: Apply Kubernetes objects and wait until they are ready
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - Uses server-side apply as the field manager C(portside), and takes over fields that others have set.
  - Reports a change only if the API server's dry run differs from the live object.
  - Namespaces and CustomResourceDefinitions are applied first. Values of Secrets reach no output.
  - A Service keeps its node ports, also when a port is renamed and when it is applied again after being deleted.
    One that cannot be updated, as for a new C(clusterIP), is recreated.
  - When a workload does not get ready, the failure has its events and its last log lines.
  - A URL is fetched by the host, through its proxy. Proxy options hold for this task alone.
  - Takes up to 32 MiB of UTF-8 text, 100 levels deep. Needs PyYAML.
options:
  src:
    description:
      - An HTTP or HTTPS URL, a file or a folder. A path is looked for on the controller first, then on the host.
      - Of a folder, the files that end in C(.json), C(.yaml) and C(.yml) are read, in the order of their names.
      - A folder with a C(kustomization.yaml) is built by the host's C(kubectl kustomize).
    type: str
  namespace:
    description: The namespace of the objects that name none. It is made if it is missing, and never deleted.
    type: str
  recursive:
    description: Also read the folders below O(src).
    type: bool
    default: false
  remote_src:
    description: Look for O(src) on the host only.
    type: bool
    default: false
  definition:
    description: An object, a list of objects, or YAML or JSON text.
    type: raw
  kustomization:
    description: Not for playbooks. The action plugin puts a kustomization of the controller's into it.
    type: raw
  state:
    description: V(absent) deletes the objects.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
"""

EXAMPLES = r"""
- name: Apply a manifest from the internet, through the stored proxy
  portside.k8s.kube_apply:
    src: https://example.com/releases/v1.2.3/install.yaml

- name: Apply an inline object
  portside.k8s.kube_apply:
    definition:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: shop
"""

RETURN = r"""
objects:
  description:
    - Each object with its C(result).
    - That is V(created), V(updated), V(recreated), V(applied), V(deleted) or V(unchanged).
  returned: success
  type: list
  elements: dict
  sample: [{kind: Deployment, name: web, namespace: default, result: created}]
node_ports:
  description: The node ports of the applied Services, lowest first. Check mode lacks those that are not dealt yet.
  returned: success
  type: list
  elements: dict
  sample: [{namespace: default, service: web, name: http, protocol: TCP, node_port: 30080, health_check: false}]
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import DOWNLOAD_OPTIONS, KUBECONFIG_OPTIONS, WAIT_OPTIONS, Module
from ..module_utils._ops.kube import kube_apply

OPTIONS = {
    "src": {"type": "str"},
    "namespace": {"type": "str"},
    "kustomization": {"type": "raw"},
    "recursive": {"type": "bool", "default": False},
    "remote_src": {"type": "bool", "default": False},
    "definition": {"type": "raw"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(
    OPTIONS,
    kube_apply.plan,
    constraints={"required_one_of": [("src", "definition")], "mutually_exclusive": [("src", "definition")]},
)

if __name__ == "__main__":
    MODULE.run()
