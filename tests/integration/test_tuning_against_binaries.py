"""A rule that says that a program does not start is held against that program."""

import re
import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.control_plane import flag_check
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.control_plane import components, flags
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm.tuning_rules import FAILS, RULES
from tests.lab.layout import VENV_BIN
from tests.support import servers
from tests.support.tuning import CASES, program_of, settings_of

PROGRAMS = {"apiserver": components.APISERVER, "manager": components.CONTROLLER_MANAGER}
# The programs find these out only after they listen, which is where the node's check ends. Each with their words.
LATE = {
    "=EventRateLimit": "EventRateLimit.*limits: Invalid value",
    "=ImagePolicyWebhook": "ImagePolicyWebhook.*no config specified",
    "tls-cipher-suites=*-*": "Cipher suite .* not supported",
    "tls-cipher-suites": "missing an HTTP/2-required",
    "renew-deadline": "leaseDuration must be greater than renewDeadline",
    "retry-period": "renewDeadline must be greater than retryPeriod",
    "node-cidr-mask-size": "usage of --node-cidr-mask-size-ipv4 and --node-cidr-mask-size-ipv6 is not allowed",
    "=http://": "URL scheme must be https",
    "=HS": "unsupported signing alg",
    "tls-min-version": "unknown tls version",
}


def cases(*programs):
    return [
        pytest.param(rule, broken, fix, id=rule.name)
        for rule, (_, broken, _, fix) in zip(RULES, CASES, strict=True)
        if program_of(rule) in programs and (rule.is_refused or getattr(rule, "effect", "") == FAILS)
    ]


@pytest.fixture
def usual(ca, kubeconfig):
    """The flags that each program needs to start on loopback."""
    key, own = ca.with_suffix(".key"), {"bind-address": "127.0.0.1", "secure-port": servers.free_port()}
    return {
        components.APISERVER: {
            "etcd-servers": servers.etcd_of(kubeconfig),
            "etcd-prefix": "/tuning",
            **own,
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "service-account-issuer": "test",
            "service-account-key-file": ca,
            "service-account-signing-key-file": key,
            "tls-cert-file": ca,
            "tls-private-key-file": key,
        },
        components.CONTROLLER_MANAGER: {
            "kubeconfig": kubeconfig,
            "controllers": "nodeipam",
            **own,
            "allocate-node-cidrs": True,
            "cluster-cidr": "10.244.0.0/16",
        },
    }


@pytest.mark.parametrize(("rule", "broken", "fix"), cases(*PROGRAMS))
def test_a_program_refuses_what_breaks_a_rule_and_the_nodes_check_takes_its_fix(usual, rule, broken, fix):
    component = PROGRAMS[program_of(rule)]
    program = str((VENV_BIN / "kubeadm").resolve().parent / component.program)

    def with_usual(*changes):
        given = settings_of(rule, *changes)[component.args_option]
        return flags.normalise({**{name: str(value) for name, value in usual[component].items()}, **given})

    flag_check.ask(component, with_usual(broken, fix), program)
    if words := next((words for name, words in LATE.items() if name in rule.name), None):
        arguments = [f"--{name}={value}" for name, listed in with_usual(broken).items() for value in listed]
        done = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=60)
        assert (bool(done.returncode), bool(re.search(words, done.stderr))) == (True, True), done.stderr[-1500:]
    else:
        with pytest.raises(PortsideError, match="refuses its flags"):
            flag_check.ask(component, with_usual(broken), program)


@pytest.mark.parametrize(("rule", "broken", "fix"), cases("etcd"))
def test_etcd_refuses_what_breaks_a_rule_and_takes_its_fix(tmp_path, rule, broken, fix):
    def is_taken(given):
        """Whether it starts to serve."""
        client, peer = (f"http://127.0.0.1:{servers.free_port()}" for _ in range(2))
        own = (f"--data-dir={tmp_path}/{client[-5:]}", f"--listen-peer-urls={peer}", "--unsafe-no-fsync")
        own += (f"--listen-client-urls={client}", f"--advertise-client-urls={client}")
        arguments = [f"--{name}={value}" for name, value in given["etcd_args"].items()]
        with subprocess.Popen(["etcd", *own, *arguments], stderr=subprocess.PIPE, text=True) as child:
            is_serving = any("now serving peer/client/metrics" in line for line in child.stderr)
            child.kill()
        return is_serving

    assert is_taken(settings_of(rule, broken, fix))
    assert not is_taken(settings_of(rule, broken))


@pytest.mark.parametrize("component", components.PROXIED, ids=lambda each: each.name)
def test_some_of_a_pods_flags_are_parsed_and_the_others_are_not_missed(component):
    program = str((VENV_BIN / "kubeadm").resolve().parent / component.program)
    flag_check.ask(component, {"v": ["2"]}, program, are_all=False)
    with pytest.raises(PortsideError, match="unknown flag: --insecure-port"):
        flag_check.ask(component, {"insecure-port": ["0"]}, program, are_all=False)
