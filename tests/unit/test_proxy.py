from contextlib import suppress
from dataclasses import asdict
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base import masking
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import proxy, proxy_files
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._ops.proxy import node_proxy

STORED = ProxySettings().updated(
    {
        "http_proxy": "http://a:1",
        "https_proxy": "http://b:2",
        "proxy_username": "svc",
        "proxy_password": "old",
        "no_proxy": "mine",
        "cluster_no_proxy": ".svc",
    }
)


def urls(settings):
    return [settings.environment().get(name) for name in ("http_proxy", "https_proxy")]


@pytest.mark.parametrize("written", ["http://proxy:3128", " HTTP://Proxy:3128/\n", "proxy:3128"])
def test_spellings_of_a_url(written):
    assert proxy.parse(written).url == "http://proxy:3128"


@pytest.mark.parametrize(
    "written",
    [
        "http://svc:hunter#b@c@proxy:3128",
        "http://svc:hunter%w@proxy:3128",
        "http://svc:hunter/2@proxy:3128",
        "http://svc:hunter",
        "https://svc:hunter@proxy:3128",
        "socks5://svc:hunter@proxy:1080",
        "http://:hunter@proxy:3128",
        "http://proxy:3128/hunter.pac",
    ],
)
def test_a_bad_url_is_refused_without_being_printed(written):
    with pytest.raises(PortsideError) as caught:
        ProxySettings().updated({"https_proxy": written})
    assert str(caught.value).startswith("https_proxy: ")
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["http://svc:old@a:1", "http://svc:old@b:2"]),
        ({"http_proxy": ""}, [None, "http://svc:old@b:2"]),
        ({"proxy_password": "new\n"}, ["http://svc:new@a:1", "http://svc:new@b:2"]),
        ({"proxy_username": ""}, ["http://a:1", "http://b:2"]),
        ({"https_proxy": "http://own:pw@c:3"}, ["http://svc:old@a:1", "http://own:pw@c:3"]),
        ({"use_proxy": False}, [None, None]),
    ],
)
def test_an_omitted_option_stays_and_an_empty_one_clears(options, expected):
    assert urls(STORED.updated(options)) == expected


def test_a_new_password_replaces_one_stored_inside_a_url():
    stored = ProxySettings().updated({"http_proxy": "http://svc:old@a:1"})
    assert urls(stored.updated({"proxy_password": "new"})) == ["http://svc:new@a:1", None]


def test_the_users_entries_do_not_replace_the_clusters():
    assert STORED.updated({"no_proxy": "other"}).environment()["NO_PROXY"] == "other,.svc"


def test_no_password_is_stored_without_a_proxy():
    assert "old" not in str(asdict(STORED.updated({"http_proxy": "", "https_proxy": ""})))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"http_proxy": "a:1", "proxy_username": "svc"}, "proxy_password is missing"),
        ({"http_proxy": "a:1", "proxy_password": "x"}, "proxy_username is missing"),
        ({"http_proxy": "http://svc:x@a:1", "proxy_password": "y"}, "proxy_password differs"),
        ({"http_proxy": "a:1", "proxy_username": "svc", "proxy_password": True}, "in quotes"),
    ],
)
def test_credentials_that_would_not_be_used_are_refused(options, message):
    with pytest.raises(PortsideError, match=message):
        ProxySettings().updated(options)


def test_apt_does_not_inherit_the_http_proxy_for_https():
    text = proxy_files.apt_configuration(STORED.updated({"https_proxy": ""}), [])
    assert 'Acquire::https::Proxy "DIRECT";' in text


@given(st.text(min_size=1).filter(lambda text: text == text.rstrip("\r\n")))
def test_any_password_survives_encoding_and_is_masked(password):
    url = urls(STORED.updated({"proxy_password": password}))[0]
    assert unquote(urlsplit(url).password) == proxy.parse(url).password == password
    assert not set(url) & set("\"'$`\\ \n;")
    assert masking.text(f'X="{url}"') == 'X="http://********@a:1"'


@given(st.lists(st.sampled_from([*"a:@/#%[] 1", "http://", "%40", "%ff", "::1"])).map("".join))
def test_any_text_is_refused_or_parses_to_a_stable_url(text):
    url = None
    with suppress(PortsideError):
        url = proxy.url_or_empty(text)
    if url:
        assert proxy.url_or_empty(url) == url


def test_a_stored_record_opens_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "FOLDER", tmp_path)
    (tmp_path / "proxy.json").write_text(
        """{"format": 1, "services": ["containerd.service"], "settings": {"cluster_no_proxy": [".svc"],
        "http_proxy": "http://a:1", "https_proxy": "http://b:2", "no_proxy": ["mine"],
        "proxy_password": "old", "proxy_username": "svc", "ca_certificates": [], "download_mirrors": {}}}"""
    )
    assert (node_proxy.stored(), node_proxy.stored_services()) == (STORED, ["containerd.service"])
