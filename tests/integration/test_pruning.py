"""What leaves portside_manifests, against a real API server."""

import json

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._ops.kube import kube_apply
from ansible_collections.portside.k8s.plugins.module_utils._ops.manifests import manifests_entry, manifests_review
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory import manifests
from tests.integration.test_helm_release import CLAIM
from tests.lab.shell import run
from tests.support import charts

PRUNE = {"prune": True}


@pytest.fixture
def kubectl(kubeconfig, namespace, tmp_path):
    return lambda *words: run(
        "kubectl", f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path}/k", "-n", namespace, *words
    )


@pytest.fixture
def converge(operate, kubectl):
    """The manifests step. Returns its changes and its warnings of what has left."""
    kubectl("delete", "configmap", "portside-manifests", "-nkube-system", "--ignore-not-found")

    def call(*entries, check=False, **options):
        sources = manifests.with_objects(manifests.entries(list(entries)))
        results = [
            operate("manifests_entry", manifests_entry.plan, check, manifest=each, label="x", wait_timeout=1)
            for each in sources
        ]
        applied = [each["applied"] for each in results]
        results.append(
            operate(
                "manifests_review", manifests_review.plan, check, applied=applied, wait=False, wait_timeout=0, **options
            )
        )
        warnings = [each for each in results[-1].get("warned", []) if "has left" in each]
        return [change for each in results for change in each["changes"]], warnings

    return call


@pytest.fixture
def config(namespace):
    return lambda name, **data: {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": namespace},
        "data": {"a": "1", **data},
    }


def names(kubectl, kind="configmaps"):
    return kubectl("get", kind, "-ojsonpath={.items[*].metadata.name}").split()


def test_a_dropped_object_is_listed_by_every_run_until_it_is_pruned(converge, config, kubectl, namespace):
    converge(config("one"), config("two"))
    warning = (
        f"ConfigMap {namespace}/two has left portside_manifests, and is still in the cluster. "
        "To delete it, add -e portside_prune=true."
    )
    assert [converge(config("one"), check=check) for check in (True, False, False)] == [([], [warning])] * 3
    deletion = ([f"ConfigMap {namespace}/two deleted"], [])
    assert (converge(config("one"), check=True, **PRUNE), names(kubectl)) == (deletion, ["one", "two"])
    assert (converge(config("one"), **PRUNE), names(kubectl)) == (deletion, ["one"])
    assert converge(config("one"), **PRUNE) == ([], [])
    converge(**PRUNE)
    assert names(kubectl) == []


def test_an_object_that_moves_or_is_spelt_otherwise_has_not_left(converge, config, namespace, tmp_path):
    role = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": namespace, "namespace": "x"},
        "rules": [],
    }
    unplaced = {**config("one"), "metadata": {"name": namespace}}
    converge(config("one"), role, unplaced)
    (tmp_path / "one.yml").write_text(
        '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "one"}, "data": {"a": "1"}}'
    )
    moved = [{"src": str(tmp_path / "one.yml"), "namespace": namespace}, {**role, "metadata": {"name": namespace}}]
    assert converge(*moved, {"definition": unplaced, "namespace": "default"}, **PRUNE) == ([], [])
    assert len(converge(**PRUNE)[0]) == 3


def test_what_somebody_else_has_made_is_never_deleted(converge, config, kubectl):
    kubectl("create", "configmap", "before", "--from-literal=a=theirs")
    kubectl("create", "serviceaccount", "bare")
    account = {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": config("bare")["metadata"],
        "automountServiceAccountToken": False,
    }
    for _ in range(2):  # by the second run, we are the only writer of both
        converge(config("before"), config("replaced"), account)
    kubectl("delete", "configmap", "replaced")
    kubectl("create", "configmap", "replaced", "--from-literal=a=theirs")
    changes, warnings = converge(**PRUNE, allow_irreversible=True)
    assert (changes, [each.endswith("as it is somebody else's.") for each in warnings]) == ([], [True] * 3)
    assert (names(kubectl), names(kubectl, "serviceaccounts")) == (["before", "replaced"], ["bare"])
    assert converge(**PRUNE) == ([], [])


