"""What a new control plane needs and kubeadm does not copy: the files that flags name, and what is ours."""

from __future__ import annotations

import json
from functools import partial

from ..._host.kubeadm import claims
from ..._host.node import this_node
from ..._host.system import files, state
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.control_plane import components, encryption
from ..._model.kubeadm.kubeadm_config import INIT, fixed_path
from .. import transaction
from ..control_plane import supplied_files
from ..plan import Plan

_PARTS = (
    *(each.name for each in components.ALL),
    *(claims.CERTIFICATE_PART, claims.KUBELET_PART, claims.KUBE_PROXY_PART, claims.COREDNS_PART),
    claims.ENCRYPTION_PART,
)


def inputs() -> list[str]:
    """The files beside kubeadm's own that this control plane's pods read."""
    return sorted({path for each in components.ALL for path in claims.load(each.name).get("files", {})})


def collect() -> str:
    """What a joining control plane needs from this one, as JSON."""
    fixed = this_node.fixed()
    return json.dumps(
        {
            "fixed": fixed and {path: value for path, value in fixed.items() if not path.startswith(INIT)},
            "claims": {part: claims.load(part) for part in _PARTS},
            "supplied": transaction.on_disk(claims.load(claims.FILES_PART)),
            "key": files.read(encryption.FILE),
            "inputs": inputs(),
        }
    )


def parse(text: object) -> Json:
    try:
        found = json.loads(str(text))
        return {key: found[key] for key in ("fixed", "claims", "supplied", "key", "inputs")}
    except (ValueError, LookupError, TypeError):
        raise PortsideError("it is not what join_credentials returned. Pass that on unchanged.") from None


def plan_files(result: Plan, given: Json) -> None:
    """Write the files that the handover brings, and refuse if another that a flag names is missing."""
    for path in given["inputs"]:
        if path not in (*given["supplied"], encryption.FILE) and not files.exists(path):
            raise PortsideError(
                f"the control plane's flags name {path}, and this host has no such file. "
                "Put it there, or supply it with control_plane_files."
            )
    supplied_files.add(result, [{"dest": path} for path in given["supplied"]], given["supplied"])
    supplied_files.update(result, given["supplied"])
    if given["key"] not in (None, files.read(encryption.FILE)):
        result.change(f"write {encryption.FILE}", partial(files.write, encryption.FILE, given["key"], 0o600))


def adopt(given: Json, name: str, address: str) -> None:
    """Store the handover's records, so that this control plane can stand for the one that built the cluster."""
    for part, record in given["claims"].items():
        own = {"files": transaction.on_disk(record["files"])} if "files" in record else {}
        claims.save(part, {**record, **own})
    if given["fixed"]:
        identity = {fixed_path("node_name"): name, fixed_path("node_address"): address}
        state.save(state.INIT, {"finished": True, "fixed": {**given["fixed"], **identity}})
