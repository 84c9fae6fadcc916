"""End a refusal with what the run has changed up to then."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json
from ..inventory import layout
from ..inventory.problems import Refusal, first_few


@contextmanager
def saying_what_changed(variables: Json) -> Iterator[None]:
    """Replace a refusal's "No host was changed." where that is not true.

    A refusal may follow an earlier play, as in an upgrade, or the edit of /etc/hosts for a sudo that waits for DNS.
    """
    try:
        yield
    except Refusal as refusal:
        hosts = {str(name): variables["hostvars"][name] for name in layout.nodes(variables["groups"])}
        *problems, ending = refusal.args
        if any("cluster" in own.get("k8s_plan", {}) for own in hosts.values()):
            ending = "What ran before this check stays as it is."
        elif edited := [name for name, own in hosts.items() if own.get("_k8s_facts", {}).get("changed")]:
            ending = f"Only /etc/hosts was changed, on {first_few(edited)}."
        raise PortsideError(*problems, ending) from None
