#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: restore_check
short_description: Refuse the settings that could not build a cluster on an unpacked backup
version_added: 0.2.0
author: Portside maintainers (!UNKNOWN)
description:
  - For this collection's roles. It runs between the stages C(unpack) and C(clear) of M(portside.k8s.cluster_restore),
    and stops nothing. When it refuses, it removes the unpacked backup.
options:
  init:
    description: The options that M(portside.k8s.kubeadm_init) will get.
    type: dict
    required: true
  cni:
    description: The pod network that the cluster is to have.
    type: str
    required: true
  public_ports:
    description: The ingress's ports, which no Service of the backup may have.
    type: list
    elements: int
    default: []
  manifest_urls:
    description: The manifests that will be fetched.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Check the settings against the backup
  portside.k8s.restore_check:
    init: "{{ init_options }}"  # every option of kubeadm_init, with its defaults
    cni: flannel
    public_ports: [80, 443]
"""

RETURN = r"""
changes:
  description: What was changed, or would be in check mode, one sentence each.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import run_module
from ..module_utils._ops.lifecycle import restore_check

OPTIONS = {
    "init": {"type": "dict", "required": True, "no_log": True},
    "cni": {"type": "str", "required": True},
    "public_ports": {"type": "list", "elements": "int", "default": []},
    "manifest_urls": {"type": "list", "elements": "str", "default": []},
}


def main() -> None:
    run_module(OPTIONS, restore_check.plan)


if __name__ == "__main__":
    main()