def test_ours_stays_ours_after_an_edit_and_so_is_what_an_earlier_release_applied(converge, config, kubectl, operate):
    operate("kube_apply", kube_apply.plan, definition=config("earlier"))
    converge(config("earlier"), config("edited"))
    kubectl("label", "configmap", "edited", "by=hand")
    converge(**PRUNE)
    assert names(kubectl) == []


def test_what_a_failed_run_has_made_is_on_record(converge, config, kubectl):
    orphan = {**config("orphan"), "metadata": {"name": "orphan", "namespace": "missing"}}
    with pytest.raises(PortsideError, match="missing"):
        converge(config("made"), orphan)
    assert len(converge()[1]) == 1
    converge(**PRUNE)
    assert names(kubectl) == []


def test_a_namespace_or_a_volume_needs_allow_irreversible_and_nothing_of_the_inventory_in_it(
    converge, namespace, kubectl
):
    own = f"{namespace}-own"
    place, claim = (
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": own}},
        {"definition": CLAIM, "namespace": own},
    )
    converge(place, claim)
    changes, warnings = converge(**PRUNE)
    assert (changes, [each.endswith("add -e portside_allow_irreversible=true.") for each in warnings]) == (
        [],
        [True, True],
    )
    changes, (warning,) = converge(claim, **PRUNE, allow_irreversible=True)
    assert (changes, warning.endswith(f"It stays, as PersistentVolumeClaim {own}/data would go with it.")) == ([], True)
    assert converge(check=True, **PRUNE, allow_irreversible=True)[0] == [
        f"PersistentVolumeClaim {own}/data deleted",
        f"Namespace {own} deleted",
    ]


def test_a_release_is_pruned_unless_it_was_installed_by_hand_or_has_a_volume(
    converge, helm, namespace, tmp_path, kubectl
):
    chart = str(charts.folder(tmp_path / "shop"))
    helm("install", "by-hand", chart, "-n", namespace)
    given = {"ours": {}, "by-hand": {}, "with-data": {"objects": [CLAIM]}}
    converge(
        *({"chart": chart, "release": name, "namespace": namespace, "values": values} for name, values in given.items())
    )
    assert [each.split()[2] for each in converge()[1]] == [f"{namespace}/{name}" for name in sorted(given)]
    changes, (warning,) = converge(**PRUNE)
    assert changes == [
        f"uninstall the release {namespace}/ours, of the chart shop-1.0.0",
        f"ConfigMap {namespace}/ours deleted",
    ]
    assert f"with it the data of PersistentVolumeClaim {namespace}/data" in warning
    assert helm("list", "-qn", namespace).split() == names(kubectl) == ["by-hand", "with-data"]


def test_objects_may_move_into_a_chart_and_out_again_and_are_not_lost(converge, config, namespace, tmp_path, kubectl):
    entry = {"chart": str(charts.folder(tmp_path / "shop")), "namespace": namespace}
    converge(config("shop"))
    assert converge(entry, **PRUNE)[1] == []
    assert f"ConfigMap {namespace}/shop would go with it" in converge(config("shop"), **PRUNE)[1][0]
    assert names(kubectl) == ["shop"]


def test_an_object_that_moves_from_a_chart_into_an_earlier_entry_stays(converge, config, namespace, tmp_path, kubectl):
    entry = {"chart": str(charts.folder(tmp_path / "shop")), "namespace": namespace}
    converge({**entry, "values": {"objects": [config("moving"), config("going")]}})
    assert f"ConfigMap {namespace}/moving deleted" not in converge(config("moving"), entry, **PRUNE)[0]
    assert names(kubectl) == ["moving", "shop"]


def test_a_definition_that_a_chart_brings_has_not_left(converge, config, namespace, tmp_path):
    group, chart = f"{namespace}.example.com", charts.folder(tmp_path / "shop")
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {"group": group, "scope": "Cluster", "names": {"kind": "Toy", "plural": "toys"}, "versions": [version]}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"toys.{group}"},
        "spec": spec,
    }
    charts.write(chart / "crds/toy.yaml", json.dumps(definition))
    converge(definition, config("shop"))
    for check in (True, False, False):
        changes, warnings = converge(
            {"chart": str(chart), "namespace": namespace}, check=check, **PRUNE, allow_irreversible=True
        )
        assert ([each for each in changes if "deleted" in each], warnings) == ([], [])
