"""Downloads through a proxy that holds files back and cuts connections."""

import hashlib
import random
import threading
from types import SimpleNamespace

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.proxy import request, web
from ansible_collections.portside.k8s.plugins.module_utils._host.releases import staging
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands, state, timeouts
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._model.releases.versions import Download
from tests.support.slow_proxy import SlowProxy

CONTENT = random.Random(0).randbytes(10**6)
DIGEST = hashlib.sha256(CONTENT).hexdigest()


def with_ranges(headers):
    if not headers["Range"]:
        return CONTENT
    start = int(headers["Range"].removeprefix("bytes=").removesuffix("-"))
    if start >= len(CONTENT):
        return 416, {}, b""
    return 206, {"Content-Range": f"bytes {start}-{len(CONTENT) - 1}/{len(CONTENT)}"}, CONTENT[start:]


@pytest.fixture
def line(site, tmp_path, monkeypatch):
    monkeypatch.setattr(web, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(state, "FOLDER", tmp_path / "state")
    monkeypatch.setattr(staging, "FOLDER", tmp_path / "state/staged")
    site.pages["/runc"] = with_ranges
    url = site.https.replace("downloads.example.com", "127.0.0.1") + "/runc"
    download = Download("runc", "1.4.3", url, f"{url}.sha256", str(tmp_path))
    with SlowProxy(("127.0.0.1", 0), tmp_path / "site.crt", tmp_path / "site.key", 0, 10**9, 150_000) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        settings = ProxySettings().updated({"https_proxy": f"http://localhost:{proxy.server_port}"})

        def stage():
            staging.stage(download, DIGEST, {}, settings)
            return staging.find(download, {}).read_bytes()

        yield SimpleNamespace(proxy=proxy, stage=stage)
        proxy.shutdown()


def test_a_file_that_is_cut_six_times_arrives_and_no_byte_comes_twice(line):
    assert line.stage() == CONTENT
    assert [part for _, part in line.proxy.log] == [None, *(f"bytes={n * 150_000}-" for n in range(1, 7))]


def test_the_next_run_goes_on_from_a_part_and_keeps_what_is_complete(line, site):
    site.pages["/runc"] = [CONTENT, (403, {}, b""), *[with_ranges] * 6]
    with pytest.raises(PortsideError, match="403"):
        line.stage()
    assert line.stage() == line.stage() == CONTENT
    assert [part for _, part in line.proxy.log][1:3] == ["bytes=150000-"] * 2
    assert len(line.proxy.log) == 8


@pytest.mark.parametrize("left", [b"x" * 1000, CONTENT + b"x"], ids=["wrong", "too long"])
def test_a_damaged_part_is_fetched_again(line, left):
    staging.FOLDER.mkdir(parents=True)
    (staging.FOLDER / f".runc_1.4.3_{DIGEST}").write_bytes(left)
    assert line.stage() == CONTENT


def test_a_site_that_sends_no_part_ends_the_tries_and_is_named(line, site):
    site.pages["/runc"] = CONTENT
    with pytest.raises(PortsideError, match="have the proxy pass Range headers"):
        line.stage()
    assert len(line.proxy.log) == 4


def test_the_scale_lengthens_the_wait_for_a_file_that_is_held_back(line, monkeypatch):
    monkeypatch.setattr(request, "ANSWER_SECONDS", 0.2)
    line.proxy.hold, line.proxy.cut = 1, 10**9
    with pytest.raises(PortsideError, match="timed out"):
        line.stage()
    monkeypatch.setenv(timeouts.VARIABLE, "50")
    assert line.stage() == CONTENT


def test_the_scale_lengthens_a_command_and_a_wait_and_shows_in_their_messages(monkeypatch):
    monkeypatch.setenv(timeouts.VARIABLE, "50")
    assert commands.run("sleep", "0.5", timeout=0.1).ok
    with pytest.raises(PortsideError, match="Not up after 1 s: down"):
        commands.wait_or_fail(lambda: "down", 0.02, "Not up")
