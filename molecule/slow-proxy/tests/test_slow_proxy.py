"""A build with default time-outs, through a proxy that passes 1 MB/s, holds each file 35 s and cuts at 30 MB."""

import re
from pathlib import Path

from tests.support import playbooks, slow_proxy
from tests.support.cluster import assert_ingress_answers, on, site
from tests.support.life import report


def test_the_cluster_is_built_and_what_was_cut_is_resumed(capsys, monkeypatch):
    monkeypatch.setattr(playbooks, "DEADLINE", 3600)
    on("gateway", "cat >/root/slow_proxy.py", stdin=Path(slow_proxy.__file__).read_text())
    on(
        "gateway",
        "systemd-run --unit=slow python3 /root/slow_proxy.py 3131 /etc/nginx/upstream.crt /etc/nginx/upstream.key",
    )
    playbooks.eventually(lambda: on("gateway", "ss -Hltn | grep :3131"))
    report(capsys, f"the build takes {site().succeeded().seconds:.0f} s")
    assert_ingress_answers("cp1")
    log = on("gateway", "journalctl --unit=slow --output=cat")
    assert re.findall(r'/kubeadm HTTP/1.1" ([0-9]+)', log)[:2] == ["200", "206"]
    assert re.search(r'/blobs/\S+ HTTP/1.1" 206', log)
