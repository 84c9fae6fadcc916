"""What a run would take from a node is named first. On cp1, w1 and w2 at 1.33.4, which are left as they were."""

import json
from contextlib import contextmanager

import pytest
import yaml

from tests.support.cluster import fingerprints, kubectl, modules, on, run, site
from tests.support.life import nodes
from tests.support.playbooks import eventually

HOSTS = ["cp1", "w1", "w2"]
KUBELET = "/var/lib/kubelet/config.yaml"
SCHEDULER = "/etc/kubernetes/manifests/kube-scheduler.yaml"


def upgrade(*arguments, **settings):
    return run("playbooks/upgrade.yml", *arguments, kubernetes_version="1.34.3", **settings)


def running_max_pods(host):
    return json.loads(kubectl("get", f"--raw=/api/v1/nodes/{host}/proxy/configz"))["kubeletconfig"]["maxPods"]


def cordoned():
    return kubectl("get", "nodes", "--field-selector=spec.unschedulable=true", "-oname")


def await_scheduler(has_variable):
    def check():
        environment = on("cp1", "cat /proc/$(pgrep -x kube-scheduler || echo none)/environ")
        assert ("BY_HAND=" in environment) == has_variable

    eventually(check, 120)


@contextmanager
def edited(host, path, change):
    """The new file arrives whole, under a name that the kubelet skips until then."""
    folder, _, name = path.rpartition("/")
    write = f"cp -p {path} {folder}/.{name}; cat >{folder}/.{name}; mv {folder}/.{name} {path}"
    original = on(host, f"cat {path}")
    document = yaml.safe_load(original)
    change(document)
    on(host, write, stdin=yaml.safe_dump(document))
    try:
        yield
    finally:
        on(host, write, stdin=original)


@pytest.fixture
def pods():
    """On w2: a bare pod and a Deployment's pod, each with an emptyDir."""

    def spec(volume):
        mounts = [{"name": volume, "mountPath": "/data"}]
        container = {"name": "main", "image": "busybox:latest", "command": ["sleep", "inf"], "volumeMounts": mounts}
        volumes = [{"name": volume, "emptyDir": {}}]
        return {"nodeName": "w2", "terminationGracePeriodSeconds": 1, "containers": [container], "volumes": volumes}

    labels = {"app": "cached"}
    bare = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "lonely"}, "spec": spec("notes")}
    template = {"metadata": {"labels": labels}, "spec": spec("cache")}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "cached"}}
    deployment["spec"] = {"selector": {"matchLabels": labels}, "template": template}
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": [bare, deployment]})
    kubectl("create", "-f-", stdin=listed)
    try:
        yield eventually(lambda: kubectl("get", "pods", "-lapp=cached", "-ojsonpath={.items[0].metadata.name}"))
    finally:
        kubectl("delete", "--cascade=foreground", "-f-", stdin=listed)


def times_said(done, words):
    """How often a run says this while it works, and how often in its summary."""
    during, _, summary = done.text.rpartition(": Summary]")
    return during.count(words), summary.count(words)


def test_the_dry_runs_name_bare_pods_and_lost_volumes_and_find_no_edit(pods):
    cache = f"Pod default/{pods} on w2 loses the data in its emptyDir volume cache."
    before = fingerprints(HOSTS)

    dry = upgrade("--check").succeeded()
    assert times_said(dry, "Pod default/lonely stays on w2") == (1, 1)
    assert times_said(dry, cache) == (1, 1)
    assert "emptyDir volume notes" not in dry.text
    assert "the upgrade would drop" not in dry.text

    dry = run("playbooks/remove_node.yml", "--check", remove_nodes="w2", confirm=True).succeeded()
    assert times_said(dry, "Pod default/lonely on w2 is deleted") == (1, 1)
    assert times_said(dry, "Pod default/lonely on w2 loses the data in its emptyDir volume notes.") == (1, 1)
    assert times_said(dry, cache) == (1, 1)

    assert (fingerprints(HOSTS), cordoned(), sorted(nodes())) == (before, "", HOSTS)


def test_edits_by_hand_stop_the_upgrade_before_any_node_fetches():
    def of_scheduler(pod):
        container = pod["spec"]["containers"][0]
        container.setdefault("env", []).append({"name": "BY_HAND", "value": "not-for-the-log"})
        container["volumeMounts"].append({"name": "extra", "mountPath": "/extra", "readOnly": True})
        container["resources"]["requests"]["cpu"] = "110m"
        pod["spec"]["volumes"].append({"name": "extra", "hostPath": {"path": "/usr/share"}})

    named = (
        "kube-scheduler.yaml on cp1 has an edit by hand (the variable BY_HAND)",
        "portside_cluster_config.scheduler.extraEnvs",
        "(the volume extra)",
        "portside_cluster_config.scheduler.extraVolumes",
        "(resources.requests.cpu)",
        "podsPerCore is 50 on w1",
        "portside_kubelet_config",
    )
    with (
        edited("cp1", SCHEDULER, of_scheduler),
        edited("w1", KUBELET, lambda fields: fields.update(podsPerCore=50)),
    ):
        await_scheduler(has_variable=True)
        before = fingerprints(HOSTS)
        refused = upgrade()
        after = fingerprints(HOSTS)
        warned = upgrade("--check", on_override="warn")
    await_scheduler(has_variable=False)

    refused.failed_with(*named, "portside_on_override: warn")
    # The fingerprint has the staged downloads, also those of w2, which has no edit.
    assert (after, cordoned()) == (before, "")
    warned.succeeded()
    assert [phrase for phrase in named if phrase not in warned.text] == []
    assert "not-for-the-log" not in refused.output + warned.output


def test_site_names_the_fields_of_the_module_that_it_removes():
    hosts = ("cp1", "w2")
    try:
        for host in hosts:
            (result,) = modules(host, ("kubelet_config", {"config": {"maxPods": 123}}))
            assert result.get("restarted"), result
        dry = site("--check")
        kept = [running_max_pods(host) for host in hosts]
    finally:
        done = site()

    assert kept == [123, 123]
    for each in (dry.succeeded(), done.succeeded()):
        counts = [times_said(each, f"The kubelet's maxPods on {host} is removed") for host in HOSTS]
        assert counts == [(1, 1), (0, 0), (1, 1)], each.output[-6000:]
        assert "disagree on maxPods" not in each.text
    assert [running_max_pods(host) for host in HOSTS] == [110] * 3
