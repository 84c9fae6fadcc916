"""Our no_proxy matcher against the real kubectl and curl, over generated lists."""

import json
import random
import subprocess
import sys

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import no_proxy, no_proxy_readers
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from tests.support import proxy_witness

# Entries of each family of hosts as people write them, and hosts that just match or just miss them.
FAMILIES = (
    (
        ["a.test", ".a.test", "*.a.test", "X.A.Test", "a.test.", "a.test:443", ".a.test:8443", "test", "bücher.test"],
        ["a.test", "x.a.test", "Y.X.A.TEST", "nota.test", "a.test.b", "xn--bcher-kva.test"],
    ),
    (
        ["192.0.2.10", "192.0.2.1", "192.0.2.0/28", "192.0.2.77/25", "192.0.2.11-192.0.2.16", "192.0.2.10:8443"],
        ["192.0.2.1", "192.0.2.10", "192.0.2.16", "192.0.2.17", "192.0.2.128"],
    ),
    (
        ["2001:db8::10", "[2001:DB8:0::1]", "2001:db8::/124", "2001:db8::11-2001:db8::20", "[2001:db8::10]:443"],
        ["[2001:db8::1]", "[2001:db8::10]", "[2001:db8::20]", "[2001:db8::21]"],
    ),
)


def generated(count):
    """Settings with a list, and a URL that is close to its entries."""
    chance = random.Random(3)
    everything = [entry for entries, _ in FAMILIES for entry in entries]
    for number in range(count):
        entries, hosts = chance.choice(FAMILIES)
        written = [*chance.sample(entries, chance.randint(1, 2)), *chance.sample(everything, chance.randint(0, 2))]
        written += [] if number % 40 else ["*"]
        chance.shuffle(written)
        settings = ProxySettings().updated({"http_proxy": "p:1", "https_proxy": "p:1", "no_proxy": ", ".join(written)})
        yield settings, f"{chance.choice(['http', 'https'])}://{chance.choice(hosts)}{chance.choice(['', ':8443'])}"


def disagreements(program, cases, as_read=lambda settings: settings):
    asked = [(program, settings.environment()["no_proxy"], url) for settings, url in cases]
    command = ["unshare", "--net", sys.executable, proxy_witness.__file__]
    proxied = json.loads(subprocess.check_output(command, input=json.dumps(asked), text=True))
    assert 0.2 < sum(proxied) / len(proxied) < 0.8
    ours = [as_read(settings).route(url).proxy is not None for settings, url in cases]
    return [(case, real) for case, real, expected in zip(asked, proxied, ours, strict=True) if real != expected]


def test_kubectl_goes_where_we_go():
    assert disagreements("kubectl", list(generated(240))) == []


def test_curl_goes_where_we_go_but_for_what_we_report():
    version = tuple(map(int, subprocess.check_output(["curl", "--version"], text=True).split()[1].split(".")[:2]))

    def said_of(entry):
        return " ".join(no_proxy_readers.limits([entry], ["curl"]))

    def as_reported(settings):
        lost = ["knows no ports", *(["before version 7.86"] if version < (7, 86) else [])]
        kept = [entry for entry in settings.no_proxy if not any(words in said_of(entry) for words in lost)]
        return settings.updated({"no_proxy": [entry[1:] if "bare name" in said_of(entry) else entry for entry in kept]})

    cases = [
        (settings, url)
        for settings, url in generated(500)
        if version >= (8, 18) or "[" not in url or not any("can misread" in said_of(e) for e in settings.no_proxy)
    ]
    assert disagreements("curl", cases, as_reported) == []


@pytest.mark.parametrize(
    ("reader", "written", "expected"),
    [
        ("apt", "mirror.example.com,192.0.2.1", ""),
        ("apt", ".example.com,192.0.2.0/24", "apt takes exact hosts only, not .example.com, 192.0.2.0/24."),
        ("apt", "fd00::1", "apt cannot express IPv6, and uses the proxy for fd00::1."),
        ("dnf", "a,b,c,d,e", "dnf has no list for a, b, c and 2 more."),
        ("dnf", "a,*", ""),
    ],
)
def test_what_a_package_manager_cannot_express_is_reported(reader, written, expected):
    assert "".join(no_proxy_readers.limits(no_proxy.normalise(written), [reader])).partition(" They")[0] == expected
