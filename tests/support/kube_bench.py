"""Run kube-bench's checks on a node. Its files are not part of this project."""

import re

import pytest
import yaml

from tests.lab import layout
from tests.support.cluster import on

FOLDER = layout.PROJECT.parent / "shared/samples/kube-bench-cis-1.12"
_PODS = {"apiserver": "kube-apiserver", "controllermanager": "kube-controller-manager", "scheduler": "kube-scheduler"}
# What kube-bench finds on a node of kubeadm's.
_VARIABLES = {
    **{f"{name}bin": program for name, program in {**_PODS, "etcd": "etcd"}.items()},
    **{f"{name}conf": f"/etc/kubernetes/manifests/{pod}.yaml" for name, pod in {**_PODS, "etcd": "etcd"}.items()},
    "schedulerkubeconfig": "/etc/kubernetes/scheduler.conf",
    "controllermanagerkubeconfig": "/etc/kubernetes/controller-manager.conf",
    "etcddatadir": "/var/lib/etcd",
    "kubeletbin": "kubelet",
    "kubeletconf": "/var/lib/kubelet/config.yaml",
    "kubeletsvc": "/etc/systemd/system/kubelet.service",
    "kubeletkubeconfig": "/etc/kubernetes/kubelet.conf",
    "proxybin": "kube-proxy",
    "proxyconf": "/proc/$(pgrep -x kube-proxy)/root/var/lib/kube-proxy/..data/config.conf",
}
_COMPARISONS = {
    "eq": lambda found, wanted: found.lower() == wanted.lower(),
    "noteq": lambda found, wanted: found.lower() != wanted.lower(),
    "has": lambda found, wanted: wanted in found,
    "nothave": lambda found, wanted: wanted not in found,
    "gte": lambda found, wanted: int(found) >= int(wanted),
    "bitmask": lambda found, wanted: not int(found, 8) & ~int(wanted, 8),
}


def scored(host):
    """Whether each scored check passes, by its number."""
    if not FOLDER.exists():
        pytest.skip(f"kube-bench's checks are not part of this project; put them in {FOLDER} to run this test")
    names = ("master", "etcd", "node") if host.startswith("cp") else ("node",)
    groups = [group for name in names for group in yaml.safe_load((FOLDER / f"{name}.yaml").read_text())["groups"]]
    return {str(check["id"]): _passes(host, check) for group in groups for check in group["checks"] if check["scored"]}


def failing(host):
    return [number for number, passes in scored(host).items() if not passes]


def _run(host, script):
    filled = re.sub(r"\$([a-z]+)", lambda name: _VARIABLES.get(name[1], name[0]), script)
    return on(host, "sh", stdin=filled)


def _passes(host, check):
    printed = _run(host, check["audit"])
    assert printed, check["id"]
    configuration = yaml.safe_load(_run(host, check["audit_config"])) if "audit_config" in check else {}
    combine = any if check["tests"].get("bin_op") == "or" else all
    parts = printed.splitlines() if check.get("use_multiple_values") else [printed]
    return all(combine(_holds(item, part, configuration) for item in check["tests"]["test_items"]) for part in parts)


def _holds(item, printed, configuration):
    flag = re.search(rf"{re.escape(item['flag'])}(?![\w-])[=:]?(\S*)", printed)
    value = (flag[1] or "true") if flag else _field(configuration, item.get("path"))
    if not item.get("set", True) or value is None:
        return value is None and not item.get("set", True)
    return "compare" not in item or _COMPARISONS[item["compare"]["op"]](value, str(item["compare"]["value"]))


def _field(document, path):
    for key in (path or "{.none}").strip("{.}").split("."):
        document = (document or {}).get(key)
    return None if document in (None, "") else str(document)
