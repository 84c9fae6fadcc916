#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: as_planned
short_description: Run another module with the options that the plan implies
version_added: 0.1.0
author: Portside maintainers (!UNKNOWN)
description:
  - For this collection's roles. It reads the result of M(portside.k8s.cluster_plan) from the variable C(k8s_plan).
  - Where M(portside.k8s.survey) has found that a module has nothing to do, it returns that and contacts no host.
options:
  module:
    description: The module to run.
    type: str
    required: true
  given:
    description: What the plan cannot know, such as the result of an earlier task.
    type: dict
    default: {}
  checkpoint:
    description: Keep each change on record, so that M(portside.k8s.node_rollback) can undo it.
    type: bool
    default: false
  pull:
    description: In a first build, also pull the images that the node needs next.
    type: bool
    default: false
extends_documentation_fragment:
  - portside.k8s.options
"""

EXAMPLES = r"""
- name: Set the proxy
  portside.k8s.as_planned:
    module: node_proxy
"""

RETURN = r"""
changes:
  description: The module's changes. Its other return values are passed on too.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._module import SEALED_OPTIONS, run_module
from ..module_utils._ops import calls, survey_calls
from ..module_utils._ops.plan import Options, Plan


def _plan(options: Options) -> Plan:
    return survey_calls.plan(options["stages"]) if "stages" in options else calls.plan(options["call"])


def _locks(options: Options) -> bool:
    return "stages" in options or options["call"]["module"] in calls.LOCKING


def main() -> None:
    run_module(SEALED_OPTIONS, _plan, _locks)


if __name__ == "__main__":
    main()
