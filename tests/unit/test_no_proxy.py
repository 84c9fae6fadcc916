import cProfile
import ipaddress
import pstats
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import no_proxy


@pytest.mark.parametrize(
    "written",
    [
        ["a.example.com", "b.example.com"],
        "a.example.com, B.Example.com,,",
        "a.example.com,\n  b.example.com.\r\n",
        "a.example.com b.example.com;a.example.com",
        "[a.example.com, b.example.com]",
        "['a.example.com','b.example.com']",
        ["a.example.com,b.example.com", None, ""],
    ],
)
def test_every_spelling_of_a_list_is_the_same(written):
    assert no_proxy.normalise(written) == ["a.example.com", "b.example.com"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("*.example.com", [".example.com"]),
        ("10.0.0.0/8", ["10.0.0.0/8"]),
        ("10.0.0.5/24", ["10.0.0.0/24"]),
        ("10.0.0.0-10.0.1.255", ["10.0.0.0/23"]),
        ("10.0.0.0 - 10.0.1.255", ["10.0.0.0/23"]),
        ("10.0.0.4-7", ["10.0.0.4/30"]),
        ("fd00::10-fd00::1f", ["fd00::10/124"]),
        ("[::1],[FD00:0::1]", ["::1", "fd00::1"]),
        ("::ffff:192.0.2.1,::ffff:192.0.2.0/120", ["192.0.2.1", "192.0.2.0/24"]),
        (".Bücher.example", [".xn--bcher-kva.example"]),
        ("[fd00::1]:5000", ["[fd00::1]:5000"]),
        ("my-host.example.com:5000", ["my-host.example.com:5000"]),
        ("10.0.0.1-web.example.com", ["10.0.0.1-web.example.com"]),
    ],
)
def test_normal_forms(written, expected):
    assert no_proxy.normalise(written) == expected


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("10.96.", "Write 10.96.0.0/16"),
        ("192.168.*", "Write 192.168.0.0/16"),
        ("10.*.*.*", "Write 10.0.0.0/8"),
        ("10.0.0.0/33", "not a CIDR"),
        ("10.0.0.50-10.0.0.10", "not a range"),
        ("10.0.0.1-fd00::1", "not a range"),
        ("10.0.0.256", "not a host name"),
        ("web*.example.com", "not a host name"),
        ("https://a.example.com/x", "Write a.example.com"),
        ("a$(reboot)", "not a host name"),
        ("a.example.com:99999", "not a port"),
        (10.96, "in quotes"),
        ([f"host{n}.example.com" for n in range(7000)], "longer than"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_would_match_nothing_is_refused(written, message):
    with pytest.raises(PortsideError, match=message):
        no_proxy.normalise(written)


@pytest.mark.parametrize(
    ("entry", "host", "direct"),
    [
        ("a.com", "a.com", True),
        ("a.com", "X.A.com", True),
        ("a.com", "nota.com", False),
        (".a.com", "a.com", False),
        (".a.com", "x.a.com", True),
        ("a.com:443", "a.com", True),
        ("a.com:80", "a.com", False),
        ("192.0.2.0/24", "192.0.2.10", True),
        ("192.0.2.0/24", "192.0.3.10", False),
        ("192.0.2.0/24", "fd00::1", False),
        ("fd00::/8", "fd00::1", True),
        ("192.0.2.1", "192.0.2.10", False),
    ],
)
def test_matching(entry, host, direct):
    assert no_proxy.bypasses([entry], host, 443) == direct


@given(st.integers(2**24, 2**31), st.integers(0, 600))
def test_a_range_covers_exactly_its_addresses(first, length):
    def address(number):
        return str(ipaddress.ip_address(number))

    entries = no_proxy.normalise(f"{address(first)}-{address(first + length)}")
    assert sum(ipaddress.ip_network(entry).num_addresses for entry in entries) == length + 1
    edges = (first - 1, first, first + length, first + length + 1)
    assert [no_proxy.bypasses(entries, address(number), 80) for number in edges] == [False, True, True, False]


@given(st.lists(st.sampled_from([*'a.,-:/*[]% "$\\', "10", "0.0.1", "fd00", "::", "24"])).map("".join))
def test_any_text_is_refused_or_becomes_stable_and_safe_to_quote(text):
    with suppress(PortsideError):
        entries = no_proxy.normalise(text)
        assert not set("".join(entries)) & set('"$\\% ')
        no_proxy.bypasses(entries, "a.example.com", 443)
        try:
            assert no_proxy.normalise(entries) == entries
        except PortsideError as error:
            pytest.fail(str(error))


def test_the_limit_is_the_kernels():
    longest = "a" * (2**17 - 10)
    subprocess.run(["true"], env={"NO_PROXY": no_proxy.normalise(longest)[0]}, check=True)
    with pytest.raises(OSError, match="too long"):
        subprocess.run(["true"], env={"NO_PROXY": f"{longest}a"})
    with pytest.raises(PortsideError, match="longer than"):
        no_proxy.normalise(f"{longest}a")


def test_ten_times_the_entries_take_ten_times_the_calls():
    def calls(count):
        entries = [f"h{n}.example.com" if n % 2 else f"10.{n // 256}.{n % 256}.0/24" for n in range(count)]
        with cProfile.Profile() as profile:
            no_proxy.normalise(entries)
        return pstats.Stats(profile).total_calls

    assert calls(5000) < 11 * calls(500)
