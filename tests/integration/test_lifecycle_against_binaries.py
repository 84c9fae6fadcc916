"""The table of what came and went, judged by the programs themselves."""

import json
import re
import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.releases import flag_table, version_facts
from ansible_collections.portside.k8s.plugins.module_utils._model.releases.version_facts import (
    API,
    KUBELET,
    MANAGER,
    SCHEDULER,
)
from tests.lab import layout, programs

MINOR = int(layout.KUBERNETES.split(".")[1])
# These came after the version under test, and went again.
SHORT_LIVED = {"GangScheduling", "WorkloadAwarePreemption"}


def said(program, *arguments, text=""):
    command = [programs.CONDA / "bin" / program, *arguments]
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=False, timeout=30)
    return done.stdout + done.stderr


def claims(scope):
    """Each name, and whether the table says that this version has it."""
    return {
        name: (fact.minor > MINOR) == isinstance(fact, version_facts.Gone)
        for (where, name), fact in version_facts.BY_NAME.items()
        if where == scope and name not in SHORT_LIVED
    }


@pytest.fixture(scope="module")
def gates(kubeconfig):
    """The help leaves out the gates that are stable or deprecated, but the metrics have all."""
    metrics = said("kubectl", f"--kubeconfig={kubeconfig}", "get", "--raw=/metrics")
    return set(re.findall(r'kubernetes_feature_enabled{name="(\w+)"', metrics))


@pytest.mark.parametrize("program", [API, MANAGER, SCHEDULER, KUBELET])
def test_flags(program):
    # The help leaves out deprecated flags. The last flag keeps the program from starting.
    listed = said(program, "--help")

    def has(name):
        return f" --{name} " in listed or f"unknown flag: --{name}" not in said(program, f"--{name}=1", "--zzz")

    assert {name: has(name) for name in claims(program)} == claims(program)


@pytest.mark.parametrize("program", [API, MANAGER, SCHEDULER])
def test_no_flag_of_the_program_is_taken_for_a_slip(program):
    listed = re.findall(r"(?m)^ {2,6}(?:-\w, )?--([a-z0-9-]+)", said(program, "--help"))
    assert len(listed) > 40
    assert set(listed) <= set(flag_table.FLAGS[program])


@pytest.mark.parametrize("program", [API, MANAGER, SCHEDULER])
def test_each_flag_has_the_type_that_the_help_gives(program):
    marks = {"": "boolean", "duration": "duration"} | dict.fromkeys(
        ("int", "int32", "int64", "uint", "uint32"), "integer"
    )
    typed = re.findall(r"(?m)^ {2,6}(?:-\w, )?--([a-z0-9-]+)(\S*(?: \S+)?)(?:  |$)", said(program, "--help"))
    assert len(typed) > 40
    assert {name: marks.get(kind.strip(), "text") for name, kind in typed}.items() <= flag_table.FLAGS[program].items()


def test_admission_plugins():
    known = re.findall(r"\w+", re.search("--enable-admission-plugins strings.*", said(API, "--help"))[0])
    assert {name: name in known for name in claims(version_facts.PLUGINS)} == claims(version_facts.PLUGINS)


def test_removed_gates(gates):
    assert {name: name in gates for name in claims(version_facts.GATES)} == claims(version_facts.GATES)


def test_locked_gates(gates):
    present = {name: lock for name, lock in version_facts.LOCKED.items() if name in gates}
    opposite = ",".join(f"{name}={not value}" for name, (_, value) in present.items())
    refused = re.findall(r"cannot set feature gate (\w+)", said(API, f"--feature-gates={opposite}", "--version"))
    assert refused
    assert set(refused) == {name for name, (since, _) in present.items() if since <= MINOR}


def test_kubeadms_gates():
    known = re.findall(r"(\w+)=true\|false", said("kubeadm", "init", "--help"))
    assert {name: name in known for name in claims(version_facts.KUBEADM_GATES)} == claims(version_facts.KUBEADM_GATES)


@pytest.mark.parametrize(
    ("kind", "api"),
    [
        ("ClusterConfiguration", "kubeadm.k8s.io/v1beta4"),
        ("KubeletConfiguration", "kubelet.config.k8s.io/v1beta1"),
        ("KubeProxyConfiguration", "kubeproxy.config.k8s.io/v1alpha1"),
    ],
)
def test_fields(kind, api):
    cluster = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kubernetesVersion": layout.KUBERNETES}
    documents = {"ClusterConfiguration": cluster}
    for path in claims(kind):
        *parents, name = path.split(".")
        body = documents.setdefault(kind, {"apiVersion": api})
        for parent in parents:
            body = body.setdefault(parent, {})
        body[name] = None
    text = "\n---\n".join(json.dumps({**body, "kind": name}) for name, body in documents.items())
    unknown = re.findall(
        r'unknown field "(.*?)"', said("kubeadm", "config", "validate", "--config=/dev/stdin", text=text)
    )
    assert {path: path not in unknown for path in claims(kind)} == claims(kind)
