#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_release
short_description: Install a Helm chart, and wait until it is ready
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - Runs helm on the host, so C(helm list) shows the release. Downloads use the host's proxy and mirrors.
  - A release that is deployed from the same chart and values, and has all its objects, is left alone.
  - An upgrade that fails or does not get ready is rolled back, and the failure has its pods' events and last log lines.
  - A revision that a killed run has left pending is marked as failed, and tried again.
  - Values reach no output and no command line. A diff has their names, and the objects that change.
options:
  chart:
    description:
      - A name in O(repo), an C(oci://) URL, the URL of an archive, or a folder or an archive.
      - A path is looked for on the controller first, then on the host. It may have up to 32 MiB.
    type: str
  repo:
    description: The URL of a chart repository.
    type: str
  version:
    description: The chart's exact version. Needed with O(repo) and for a registry.
    type: str
  release:
    description: The release's name. Defaults to the last part of O(chart).
    type: str
  namespace:
    description: The release's namespace, by default C(default). It is made if it is missing, and never deleted.
    type: str
  values:
    description: A mapping, YAML text, or a file on the controller. In a list, each is laid over the earlier ones.
    type: raw
  username:
    description: For the repository or the registry. A mirror has its own.
    type: str
  password:
    description: For O(username).
    type: str
  files:
    description: Not for playbooks. The action plugin puts a chart of the controller's into it.
    type: raw
  state:
    description: V(absent) uninstalls the release.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - portside.k8s.options
  - portside.k8s.options.kubeconfig
  - portside.k8s.options.wait
  - portside.k8s.options.proxy
  - portside.k8s.options.mirrors
  - portside.k8s.options.helm
"""

EXAMPLES = r"""
- name: Install a chart from a repository
  portside.k8s.helm_release:
    chart: shop
    repo: https://charts.example.com
    version: 1.4.0
    namespace: shop
    values:
      replicas: 2

- name: Uninstall it
  portside.k8s.helm_release:
    release: shop
    namespace: shop
    state: absent
"""

RETURN = r"""
revision:
  description: The release's revision.
  returned: when the release is present, but not for a change in check mode
  type: int
objects:
  description: Each object, with C(result) as one of V(created), V(updated), V(deleted) and V(unchanged).
  returned: success
  type: list
  elements: dict
  sample: [{kind: Deployment, name: web, namespace: shop, result: created}]
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import DOWNLOAD_OPTIONS, HELM_OPTIONS, KUBECONFIG_OPTIONS, WAIT_OPTIONS, Module
from ..module_utils._ops.helm import helm_release

OPTIONS = {
    **{name: {"type": "str"} for name in ("chart", "repo", "version", "release", "namespace", "username")},
    "password": {"type": "str", "no_log": True},
    "values": {"type": "raw"},
    "files": {"type": "raw"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **KUBECONFIG_OPTIONS,
    **DOWNLOAD_OPTIONS,
    **HELM_OPTIONS,
    **WAIT_OPTIONS,
}
MODULE = Module(
    OPTIONS,
    helm_release.plan,
    constraints={"required_one_of": [("chart", "release")], "required_if": [("state", "present", ["chart"])]},
)

if __name__ == "__main__":
    MODULE.run()
