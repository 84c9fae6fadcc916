"""A new key for Secrets on three control planes."""

import json
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager

from tests.support.backups import BACKUP
from tests.support.cluster import KUBECONFIG, fingerprints, holders_of, kubectl, on, run, site
from tests.support.hardening import CIS, server, stored_secret
from tests.support.life import polling_the_api, report

PLANES = ["cp1", "cp2", "cp3"]
FILE = "/etc/kubernetes/pki/portside-encryption.json"


def rotate(*arguments, **settings):
    return run("playbooks/rotate_key.yml", *arguments, **CIS, **settings)


def keys(host):
    return json.loads(on(host, f"cat {FILE}"))["resources"][0]["providers"][0]["secretbox"]["keys"]


def names():
    return [" ".join(key["name"] for key in keys(host)) for host in PLANES]


def is_changing(host):
    return bool(on(host, "find /var/lib/portside -name '*-change.json'"))


def has_settled_with(host, *wanted):
    return [key["name"] for key in keys(host)] == list(wanted) and not is_changing(host)


def kill_modules():
    """End each module that holds a node's lock."""
    holders = "find /proc/[0-9]*/fd -lname /run/portside.lock 2>/dev/null | cut -d/ -f3"
    for host in PLANES:
        on(host, f"{holders} | xargs -r kill -9 || true")


@contextmanager
def reading_secrets():
    """Have each server write a Secret and each read it and an old one from etcd. Yields how the reads have ended."""
    done, outcomes = threading.Event(), Counter()

    def ask(host, *words):
        words = ("kubectl", f"--kubeconfig={KUBECONFIG}", "--request-timeout=5s", server(host), *words)
        return subprocess.run(words, capture_output=True, text=True, check=False)

    def poll():
        while not done.wait(0.5):
            for writer in PLANES:
                ask(writer, "annotate", "--overwrite", "secret/busy", f"reads={outcomes.total()}")
                for reader in PLANES:
                    answer = ask(reader, "get", "secrets", "old", "busy", "-ojsonpath={..data.key}")
                    # A server that is restarting is away, or not ready. One that lacks a key answers with an error.
                    is_unreadable = "InternalError" in answer.stderr or "StorageReadError" in answer.stderr
                    outcomes[answer.stderr if is_unreadable else "read" if not answer.returncode else "away"] += 1
                    assert answer.returncode or answer.stdout == "dmFsdWU= dmFsdWU="

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield outcomes
    finally:
        was_polling = thread.is_alive()
        done.set()
        thread.join()
    assert was_polling


def test_it_needs_every_control_plane_and_a_dry_run_changes_nothing():
    kubectl("create", "secret", "generic", "busy", "--from-literal=key=value")
    run("playbooks/backup.yml", snapshot=str(BACKUP), **CIS).succeeded()
    before = fingerprints(PLANES)
    rotate("--limit", "cp1,cp2").failed_with("this run needs cp3")
    assert "store every Secret again" in rotate("--check", "--diff").succeeded().text
    assert fingerprints(PLANES) == before


def test_it_is_killed_in_and_after_each_stage_and_every_secret_stays_readable(capsys):
    (old,) = keys("cp1")
    moments = [
        lambda: names()[1] == "key1 key2",  # as the second server restarts
        lambda: has_settled_with("cp3", "key1", "key2"),
        lambda: "key2 key1" in names(),
        lambda: names() == ["key2 key1"] * 3 and not any(map(is_changing, PLANES)),
        lambda: ":key2:" in stored_secret("cp1", "old"),
        lambda: names().count("key2") == 2,
    ]
    outputs = []
    with reading_secrets() as outcomes, polling_the_api() as client:
        for number, moment in enumerate(moments):
            outputs.append(rotate("-vvv", kill_when=moment).output)
            kill_modules()
            if number == 3:
                assert "rotation of the key of Secrets is unfinished" in site(**CIS).succeeded().text
        outputs.append(rotate("-vvv", "--diff").succeeded().output)
    report(capsys, f"a rotation: {dict(outcomes)}, and the API's longest gap is {client.gap:.1f} s")
    assert set(outcomes) <= {"read", "away"}
    assert outcomes["read"] > outcomes["away"]

    (new,) = keys("cp1")
    assert (new["name"], [keys(host) for host in PLANES]) == ("key2", [[new]] * 3)
    for host in PLANES:
        assert on(host, "grep -ac k8s:enc:secretbox:v1:key1: /var/lib/etcd/member/snap/db || true") == "0\n"
        assert holders_of(host, old["secret"]) == {}
        assert set(holders_of(host, new["secret"]).values()) == {"600"}
        assert kubectl("get", "secret", "old", "-ojsonpath={.data.key}", server(host)) == "dmFsdWU="
    assert [key["name"] for key in (old, new) if key["secret"] in "".join(outputs)] == []
    again = site(**CIS).succeeded()
    assert set(again.changed.values()) == {0}
    assert "unfinished" not in again.text
