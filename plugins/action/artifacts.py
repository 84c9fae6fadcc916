# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import base64
import json
from contextlib import suppress
from pathlib import Path

from ..module_utils._host import files
from ..module_utils._model import documents, proxy, proxy_files
from ..module_utils._model.proxy import ProxySettings
from ..module_utils._model.values import Json, option, pretty
from ..module_utils._ops.plan import Plan
from ..plugin_utils import bundle
from ..plugin_utils.controller import ControllerAction

OPTIONS: Json = {
    "path": {"type": "path", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "plan": {"type": "dict"},
    "node_ports": {"type": "list", "elements": "dict"},
    "kubeconfig": {"type": "str", "no_log": True},
    "proxy_url": {"type": "str", "no_log": True},
}
FORMAT = 1
NAMES = ("admin.conf", "cluster.json", "proxy.env", ".gitignore")
GITIGNORE = "".join(f"/{name}\n" for name in NAMES)
DESCRIBED = (
    *("cluster_name", "kubernetes_version", "control_plane_endpoint", "pod_cidr", "service_cidr", "cni"),
    *("node_port_range", "node_port_reserved", "ingress", "ingress_mode", "ingress_http_port", "ingress_https_port"),
)


class ActionModule(ControllerAction):
    def act(self, task_vars: Json) -> Json:
        options = self.options(OPTIONS, required_if=[("state", "present", ["plan"])])
        folder, result = Path(options["path"]), Plan()
        if options["state"] == "absent":
            _plan_removal(result, folder)
        elif "removed" in options["plan"]:
            _plan_departure(result, folder, options["plan"]["removed"])
        elif options["node_ports"] is not None:
            _plan_description(result, folder, options["plan"], options["node_ports"])
        else:
            _plan_files(result, folder, options["plan"], _kubeconfig(options))
        return result.carry_out(bool(self._task.check_mode), bool(self._task.diff))


def _kubeconfig(options: Json) -> str:
    text = base64.b64decode(options["kubeconfig"] or "").decode()
    url = option(options, "proxy_url", proxy.kubeconfig_url)
    if not (text and url):
        return text
    document = documents.read(text)[0]
    for entry in document["clusters"]:
        entry["cluster"]["proxy-url"] = url
    return documents.dump(document)


def _plan_files(result: Plan, folder: Path, plan: Json, kubeconfig: str) -> None:
    # A folder that holds somebody's other files keeps its mode and its .gitignore.
    if not folder.exists():
        result.change(f"make {folder}", lambda: folder.mkdir(mode=0o700, parents=True))
    elif files.mode(folder) != 0o700 and all(path.name in (*NAMES, "backups", "bundles") for path in folder.iterdir()):
        result.change(f"make {folder} private", lambda: folder.chmod(0o700))
    ignored = files.read(folder / ".gitignore")
    if ignored is None:
        result.file(folder / ".gitignore", GITIGNORE)
    elif GITIGNORE not in ignored:
        result.edit(str(folder / ".gitignore"), f"{ignored.rstrip()}\n{GITIGNORE}")

    if kubeconfig:
        result.file(folder / "admin.conf", kubeconfig, 0o600)
    else:
        result.not_checked.append("admin.conf: there is no cluster yet")
    if "hosts" not in plan:
        return
    _plan_description(result, folder, plan)
    own = plan["hosts"][plan["control_plane"]]
    proxies = ProxySettings().updated(
        {name: own[name] for name in ("http_proxy", "https_proxy", "no_proxy", "cluster_no_proxy")}
    )
    result.file(folder / "proxy.env", proxy_files.environment_file(proxies.environment(credentials=False)), 0o600)


def _plan_description(result: Plan, folder: Path, plan: Json, node_ports: list[Json] | None = None) -> None:
    previous: Json = {}
    with suppress(ValueError):
        previous = json.loads(files.read(folder / "cluster.json") or "{}")
    nodes = previous.get("nodes", {})  # hosts that --limit leaves out keep their entries
    for host, own in plan["hosts"].items():
        addresses = own["node_address"].split(",")
        nodes[host] = {"name": own["node_name"], "address": addresses[0], "addresses": addresses}
    description = {
        "format": FORMAT,
        **{name: plan["cluster"][name] for name in DESCRIBED},
        "nodes": {host: nodes[host] for host in plan["inventory_hosts"] if host in nodes},
        "node_ports": previous.get("node_ports", []) if node_ports is None else node_ports,
    }
    result.file(folder / "cluster.json", pretty(description), 0o600)


def _plan_departure(result: Plan, folder: Path, names: list[str]) -> None:
    with suppress(ValueError, KeyError):
        description = json.loads(files.read(folder / "cluster.json") or "{}")
        nodes = {host: node for host, node in description["nodes"].items() if node["name"] not in names}
        result.file(folder / "cluster.json", pretty({**description, "nodes": nodes}), 0o600)


def _plan_removal(result: Plan, folder: Path) -> None:
    for name in NAMES:
        if name != ".gitignore" or files.read(folder / name) == GITIGNORE:
            result.remove(folder / name)
    bundle.plan_tidying(result, folder)
    result.then(lambda: files.prune(folder))
