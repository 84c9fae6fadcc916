"""Labels and taints, against a real API server."""

import threading
import uuid

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import node_marks

ROLE = "node-role.kubernetes.io/control-plane"
LABELS = {"kubernetes.io/os": "linux", ROLE: "", "theirs": "1"}
TAINTS = [f"{ROLE}:NoSchedule", "node.kubernetes.io/not-ready:NoSchedule"]  # the server adds the second


class Node:
    def __init__(self, core, operate):
        self.core, self.operate, self.name = core, operate, f"n{uuid.uuid4().hex[:8]}"

    def register(self):
        spec = {"taints": [{"key": ROLE, "effect": "NoSchedule"}]}
        self.core.create_node({"metadata": {"name": self.name, "labels": LABELS}, "spec": spec})

    def mark(self, check=False, **wanted):
        return self.operate("node_marks", node_marks.plan, check=check, nodes={self.name: wanted}, wait_timeout=10)

    def read(self):
        return self.core.read_node(self.name)

    def marks(self):
        live = self.read()
        taints = [f"{each.key}{f'={each.value}' if each.value else ''}:{each.effect}" for each in live.spec.taints]
        return live.metadata.labels, taints


@pytest.fixture
def absent(core, operate):
    node = Node(core, operate)
    yield node
    core.delete_collection_node(field_selector=f"metadata.name={node.name}")


@pytest.fixture
def node(absent):
    absent.register()
    return absent


def test_marks_are_shown_set_kept_and_removed(node):
    wanted = {"labels": {"gpu": True, "empty": None}, "taints": ["gpu=a:noexecute"]}
    diff = node.mark(check=True, **wanted)["diff"][0]
    assert '"gpu": "true"' in diff["after"] and "gpu" not in diff["before"]
    assert node.marks() == (LABELS, TAINTS)

    assert node.mark(**wanted)["changes"] == [f"update the labels and taints of {node.name}"]
    assert node.marks() == ({**LABELS, "gpu": "true", "empty": ""}, [*TAINTS, "gpu=a:NoExecute"])
    version = node.read().metadata.resource_version
    assert not node.mark(**wanted)["changed"]
    assert not node.mark()["changed"]
    assert node.read().metadata.resource_version == version

    node.mark(labels={})
    assert node.marks() == (LABELS, [*TAINTS, "gpu=a:NoExecute"])
    node.mark(taints=[])
    assert node.marks() == (LABELS, TAINTS)
    assert not node.read().metadata.annotations


def test_hand_edits_of_ours_are_put_back(node, core):
    node.mark(labels="a=1,b=2", taints="a=1:NoSchedule")
    edited = [{"key": "a", "value": "9", "effect": "NoSchedule"}]
    core.patch_node(node.name, {"metadata": {"labels": {"a": "9", "b": None}}, "spec": {"taints": edited}})
    assert node.mark(labels="a=1,b=2", taints="a=1:NoSchedule")["changed"]
    assert node.marks() == ({**LABELS, "a": "1", "b": "2"}, ["a=1:NoSchedule"])


def test_what_others_set_never_becomes_ours(node, core):
    assert not node.mark(labels=LABELS, taints=TAINTS)["changed"]
    core.patch_node(node.name, {"metadata": {"labels": {ROLE: None}}, "spec": {"taints": []}})
    assert node.mark(labels=LABELS, taints=TAINTS[:1])["changed"]
    assert not node.mark(labels={}, taints=[])["changed"]
    assert node.marks() == (LABELS, TAINTS[:1])


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"labels": {"a": "1", "kubernetes.io/os": "windows"}}, 'the kubelet sets kubernetes.io/os to "linux"'),
        ({"label": {"a": "1"}}, "Did you mean labels"),
        ({"taints": "a:Never"}, "taints: a: the effect"),
    ],
)
def test_a_mistake_names_the_node_and_changes_nothing(node, wanted, message):
    with pytest.raises(PortsideError, match=f"nodes: {node.name}: .*{message}"):
        node.mark(**wanted)
    assert node.marks() == (LABELS, TAINTS)


def test_a_taint_added_between_reading_and_writing_survives(node, core, kubeconfig):
    plan = node_marks.plan({"kubeconfig": kubeconfig, "nodes": {node.name: {"taints": "ours:NoSchedule"}}})
    core.patch_node(node.name, {"spec": {"taints": [{"key": "late", "effect": "NoExecute"}]}})
    plan.execute()
    assert node.marks()[1] == ["late:NoExecute", "ours:NoSchedule"]


def test_a_node_that_has_not_joined_is_not_checked_and_then_awaited(absent, operate, tmp_path):
    unknown = [f"the labels and taints of {absent.name}: it has not joined yet"]
    nodes = {absent.name: {"labels": "a=1"}}
    assert absent.mark(check=True, labels="a=1")["not_checked"] == unknown
    no_cluster = operate("node_marks", node_marks.plan, check=True, nodes=nodes, kubeconfig=str(tmp_path / "none"))
    assert no_cluster["not_checked"] == unknown
    with pytest.raises(PortsideError, match="not registered after 0 s"):
        operate("node_marks", node_marks.plan, nodes=nodes, wait_timeout=0)
    threading.Timer(0.5, absent.register).start()
    assert absent.mark(labels="a=1")["changed"]
    assert absent.marks()[0]["a"] == "1"
