# GNU General Public License v3.0 or later (see LICENSE)

from __future__ import annotations

import base64
from functools import partial
from pathlib import Path

from ..module_utils._host.system import files
from ..module_utils._model.base import formats, values
from ..module_utils._model.base.errors import PortsideError
from ..module_utils._model.base.values import Json, option, pretty
from ..module_utils._model.proxy import proxy, proxy_files
from ..module_utils._model.proxy.proxy import ProxySettings
from ..module_utils._ops.plan import Plan
from ..plugin_utils.artifacts import artifact_files, gitignore, kubeconfig, owner
from ..plugin_utils.artifacts.artifact_files import BACKUPS, BUNDLES, DESCRIPTION, KUBECONFIG, NAMES, PATTERNS, PROXY
from ..plugin_utils.cluster.desired_state import DesiredState
from ..plugin_utils.inventory import loading, local_files
from ..plugin_utils.runner.action import Action
from ..plugin_utils.support import bundle

OPTIONS: Json = {
    "path": {"type": "path", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "plan": {"type": "dict", "default": {}},
    "removed_nodes": {"type": "list", "elements": "str"},
    "node_ports": {"type": "list", "elements": "dict"},
    "kubeconfig": {"type": "str", "no_log": True},
    "proxy_url": {"type": "str", "no_log": True},
    "context": {"type": "str"},
    "ca_chain": {"type": "str"},
}
# The settings in cluster.json, each with the part that applies it.
DESCRIBED = {
    **dict.fromkeys(("cluster_name", "kubernetes_version", "control_plane_endpoint"), "control_plane"),
    **dict.fromkeys(("pod_cidr", "service_cidr"), "control_plane"),
    "cni": "cni",
    **dict.fromkeys(("node_port_range", "node_port_reserved"), "control_plane"),
    **dict.fromkeys(("ingress", "ingress_mode", "ingress_http_port", "ingress_https_port"), "ingress"),
}


class ActionModule(Action):
    def act(self) -> Json:
        options, plan = self.options(OPTIONS), Plan()
        folder, ours = Path(options["path"]), loading.read_owner(self)
        desired = DesiredState.of({"k8s_plan": {"cluster": {}, **options["plan"]}})
        # A reset runs this for all control planes at once.
        with local_files.locked(folder):
            owner.check(folder, ours)
            if options["state"] == "absent":
                _plan_removal(plan, folder, ours)
            elif others := artifact_files.foreign_files(folder):
                raise PortsideError(f"portside.k8s did not write {others[0]}. Move it, or choose another folder.")
            elif options["removed_nodes"]:
                _plan_node_removal(plan, folder, options["removed_nodes"])
            else:
                _plan_folder(plan, folder, ours)
                if options["node_ports"] is None:
                    _plan_files(plan, folder, desired, _kubeconfig(folder, options, desired.is_built))
                else:
                    _plan_description(plan, folder, desired, options["node_ports"])
            return plan.carry_out(self.check_mode, self.diff_mode)


def _kubeconfig(folder: Path, options: Json, is_built: bool) -> str:
    """The text of admin.conf, or "" if there is no cluster yet.

    The role passes none for a running cluster if the controller's copy is current, so that copy is used.
    """
    earlier = artifact_files.kubeconfig(folder)
    text = base64.b64decode(options["kubeconfig"] or "").decode() or (earlier if is_built else "")
    name, url = option(options, "context", values.line), option(options, "proxy_url", proxy.kubeconfig_url)
    return text and kubeconfig.for_controller(text, earlier, name, url, options["ca_chain"])


def _plan_folder(plan: Plan, folder: Path, ours: owner.Owner) -> None:
    """Make the folder private and ignored by git, and record its owner."""
    own_names = (*NAMES, BACKUPS, BUNDLES, owner.NAME, gitignore.NAME)
    # A folder that holds somebody's other files keeps its mode.
    if not folder.exists():
        plan.change(f"make {folder}", lambda: folder.mkdir(mode=0o700, parents=True))
    elif files.mode(folder) != 0o700 and all(path.name in own_names for path in folder.iterdir()):
        plan.change(f"make {folder} private", lambda: folder.chmod(0o700))
    if gitignore.missing(folder, PATTERNS):
        plan.change(f"add the artifacts to {folder / gitignore.NAME}", partial(gitignore.add, folder, PATTERNS))
    # No change: the same cluster may be run through several inventory files.
    plan.then(partial(owner.write, folder, ours))


def _is_of_another_cluster(folder: Path, desired: DesiredState, text: str) -> bool:
    """Whether admin.conf has another CA and other machines, as when a new inventory has an old one's file name.

    A CA of the user's may be the old cluster's too, so with that the machines alone decide.
    """
    old, new = (artifact_files.kubeconfig_cluster(each) for each in (artifact_files.kubeconfig(folder), text))
    may_differ = old.get(kubeconfig.CA) != new.get(kubeconfig.CA) or bool(desired.cluster.get("cluster_ca"))
    before = {node.get("address") for node in artifact_files.description(folder).get("nodes", {}).values()}
    now = {own["node_address"].split(",")[0] for own in desired.hosts.values()}
    return bool(old and before and now) and may_differ and before.isdisjoint(now)


def _plan_files(plan: Plan, folder: Path, desired: DesiredState, text: str) -> None:
    """Write admin.conf, cluster.json and proxy.env, as far as this run knows their content."""
    if text:
        if _is_of_another_cluster(folder, desired, text):
            plan.then(partial(gitignore.add, folder, [f"/{KUBECONFIG}.{gitignore.STAMP}"]))
            summary = f"keep another cluster's {folder / KUBECONFIG}, with its time added to its name"
            plan.change(summary, partial(local_files.set_aside, folder / KUBECONFIG))
        plan.file(folder / KUBECONFIG, text, 0o600)
    else:
        plan.not_checked.append("admin.conf: there is no cluster yet")
    if not desired.hosts:
        return
    _plan_description(plan, folder, desired)
    if "proxy" not in desired.parts:
        return
    own = desired.hosts[desired.control_plane]
    names = ("http_proxy", "https_proxy", "no_proxy", "cluster_no_proxy")
    proxies = ProxySettings().updated({name: own[name] for name in names})
    plan.file(folder / PROXY, proxy_files.environment_file(proxies.environment(credentials=False)), 0o600)


def _plan_description(plan: Plan, folder: Path, desired: DesiredState, node_ports: list[Json] | None = None) -> None:
    """Write cluster.json. What this run leaves out keeps its earlier value."""
    previous = artifact_files.description(folder)
    nodes = previous.get("nodes", {})  # hosts that --limit leaves out keep their entries
    for host, own in desired.hosts.items():
        addresses = own["node_address"].split(",")
        nodes[host] = {"name": own["node_name"], "address": addresses[0], "addresses": addresses}
    description = {
        # A part that the tags leave out has not applied its settings.
        **{
            name: desired.cluster[name] if part in desired.parts or name not in previous else previous[name]
            for name, part in DESCRIBED.items()
        },
        "nodes": {host: nodes[host] for host in desired.inventory_hosts if host in nodes},
        "node_ports": previous.get("node_ports", []) if node_ports is None else node_ports,
    }
    plan.file(folder / DESCRIPTION, pretty(formats.stamped(DESCRIPTION, description)), 0o600)


def _plan_node_removal(plan: Plan, folder: Path, names: list[str]) -> None:
    """Take these nodes out of cluster.json."""
    if description := artifact_files.description(folder):
        description["nodes"] = {host: own for host, own in description["nodes"].items() if own.get("name") not in names}
        plan.file(folder / DESCRIPTION, pretty(formats.stamped(DESCRIPTION, description)), 0o600)


def _plan_removal(plan: Plan, folder: Path, ours: owner.Owner) -> None:
    """Remove our files. Backups and bundles stay, and with them the record of their owner."""
    others = artifact_files.foreign_files(folder)
    # cluster.json goes last, as it shows that the other two are ours.
    paths = [folder / name for name in (KUBECONFIG, PROXY, DESCRIPTION) if folder / name not in others]
    keeps_archives = bool(artifact_files.archives(folder))
    if keeps_archives and artifact_files.description(folder):
        plan.then(partial(owner.write, folder, ours))
    for path in paths if keeps_archives else [*paths, folder / owner.NAME]:
        plan.remove(path)
    patterns = [*([] if others else PATTERNS), *([] if keeps_archives else owner.PATTERNS)]
    if set(patterns) & set(gitignore.lines(folder)):
        summary = f"take the artifacts out of {folder / gitignore.NAME}"
        plan.change(summary, partial(gitignore.remove, folder, patterns))
    bundle.plan_tidying(plan, folder)
    plan.then(lambda: files.prune(folder))
