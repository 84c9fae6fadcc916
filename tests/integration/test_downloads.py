"""Our own requests, against squid."""

import socket
import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.proxy import request, web
from ansible_collections.portside.k8s.plugins.module_utils._host.system import commands
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import proxy_files
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from tests.support.playbooks import eventually
from tests.support.servers import FORBIDDEN_SITE, free_port


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(web, "FIRST_PAUSE_SECONDS", 0)


def fetch(url, limit=1000, **options):
    return web.fetch(url, ProxySettings().updated(options), limit)


def assert_logged(squid, *expected):
    def check():
        assert set(expected) <= set(squid.requests())

    eventually(check, 5)


def test_http_and_https_go_through_their_own_proxies(squid, site):
    site.pages["/file"] = b"content"
    assert fetch(f"{site.http}/file", **squid.options) == fetch(f"{site.https}/file", **squid.options) == b"content"
    assert_logged(
        squid,
        ("200", f"{site.http}/file", squid.ports[0]),
        ("200", site.https.removeprefix("https://"), squid.ports[1]),
    )
    assert not [headers for headers in site.seen if "Proxy-Authorization" in headers]


@pytest.mark.parametrize(
    ("no_proxy", "direct"),
    [("127.0.0.0/8", True), ("127.0.0.0-127.0.0.9", True), ("127.0.0.1", True), ("*", True), ("127.0.1.0/24", False)],
)
def test_no_proxy_takes_cidrs_and_ranges(squid, site, no_proxy, direct):
    site.pages["/file"] = b"content"
    assert fetch(f"{site.by_address}/file", no_proxy=no_proxy, **squid.options) == b"content"
    assert ("Via" not in site.seen[0]) == direct


def test_credentials_inside_the_url_authenticate(squid, site):
    site.pages["/file"] = b"content"
    assert fetch(f"{site.https}/file", https_proxy=f"http://CORP%5Csvc:a%40b@127.0.0.1:{squid.ports[0]}") == b"content"


@pytest.mark.parametrize("user", ["svc", "CORP\\svc", "odd"])
def test_a_shell_and_curl_authenticate_with_proxy_env(squid, site, tmp_path, user):
    site.pages["/file"] = b"content"
    options = {**squid.options, "proxy_username": user, "proxy_password": squid.accounts[user]}
    (tmp_path / "proxy.env").write_text(proxy_files.environment_file(ProxySettings().updated(options).environment()))
    script = f"set -a; . {tmp_path}/proxy.env; curl -fsS {site.http}/file"
    assert subprocess.check_output(["sh", "-c", script]) == fetch(f"{site.http}/file", **options) == b"content"


