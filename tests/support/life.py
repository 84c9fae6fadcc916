"""Witnesses for a cluster whose nodes come, go and change."""

import base64
import json
import ssl
import tempfile
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import yaml

from tests.lab import layout
from tests.lab.host import Host
from tests.support.cluster import KUBECONFIG, flag_values, kubectl, labctl, on, run

VIP = "10.99.0.100"


@contextmanager
def polling(*urls, tls=None):
    """Ten times a second, on a new connection. `gap` is then the longest time in which none of the URLs answered."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    answered, done, found = [time.monotonic()], threading.Event(), SimpleNamespace()

    def ask(url):
        with suppress(OSError), opener.open(url, timeout=3):
            answered.append(time.monotonic())

    def poll():
        # Each request has a thread, so that one which hangs does not hide the server's return.
        while not done.wait(0.1 * len(urls)):
            for url in urls:
                threading.Thread(target=ask, args=(url,), daemon=True).start()

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield found
    finally:
        done.set()
        thread.join()
        found.gap = max(later - earlier for earlier, later in pairwise(sorted([*answered, time.monotonic()])))


def polling_the_api():
    """A read that needs etcd, through the floating address, with the server's certificate checked."""
    config = yaml.safe_load(KUBECONFIG.read_text())
    user, authority = config["users"][0]["user"], config["clusters"][0]["cluster"]["certificate-authority-data"]
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.load_verify_locations(cadata=base64.b64decode(authority).decode())
    with tempfile.NamedTemporaryFile() as pair:
        Path(pair.name).write_bytes(
            b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key"))
        )
        tls.load_cert_chain(pair.name)
    return polling(f"https://{VIP}:6443/api/v1/namespaces/default", tls=tls)


def running(prefix=""):
    groups = json.loads(layout.INVENTORY.read_text())["all"]["children"]
    return [host for group in groups.values() for host in group["hosts"] if host.startswith(prefix)]


def holders(hosts):
    return [host for host in hosts if f" {VIP}/" in on(host, "ip -o address")]


def nodes():
    """Each node's name, with whether it is Ready."""
    return {
        node["metadata"]["name"]: any(
            each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"]
        )
        for node in json.loads(kubectl("get", "nodes", "-ojson"))["items"]
    }


def etcdctl(host, words):
    folder = "/etc/kubernetes/pki/etcd"
    login = f"--cacert={folder}/ca.crt --cert={folder}/peer.crt --key={folder}/peer.key"
    return on(host, f"nsenter --mount --target $(pgrep -x etcd) /usr/bin/etcdctl {login} {words}")


def revision():
    return json.loads(kubectl("get", "--raw=/api/v1/namespaces/default/configmaps"))["metadata"]["resourceVersion"]


def assert_watchers_start_again(seen):
    """Whoever has watched up to that revision is told to list everything again, and so misses nothing."""
    watch = f"/api/v1/namespaces/default/configmaps?watch=true&timeoutSeconds=2&resourceVersion={seen}"
    assert "too old resource version" in kubectl("get", f"--raw={watch}")


def members(host):
    """The voting members of etcd."""
    listed = json.loads(etcdctl(host, "member list -w json"))["members"]
    return sorted(member.get("name", "") for member in listed if not member.get("isLearner"))


def flag_on(host, name, program="kube-apiserver"):
    words = on(host, f"cat /proc/$(pgrep -x {program[:15]})/cmdline").split("\0")
    return flag_values(words, name)


def processes(hosts):
    return {
        host: on(host, "pgrep -l -x 'containerd|kubelet|etcd|kube-apiserver|kube-proxy|keepalived|traefik'")
        for host in hosts
    }


def kill_module(host, once_it_runs):
    """As soon as a command line has these words, end it and the module that runs it."""
    script = f"""
        for child in $(pgrep -f '[{once_it_runs[0]}]{once_it_runs[1:]}'); do
            kill -9 $(ps -o ppid= -p $child) $child; echo killed
        done
    """
    return bool(on(host, script))


def ensure_removed(host):
    """Take the host out of the cluster and out of the lab, if it is there."""
    if host in running():
        run("playbooks/remove_node.yml", remove_nodes=host, confirm=True).succeeded()
        labctl("remove", host)


def replace_with_blank(*hosts):
    for host in hosts:
        labctl("remove", host)
    labctl("up", *hosts)


@contextmanager
def restarting(*hosts):
    """Start each of these containers again once it has shut down, as a container cannot reboot. Yields their order."""
    done, order = threading.Event(), []

    def watch():
        while not done.wait(1):
            for host in (host for host in hosts if not Host(host).running):
                order.append(host)
                labctl("start", host)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield order
    finally:
        done.set()
        thread.join()


def report(capsys, text):
    with capsys.disabled():
        print(f"\nMEASURED: {text}")
