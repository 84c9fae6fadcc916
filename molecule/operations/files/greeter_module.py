"""The made-up add-on's module."""

from ..module_utils._addons.greeter import operation
from ..module_utils._module import KUBECONFIG_OPTIONS, WAIT_OPTIONS, Module

OPTIONS = {"cluster_name": {"type": "str", "required": True}, **KUBECONFIG_OPTIONS, **WAIT_OPTIONS}
MODULE = Module(OPTIONS, operation.plan)

if __name__ == "__main__":
    MODULE.run()