def test_the_environment_is_neither_read_nor_passed_on(site, monkeypatch):
    for name in ("http_proxy", "HTTPS_PROXY", "ALL_PROXY", "Ftp_Proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    site.pages["/file"] = b"content"
    assert fetch(f"{site.by_address}/file") == b"content"
    assert "127.0.0.1:9" not in commands.run("env").stdout


def test_each_redirect_chooses_its_proxy_anew_and_gets_no_credentials(squid, site):
    site.pages.update({"/old": (302, {"Location": f"{site.by_address}/new"}, b""), "/new": b"content"})
    url = site.http.replace("://", "://user:secret@")
    assert fetch(f"{url}/old", no_proxy="127.0.0.1", **squid.options) == b"content"
    assert [("Via" in headers, "Authorization" in headers) for headers in site.seen] == [(True, True), (False, False)]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_wrong_password_is_named_and_tried_once(squid, site, scheme):
    before = len(squid.requests())
    with pytest.raises(PortsideError, match=r'127\.0\.0\.1.*407.*"svc".*proxy_password') as caught:
        fetch(f"{getattr(site, scheme)}/file", **{**squid.options, "proxy_password": "wr0ng"})
    assert "wr0ng" not in str(caught.value)

    def once():
        assert [status for status, _, _ in squid.requests()[before:]].count("407") == 1

    eventually(once, 5)


def test_an_unreachable_proxy_is_named(site):
    proxy = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(PortsideError, match=f"{proxy}.*unreachable: Connection refused"):
        fetch(f"{site.https}/file", https_proxy=proxy)


def test_a_proxy_that_never_answers_is_named(site, monkeypatch):
    monkeypatch.setattr(request, "CONNECT_SECONDS", 0.2)
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(PortsideError, match=r"the proxy.*timed out"):
        fetch(f"{site.https}/file", https_proxy=f"127.0.0.1:{mute.getsockname()[1]}")


def test_a_forbidden_host_is_named_but_does_not_condemn_the_proxy(squid):
    with pytest.raises(PortsideError, match=f"403 Forbidden for {FORBIDDEN_SITE}:443") as caught:
        fetch(f"https://{FORBIDDEN_SITE}/", **squid.options)
    assert not caught.value.of_proxy


def test_an_unknown_ca_is_named_and_ca_certificates_makes_it_known(squid, site, ca, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    site.pages["/file"] = b"content"
    with pytest.raises(PortsideError, match=f"/file .*:{squid.ports[1]}.*certificate is not trusted .unknown CA"):
        fetch(f"{site.https}/file", **squid.options)
    assert fetch(f"{site.https}/file", ca_certificates=ca.read_text(), **squid.options) == b"content"


def test_what_is_transient_is_retried_and_a_cut_transfer_leaves_nothing_behind(squid, site):
    cut = (200, {"Content-Length": 900}, b"x" * 600)
    site.pages["/file"] = [(503, {}, b""), (429, {}, b""), cut, b"content"]
    assert fetch(f"{site.https}/file", **squid.options) == b"content"


@pytest.mark.parametrize(("status", "attempts"), [(401, 1), (403, 1), (404, 1), (500, 4)])
def test_retries_end(site, status, attempts):
    site.pages["/file"] = (status, {}, b"")
    with pytest.raises(PortsideError, match=str(status)):
        fetch(f"{site.by_address}/file")
    assert len(site.seen) == attempts


def test_the_longest_prefix_chooses_the_mirror_and_its_password_stays_with_it(squid, site):
    site.pages.update({"/long/file": (302, {"Location": "/moved"}, b""), "/file": b"content"})
    site.pages["/moved"] = (307, {"Location": f"{site.http}/file"}, b"")
    mirror = {"url": f"{site.by_address}/long", "username": "u", "password": "p/@"}
    mirrors = {"https://dl.example.com": f"{site.by_address}/short", "https://dl.example.com/a/": mirror}
    options = {**squid.options, "download_mirrors": mirrors, "no_proxy": "127.0.0.1"}
    assert fetch("https://dl.example.com/a/file", **options) == b"content"
    assert [(headers["Authorization"], "Via" in headers) for headers in site.seen] == [
        *[("Basic dTpwL0A=", False)] * 2,
        (None, True),
    ]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, {}, b""), "404"),
        ((200, {"Content-Length": 100}, b"short"), "ended 95 bytes early"),
        (b"\n<!DOCTYPE html>Log in", "interception page"),
        (b"x" * 1001, "larger than"),
        ((302, {"Location": "/file"}, b""), "more than 10 redirects"),
        ((302, {"Location": "http://127.0.0.1:9/"}, b""), "not HTTPS"),
    ],
    ids=["missing", "cut", "page", "large", "loop", "downgrade"],
)
def test_a_bad_answer_is_an_error(squid, site, page, message):
    site.pages["/file"] = page
    with pytest.raises(PortsideError, match=message):
        fetch(f"{site.https}/file", **squid.options)


def test_errors_show_neither_the_credentials_nor_the_query_of_a_url(site):
    with pytest.raises(PortsideError) as caught:
        fetch(site.by_address.replace("://", "://user:secret@") + "/app@1?signature=secret")
    assert str(caught.value) == f"{site.by_address}/app@1 (direct, with no http_proxy): 404 Not Found."
